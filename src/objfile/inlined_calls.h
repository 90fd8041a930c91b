/* The functions in DWARF units and the calls inlined into them, read on first use. */
#pragma once

#include "base/error.h"
#include "base/intern.h"
#include "objfile/dwarf_unit.h"

struct source_frame {
	const char *name; /* perhaps mangled; null if the debug information has none */
	const char *file; /* null unless lines were asked for and are known */
	u32 line;
};

typedef VEC(struct source_frame) source_frame_vec;

/* All zeros is an empty one. It must not outlive the libdw handles of its units. */
struct function_index {
	/* Each keyed by the position of an entry, which is unique across files. */
	struct numbering unit_keys, function_keys, name_keys;
	VEC(struct dwarf_unit *) units;
	VEC(struct indexed_function) functions;
	string_vec names;
	struct interner strings;
	bool has_corrupt_calls;
};

/* Of several, the last is reported. */
enum index_damage { NO_INDEX_DAMAGE, CORRUPT_UNIT, CORRUPT_CALLS };

struct unit_query {
	Dwarf_Die root;
	const struct skeleton *skeleton; /* null unless the unit is split */
	Dwarf_Die *line_table; /* the unit that numbers its files; null for no call sites */
	u64 address;
};

/* Names the one frame in `frames` and adds those inlined at the address, if a function has it. */
void function_index_lookup(struct function_index *index, struct unit_query query,
                           source_frame_vec *frames);
enum index_damage function_index_damage(const struct function_index *index);
/* Null for NO_INDEX_DAMAGE. */
const char *index_damage_text(enum index_damage damage);
void function_index_release(struct function_index *index);
