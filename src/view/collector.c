#include "view/collector.h"

static bool add_to_views(struct collector *collector, struct profile *profile, struct error *error)
{
	vec_each(builder, &collector->builders) {
		builder->pool = collector->pool;
		if (!view_builder_add(builder, profile, error))
			return false;
	}
	if (collector->observer &&
	    !collector->observer->observe(collector->observer, profile, error))
		return false;
	if (!collector->keeps_tables)
		profile_drop_tables(profile);
	return true;
}

static bool take(struct profile_sink *sink, struct profile *profile, struct error *error)
{
	struct collector *collector = (struct collector *)sink;

	vec_push(&collector->profiles, profile);
	if (collector->check && !collector->check(collector->context, &profile->source, error))
		return false;
	return collector->waits_for_all || add_to_views(collector, profile, error);
}

static void drop_profiles(struct collector *collector)
{
	vec_each(profile, &collector->profiles)
		profile_destroy(*profile);
	vec_free(&collector->profiles);
}

static void start_again(struct profile_sink *sink)
{
	struct collector *collector = (struct collector *)sink;

	vec_each(builder, &collector->builders) {
		view_release(builder->view);
		*builder = view_builder_start(builder->view, builder->options, builder->needs);
	}
	if (collector->observer)
		collector->observer->start_again(collector->observer);
	drop_profiles(collector);
}

struct collector collector_start(void)
{
	return (struct collector){{take, start_again}};
}

void collector_release(struct collector *collector)
{
	drop_profiles(collector);
	vec_free(&collector->builders);
}

void collector_add_view(struct collector *collector, struct view *view,
                        const struct view_options *options, struct view_needs needs)
{
	struct request request = view_request(options, needs);

	if (collector->builders.count)
		request_add(&collector->request, &request);
	else
		collector->request = request;
	vec_push(&collector->builders, view_builder_start(view, options, needs));
}

void collector_expect(struct collector *collector, size_t input_count)
{
	const struct time_range *range = collector->builders.items->options->query.time_range;

	/* A share of a series is known only once its last file has been read. */
	collector->waits_for_all = input_count > 1 && range && time_range_is_in_percent(range);
	collector->request.samples |= collector->waits_for_all;
}

static void spread_ends_of_series(struct collector *collector)
{
	for (size_t i = collector->profiles.count; i-- > 1;) {
		const struct source *later = &collector->profiles.items[i]->source;
		struct source *earlier = &collector->profiles.items[i - 1]->source;

		if (later->continues_previous)
			earlier->recording_end = MAX(earlier->recording_end, later->recording_end);
	}
}

bool collector_finish(struct collector *collector, struct error *error)
{
	spread_ends_of_series(collector);
	for (size_t i = 0; collector->waits_for_all && i < collector->profiles.count; i++)
		if (!add_to_views(collector, collector->profiles.items[i], error))
			return FAIL_ABOUT(error, collector->profiles.items[i]->source.name);
	vec_each(builder, &collector->builders)
		if (!view_builder_finish(builder, error))
			return false;
	return true;
}
