#include "objfile/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "objfile/dwarf_file.h"

struct root {
	Dwarf_Die die;
	bool is_listed; /* in .debug_aranges */
	bool is_examined;
	struct skeleton *skeleton; /* null unless it was examined and is split */
};

struct debug_info {
	struct debug_source source;
	struct dwarf_file file, supplement;
	VEC(struct root) roots;
	/* What .debug_aranges lists, and what the other units say, which is slow to find out. */
	struct range_table listed_ranges, root_ranges;
	_Atomic bool has_root_ranges;

	struct function_index functions;
	struct error damage;
};

static void note_damage(struct debug_info *info, const char *what)
{
	if (!info->damage.message[0])
		error_set(&info->damage, "%s", what);
}

static bool read_roots(struct debug_info *info)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die root;
	u8 type;
	int status;

	while ((status = dwarf_get_units(info->file.dwarf, unit, &unit, NULL, &type, &root,
	                                 NULL)) == 0) {
		if (type < DW_UT_compile || type > DW_UT_split_type)
			return false;
		/* libdw takes a GNU skeleton that has children for a split unit. */
		if (type == DW_UT_compile || type == DW_UT_skeleton || type == DW_UT_split_compile)
			vec_push(&info->roots, (struct root){root});
	}
	return status > 0;
}

static void read_listed_ranges(struct debug_info *info)
{
	SCOPED(numbering) struct numbering offsets = {0};
	Dwarf_Aranges *list;
	size_t count;

	if (dwarf_getaranges(info->file.dwarf, &list, &count))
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

static bool has_supplement_link(Dwarf *dwarf)
{
	const char *path;
	const void *id;

	return dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id) != 0;
}

/* Left to itself, libdw would open whatever lies at the recorded path, unchecked. */
static bool attach_supplement(struct debug_info *info, const struct elf_file *supplement,
                              enum dwarf_use use)
{
	if (!supplement)
		return FAIL(&info->damage, "the file that dwz moved part of it to is missing");
	/* A copy, since it may come from a pack that is closed before the debug file is. */
	if (!dwarf_file_open_copy(supplement, use, &info->supplement, &info->damage))
		return false;
	if (has_supplement_link(info->supplement.dwarf))
		return FAIL(&info->damage, "the file that dwz moved part of it to is corrupt");
	dwarf_setalt(info->file.dwarf, info->supplement.dwarf);
	return true;
}

bool debug_info_is_slow_to_create(const struct elf_file *elf)
{
	const struct section *units = elf_section(elf, ".debug_info");

	return !units || units->size > (units->flags & SHF_COMPRESSED ? 64 * KIB : 8 * MIB);
}

struct debug_info *debug_info_create(const struct debug_source *source)
{
	struct debug_info *info = NEW(struct debug_info);
	enum dwarf_use use = source->with_lines ? DWARF_FOR_LINES : DWARF_FOR_INLINES;

	info->source = *source;
	if (!dwarf_file_open(source->elf, use, &info->file, &info->damage))
		return info;
	if (has_supplement_link(info->file.dwarf) &&
	    !attach_supplement(info, source->supplement, use))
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
	function_index_release(&info->functions);
	vec_each(root, &info->roots)
		free(root->skeleton);
	vec_free(&info->roots);
	range_table_release(&info->listed_ranges);
	range_table_release(&info->root_ranges);
	dwarf_file_release(&info->file);
	dwarf_file_release(&info->supplement);
	free(info);
}

const char *debug_info_damage(const struct debug_info *info)
{
	return info->damage.message[0] ? info->damage.message
	                               : function_index_damage(&info->functions);
}

static void set_own_line(struct source_frame *frame, Dwarf_Die *root, u64 address)
{
	Dwarf_Line *row = dwarf_getsrc_die(root, address);
	int line;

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

void debug_info_lookup(struct debug_info *info, struct split_dwarf *split, u64 address,
                       source_frame_vec *frames)
{
	struct root *root = examined_root_at(info, address);

	frames->count = 0;
	vec_push(frames, (struct source_frame){0});
	if (!root)
		return;
	struct unit_query query = {root->die, root->skeleton,
	                           info->source.with_lines ? &root->die : NULL, address};

	/* With -fsplit-dwarf-inlining, a skeleton has the inlined calls too. */
	if (!root->skeleton || !split || !split_dwarf_lookup(split, query, frames)) {
		query.skeleton = NULL;
		function_index_lookup(&info->functions, query, frames);
	}
	if (info->source.with_lines)
		set_own_line(&vec_last(frames), &root->die, address);
}
