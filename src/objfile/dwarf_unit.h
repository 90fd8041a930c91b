/*
 * A compilation unit's functions by address, and what encloses what. Most of a unit is the insides
 * of its types and functions, and those are read only when a search leads there.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/buckets.h"
#include "objfile/skeleton.h"

/* A function, class or namespace. */
struct scope {
	Dwarf_Die die;
	int tag;
	u32 first_child, end_of_children; /* in the order of the file; 0 until they are read */
};

struct address_range {
	u64 start, end;
	u32 owner;
};

/* Ranges that do not overlap, but for those of discarded code. */
struct range_table {
	VEC(struct address_range) ranges;
	keyed_vec by_start;
	struct buckets buckets; /* of those */
};

struct dwarf_unit {
	const struct skeleton *skeleton;    /* null unless it is split */
	VEC(struct scope) scopes;           /* the unit itself first */
	struct range_table outer_functions; /* those that only namespaces enclose */
	struct range_table all_functions;
	bool has_all_functions, damaged;
};

void range_table_add_range(struct range_table *table, struct address_range range);
/* Adds the ranges of the entry's code; `skeleton` is null unless its unit is split. False if they
 * cannot be read. */
bool range_table_add(struct range_table *table, Dwarf_Die *die, const struct skeleton *skeleton,
                     u32 owner);
void range_table_finish(struct range_table *table);
/* The owner, or NO_ID. */
u32 range_table_find(const struct range_table *table, u64 address);
void range_table_release(struct range_table *table);

void dwarf_unit_read(Dwarf_Die *root, const struct skeleton *skeleton, struct dwarf_unit *unit);
void dwarf_unit_release(struct dwarf_unit *unit);
/* False if no function has the address. */
bool dwarf_unit_function(struct dwarf_unit *unit, u64 address, Dwarf_Die *function);
/* False if the entry is no scope of this unit, or is at the top. */
bool dwarf_unit_go_to_parent(struct dwarf_unit *unit, Dwarf_Die *die);
