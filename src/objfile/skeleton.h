/*
 * What stays in the binary of a unit whose DWARF is split: the name of the rest, and all addresses.
 * libdw joins the two only if it opens the file itself, at any path, and not in a .dwp before
 * 0.191. So the split unit is read alone, and its addresses are resolved here.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/vec.h"

struct skeleton {
	u64 id;
	const char *name;   /* of the .dwo file */
	const char *folder; /* that it was compiled in, or null */
	u64 base_address;
	u8 address_size;
	bool swap;
	struct bytes addresses;   /* its part of .debug_addr */
	struct bytes ranges;      /* its part of .debug_ranges, for DWARF 4 */
	struct bytes entries;     /* the split unit's .debug_info.dwo */
	struct bytes range_lists; /* the split unit's .debug_rnglists.dwo, for DWARF 5 */
};

struct code_range {
	u64 start, end;
};

typedef VEC(struct code_range) code_range_vec;

/* False if the unit is not split. It leaves `entries` and `range_lists` empty. */
bool skeleton_read(Dwarf_Die *root, struct skeleton *skeleton);
/* Adds the ranges of an entry of the split unit. False if they cannot be read. */
bool skeleton_ranges(const struct skeleton *skeleton, Dwarf_Die *die, code_range_vec *ranges);
