#include "view/counting.h"

#include "view/wakers.h"

/* What the view keeps of a context, as ids in its tables. */
struct context_ids {
	u32 task, host;
};

struct counting {
	struct view *view;
	const struct selection *selection;
	const u32 *nodes;
	struct view_needs needs;
	u64 shift;
	const struct context_ids *contexts;
	struct amount *own;    /* by node */
	const bool *is_joined; /* by total; null if none is */
};

static u32 task_of(struct view *view, const struct profile *profile, const struct context *context,
                   struct view_needs needs)
{
	const struct source *source = &profile->source;
	struct view_task task = {.pid = NO_ID, .cpu = NO_ID};

	if (needs.threads && context->thread != NO_ID && source_has(source, HAS_TIDS))
		task.tid = profile->threads.rows.items[context->thread].tid;
	if (needs.threads && context->thread != NO_ID)
		task.name = view_string(
			view,
			profile_string(profile, profile->threads.rows.items[context->thread].name));
	if (needs.origins && context->thread != NO_ID && source_has(source, HAS_PIDS))
		task.pid = profile->threads.rows.items[context->thread].pid;
	if (needs.origins && source_has(source, HAS_CPUS))
		task.cpu = context->cpu;
	task.is_wait = needs.waits && context_is_wait(profile, context);
	if (needs.wakers)
		task.waker = waker_name(view, profile, context);
	return intern(&view->tasks, (struct bytes){(const u8 *)&task, sizeof(task)});
}

static struct context_ids *ids_of_contexts(struct view *view, const struct profile *profile,
                                           struct view_needs needs)
{
	struct context_ids *ids = NEW_ARRAY(struct context_ids, profile->contexts.rows.count);

	for (size_t i = 0; i < profile->contexts.rows.count; i++) {
		const struct context *context = &profile->contexts.rows.items[i];

		if (needs.samples)
			ids[i].task = task_of(view, profile, context, needs);
		if (needs.hosts)
			ids[i].host = view_string(view, context_host(profile, context));
	}
	return ids;
}

static struct context_ids ids_of_total(const struct counting *counting, u32 total)
{
	return counting->contexts[counting->selection->profile->totals.items[total].context];
}

/* The caller frees the array. */
static bool *find_joined_totals(const struct selection *selection)
{
	bool *is_joined = NULL;

	vec_each(selected, &selection->totals) {
		if (!selected->is_joined)
			continue;
		if (!is_joined)
			is_joined = NEW_ARRAY(bool, selection->profile->totals.count);
		is_joined[selected->total] = true;
	}
	return is_joined;
}

static bool is_total_joined(const struct counting *counting, u32 total)
{
	return counting->is_joined && counting->is_joined[total];
}

static void count_amount(const struct counting *counting, u32 total, struct amount amount)
{
	struct view *view = counting->view;
	u32 node = counting->nodes[total];

	amount_add(&counting->own[node], amount);
	if (is_total_joined(counting, total))
		add_node_weight(&view->joined, node, amount.weight);
	if (counting->needs.runs)
		vec_push(&view->slices,
		         (struct view_slice){node, vec_last(&view->sources).run, amount.weight});
	if (!counting->needs.hosts)
		return;
	u32 host = ids_of_total(counting, total).host;
	u32 number = numbering_add(&view->host_keys, pack_pair(node, host));

	if (number == view->host_amounts.count)
		vec_push(&view->host_amounts, (struct host_amount){node, host});
	amount_add(&view->host_amounts.items[number].amount, amount);
}

static void count_totals(const struct counting *counting)
{
	vec_each(selected, &counting->selection->totals)
		if (counting->nodes[selected->total] != NO_ID)
			count_amount(counting, selected->total, selected->amount);
}

/* False if the view is of the other side of the time range. */
static bool count_in_slice(const struct counting *counting, u32 total, u32 slice, u32 slice_count,
                           struct amount *amount)
{
	struct view *view = counting->view;
	u32 node = counting->nodes[total];

	if (node == NO_ID || (slice >= slice_count) != counting->needs.outside_range)
		return false;
	*amount = selection_weigh(counting->selection, total, *amount);
	count_amount(counting, total, *amount);
	if (counting->needs.slices)
		vec_push(&view->slices,
		         (struct view_slice){node, slice % slice_count, amount->weight});
	return true;
}

static void count_slices(const struct counting *counting)
{
	const struct profile *profile = counting->selection->profile;

	vec_each(row, &profile->slices.rows) {
		struct amount amount = row->amount;

		count_in_slice(counting, row->total, row->slice, profile->time_slices.count,
		               &amount);
	}
}

