#include "symbols/dwarf_unit.h"

#include <dwarf.h>

#define DEEPEST_NESTING 256

bool range_table_add(struct range_table *table, Dwarf_Die *die, u32 owner)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	/* A linker moves the code that it discards to address 0 or 1. */
	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0)
		if (start > 1 && start < end)
			vec_push(&table->ranges, (struct address_range){start, end, owner});
	return next == 0;
}

void range_table_finish(struct range_table *table)
{
	/* Backwards, so that of several units that claim one function the first is found. */
	for (size_t i = table->ranges.count; i--;)
		vec_push(&table->by_start, (struct keyed){table->ranges.items[i].start, i});
	keyed_sort(table->by_start.items, table->by_start.count);
}

u32 range_table_find(const struct range_table *table, u64 address)
{
	size_t count = keyed_count_up_to(table->by_start.items, table->by_start.count, address);
	const struct address_range *range =
		count ? &table->ranges.items[table->by_start.items[count - 1].value] : NULL;

	return range && address < range->end ? range->owner : NO_ID;
}

void range_table_release(struct range_table *table)
{
	vec_free(&table->ranges);
	vec_free(&table->by_start);
}

static bool is_scope(const struct dwarf_unit *unit, int tag)
{
	bool is_type = tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
	               tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;

	return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
	       (is_type && !unit->is_c);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_NESTING */
static void read_children(struct dwarf_unit *unit, Dwarf_Die *parent, u32 parent_scope,
                          unsigned depth)
{
	Dwarf_Die die;
	int status = depth < DEEPEST_NESTING ? dwarf_child(parent, &die) : -1;

	for (; status == 0; status = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		u32 scope = parent_scope;

		if (is_scope(unit, tag)) {
			scope = (u32)unit->scopes.count;
			vec_push(&unit->scopes, (struct scope){die, parent_scope});
		}
		if (tag == DW_TAG_subprogram && !range_table_add(&unit->functions, &die, scope))
			unit->damaged = true;
		if (is_scope(unit, tag) || tag == DW_TAG_lexical_block)
			read_children(unit, &die, scope, depth + 1);
	}
	unit->damaged |= status < 0;
}

void dwarf_unit_read(Dwarf_Die *root, struct dwarf_unit *unit)
{
	int language = dwarf_srclang(root);

	*unit = (struct dwarf_unit){.is_c = language == DW_LANG_C89 || language == DW_LANG_C ||
	                                    language == DW_LANG_C99 || language == DW_LANG_C11};
	read_children(unit, root, NO_ID, 0);
	range_table_finish(&unit->functions);
}

void dwarf_unit_release(struct dwarf_unit *unit)
{
	vec_free(&unit->scopes);
	range_table_release(&unit->functions);
}

static int compare_positions(const void *die, const void *scope)
{
	return COMPARE((uintptr_t)((const Dwarf_Die *)die)->addr,
	               (uintptr_t)((const struct scope *)scope)->die.addr);
}

const struct scope *dwarf_unit_parent(const struct dwarf_unit *unit, const Dwarf_Die *die)
{
	const struct scope *scope = unit->scopes.count
	                                    ? bsearch(die, unit->scopes.items, unit->scopes.count,
	                                              sizeof(*scope), compare_positions)
	                                    : NULL;

	return scope && scope->parent != NO_ID ? &unit->scopes.items[scope->parent] : NULL;
}
