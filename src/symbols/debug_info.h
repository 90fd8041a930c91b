/* Inlined calls and source lines by address. Only the units that are asked about get read. */
#pragma once

#include "symbols/elf_file.h"

struct source_frame {
	const char *name; /* perhaps mangled; null if the debug information has none */
	const char *file; /* null unless lines were asked for and are known */
	u32 line;
};

typedef VEC(struct source_frame) source_frame_vec;

struct debug_source {
	const struct elf_file *elf;
	const char *path;                  /* or null */
	const struct elf_file *supplement; /* what dwz moved out of it, or null */
	bool with_lines;
	bool may_follow_paths; /* to split DWARF on this machine */
};

/* For one thread at a time. */
struct debug_info;

struct debug_info *debug_info_create(const struct debug_source *source);
void debug_info_destroy(struct debug_info *info);

/*
 * Sets `frames` to the function at the address followed by those inlined there, outermost first,
 * each with the line that it is at. The strings last as long as `info`.
 */
void debug_info_lookup(struct debug_info *info, u64 address, source_frame_vec *frames);
/* Null unless something could not be read. */
const char *debug_info_damage(const struct debug_info *info);
