/* A libdw handle on an ELF file. It is for one thread at a time. */
#pragma once

#include <elfutils/libdw.h>

#include "objfile/elf_file.h"

enum dwarf_use {
	DWARF_FOR_UNWINDING,
	DWARF_FOR_INLINES,
	DWARF_FOR_LINES, /* and inlines */
};

struct dwarf_file {
	Dwarf *dwarf;
	Elf *handle;
	u8 *image;
	bool has_zdebug; /* libdw inflates those sections itself, and rewrites their headers */
};

struct dwarf_section {
	const char *name;
	struct bytes bytes;
};

/* Each of these four needs dwarf_file_release() even if it fails. */
bool dwarf_file_open(const struct elf_file *elf, enum dwarf_use use, struct dwarf_file *file,
                     struct error *error);
/* This one may outlive the ELF file. */
bool dwarf_file_open_copy(const struct elf_file *elf, enum dwarf_use use, struct dwarf_file *file,
                          struct error *error);
/* Another handle on the bytes of `first`, which it must not outlive. */
bool dwarf_file_open_again(const struct dwarf_file *first, struct dwarf_file *file);
/* Of at most four sections, which are borrowed. */
bool dwarf_file_from_sections(const struct dwarf_section *sections, size_t count, bool swap,
                              struct dwarf_file *file);
void dwarf_file_release(struct dwarf_file *file);

/* The contents of a compressed section, to be freed; or null if it is corrupt. */
u8 *dwarf_section_inflate(const struct elf_file *elf, const struct section *section, size_t *size);
