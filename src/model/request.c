#include "model/request.h"

#include "model/event_choice.h"

struct request request_everything(void)
{
	return (struct request){.context = KEEP_ALL_CONTEXT,
	                        .inlined_calls = true,
	                        .lines = true,
	                        .addresses = true,
	                        .unwind_ranges = true,
	                        .short_names = true,
	                        .full_names = true,
	                        .possible_callers = true,
	                        .samples = true};
}

void request_add(struct request *request, const struct request *other)
{
	request->context |= other->context;
	request->inlined_calls |= other->inlined_calls;
	request->lines |= other->lines;
	request->addresses |= other->addresses;
	request->unwind_ranges |= other->unwind_ranges;
	request->short_names |= other->short_names;
	request->full_names |= other->full_names;
	request->keeps_method_chains |= other->keeps_method_chains;
	request->possible_callers |= other->possible_callers;
	request->wakers |= other->wakers;
	request->samples |= other->samples;
	request->slice_count = MAX(request->slice_count, other->slice_count);
	request->outside_range |= other->outside_range;
}

static const struct time_range *time_range_of(const struct request *request)
{
	return request->query ? request->query->time_range : NULL;
}

enum span_need request_span_need(const struct request *request)
{
	const struct time_range *range = time_range_of(request);

	if (request->samples || !request->slice_count)
		return SPAN_NOT_NEEDED;
	if (request->slice_count > 1 || (range && time_range_needs_end(range)))
		return SPAN_WHOLE;
	return SPAN_START;
}

static struct span span_of_chosen_events(const struct query *query, const struct source *source)
{
	SCOPED(event_choice) struct event_choice choice = choose_events(source, query, true);
	struct span span = {0};

	for (size_t i = 0; i < source->events.count; i++)
		if (choice.roles[i] != ROLE_NONE)
			span_include(&span, source->events.items[i].span);
	return span.first ? span : (struct span){source->first_time, source->last_time};
}

struct time_slices request_time_slices(const struct request *request, const struct source *source)
{
	const struct time_range *range = time_range_of(request);

	struct span span = span_of_chosen_events(request->query, source);
	struct window stored = source_window(source);

	return (struct time_slices){.window = range ? time_range_window(range, source) : ALL_TIME,
	                            .first_time = MAX(span.first, stored.from),
	                            .last_time = MIN(span.last, stored.to),
	                            .count = request->slice_count,
	                            .keeps_inside = true,
	                            .keeps_outside = request->outside_range,
	                            .cuts_waits = range && !request->query->weighs_samples};
}

void request_prepare(const struct request *request, struct profile *profile)
{
	const struct source *source = &profile->source;

	/* Each sample is rounded by itself, so that no sum depends on how they were added up. */
	bool divides_later =
		request->query && request->query->weighs_latency && !profile->has_query_applied;

	profile->keeps_samples = request->samples || divides_later;
	profile->samples.spool_limit = request->spool_limit;
	profile->keeps_slices = false;
	if (profile->keeps_samples || !request->slice_count)
		return;
	if (source->first_time) {
		profile->keeps_slices = true;
		profile->time_slices = request_time_slices(request, source);
	} else {
		/* Without times, as when recorded per thread, the order of the samples must do. */
		profile->keeps_samples = source_has(source, HAS_SAMPLE_ORDER);
	}
}
