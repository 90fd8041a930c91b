#include "symbols/debug_info.h"

#include <dwarf.h>
#include <sys/stat.h>

#include "base/intern.h"
#include "symbols/demangle.h"
#include "symbols/dwarf_file.h"
#include "symbols/dwarf_unit.h"

#define DEEPEST_INLINING 256
#define LONGEST_CHAIN_OF_REFERENCES 16
#define MOST_QUALIFIERS 32

struct inlined_call {
	Dwarf_Die die;
	u32 first_range, range_count;
	u32 after; /* the next call that is not inside this one */
	const char *name;
};

/* The calls inlined into one function, each before those inside it. */
struct function {
	const char *name;
	VEC(struct inlined_call) calls;
	struct range_table ranges;
};

struct debug_info {
	struct debug_source source;
	struct dwarf_file file, supplement;
	VEC(Dwarf_Die) roots;
	/* What .debug_aranges lists, and what the units say, which takes far longer to find out. */
	struct range_table listed_ranges, root_ranges;
	bool has_root_ranges;

	/* Each keyed by the position of an entry, which is unique across files. */
	struct numbering unit_keys, function_keys, name_keys;
	VEC(struct dwarf_unit *) units;
	VEC(struct function) functions;
	string_vec names;

	struct interner strings;
	struct error damage;
};

static void note_damage(struct debug_info *info, const char *what)
{
	if (!info->damage.message[0])
		error_set(&info->damage, "%s", what);
}

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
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
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			vec_push(&info->roots, root);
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
		numbering_add(&offsets, dwarf_dieoffset(root));
	for (size_t i = 0; i < count && offsets.keys.count == info->roots.count; i++) {
		Dwarf_Addr start;
		Dwarf_Word size;
		Dwarf_Off offset;

		if (dwarf_getarangeinfo(dwarf_onearange(list, i), &start, &size, &offset) == 0)
			range_table_add_range(
				&info->listed_ranges,
				(struct address_range){start, start + size,
			                               numbering_find(&offsets, offset)});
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
			if (!range_table_add(&info->root_ranges, &info->roots.items[i], i))
				note_damage(info, "the addresses of a unit are corrupt");
		range_table_finish(&info->root_ranges);
		info->has_root_ranges = true;
	}
	return range_table_find(&info->root_ranges, address);
}

struct debug_info *debug_info_create(const struct debug_source *source)
{
	struct debug_info *info = NEW(struct debug_info);
	enum dwarf_use use = source->with_lines ? DWARF_FOR_LINES : DWARF_FOR_INLINES;

	info->source = *source;
	info->supplement.fd = -1;
	if (!dwarf_file_open(source->elf, source->path, use, &info->file, &info->damage))
		return info;
	/* Left to itself, libdw would take whatever lies at the recorded path, unchecked. */
	if (elf_section(source->elf, ".gnu_debugaltlink")) {
		if (!source->supplement || !dwarf_file_open(source->supplement, NULL, use,
		                                            &info->supplement, &info->damage)) {
			note_damage(info, "the file that dwz moved part of it to is missing");
			return info;
		}
		dwarf_setalt(info->file.dwarf, info->supplement.dwarf);
	}
	if (!read_roots(info))
		note_damage(info, "the list of units is corrupt");
	read_listed_ranges(info);
	return info;
}

void debug_info_destroy(struct debug_info *info)
{
	if (!info)
		return;
	vec_each(unit, &info->units) {
		dwarf_unit_release(*unit);
		free(*unit);
	}
	vec_each(function, &info->functions) {
		vec_free(&function->calls);
		range_table_release(&function->ranges);
	}
	vec_free(&info->units);
	vec_free(&info->functions);
	vec_free(&info->names);
	vec_free(&info->roots);
	range_table_release(&info->listed_ranges);
	range_table_release(&info->root_ranges);
	numbering_release(&info->unit_keys);
	numbering_release(&info->function_keys);
	numbering_release(&info->name_keys);
	interner_release(&info->strings);
	dwarf_file_release(&info->file);
	dwarf_file_release(&info->supplement);
	free(info);
}

