/* What the text and the JSON of info both ask about a source. */
#pragma once

#include "model/event_choice.h"
#include "view/view.h"

static inline bool is_capture(const struct view_source *added)
{
	return source_has(added->source, HAS_RECORDS);
}

/* Folded text, and a pprof profile without sample counts, have nothing to count them in. */
static inline bool counts_flaws(const struct view_source *added)
{
	return source_has(added->source, HAS_SAMPLE_COUNTS);
}

/* The columns of folded text and pprof are weights, of which nothing more is known. */
static inline bool lists_events(const struct view_source *added)
{
	return source_has(added->source, HAS_SAMPLE_ORDER);
}

static inline bool is_chosen(const struct view_source *added, const struct source_event *event)
{
	return added->event_roles[event - added->source->events.items] != ROLE_NONE;
}

static inline bool is_own_field(const struct field_type *field)
{
	return !starts_with(field->name, "common_");
}
