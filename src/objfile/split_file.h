/* The split units in a .dwo file or a .dwp package, by their ids. */
#pragma once

#include "base/index.h"
#include "objfile/dwarf_file.h"

/* Where one unit's parts lie. */
struct split_sections {
	struct bytes info, abbreviations, strings, string_offsets, range_lists;
};

struct split_file {
	const struct elf_file *elf;
	VEC(u8 *) inflated;
	struct numbering ids;
	VEC(struct split_sections) units; /* parallel to `ids` */
	bool damaged;
};

/* A file without split DWARF has no units. */
void split_file_read(const struct elf_file *elf, struct split_file *file);
void split_file_release(struct split_file *file);

/* False if the file lacks the unit or it is corrupt. Needs dwarf_file_release() even so. */
bool split_file_open_unit(const struct split_file *file, u64 id, struct dwarf_file *dwarf,
                          Dwarf_Die *root);
/* Null if the file lacks the unit. */
const struct split_sections *split_file_unit(const struct split_file *file, u64 id);