const char *debug_info_damage(const struct debug_info *info)
{
	if (info->damage.message[0])
		return info->damage.message;
	vec_each(unit, &info->units)
		if ((*unit)->damaged)
			return "a unit is corrupt";
	return NULL;
}

static struct dwarf_unit *unit_of(struct debug_info *info, Dwarf_Die *root)
{
	u32 number = numbering_add(&info->unit_keys, (uintptr_t)root->addr);

	if (number == info->units.count) {
		vec_push(&info->units, NEW(struct dwarf_unit));
		dwarf_unit_read(root, vec_last(&info->units));
	}
	return info->units.items[number];
}

static bool follow(Dwarf_Die *die, unsigned reference)
{
	Dwarf_Attribute attribute;
	Dwarf_Die target;

	if (!dwarf_formref_die(dwarf_attr(die, reference, &attribute), &target))
		return false;
	*die = target;
	return true;
}

/* Only the declaration stands inside its namespace or class. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
	for (int i = 0; i < LONGEST_CHAIN_OF_REFERENCES; i++)
		if (!follow(&die, DW_AT_abstract_origin) && !follow(&die, DW_AT_specification))
			break;
	return die;
}

static const char *mangled_name(Dwarf_Die *die)
{
	const char *name = string_attribute(die, DW_AT_linkage_name);

	if (!name)
		name = string_attribute(die, DW_AT_MIPS_linkage_name);
	/* In C it is an alias for the linker, such as glibc's __GI_ names. */
	return name && (starts_with(name, "_Z") || starts_with(name, "_R")) ? name : NULL;
}

/* Compilers give no mangled name to what is local to a unit, so the scopes around it must serve. */
static const char *qualified_name(struct debug_info *info, Dwarf_Die die)
{
	const char *parts[MOST_QUALIFIERS] = {string_attribute(&die, DW_AT_name)};
	const char *mangled = NULL;
	SCOPED(text) struct text name = {0};
	size_t count = 1;
	Dwarf_Die root;

	while (parts[0] && !mangled && count < MOST_QUALIFIERS) {
		die = declaration_of(die);
		if (!dwarf_diecu(&die, &root, NULL, NULL) ||
		    !dwarf_unit_go_to_parent(unit_of(info, &root), &die))
			break;
		int tag = dwarf_tag(&die);
		const char *part = string_attribute(&die, DW_AT_name);

		mangled = tag == DW_TAG_subprogram ? mangled_name(&die) : NULL;
		if (!part && tag == DW_TAG_namespace)
			part = "(anonymous namespace)";
		else if (!part)
			part = starts_with(parts[count - 1], "operator()") ? "{lambda}"
			                                                   : "{unnamed type}";
		if (!mangled)
			parts[count++] = part;
	}
	if (count == 1 && !mangled)
		return parts[0];
	if (mangled)
		demangle(bytes_of(mangled), NAMES_PERF, &name);
	while (count--)
		text_format(&name, "%s%s", name.count ? "::" : "", parts[count]);
	return intern_string(&info->strings, text_bytes(&name));
}

static const char *name_of(struct debug_info *info, Dwarf_Die die)
{
	follow(&die, DW_AT_abstract_origin);
	u32 number = numbering_add(&info->name_keys, (uintptr_t)die.addr);

	if (number == info->names.count) {
		const char *mangled = mangled_name(&die);
		const char *name = mangled ? mangled : qualified_name(info, die);

		vec_push(&info->names, name);
	}
	return info->names.items[number];
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_INLINING */
static bool read_calls(struct function *function, Dwarf_Die *parent, unsigned depth)
{
	Dwarf_Die die;
	int status = depth < DEEPEST_INLINING ? dwarf_child(parent, &die) : -1;
	bool whole = true;

	for (; status == 0; status = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		size_t number = function->calls.count, first_range = function->ranges.ranges.count;

		if (tag == DW_TAG_inlined_subroutine) {
			whole &= range_table_add(&function->ranges, &die, 0);
			vec_push(&function->calls,
			         (struct inlined_call){.die = die,
			                               .first_range = (u32)first_range,
			                               .range_count =
			                                       (u32)(function->ranges.ranges.count -
			                                             first_range)});
			whole &= read_calls(function, &die, depth + 1);
			function->calls.items[number].after = (u32)function->calls.count;
		} else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
		           tag == DW_TAG_catch_block) {
			whole &= read_calls(function, &die, depth + 1);
		}
	}
	return whole && status > 0;
}

