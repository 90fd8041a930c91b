/* Tells from its stack what ended a wait, and makes the frames that show it. */
#pragma once

#include "view/labels.h"

/* The leaves of a context, and then its waker if it is a wait that needed one. */
struct frame_run waker_frames(struct labeller *labeller, const struct context *context,
                              struct frame_run leaves, bool is_cut);

/* A thread's name, or a word such as "[timer]", as an id in the view's strings. 0 if unknown. */
u32 waker_name(struct view *view, const struct profile *profile, const struct context *context);

/* At most so many locations of its waker's stack are shown, from the leaf up. */
u32 waker_depth(const struct profile *profile, const struct context *context);
