/*
 * Keeps or drops whole stacks by the user's patterns. A pattern sees every function and the thread,
 * however little of them the view shows, and also the labels that it does show.
 */
#pragma once

#include "view/labels.h"

struct stack_filter {
	struct labeller *labeller;
	bool has_focus;
	/* Sets of the kinds of rule that match, each worked out once. */
	VEC(u8) of_strings;
	u8 *of_stacks, *of_locations;
	id_vec path;
};

struct stack_filter stack_filter_start(struct labeller *labeller);
void stack_filter_release(struct stack_filter *filter);

/* What matches in the frames above and below the stacks of a context. `root` may be NO_ID. */
u8 stack_filter_match_context(struct stack_filter *filter, const struct context *context, u32 root,
                              struct frame_run leaves);
bool stack_filter_keeps(struct stack_filter *filter, u8 context_matches, u32 stack, bool is_cut);