static void keep_sample(const struct counting *counting, u32 total, u64 time, u64 weight)
{
	struct view_sample sample = {time, weight, counting->nodes[total],
	                             ids_of_total(counting, total).task & TASK_MASK,
	                             is_total_joined(counting, total)};

	if (time && time < FIRST_MADE_UP_TIME)
		sample.time += counting->shift;
	vec_push(&counting->view->samples, sample);
}

static void keep_all_samples(const struct counting *counting)
{
	const struct profile *profile = counting->selection->profile;
	SCOPED(sample_reader) struct sample_reader reader = sample_reader_start(&profile->samples);

	/* A row of pprof stands for many samples, and only its total has their number. */
	if (counting->selection->weighs_samples &&
	    !source_has(&profile->source, HAS_SAMPLE_ORDER)) {
		vec_each(selected, &counting->selection->totals)
			if (counting->nodes[selected->total] != NO_ID)
				keep_sample(counting, selected->total, 0, selected->amount.weight);
		return;
	}
	vec_reserve(&counting->view->samples, profile->samples.count);
	for (struct profile_sample sample; sample_reader_next(&reader, &sample);) {
		struct amount amount = {sample.weight, 1};

		if (counting->nodes[sample.total] != NO_ID)
			keep_sample(
				counting, sample.total, sample.time,
				selection_weigh(counting->selection, sample.total, amount).weight);
	}
}

static void count_timed_samples(const struct counting *counting, const struct time_slices *slices)
{
	const struct profile *profile = counting->selection->profile;
	SCOPED(sample_reader) struct sample_reader reader = sample_reader_start(&profile->samples);

	for (struct profile_sample sample; sample_reader_next(&reader, &sample);) {
		const struct context *context =
			&profile->contexts.rows.items[profile->totals.items[sample.total].context];
		bool is_wait = context_is_wait(profile, context);
		struct slice_part parts[2];
		size_t count =
			time_slices_split(slices, sample.time, sample.weight, is_wait, parts);

		for (size_t i = 0; i < count; i++) {
			struct amount amount = {parts[i].weight, 1};
			/* A wait that began before the range is cut to start with it. */
			u64 time = counting->needs.outside_range
			                   ? sample.time
			                   : MAX(sample.time, slices->window.from);

			if (count_in_slice(counting, sample.total, parts[i].slice, slices->count,
			                   &amount) &&
			    counting->needs.samples)
				keep_sample(counting, sample.total, time, amount.weight);
		}
	}
}

static void count_samples_by_order(const struct counting *counting)
{
	const struct profile *profile = counting->selection->profile;
	SCOPED(sample_reader) struct sample_reader reader = sample_reader_start(&profile->samples);
	u64 count = 0, done = 0;

	for (struct profile_sample sample; sample_reader_next(&reader, &sample);)
		count += counting->nodes[sample.total] != NO_ID;
	sample_reader_release(&reader);
	reader = sample_reader_start(&profile->samples);
	for (struct profile_sample sample; sample_reader_next(&reader, &sample);) {
		struct amount amount = {sample.weight, 1};
		u32 slice = slice_at(share_of(done, count), VIEW_SLICES);

		done += count_in_slice(counting, sample.total, slice, VIEW_SLICES, &amount);
	}
}

void count_selection(struct view *view, const struct selection *selection, const u32 *nodes,
                     const struct request *request, struct view_needs needs, u64 shift,
                     struct amount *own)
{
	const struct profile *profile = selection->profile;
	SCOPED(memory) struct context_ids *contexts = ids_of_contexts(view, profile, needs);
	/* Another event's weights are no part of a box's width. */
	SCOPED(memory)
	bool *is_joined = own == view->tree.own.items ? find_joined_totals(selection) : NULL;
	const struct counting counting = {view,  selection, nodes, needs,
	                                  shift, contexts,  own,   is_joined};

	if (request->slice_count && profile->keeps_slices) {
		count_slices(&counting);
	} else if (request->slice_count && profile->source.first_time) {
		struct time_slices slices = request_time_slices(request, &profile->source);

		count_timed_samples(&counting, &slices);
	} else if (needs.slices && source_has(&profile->source, HAS_SAMPLE_ORDER)) {
		count_samples_by_order(&counting);
	} else {
		count_totals(&counting);
		if (needs.samples)
			keep_all_samples(&counting);
	}
}
