/* Names for the stubs through which a program calls other modules, which have no symbols. */
#pragma once

#include "objfile/elf_file.h"

/* A function by name or, for an indirect function of the same file, by its resolver's address. */
struct plt_target {
	const char *name;
	u64 resolver;
};

/* False if the address is in no stub, or the stub's target cannot be told for certain. */
bool plt_target_at(const struct elf_file *elf, u64 address, struct plt_target *target);
