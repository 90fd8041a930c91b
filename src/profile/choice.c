#include "profile/choice.h"

#include <inttypes.h>

static const struct event *first_match(const struct capture *capture, const char *wanted,
                                       bool exactly, const struct amount *totals)
{
	vec_each(event, &capture->events) {
		bool matches = !wanted || (exactly ? same_string(wanted, event->name)
		                                   : event_names_match(wanted, event->name));

		if (matches && (totals ? totals[event->index].samples > 0 : !event_is_dummy(event)))
			return event;
	}
	return NULL;
}

const struct event *choose_events(const struct capture *capture,
                                  const struct profile_options *options,
                                  const struct amount *totals, bool *chosen)
{
	const char *wanted = options->event;
	/* An event that is asked for by its full name is never replaced by another, even if it is
	 * empty. */
	bool exactly = wanted && first_match(capture, wanted, true, NULL);
	const struct event *first = first_match(capture, wanted, exactly, totals);

	vec_each(event, &capture->events)
		chosen[event->index] = first && (event == first || options->every_event ||
		                                 (events_are_alike(first, event) &&
		                                  (!exactly || same_string(wanted, event->name))));
	return first;
}

void explain_no_samples(const struct capture *capture, const char *wanted,
                        const struct amount *totals, const struct notes *damage,
                        struct error *error)
{
	SCOPED(text) struct text others = {0};

	vec_each(event, &capture->events)
		if (totals[event->index].samples)
			text_format(&others, "%s%s (%" PRIu64 ")", others.count ? ", " : "",
			            event->name, totals[event->index].samples);
	if (others.count)
		error_set(error, "has no samples of '%s'; it has samples of %s", wanted,
		          text_string(&others));
	else if (capture->has_aux_trace)
		error_set(error, "has no samples, only AUX trace (Intel PT, SPE or the like); perf "
		                 "inject --itrace=i100usg --strip makes samples of it");
	else if (capture->wants_streams && capture->streams.count == 1)
		error_set(error, "has no samples: it is the header of a perf record --threads "
		                 "directory, and its data.N files are not beside it");
	else if (capture->unfinished && !damage->count)
		error_set(error, "has no samples: perf was killed before its first flush, while "
		                 "they were all still in its buffer");
	else if (capture->damage.count || damage->count)
		error_set(error, "has no complete samples: %s",
		          capture->damage.count && !capture->unfinished ? capture->damage.items[0]
		                                                        : damage->items[0]);
	else if (capture->is_stat)
		error_set(error, "has no samples: it holds the counts of perf stat record");
	else
		error_set(error, "has no samples; the program may have ended too soon, or never "
		                 "run on a CPU");
}

enum unit event_unit(const struct event *event)
{
	if (event->by_frequency && !(event->sample_type & (SAMPLE_PERIOD | SAMPLE_READ)))
		return UNIT_SAMPLES;
	return event_counts_nanoseconds(event) ? UNIT_NANOSECONDS : UNIT_EVENTS;
}