static struct function *function_of(struct debug_info *info, Dwarf_Die die)
{
	u32 number = numbering_add(&info->function_keys, (uintptr_t)die.addr);

	if (number == info->functions.count) {
		struct function function = {.name = name_of(info, die)};

		if (!read_calls(&function, &die, 0))
			note_damage(info, "the inlined calls of a function are corrupt");
		vec_push(&info->functions, function);
	}
	return &info->functions.items[number];
}

static bool call_covers(const struct function *function, const struct inlined_call *call,
                        u64 address)
{
	for (u32 i = 0; i < call->range_count; i++) {
		const struct address_range *range =
			&function->ranges.ranges.items[call->first_range + i];

		if (address >= range->start && address < range->end)
			return true;
	}
	return false;
}

static bool is_special_file(const char *folder, const char *name)
{
	SCOPED(memory)
	char *path = name[0] == '/' ? string_format("%s", name)
	                            : string_format("%s/%s", folder ? folder : ".", name);
	struct stat status;

	return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* Replaces a skeleton with the unit of its .dwo file, which libdw opens and checks by id. */
static void enter_split_unit(struct debug_info *info, Dwarf_Die *root)
{
	const char *name = string_attribute(root, DW_AT_dwo_name);
	Dwarf_Die split = {0};

	if (!name)
		name = string_attribute(root, DW_AT_GNU_dwo_name);
	if (!name || !info->source.may_follow_paths ||
	    is_special_file(string_attribute(root, DW_AT_comp_dir), name))
		return;
	if (dwarf_cu_info(root->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 && split.addr)
		*root = split;
}

static void set_call_site(struct source_frame *caller, Dwarf_Die *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Word line, file;
	Dwarf_Files *files;
	Dwarf_Die root;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) ||
	    dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) ||
	    !dwarf_diecu(call, &root, NULL, NULL) || dwarf_getsrcfiles(&root, &files, NULL))
		return;
	caller->file = dwarf_filesrc(files, file, NULL, NULL);
	caller->line = (u32)line;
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

static void add_inlined_frames(struct debug_info *info, struct function *function, u64 address,
                               source_frame_vec *frames)
{
	for (size_t i = 0, end = function->calls.count; i < end;) {
		struct inlined_call *call = &function->calls.items[i];

		if (!call_covers(function, call, address)) {
			i = call->after;
			continue;
		}
		if (!call->name)
			call->name = name_of(info, call->die);
		if (info->source.with_lines)
			set_call_site(&vec_last(frames), &call->die);
		vec_push(frames, (struct source_frame){.name = call->name});
		end = call->after;
		i++;
	}
}

void debug_info_lookup(struct debug_info *info, u64 address, source_frame_vec *frames)
{
	u32 number = root_at(info, address);

	frames->count = 0;
	vec_push(frames, (struct source_frame){0});
	if (number == NO_ID)
		return;
	Dwarf_Die root = info->roots.items[number], full_root = root, die;

	if (dwarf_haschildren(&root) <= 0)
		enter_split_unit(info, &full_root);
	if (dwarf_unit_function(unit_of(info, &full_root), address, &die)) {
		struct function *function = function_of(info, die);

		frames->items[0].name = function->name;
		add_inlined_frames(info, function, address, frames);
	}
	if (info->source.with_lines)
		set_own_line(&vec_last(frames), &root, address);
}
