#include "view/build.h"

#include "base/event_name.h"
#include "base/merge.h"
#include "base/weight.h"
#include "view/counting.h"
#include "view/cuts.h"
#include "view/edits.h"
#include "view/other_events.h"
#include "view/packages.h"
#include "view/placement.h"

struct view_builder view_builder_start(struct view *view, const struct view_options *options,
                                       struct view_needs needs)
{
	view_init(view);
	view->weight_name = view_copy(view, options->query.weight_field);
	vec_extend_to(&view->rule_has_matched, options->rules ? options->rules->list.count : 0);
	return (struct view_builder){view, options, needs};
}

/* Weights become whole numbers of the finest fraction that any source has. */
static void raise_decimals(struct view *view, unsigned decimals)
{
	u64 factor = power_of_ten(decimals - view->decimals);

	vec_each(amount, &view->tree.own)
		amount->weight = saturating_product(amount->weight, factor);
	vec_each(sample, &view->samples)
		sample->weight = saturating_product(sample->weight, factor);
	vec_each(weight, &view->joined)
		*weight = saturating_product(*weight, factor);
	vec_each(slice, &view->slices)
		slice->weight = saturating_product(slice->weight, factor);
	vec_each(part, &view->host_amounts)
		part->amount.weight = saturating_product(part->amount.weight, factor);
	vec_each(source, &view->sources) {
		source->health.weight = saturating_product(source->health.weight, factor);
		source->health.unnamed = saturating_product(source->health.unnamed, factor);
		vec_each(module, &source->modules)
			module->unnamed = saturating_product(module->unnamed, factor);
	}
	view->decimals = decimals;
}

static enum unit unit_of(const struct selection *selection)
{
	if (selection->weighs_samples)
		return UNIT_SAMPLES;
	if (selection->query->measure != MEASURE_EVENT)
		return UNIT_NANOSECONDS;
	return selection->query->weight_field ? UNIT_EVENTS : selection->events.first->unit;
}

static bool accept_unit(struct view_builder *builder, const struct selection *selection,
                        struct error *error)
{
	struct view *view = builder->view;
	enum unit unit = unit_of(selection);

	if (unit != UNIT_UNKNOWN && builder->known_unit != UNIT_UNKNOWN &&
	    unit != builder->known_unit)
		return FAIL(error, "it counts %s, which cannot be added to %s", unit_name(unit),
		            unit_name(builder->known_unit));
	if (unit != UNIT_UNKNOWN)
		builder->known_unit = unit;
	view->unit = builder->has_unit && unit != view->unit ? UNIT_UNKNOWN : unit;
	builder->has_unit = true;
	if (!selection->weighs_samples && selection->events.first->unit_name)
		view->unit_name = view_copy(view, selection->events.first->unit_name);
	return true;
}

static bool accept_events(struct view_builder *builder, const struct selection *selection,
                          struct error *error)
{
	const struct source *source = &selection->profile->source;
	const struct source_event *first = selection->events.first;
	const char *known = builder->events.name;

	if (selection->query->measure != MEASURE_EVENT || first->is_anonymous)
		return true;
	if (selection->events.pattern)
		builder->pattern = view_copy(builder->view, selection->events.pattern);
	else if (known && !event_names_match(known, first->name))
		return FAIL_WITH(error, ADVICE_CHOOSE_EVENT,
		                 "its event is %s, which cannot be added to %s", first->name,
		                 known);
	for (size_t i = 0; i < source->events.count; i++)
		if (selection->events.roles[i] != ROLE_NONE)
			event_sum_add(&builder->events, &source->events.items[i]);
	return true;
}

static int compare_processes(const void *left, const void *right)
{
	const struct process_report *a = left, *b = right;

	if (a->amount.weight != b->amount.weight)
		return COMPARE(b->amount.weight, a->amount.weight);
	return a->pid != b->pid ? COMPARE(a->pid, b->pid) : strcmp(a->name, b->name);
}

static void count_processes(struct view *view, const struct selection *selection,
                            struct view_source *added)
{
	const struct profile *profile = selection->profile;
	SCOPED(numbering) struct numbering keys = {0};

