#include "analysis/comparison_checks.h"

#include <inttypes.h>

#include "analysis/self_weight.h"
#include "analysis/significance.h"

/* A growth that is not significant still gets a warning, from this share of the total... */
#define LEAST_UNJUDGED_SHARE 0.05
/* ...if the logarithm of the function's weight has this variance between runs. */
#define ERRATIC_VARIANCE 0.2
/* Of the total. A function that gains so much in a few waits gets a warning. */
#define NOTABLE_GAIN 0.1

void warn_of_erratic_growth(struct comparison *comparison)
{
	const struct view *common = &comparison->alignment.common;
	u32 worst = NO_ID;
	double most = LEAST_UNJUDGED_SHARE;

	for (u32 i = 0; i < common->frames.count; i++) {
		const struct difference *function = &comparison->functions[i];
		double added = change_of_total(comparison, function);

		if (function->verdict == VERDICT_CHANGED || added < most ||
		    function->run_variance < ERRATIC_VARIANCE)
			continue;
		if (added > most || worst == NO_ID || compare_frames(common, i, worst) < 0) {
			worst = i;
			most = added;
		}
	}
	if (worst != NO_ID)
		notes_add(&comparison->warnings,
		          "%s adds %.0f%% to the total, but differs too much between the runs of a "
		          "side to be judged; look for an odd run, or record more",
		          frame_name(common, worst), 100 * most);
}

void warn_of_rare_waits(struct comparison *comparison)
{
	const struct view *common = &comparison->alignment.common;
	u32 largest = NO_ID;

	if (!view_has_waits(common) || !comparison->judges_noise)
		return;
	for (u32 i = 0; i < common->frames.count; i++)
		if (!is_testable(&comparison->functions[i]) &&
		    change_of_total(comparison, &comparison->functions[i]) >= NOTABLE_GAIN &&
		    (largest == NO_ID || compare_changes(&i, &largest, comparison) < 0))
			largest = i;
	if (largest != NO_ID)
		notes_add(&comparison->warnings,
		          "%s gained %.0f%% of the total, but in too few waits to be judged; "
		          "timeline lists the longest",
		          frame_name(common, largest),
		          100 * change_of_total(comparison, &comparison->functions[largest]));
}

/* As perf record has it. */
static const char *rate_flag(const struct source_event *event)
{
	return event->by_frequency ? "-F" : "-c";
}

bool check_likeness(struct comparison *comparison, const struct view *before,
                    const struct view *after, struct error *error)
{
	const struct source_event *old = before->sources.items->event,
				  *new = after->sources.items->event;

	if (before->event && after->event && !event_names_match(before->event, after->event))
		return FAIL_WITH(error, ADVICE_CHOOSE_EVENT,
		                 "%s and %s cannot be compared: one recorded %s and the other %s",
		                 before->sources.items->source->name,
		                 after->sources.items->source->name, before->event, after->event);
	if (before->unit != after->unit && before->unit != UNIT_UNKNOWN &&
	    after->unit != UNIT_UNKNOWN)
		return FAIL(error,
		            "%s and %s cannot be compared: one counts %s and the other %s; weigh "
		            "both by samples",
		            before->sources.items->source->name, after->sources.items->source->name,
		            unit_name(before->unit), unit_name(after->unit));
	if (old && new && before->event && after->event && !(old->levels & new->levels))
		return FAIL(error,
		            "%s and %s cannot be compared: %s and %s count at different privilege "
		            "levels",
		            before->sources.items->source->name, after->sources.items->source->name,
		            before->event, after->event);
	if (old && new && before->event && after->event && old->levels != new->levels)
		notes_add(&comparison->warnings,
		          "%s and %s do not count at the same privilege levels", before->event,
		          after->event);
	if (!old || !new || !old->period || !new->period)
		return true;
	if (old->call_graph != new->call_graph)
		notes_add(&comparison->warnings,
		          "the stacks were recorded in different ways (%s and %s), so callers may "
		          "differ where nothing changed",
		          call_graph_name(old->call_graph), call_graph_name(new->call_graph));
	if (old->period != new->period || old->by_frequency != new->by_frequency)
		notes_add(&comparison->warnings,
		          "the sampling rates differ (%s %" PRIu64 " and %s %" PRIu64
		          "), and sampling itself costs time",
		          rate_flag(old), old->period, rate_flag(new), new->period);
	return true;
}
