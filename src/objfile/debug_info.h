/* Inlined calls and source lines by address. Only the units that are asked about get read. */
#pragma once

#include "base/pool.h"
#include "objfile/split_dwarf.h"

struct debug_source {
	const struct elf_file *elf;
	const struct elf_file *supplement; /* what dwz moved out of it, or null */
	bool with_lines;
};

/* For one thread at a time. */
struct debug_info;

struct debug_info *debug_info_create(const struct debug_source *source);
void debug_info_destroy(struct debug_info *info);

/*
 * Sets `frames` to the function at the address followed by those inlined there, outermost first,
 * each with the line that it is at. The strings last as long as `info` and `split`, which may be
 * null.
 */
void debug_info_lookup(struct debug_info *info, struct split_dwarf *split, u64 address,
                       source_frame_vec *frames);
/* Makes lookups of these addresses quick, by reading their units on the pool's threads. */
void debug_info_read_units(struct debug_info *info, const u64_vec *addresses, struct pool *pool);
/* Null unless the address is in a unit whose DWARF is split. */
const struct skeleton *debug_info_skeleton(struct debug_info *info, u64 address);
/* Null unless something could not be read. */
const char *debug_info_damage(const struct debug_info *info);
/* True only if no unit has the address. Unlike the rest, it may be called beside another thread. */
bool debug_info_is_known_to_lack(const struct debug_info *info, u64 address);
/* Whether debug_info_create() would take more than about a millisecond. */
bool debug_info_is_slow_to_create(const struct elf_file *elf);
/* Whether debug_info_read_units() is likely to pay for the handles that it opens. */
bool debug_info_is_large(const struct elf_file *elf);
