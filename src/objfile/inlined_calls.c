#include "objfile/inlined_calls.h"

#include <dwarf.h>

#include "names/demangle.h"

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
struct indexed_function {
	const char *name;
	VEC(struct inlined_call) calls;
	struct range_table ranges;
};

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static struct dwarf_unit *unit_of(struct function_index *index, Dwarf_Die *root,
                                  const struct skeleton *skeleton)
{
	u32 number = numbering_add(&index->unit_keys, (uintptr_t)root->addr);

	if (number == index->units.count) {
		vec_push(&index->units, NEW(struct dwarf_unit));
		dwarf_unit_read(root, skeleton, vec_last(&index->units));
	}
	return index->units.items[number];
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
static const char *qualified_name(struct function_index *index, Dwarf_Die die)
{
	const char *parts[MOST_QUALIFIERS] = {string_attribute(&die, DW_AT_name)};
	const char *mangled = NULL;
	SCOPED(text) struct text name = {0};
	size_t count = 1;
	Dwarf_Die root;

	while (parts[0] && !mangled && count < MOST_QUALIFIERS) {
		die = declaration_of(die);
		if (!dwarf_diecu(&die, &root, NULL, NULL) ||
		    !dwarf_unit_go_to_parent(unit_of(index, &root, NULL), &die))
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
	return intern_string(&index->strings, text_bytes(&name));
}

static const char *name_of(struct function_index *index, Dwarf_Die die)
{
	follow(&die, DW_AT_abstract_origin);
	u32 number = numbering_add(&index->name_keys, (uintptr_t)die.addr);

	if (number == index->names.count) {
		const char *mangled = mangled_name(&die);
		const char *name = mangled ? mangled : qualified_name(index, die);

		vec_push(&index->names, name);
	}
	return index->names.items[number];
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_INLINING */
static bool read_calls(struct indexed_function *function, Dwarf_Die *parent,
                       const struct skeleton *skeleton, unsigned depth)
{
	Dwarf_Die die;
	int status = depth < DEEPEST_INLINING ? dwarf_child(parent, &die) : -1;
	bool whole = true;

	for (; status == 0; status = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		size_t number = function->calls.count, first_range = function->ranges.ranges.count;

		if (tag == DW_TAG_inlined_subroutine) {
			whole &= range_table_add(&function->ranges, &die, skeleton, 0);
			vec_push(&function->calls,
			         (struct inlined_call){.die = die,
			                               .first_range = (u32)first_range,
			                               .range_count =
			                                       (u32)(function->ranges.ranges.count -
			                                             first_range)});
			whole &= read_calls(function, &die, skeleton, depth + 1);
			function->calls.items[number].after = (u32)function->calls.count;
		} else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
		           tag == DW_TAG_catch_block) {
			whole &= read_calls(function, &die, skeleton, depth + 1);
		}
	}
	return whole && status > 0;
}

static struct indexed_function *function_of(struct function_index *index, Dwarf_Die die,
                                            const struct skeleton *skeleton)
{
	u32 number = numbering_add(&index->function_keys, (uintptr_t)die.addr);

	if (number == index->functions.count) {
		struct indexed_function function = {.name = name_of(index, die)};

		if (!read_calls(&function, &die, skeleton, 0))
			index->has_corrupt_calls = true;
		vec_push(&index->functions, function);
	}
	return &index->functions.items[number];
}

static bool call_covers(const struct indexed_function *function, const struct inlined_call *call,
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

static void set_call_site(struct source_frame *caller, Dwarf_Die *call, Dwarf_Die *line_table)
{
	Dwarf_Attribute attribute;
	Dwarf_Word line, file;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) ||
	    dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) ||
	    dwarf_getsrcfiles(line_table, &files, NULL))
		return;
	caller->file = dwarf_filesrc(files, file, NULL, NULL);
	caller->line = (u32)line;
}

static void add_inlined_frames(struct function_index *index, struct indexed_function *function,
                               const struct unit_query *query, source_frame_vec *frames)
{
	for (size_t i = 0, end = function->calls.count; i < end;) {
		struct inlined_call *call = &function->calls.items[i];

		if (!call_covers(function, call, query->address)) {
			i = call->after;
			continue;
		}
		if (!call->name)
			call->name = name_of(index, call->die);
		if (query->line_table)
			set_call_site(&vec_last(frames), &call->die, query->line_table);
		vec_push(frames, (struct source_frame){.name = call->name});
		end = call->after;
		i++;
	}
}

void function_index_lookup(struct function_index *index, struct unit_query query,
                           source_frame_vec *frames)
{
	Dwarf_Die die;

	if (!dwarf_unit_function(unit_of(index, &query.root, query.skeleton), query.address, &die))
		return;
	struct indexed_function *function = function_of(index, die, query.skeleton);

	frames->items[0].name = function->name;
	add_inlined_frames(index, function, &query, frames);
}

enum index_damage function_index_damage(const struct function_index *index)
{
	if (index->has_corrupt_calls)
		return CORRUPT_CALLS;
	vec_each(unit, &index->units)
		if ((*unit)->damaged)
			return CORRUPT_UNIT;
	return NO_INDEX_DAMAGE;
}

const char *index_damage_text(enum index_damage damage)
{
	static const char *const texts[] = {[CORRUPT_UNIT] = "a unit is corrupt",
	                                    [CORRUPT_CALLS] =
	                                            "the inlined calls of a function are corrupt"};

	return texts[damage];
}

void function_index_release(struct function_index *index)
{
	vec_each(unit, &index->units) {
		dwarf_unit_release(*unit);
		free(*unit);
	}
	vec_each(function, &index->functions) {
		vec_free(&function->calls);
		range_table_release(&function->ranges);
	}
	vec_free(&index->units);
	vec_free(&index->functions);
	vec_free(&index->names);
	numbering_release(&index->unit_keys);
	numbering_release(&index->function_keys);
	numbering_release(&index->name_keys);
	interner_release(&index->strings);
}
