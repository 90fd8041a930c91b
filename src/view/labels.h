/* Turns the locations and contexts of one profile into frames of a view. */
#pragma once

#include "view/options.h"
#include "view/selection.h"
#include "view/view.h"

/* Frames in a row, outermost first. */
struct frame_run {
	u32 first, count; /* in the labeller's `frames` */
	bool is_known;
};

/* The frame that a function had last, which it is likely to have at its next location too. */
struct known_frame {
	u32 frame_plus_one, mapping;
};

struct labeller {
	struct view *view;
	const struct profile *profile;
	const struct view_options *options;
	struct view_needs needs;
	id_vec frames;
	struct frame_run *of_locations;
	struct known_frame *of_functions; /* two for each: called and inlined */
	u32 *module_names;                /* by mapping: an id in the view's strings */
	struct text scratch;
};

struct labeller labeller_start(struct view *view, const struct profile *profile,
                               const struct view_options *options, struct view_needs needs);
void labeller_release(struct labeller *labeller);

struct frame_run label_location(struct labeller *labeller, u32 location);

static inline struct frame_run frames_of_location(struct labeller *labeller, u32 location)
{
	struct frame_run run = labeller->of_locations[location];

	return run.is_known ? run : label_location(labeller, location);
}

/* The frame above the stacks of a context, or NO_ID if they have none. */
u32 root_frame(struct labeller *labeller, const struct context *context);
/* That of a thread, or of its process if the stacks are grouped by those. */
u32 task_frame(struct labeller *labeller, u32 thread);
/* Those below them: the values of fields, and why the thread was waiting. */
struct frame_run leaf_frames(struct labeller *labeller, const struct selection *selection,
                             const struct context *context);

/* The labels that filters see, whatever the options make of them. Valid until the next call. */
struct bytes function_label(struct labeller *labeller, const struct location *location,
                            const struct line *line);
struct bytes thread_label(struct labeller *labeller, const struct context *context);
