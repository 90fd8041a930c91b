/*
 * The code that each entry of .eh_frame describes. Compilers write one for each function, or for
 * each of its hot and cold parts, and strip leaves them.
 */
#pragma once

#include "base/sort.h"
#include "objfile/elf_file.h"

/* In order; the key is the start and the value the size. Unusual entries are passed over. */
keyed_vec read_unwind_ranges(const struct elf_file *elf);
/* Of the range that holds the address, or 0. */
u64 unwind_range_start(const keyed_vec *ranges, u64 address);
