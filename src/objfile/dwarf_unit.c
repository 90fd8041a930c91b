#include "objfile/dwarf_unit.h"

#include <dwarf.h>

#define DEEPEST_NESTING 256

void range_table_add_range(struct range_table *table, struct address_range range)
{
	/* A linker moves the code that it discards to address 0 or 1. */
	if (range.start > 1 && range.start < range.end)
		vec_push(&table->ranges, range);
}

static bool add_split_ranges(struct range_table *table, Dwarf_Die *die,
                             const struct skeleton *skeleton, u32 owner)
{
	SCOPED(vec) code_range_vec ranges = {0};
	bool whole = skeleton_ranges(skeleton, die, &ranges);

	vec_each(range, &ranges)
		range_table_add_range(table,
		                      (struct address_range){range->start, range->end, owner});
	return whole;
}

bool range_table_add(struct range_table *table, Dwarf_Die *die, const struct skeleton *skeleton,
                     u32 owner)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	if (skeleton)
		return add_split_ranges(table, die, skeleton, owner);
	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0)
		range_table_add_range(table, (struct address_range){start, end, owner});
	return next == 0;
}

void range_table_finish(struct range_table *table)
{
	/* Backwards, so that of several units that claim one function the first is found. */
	for (size_t i = table->ranges.count; i--;)
		vec_push(&table->by_start, (struct keyed){table->ranges.items[i].start, i});
	keyed_sort(table->by_start.items, table->by_start.count);
	table->buckets = buckets_of(&table->by_start);
}

u32 range_table_find(const struct range_table *table, u64 address)
{
	size_t count = buckets_count_up_to(&table->buckets, &table->by_start, address);
	const struct address_range *range =
		count ? &table->ranges.items[table->by_start.items[count - 1].value] : NULL;

	return range && address < range->end ? range->owner : NO_ID;
}

void range_table_release(struct range_table *table)
{
	vec_free(&table->ranges);
	vec_free(&table->by_start);
	buckets_release(&table->buckets);
}

static bool is_namespace(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module;
}

static bool is_scope(int tag)
{
	return is_namespace(tag) || tag == DW_TAG_subprogram || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
	       tag == DW_TAG_enumeration_type;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_NESTING */
static void add_scopes_in(struct dwarf_unit *unit, Dwarf_Die parent, unsigned depth)
{
	Dwarf_Die die;
	int status = depth < DEEPEST_NESTING ? dwarf_child(&parent, &die) : -1;

	for (; status == 0; status = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (is_scope(tag))
			vec_push(&unit->scopes, (struct scope){die, .tag = tag});
		else if (tag == DW_TAG_lexical_block)
			add_scopes_in(unit, die, depth + 1);
	}
	unit->damaged |= status < 0;
}

/* Reads its children unless that has been done. */
static struct scope open_scope(struct dwarf_unit *unit, u32 number)
{
	u32 first = (u32)unit->scopes.count;

	if (!unit->scopes.items[number].first_child) {
		add_scopes_in(unit, unit->scopes.items[number].die, 0);
		unit->scopes.items[number].first_child = first;
		unit->scopes.items[number].end_of_children = (u32)unit->scopes.count;
	}
	return unit->scopes.items[number];
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_NESTING */
static void add_functions(struct dwarf_unit *unit, u32 number, unsigned depth, bool everywhere)
{
	struct range_table *table = everywhere ? &unit->all_functions : &unit->outer_functions;
	struct scope parent = open_scope(unit, number);

	unit->damaged |= depth == DEEPEST_NESTING;
	for (u32 i = parent.first_child; i < parent.end_of_children && depth < DEEPEST_NESTING;
	     i++) {
		struct scope *scope = &unit->scopes.items[i];

		if (scope->tag == DW_TAG_subprogram &&
		    !range_table_add(table, &scope->die, unit->skeleton, i))
			unit->damaged = true;
		if (everywhere || is_namespace(scope->tag))
			add_functions(unit, i, depth + 1, everywhere);
	}
}

void dwarf_unit_read(Dwarf_Die *root, const struct skeleton *skeleton, struct dwarf_unit *unit)
{
	*unit = (struct dwarf_unit){.skeleton = skeleton};
	vec_push(&unit->scopes, (struct scope){*root});
	add_functions(unit, 0, 0, false);
	range_table_finish(&unit->outer_functions);
}

void dwarf_unit_release(struct dwarf_unit *unit)
{
	vec_free(&unit->scopes);
	range_table_release(&unit->outer_functions);
	range_table_release(&unit->all_functions);
}

bool dwarf_unit_function(struct dwarf_unit *unit, u64 address, Dwarf_Die *function)
{
	u32 scope = range_table_find(&unit->outer_functions, address);

	if (scope == NO_ID && !unit->has_all_functions) {
		add_functions(unit, 0, 0, true);
		range_table_finish(&unit->all_functions);
		unit->has_all_functions = true;
	}
	if (scope == NO_ID)
		scope = range_table_find(&unit->all_functions, address);
	if (scope != NO_ID)
		*function = unit->scopes.items[scope].die;
	return scope != NO_ID;
}

/* The last child that starts no later than the entry, or 0. */
static u32 child_around(struct dwarf_unit *unit, u32 number, const Dwarf_Die *die)
{
	struct scope parent = open_scope(unit, number);
	u32 low = parent.first_child;

	for (u32 high = parent.end_of_children; low < high;) {
		u32 middle = low + (high - low) / 2;

		if ((uintptr_t)unit->scopes.items[middle].die.addr <= (uintptr_t)die->addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low > parent.first_child ? low - 1 : 0;
}

bool dwarf_unit_go_to_parent(struct dwarf_unit *unit, Dwarf_Die *die)
{
	u32 parent = 0, child = child_around(unit, parent, die);

	for (unsigned depth = 1; child && unit->scopes.items[child].die.addr != die->addr;
	     depth++) {
		if (depth == DEEPEST_NESTING) {
			unit->damaged = true;
			return false;
		}
		parent = child;
		child = child_around(unit, parent, die);
	}
	if (child && parent)
		*die = unit->scopes.items[parent].die;
	return child && parent;
}