	vec_each(selected, &selection->totals) {
		u32 context = profile->totals.items[selected->total].context;
		const struct profile_thread *thread =
			&profile->threads.rows.items[profile->contexts.rows.items[context].thread];
		u32 number = numbering_add(&keys, pack_pair(thread->pid, thread->process_name));

		vec_extend_to(&added->processes, (size_t)number + 1);
		struct process_report *process = &added->processes.items[number];

		if (!process->name)
			process->name =
				view_copy(view, interned(&profile->strings, thread->process_name));
		process->pid = thread->pid;
		amount_add(&process->amount, selected->amount);
	}
	vec_sort(&added->processes, compare_processes);
}

static enum emptiness emptiness_of(const struct selection *selection)
{
	const struct source_event *event = selection->events.first;

	if (selection->totals.count)
		return NOT_EMPTY;
	return event && !amount_is_empty(event->recorded) ? EMPTY_NO_MATCH : EMPTY_NO_EVENT;
}

static u64 excluded_time(const struct view_builder *builder, const struct source *source)
{
	const struct time_range *range = builder->options->query.time_range;
	struct window own = {source->first_time, source->last_time};
	struct window stored = window_intersection(own, source_window(source));
	u64 shown = window_overlap(stored, range ? time_range_window(range, source) : ALL_TIME);

	if (builder->needs.outside_range)
		shown = stored.to - stored.from - shown;
	return own.to - own.from - shown;
}

static u64 shift_for(struct view_builder *builder, const struct source *source)
{
	if (!builder->needs.aligned_recordings || !source->recording_start)
		return 0;
	if (!builder->start)
		builder->start = source->recording_start;
	return builder->start - source->recording_start;
}

static void add_stacks(struct view_builder *builder, const struct selection *selection)
{
	const struct profile *profile = selection->profile;
	struct request request = view_request(builder->options, builder->needs);
	SCOPED(labeller)
	struct labeller labeller =
		labeller_start(builder->view, profile, builder->options, builder->needs);
	SCOPED(memory) u32 *nodes = place_totals(&labeller, selection);

	count_selection(builder->view, selection, nodes, &request, builder->needs,
	                shift_for(builder, &profile->source), builder->view->tree.own.items);
}

static bool shows_inlined(const struct view_options *options, const struct profile *profile)
{
	if (options->hides_inlined || options->detail == BY_MODULE || options->detail == BY_THREAD)
		return false;
	vec_each(line, &profile->lines)
		if (line->is_inlined)
			return true;
	return false;
}

struct health_task {
	struct task task;
	const struct selection *selection;
	struct view_source *added;
};

static void run_health_task(struct task *task, unsigned worker)
{
	const struct health_task *own = (const struct health_task *)task;

	(void)worker;
	assess_health(own->selection->profile, &own->selection->totals, &own->added->health,
	              &own->added->modules);
}

static bool add_selection(struct view_builder *builder, const struct selection *selection,
                          struct view_source *added, struct error *error)
{
	const struct source *source = added->source;
	struct view *view = builder->view;

	if (builder->needs.other_events && !add_other_events(builder, selection, error))
		return false;
	if (added->emptiness != NOT_EMPTY)
		return true;
	view->counts_samples &= source_has(source, HAS_SAMPLE_COUNTS);
	view->has_marks |= source->has_marks;
	if (builder->needs.processes && source_has(source, HAS_PROCESS_NAMES))
		count_processes(view, selection, added);
	added->shows_inlined = shows_inlined(builder->options, selection->profile);
	add_stacks(builder, selection);
	return true;
}

static bool assess_and_add(struct view_builder *builder, const struct selection *selection,
                           struct view_source *added, struct error *error)
{
	struct health_task health = {{run_health_task}, selection, added};

	if (builder->pool)
		pool_submit(builder->pool, &health.task);
	else
		run_health_task(&health.task, 0);
	bool ok = add_selection(builder, selection, added, error);

	if (builder->pool)
		pool_wait(builder->pool, &health.task);
	return ok;
}

