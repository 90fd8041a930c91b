#include "analysis/timeline.h"

#include "analysis/bursts.h"
#include "analysis/self_weight.h"
#include "analysis/stalls.h"

#define WAITS_LISTED 10

u32 *timeline_count(const struct timeline *timeline, u64 start, u64 step, size_t steps)
{
	u32 *counts = NEW_ARRAY(u32, steps);

	for (size_t i = 0; i < timeline->count; i++)
		counts[MIN((timeline->samples[i].time - start) / step, steps - 1)]++;
	return counts;
}

u64 *timeline_load(const struct timeline *timeline, u64 start, u64 step, size_t steps)
{
	u64 *loads = NEW_ARRAY(u64, steps);

	for (size_t i = 0; i < timeline->count; i++) {
		struct window window = sample_window(timeline, &timeline->samples[i]);
		size_t at = MIN((window.from - start) / step, steps - 1);
		u64 left = sample_load(timeline, &timeline->samples[i]);

		for (; at + 1 < steps && window.to - start > (at + 1) * step; at++) {
			u64 part = start + (at + 1) * step - window.from;

			loads[at] += part;
			left -= part;
			window.from += part;
		}
		loads[at] += left;
	}
	return loads;
}

u64 largest_load(const u64 *loads, size_t size)
{
	u64 most = 1;

	while (size--)
		most = MAX(most, loads[size]);
	return most;
}

const struct episode *episode_during(const struct timeline *timeline, u64 from, u64 to)
{
	const struct episode *found = NULL;

	vec_each(episode, &timeline->episodes)
		if (timeline->origin + episode->from < to &&
		    timeline->origin + episode->to >= from &&
		    (!found || episode->kind == EPISODE_STALL))
			found = episode;
	return found;
}

/* By node. To be freed. */
static bool *stacks_with_function(const struct view *view, u32 function)
{
	bool *has_it = NEW_ARRAY(bool, view->tree.nodes.count);

	for (size_t i = 1; function != NO_ID && i < view->tree.nodes.count; i++) {
		struct node node = view->tree.nodes.items[i];
		const struct frame *frame = &view->frames.items[node.item];

		has_it[i] =
			has_it[node.parent] ||
			(frame_is_code(frame) && frame->name == view->frames.items[function].name);
	}
	return has_it;
}

static u32 heaviest_thread(const struct timeline *timeline, const u64 *load_of_task)
{
	SCOPED(numbering) struct numbering threads = {0};
	SCOPED(vec) u64_vec loads = {0};
	u32 best = NO_ID;
	u64 most = 0;

	for (u32 id = 0; id < timeline->view->tasks.strings.count; id++) {
		const struct view_task *task = &timeline->tasks[id];
		u32 thread = numbering_add(&threads, pack_pair(task->tid, task->name));

		vec_extend_to(&loads, (size_t)thread + 1);
		u64 load = loads.items[thread] += load_of_task[id];

		if (load > most ||
		    (load && load == most &&
		     compare_tasks(timeline->view, task, &timeline->tasks[best]) < 0)) {
			most = load;
			best = id;
		}
	}
	return best;
}

void measure_episode(const struct timeline *timeline, struct episode *episode)
{
	struct window window = {timeline->origin + episode->from, timeline->origin + episode->to};
	SCOPED(memory) bool *has_function = stacks_with_function(timeline->view, episode->function);
	SCOPED(memory) u64 *load_of_task = NEW_ARRAY(u64, timeline->view->tasks.strings.count);
	u64 inside[2] = {0}, outside[2] = {0}; /* without the function, and with it */

	for (size_t i = 0; i < timeline->count; i++) {
		const struct view_sample *sample = &timeline->samples[i];
		struct window own = sample_window(timeline, sample);
		bool has_it = has_function[sample->node];
		u64 load = sample_load(timeline, sample), part = window_overlap(own, window);

		if (own.to == own.from && own.from >= window.from && own.from <= window.to)
			part = load;
		episode->samples += part > 0;
		inside[has_it] += part;
		outside[has_it] += load - part;
		if (has_it || episode->function == NO_ID)
			load_of_task[sample->task] += part;
	}
	u64 all_inside = inside[false] + inside[true], all_outside = outside[false] + outside[true];
	u64 shown = timeline->shown.to - timeline->shown.from,
	    length = MAX(window.to - window.from, 1);

	episode->share_inside = share_of(inside[true], all_inside);
	episode->share_outside = share_of(outside[true], all_outside);
	episode->rate_ratio = share_of(all_inside, length) /
	                      MAX(share_of(all_outside, shown - MIN(length, shown)), 1e-18);
	if (episode->kind == EPISODE_BURST)
		episode->task = heaviest_thread(timeline, load_of_task);
}

