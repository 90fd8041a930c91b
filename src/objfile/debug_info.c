#include "objfile/debug_info.h"

#include <dwarf.h>
#include <stdatomic.h>

#include "objfile/unit_reader.h"

#define MOST_READERS 16
#define LARGE_SECTION SHRUNK_FOR_FUZZING(4 * MIB)

struct root {
	struct unit_reader *reader; /* null until one has looked into the unit */
	Dwarf_Die die;              /* in the handle of that, or else of the first */
	bool is_listed;             /* in .debug_aranges */
	bool is_examined;
	struct skeleton *skeleton; /* null unless it was examined and is split */
};

struct debug_info {
	struct debug_source source;
	struct unit_reader readers[MOST_READERS]; /* the first is opened at once */
	VEC(struct root) roots;
	/* What .debug_aranges lists, and what the other units say, which is slow to find out. */
	struct range_table listed_ranges, root_ranges;
	_Atomic bool has_root_ranges;

	struct error damage;
};

static void note_damage(struct debug_info *info, const char *what)
{
	if (!info->damage.message[0])
		error_set(&info->damage, "%s", what);
}

/* libdw takes a unit that claims more than its section has for the last one. */
static bool last_unit_fits(Dwarf *dwarf)
{
	Dwarf_Off end = 0, next;
	Dwarf_Die last_byte;

	while (dwarf_nextcu(dwarf, end, &next, NULL, NULL, NULL, NULL) == 0)
		end = next;
	return !end || dwarf_offdie(dwarf, end - 1, &last_byte);
}

static bool read_roots(struct debug_info *info)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die root;
	u8 type;
	int status;

	while ((status = dwarf_get_units(info->readers->file.dwarf, unit, &unit, NULL, &type, &root,
	                                 NULL)) == 0) {
		if (type < DW_UT_compile || type > DW_UT_split_type)
			return false;
		/* libdw takes a GNU skeleton that has children for a split unit. */
		if (type == DW_UT_compile || type == DW_UT_skeleton || type == DW_UT_split_compile)
			vec_push(&info->roots, (struct root){.die = root});
	}
	return status > 0 && last_unit_fits(info->readers->file.dwarf);
}

static void read_listed_ranges(struct debug_info *info)
{
	SCOPED(numbering) struct numbering offsets = {0};
	Dwarf_Aranges *list;
	size_t count;

	if (dwarf_getaranges(info->readers->file.dwarf, &list, &count))
		return;
	vec_each(root, &info->roots)
		numbering_add(&offsets, dwarf_dieoffset(&root->die));
	for (size_t i = 0; i < count && offsets.keys.count == info->roots.count; i++) {
		Dwarf_Addr start;
		Dwarf_Word size;
		Dwarf_Off offset;

		if (dwarf_getarangeinfo(dwarf_onearange(list, i), &start, &size, &offset))
			continue;
		u32 root = numbering_find(&offsets, offset);

		range_table_add_range(&info->listed_ranges,
		                      (struct address_range){start, start + size, root});
		if (root != NO_ID)
			info->roots.items[root].is_listed = true;
	}
	range_table_finish(&info->listed_ranges);
}

/* NO_ID if no unit has the address. clang lists none, and no compiler describes a PLT. */
static u32 root_at(struct debug_info *info, u64 address)
{
	u32 number = range_table_find(&info->listed_ranges, address);

	if (number != NO_ID || elf_plt_at(info->source.elf, address))
		return number;
	if (!info->has_root_ranges) {
		for (u32 i = 0; i < info->roots.count; i++)
			if (!info->roots.items[i].is_listed &&
			    !range_table_add(&info->root_ranges, &info->roots.items[i].die, NULL,
			                     i))
				note_damage(info, "the addresses of a unit are corrupt");
		range_table_finish(&info->root_ranges);
		info->has_root_ranges = true;
	}
	return range_table_find(&info->root_ranges, address);
}

bool debug_info_is_known_to_lack(const struct debug_info *info, u64 address)
{
	return info->has_root_ranges && range_table_find(&info->listed_ranges, address) == NO_ID &&
	       range_table_find(&info->root_ranges, address) == NO_ID;
}

bool debug_info_is_slow_to_create(const struct elf_file *elf)
{
	const struct section *units = elf_section(elf, ".debug_info");

	return !units || units->size > (units->flags & SHF_COMPRESSED ? 64 * KIB : 8 * MIB);
}

bool debug_info_is_large(const struct elf_file *elf)
{
	const struct section *units = elf_section(elf, ".debug_info");

	return units && units->size >= LARGE_SECTION;
}

struct debug_info *debug_info_create(const struct debug_source *source)
{
	struct debug_info *info = NEW(struct debug_info);
	enum dwarf_use use = source->with_lines ? DWARF_FOR_LINES : DWARF_FOR_INLINES;

	info->source = *source;
	if (!unit_reader_open(info->readers, source->elf, source->supplement, use, &info->damage))
		return info;
	if (!read_roots(info))
		note_damage(info, "the list of units is corrupt");
	read_listed_ranges(info);
	return info;
}

void debug_info_destroy(struct debug_info *info)
{
	if (!info)
		return;
	vec_each(root, &info->roots)
		free(root->skeleton);
	vec_free(&info->roots);
	range_table_release(&info->listed_ranges);
	range_table_release(&info->root_ranges);
	for (size_t i = MOST_READERS; i--;)
		unit_reader_release(&info->readers[i]);
	free(info);
}

