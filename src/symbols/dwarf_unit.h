/* What one pass over a compilation unit finds: its functions by address, and what encloses what. */
#pragma once

#include <elfutils/libdw.h>

#include "base/sort.h"

/* A function, class or namespace. */
struct scope {
	Dwarf_Die die;
	u32 parent; /* NO_ID at the top */
};

struct address_range {
	u64 start, end;
	u32 owner;
};

/* Ranges that do not overlap, but for those of discarded code. */
struct range_table {
	VEC(struct address_range) ranges;
	keyed_vec by_start;
};

struct dwarf_unit {
	VEC(struct scope) scopes; /* in the order of the file */
	struct range_table functions;
	bool is_c; /* so its types, which are most of it, hold no functions */
	bool damaged;
};

/* Adds the ranges of the entry's code. False if they cannot be read. */
bool range_table_add(struct range_table *table, Dwarf_Die *die, u32 owner);
void range_table_finish(struct range_table *table);
/* The owner, or NO_ID. */
u32 range_table_find(const struct range_table *table, u64 address);
void range_table_release(struct range_table *table);

void dwarf_unit_read(Dwarf_Die *root, struct dwarf_unit *unit);
void dwarf_unit_release(struct dwarf_unit *unit);
/* Null if the entry is no scope of this unit, or is at the top. */
const struct scope *dwarf_unit_parent(const struct dwarf_unit *unit, const Dwarf_Die *die);