static bool is_listed_before(const struct timeline *timeline, const struct view_sample *a,
                             const struct view_sample *b)
{
	if (a->weight != b->weight)
		return a->weight > b->weight;
	if (a->time != b->time)
		return a->time < b->time;
	return compare_tasks(timeline->view, &timeline->tasks[a->task], &timeline->tasks[b->task]) <
	       0;
}

static void find_longest_waits(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->count; i++) {
		const struct view_sample *sample = &timeline->samples[i];
		size_t at = timeline->waits.count;

		if (!timeline->tasks[sample->task].is_wait ||
		    (at == WAITS_LISTED &&
		     !is_listed_before(timeline, sample, vec_last(&timeline->waits).sample)))
			continue;
		vec_push(&timeline->waits, (struct long_wait){0});
		struct long_wait *waits = timeline->waits.items;

		for (; at && is_listed_before(timeline, sample, waits[at - 1].sample); at--)
			waits[at] = waits[at - 1];
		waits[at] = (struct long_wait){sample, timeline->leaves[sample->node]};
		timeline->waits.count = MIN(timeline->waits.count, WAITS_LISTED);
	}
}

static void find_extent(struct timeline *timeline)
{
	const struct view *view = timeline->view;

	timeline->tasks = NEW_ARRAY(struct view_task, view->tasks.strings.count);
	for (u32 id = 0; id < view->tasks.strings.count; id++) {
		timeline->tasks[id] =
			sample_task(view, &(struct view_sample){.task = id & TASK_MASK});
		timeline->tasks[id].is_wait &= view->unit == UNIT_NANOSECONDS;
	}
	timeline->shown.from = timeline->samples->time;
	for (size_t i = 0; i < timeline->count; i++) {
		const struct view_sample *sample = &timeline->samples[i];

		timeline->shown.to = MAX(timeline->shown.to, sample_window(timeline, sample).to);
		timeline->weighs_time |= timeline->tasks[sample->task].is_wait;
	}
}

static int compare_episodes(const void *left, const void *right)
{
	const struct episode *a = left, *b = right;

	return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

bool timeline_build(struct timeline *timeline, const struct view *view, struct error *error)
{
	*timeline = (struct timeline){view, view->start_time, .samples = view->samples.items,
	                              .count = view->samples.count};
	for (; timeline->count && !timeline->samples->time; timeline->count--)
		timeline->samples++;
	while (timeline->count && timeline->samples[timeline->count - 1].time >= FIRST_MADE_UP_TIME)
		timeline->count--;
	if (!timeline->count || !timeline->origin || !view_has(view, HAS_TIMES))
		return FAIL(error, "has no times, so it has no timeline") ||
		       fail_about_view(view, error);
	timeline->leaves = leaf_functions(view);
	find_extent(timeline);
	find_stalls(timeline);
	find_bursts(timeline);
	vec_sort(&timeline->episodes, compare_episodes);
	if (timeline->weighs_time)
		find_longest_waits(timeline);
	return true;
}

void timeline_release(struct timeline *timeline)
{
	free(timeline->tasks);
	free(timeline->leaves);
	vec_free(&timeline->episodes);
	vec_free(&timeline->waits);
}