bool view_builder_add(struct view_builder *builder, const struct profile *profile,
                      struct error *error)
{
	const struct source *source = &profile->source;
	const struct query *query = &builder->options->query;
	struct view *view = builder->view;
	SCOPED(selection) struct selection selection;

	if (source->decimals > view->decimals)
		raise_decimals(view, source->decimals);
	if (!select_totals(&selection, profile, query,
	                   power_of_ten(view->decimals - source->decimals), error))
		return false;
	if (selection.events.first && !(accept_events(builder, &selection, error) &&
	                                accept_unit(builder, &selection, error))) {
		if (!builder->needs.unlike_sources)
			return false;
		view->unit = UNIT_UNKNOWN;
		view->unit_name = NULL;
	}
	vec_push(&view->sources,
	         (struct view_source){source, NEW_ARRAY(u8, source->events.count),
	                              selection.events.first, emptiness_of(&selection)});
	struct view_source *added = &vec_last(&view->sources);

	for (size_t i = 0; i < source->events.count; i++)
		added->event_roles[i] = selection.events.roles[i];
	added->run = (u32)view->sources.count - 1;
	view->slices_are_runs = builder->needs.runs;
	added->excluded_time = excluded_time(builder, source);
	mark_cut_totals(&selection);
	return assess_and_add(builder, &selection, added, error);
}

static int compare_sources(const void *left, const void *right)
{
	const struct source *a = ((const struct view_source *)left)->source;
	const struct source *b = ((const struct view_source *)right)->source;
	int order = strverscmp(a->name, b->name);

	return order ? order : COMPARE(a->first_time, b->first_time);
}

static void mark_sources_out_of_range(const struct view_builder *builder)
{
	vec_each(added, &builder->view->sources) {
		if (added->emptiness != NOT_EMPTY)
			continue;
		struct window window =
			time_range_window(builder->options->query.time_range, added->source);
		const struct source *source = added->source;

		added->is_out_of_range = window.from > window.to ||
		                         window.from > source->recording_end ||
		                         window.to <= source->recording_start;
	}
}

static const char *event_label(const struct view_builder *builder)
{
	SCOPED(text) struct text name = {0};

	if (builder->options->query.measure == MEASURE_WALL)
		return WALL_TIME_NAME;
	if (builder->options->query.measure == MEASURE_OFF_CPU)
		return OFF_CPU_NAME;
	if (!builder->events.name)
		return NULL;
	if (builder->options->query.weighs_latency)
		text_add(&name, LATENCY_PREFIX);
	if (builder->pattern && builder->events.names_differ)
		text_add(&name,
		         same_string(builder->pattern, ALL_EVENTS) ? "events" : builder->pattern);
	else
		event_sum_add_name(&builder->events, &name);
	return view_copy(builder->view, text_string(&name));
}

static const char *stored_filters(const struct view *view)
{
	const char *filters = NULL;

	vec_each(added, &view->sources) {
		const char *own = added->source->storage.filters;

		if (added == view->sources.items)
			filters = own;
		else if (own != filters && !same_string(own, filters))
			return "filters that differ between its sources";
	}
	return filters;
}

static const char *filters_label(const struct view_builder *builder)
{
	const char *stored = stored_filters(builder->view), *given = builder->options->filters;
	SCOPED(text) struct text label = {0};

	if (stored)
		text_format(&label, "%s%s", stored, given ? " " : "");
	if (given)
		text_format(&label, "%s%s", given, builder->needs.outside_range ? " left out" : "");
	return label.count ? view_copy(builder->view, text_string(&label)) : NULL;
}

bool view_builder_finish(struct view_builder *builder, struct error *error)
{
	struct view *view = builder->view;

	view->event = event_label(builder);
	view->start_time = builder->start;
	vec_each(other, &view->others)
		vec_extend_to(&other->own, view->tree.nodes.count);
	if (builder->options->query.time_range)
		mark_sources_out_of_range(builder);
	vec_sort(&view->sources, compare_sources);
	view->filters = filters_label(builder);
	vec_merge_runs(&view->samples);
	if (builder->options->rules && !apply_edits(builder->options->rules, view, error))
		return false;
	if (builder->options->detail == BY_PACKAGE)
		group_by_package(view);
	return true;
}
