/* A libdw handle on an ELF file. It is for one thread at a time. */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/elf_file.h"

enum dwarf_use {
	DWARF_FOR_UNWINDING,
	DWARF_FOR_INLINES,
	DWARF_FOR_LINES, /* and inlines */
};

struct dwarf_file {
	Dwarf *dwarf;
	Elf *handle;
	u8 *image;
	int fd;
};

/*
 * `path` may be null; libdw needs it only to find split DWARF beside the file.
 * Needs dwarf_file_release() even if it fails.
 */
bool dwarf_file_open(const struct elf_file *elf, const char *path, enum dwarf_use use,
                     struct dwarf_file *file, struct error *error);
void dwarf_file_release(struct dwarf_file *file);
