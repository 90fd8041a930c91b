/* One step from a frame to its caller, by any rule or by a guess. */
#pragma once

#include "unwind/registers.h"
#include "unwind/unwinder.h"

struct unwind_state {
	struct unwinder *unwinder;
	const struct sample_context *context;
	const struct arch *arch;
	struct registers registers;
	struct stack_copy stack;
	bool lost_stack_pointer;  /* a guess gave only a lower bound for it */
	bool has_stale_registers; /* a plain rule has left all but the pointers as they were */
};

/* From the sample's registers, with a layout that can start. */
void unwind_start(struct unwind_state *state, const struct register_layout *layout);
/* False at the end of the walk, with the reason set. `flags` are those of the frame, then its
 * caller's. */
bool unwind_step(struct unwind_state *state, const struct rule *rule, unsigned *flags,
                 struct walk *walk);
/* Without its signature or mode bit. */
u64 plain_return_address(struct unwinder *unwinder, const struct sample_context *context,
                         const struct arch *arch, u64 address);
/* The return address of a leaf in the vdso, or 0. */
u64 caller_of_vdso(struct unwinder *unwinder, const struct sample_context *context,
                   const struct arch *arch, u64 pc, u64 link);
