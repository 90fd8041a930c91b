/* The one step from profiles to a view. Each profile's tables may be let go once it is added. */
#pragma once

#include "base/pool.h"
#include "model/event_choice.h"
#include "view/options.h"
#include "view/view.h"

struct view_builder {
	struct view *view;
	const struct view_options *options;
	struct view_needs needs;
	struct pool *pool; /* or null; only its owner may add profiles */
	struct event_sum events;
	const char *pattern; /* that chose the events; or null */
	bool has_unit;
	enum unit known_unit; /* of the sources that know theirs */
	u64 start;            /* of the first recording, to which the others may be aligned */
};

/* Initialises the view, which needs view_release(). */
struct view_builder view_builder_start(struct view *view, const struct view_options *options,
                                       struct view_needs needs);
/*
 * The profile must have what view_request() asks for, and its source must outlive the view. Errors
 * do not name it. One that adds nothing is no failure; its view_source says why.
 */
bool view_builder_add(struct view_builder *builder, const struct profile *profile,
                      struct error *error);
/* Puts things in order, and applies the rules that edit stacks. */
bool view_builder_finish(struct view_builder *builder, struct error *error);
