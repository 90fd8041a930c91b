/* The function table of Go's runtime, which survives stripping. */
#pragma once

#include "objfile/elf_file.h"
#include "objfile/symtab.h"

/* False if the file has none, or one that is corrupt, which sets `damage`. */
bool gopclntab_add(const struct elf_file *elf, struct symtab *table, struct error *damage);