const char *debug_info_damage(const struct debug_info *info)
{
	enum index_damage damage = NO_INDEX_DAMAGE;
	bool has_corrupt_lines = false;

	if (info->damage.message[0])
		return info->damage.message;
	for (size_t i = 0; i < MOST_READERS; i++) {
		damage = MAX(damage, function_index_damage(&info->readers[i].functions));
		has_corrupt_lines |= info->readers[i].has_corrupt_lines;
	}
	if (damage == NO_INDEX_DAMAGE && has_corrupt_lines)
		return "a table of lines is corrupt or missing";
	return index_damage_text(damage);
}

static void set_own_line(struct source_frame *frame, struct root *root, u64 address)
{
	Dwarf_Line *row = dwarf_getsrc_die(&root->die, address);
	Dwarf_Lines *table;
	size_t count;
	int line;

	if (!row && dwarf_hasattr(&root->die, DW_AT_stmt_list) &&
	    dwarf_getsrclines(&root->die, &table, &count))
		root->reader->has_corrupt_lines = true;
	if (row && dwarf_lineno(row, &line) == 0 && line > 0) {
		frame->file = dwarf_linesrc(row, NULL, NULL);
		frame->line = (u32)line;
	}
}

static struct root *examined_root_at(struct debug_info *info, u64 address)
{
	u32 number = root_at(info, address);
	struct skeleton skeleton;

	if (number == NO_ID)
		return NULL;
	struct root *root = &info->roots.items[number];

	if (!root->is_examined && skeleton_read(&root->die, &skeleton)) {
		root->skeleton = NEW(struct skeleton);
		*root->skeleton = skeleton;
	}
	root->is_examined = true;
	return root;
}

const struct skeleton *debug_info_skeleton(struct debug_info *info, u64 address)
{
	const struct root *root = examined_root_at(info, address);

	return root ? root->skeleton : NULL;
}

/* It changes nothing but the root's reader and `split`. */
static void look_into(struct root *root, bool with_lines, struct split_dwarf *split, u64 address,
                      source_frame_vec *frames)
{
	struct unit_query query = {root->die, root->skeleton, with_lines ? &root->die : NULL,
	                           address};

	/* With -fsplit-dwarf-inlining, a skeleton has the inlined calls too. */
	if (!root->skeleton || !split || !split_dwarf_lookup(split, query, frames)) {
		query.skeleton = NULL;
		function_index_lookup(&root->reader->functions, query, frames);
	}
	if (with_lines)
		set_own_line(&vec_last(frames), root, address);
}

static void start_frames(source_frame_vec *frames)
{
	frames->count = 0;
	vec_push(frames, (struct source_frame){0});
}

void debug_info_lookup(struct debug_info *info, struct split_dwarf *split, u64 address,
                       source_frame_vec *frames)
{
	struct root *root = examined_root_at(info, address);

	start_frames(frames);
	if (!root)
		return;
	if (!root->reader)
		root->reader = info->readers;
	look_into(root, info->source.with_lines, split, address, frames);
}

/* The addresses in units that no reader has looked into. */
struct unread_units {
	struct debug_info *info;
	keyed_vec addresses; /* by the number of their root */
	id_vec starts;       /* of each root's addresses; there is one more for the end */
	atomic_size_t next;  /* each reader starts with the unit of its own number */
};

static void read_next_units(void *context, size_t number)
{
	struct unread_units *unread = context;
	struct debug_info *info = unread->info;
	struct unit_reader *reader = &info->readers[number];
	SCOPED(vec) source_frame_vec frames = {0};

	for (size_t unit = number; unit + 1 < unread->starts.count;
	     unit = atomic_fetch_add(&unread->next, 1)) {
		const struct keyed *entry = &unread->addresses.items[unread->starts.items[unit]],
				   *end = unread->addresses.items + unread->starts.items[unit + 1];
		struct root *root = &info->roots.items[entry->key];
		Dwarf_Die die;

		if (!dwarf_offdie(reader->file.dwarf, dwarf_dieoffset(&root->die), &die))
			continue;
		root->reader = reader;
		root->die = die;
		for (; entry < end; entry++) {
			start_frames(&frames);
			look_into(root, info->source.with_lines, NULL, entry->value, &frames);
		}
	}
}

/* Returns how many are open, of the number that is wanted. */
static size_t open_readers(struct debug_info *info, size_t wanted)
{
	for (size_t i = 1; i < wanted; i++) {
		struct unit_reader *reader = &info->readers[i];

		if (!reader->file.dwarf && !unit_reader_open_again(reader, info->readers)) {
			unit_reader_release(reader);
			*reader = (struct unit_reader){0};
			return i;
		}
	}
	return wanted;
}

void debug_info_read_units(struct debug_info *info, const u64_vec *addresses, struct pool *pool)
{
	struct unread_units unread = {info};

	vec_each(address, addresses) {
		const struct root *root = examined_root_at(info, *address);

		/* The files of split units are opened and read by one thread. */
		if (root && !root->reader && !root->skeleton)
			vec_push(&unread.addresses,
			         (struct keyed){(u64)(root - info->roots.items), *address});
	}
	keyed_sort(unread.addresses.items, unread.addresses.count);
	for (size_t i = 0; i < unread.addresses.count; i++)
		if (!i || unread.addresses.items[i].key != unread.addresses.items[i - 1].key)
			vec_push(&unread.starts, (u32)i);
	size_t readers =
		open_readers(info, MIN(unread.starts.count, MIN(pool_size(pool), MOST_READERS)));

	vec_push(&unread.starts, (u32)unread.addresses.count);
	unread.next = readers;
	if (readers > 1)
		pool_for_each(pool, readers, read_next_units, &unread);
	vec_free(&unread.addresses);
	vec_free(&unread.starts);
}
