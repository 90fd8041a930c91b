/* The libdw handles on a debug file that one thread reads units with, and what it has read. */
#pragma once

#include "objfile/dwarf_file.h"
#include "objfile/inlined_calls.h"

struct unit_reader {
	struct dwarf_file file, supplement;
	struct function_index functions;
	bool has_corrupt_lines;
};

/*
 * `supplement` is what dwz moved out of the file, or null. Each of these two needs
 * unit_reader_release() even if it fails.
 */
bool unit_reader_open(struct unit_reader *reader, const struct elf_file *elf,
                      const struct elf_file *supplement, enum dwarf_use use, struct error *error);
/* For another thread, on the same bytes. It must not outlive `first`. */
bool unit_reader_open_again(struct unit_reader *reader, const struct unit_reader *first);
void unit_reader_release(struct unit_reader *reader);
