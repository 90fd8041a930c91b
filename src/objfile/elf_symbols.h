/* The functions that an ELF file names, wherever it keeps them. */
#pragma once

#include "base/blob.h"
#include "objfile/elf_file.h"
#include "objfile/symtab.h"

struct elf_symbols {
	struct symtab table; /* in a kernel module, by offset into .text */
	bool complete;       /* it has more than the exported functions */
	struct error damage; /* empty unless a table could not be read */
	struct blob mini_debug_info;
};

void elf_symbols_load(const struct elf_file *elf, const struct spool_options *spooling,
                      struct elf_symbols *symbols);
void elf_symbols_release(struct elf_symbols *symbols);
