/* Names the addresses of one module: the function, those inlined into it, and their lines. */
#pragma once

#include "base/intern.h"
#include "names/demangle.h"
#include "symbols/binding.h"

struct symbolizer_options {
	enum name_style style;
	bool with_inlines, with_lines;
};

struct named_frame {
	u32 name;         /* an id in the symbolizer's `names`, or NO_ID */
	const char *file; /* or null */
	u32 line;
};

/* For one thread. It holds the module's debug information until it is released. */
struct symbolizer {
	const struct binding *binding;
	struct symbolizer_options options;
	bool has_generated_names; /* its symbols are a JIT compiler's */
	struct debug_info *debug_info;
	struct interner names;
	struct numbering raw_names; /* by where they lie, so that each is demangled once */
	id_vec name_of_raw;
	source_frame_vec source_frames;
	VEC(struct named_frame) frames;
	struct text scratch;
};

static inline bool symbolizer_needs_debug_info(const struct binding *binding,
                                               struct symbolizer_options options)
{
	return candidate_has_debug_info(binding->chosen) &&
	       (options.with_inlines || options.with_lines);
}

void symbolizer_start(struct symbolizer *symbolizer, const struct binding *binding,
                      struct symbolizer_options options);
/*
 * Leaves the debug information to other threads. Before each lookup, the caller sets
 * `source_frames` to what symbolizer_find_sources() gave for that offset.
 */
void symbolizer_start_unlocked(struct symbolizer *symbolizer, const struct binding *binding,
                               struct symbolizer_options options);
void symbolizer_release(struct symbolizer *symbolizer);

/*
 * Sets `frames`, outermost first; there is always one. `version` is the function of a jitdump plus
 * one, 0 for the last at that address, or more than it has for none.
 */
void symbolizer_lookup(struct symbolizer *symbolizer, u64 offset, u32 version);
/* Sets only `source_frames`, which is the part of a lookup that needs the debug information. */
void symbolizer_find_sources(struct symbolizer *symbolizer, u64 offset);
/* Where the function starts that it finds in generated code; 0 if it finds none. */
u64 generated_function_start(const struct candidate *files, u64 address, u32 version);
/* The function or PLT stub at an address of the module's files, or null; `into` gets how far in it
 * lies. */
const char *symbolizer_function_at(struct symbolizer *symbolizer, u64 address, u64 *into);
/* Like symbolizer_lookup(), for such an address. */
void symbolizer_lookup_address(struct symbolizer *symbolizer, u64 address);
/*
 * Extends a fingerprint, so that it is equal for two offsets only if symbolizer_lookup() gives them
 * the same names, at far less cost. A symbolizer must have been started on the binding before. Any
 * thread may call, and gets false if another is using the debug information.
 */
bool symbolizer_signature(const struct binding *binding, bool with_inlines, u64 offset, u32 version,
                          source_frame_vec *scratch, u64 *signature);
/* The .dwo or .dwp file that symbolizer_lookup() reads for the offset, or null. */
const struct split_source *symbolizer_split_file(struct symbolizer *symbolizer, u64 offset);
/* What is wrong with the files, once they have been used. */
void symbolizer_report_damage(const struct binding *binding, struct notes *warnings);
