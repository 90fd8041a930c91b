#include "analysis/stalls.h"

#include "model/event_choice.h"
#include "model/wakers.h"

#define SHORTEST_STALL (NS_PER_SECOND / 20)
/* For half of its time, the thread must run or be in pauses so many times shorter. */
#define LEAST_RATIO 10
#define MOST_STALLS 8
/* Pauses that recur more often, and take this part of its time, are a thread's routine. */
#define SHARE_OF_ROUTINE 0.25
/* A gap must lack so many samples, and this part of all that were to be expected in it. */
#define FEWEST_MISSING 15
#define LEAST_SHARE_MISSING 0.1
/* Stands for all threads together, whose samples may be too sparse to show a gap one by one. */
#define ALL_THREADS 0

struct pause {
	struct window window;
	u32 thread;
	u32 task, place;
	bool is_runnable; /* the thread lacked only a CPU */
	double missing;   /* samples, at the thread's rate */
	u32 other_threads;
	double all_missing; /* with theirs */
};

typedef VEC(struct pause) pause_vec;

struct thread_activity {
	struct window life;
	u64 samples, longest_pause;
};

struct stall_search {
	const struct timeline *timeline;
	u32 *thread_of_task; /* NO_ID for the idle task */
	VEC(struct thread_activity) threads;
	pause_vec pauses, stalls;
};

static u64 length_of(struct window window)
{
	return window.to - window.from;
}

/* No page faults for a while is no stall, nor is a time in which a filter keeps no stack. */
static bool gaps_are_pauses(const struct view *view)
{
	static const char *const clocks[] = {"cpu-clock", "task-clock", "cycles", "cpu-cycles",
	                                     "instructions"};
	const char *event = view->event;
	bool ticks = !event;

	if (event && starts_with(event, LATENCY_PREFIX))
		event += strlen(LATENCY_PREFIX);
	for (size_t i = 0; event && i < COUNT_OF(clocks); i++)
		ticks |= event_names_match(clocks[i], event);
	return ticks && !view->dropped_by_leaf.count;
}

static void number_threads(struct stall_search *search)
{
	const struct view *view = search->timeline->view;
	SCOPED(numbering) struct numbering threads = {0};

	search->thread_of_task = NEW_ARRAY(u32, view->tasks.strings.count);
	for (size_t i = 0; i < view->tasks.strings.count; i++) {
		const struct view_task *task = &search->timeline->tasks[i];

		search->thread_of_task[i] =
			1 + numbering_add(&threads, pack_pair(task->tid, task->name));
		if (!task->tid && starts_with(interned(&view->strings, task->name), "swapper"))
			search->thread_of_task[i] = NO_ID;
	}
	vec_extend_to(&search->threads, threads.keys.count + 1);
}

static bool ends_runnable(const struct view *view, u32 node)
{
	if (node == ROOT)
		return false;
	const char *name = frame_name(view, view->tree.nodes.items[node].item);

	return same_string(name, wait_reason_name(WAIT_PREEMPTED)) ||
	       same_string(name, waker_marker_name(MARKER_RUNNABLE));
}

static void note_sample(struct stall_search *search, u32 id, const struct view_sample *sample)
{
	const struct timeline *timeline = search->timeline;
	struct thread_activity *thread = &search->threads.items[id];
	struct window own = sample_window(timeline, sample);

	if (!thread->samples++)
		thread->life = own;
	struct window pause =
		timeline->weighs_time ? own : (struct window){thread->life.to, own.from};

	thread->life.to = MAX(thread->life.to, own.to);
	if (length_of(pause) < SHORTEST_STALL / LEAST_RATIO)
		return;
	thread->longest_pause = MAX(thread->longest_pause, length_of(pause));
	struct pause found = {pause, id, id == ALL_THREADS ? NO_ID : sample->task, NO_ID};

	if (timeline->weighs_time) {
		found.place = timeline->leaves[sample->node];
		found.is_runnable = ends_runnable(timeline->view, sample->node);
	}
	vec_push(&search->pauses, found);
}

static void find_pauses(struct stall_search *search)
{
	const struct timeline *timeline = search->timeline;

	for (size_t i = 0; i < timeline->count; i++) {
		u32 thread = search->thread_of_task[timeline->samples[i].task];

		if (thread == NO_ID)
			continue;
		note_sample(search, thread, &timeline->samples[i]);
		if (!timeline->weighs_time)
			note_sample(search, ALL_THREADS, &timeline->samples[i]);
	}
}

/* Between two files of a series, nothing may have been recorded. */
static bool was_recorded(const struct timeline *timeline, struct window window)
{
	vec_each(added, &timeline->view->sources) {
		const struct source *source = added->source;

		if (source->first_time - source->recording_start <=
		            window.from - timeline->origin &&
		    source->last_time - source->recording_start >= window.to - timeline->origin)
			return true;
	}
	return timeline->weighs_time;
}

/* A thread that only starts, waits and ends, as one that joins the others, has not stalled. */
static bool interrupts_activity(struct window life, struct window pause)
{
	u64 before = pause.from - life.from, after = life.to - pause.to;

	return before + after >= length_of(pause) ||
	       MIN(before, after) >= length_of(pause) / LEAST_RATIO;
}

/* `order` has the pauses of its thread, the longest first. */
static bool is_unusual(const struct stall_search *search, const struct pause *pause,
                       const struct keyed *order, size_t count)
{
	struct window life = search->threads.items[pause->thread].life;
	u64 length = length_of(pause->window), in_long = 0, in_similar = 0, similar = 0;
	u64 longest = 0;

	for (size_t i = 0; i < count; i++) {
		const struct pause *compared = &search->pauses.items[order[i].value];
		u64 other = length_of(compared->window);

		if (other <= length / LEAST_RATIO)
			break;
		/* On a crowded machine, a busy thread spends most of its time in wait for a CPU. */
		if (compared->is_runnable && !pause->is_runnable)
			continue;
		longest = MAX(longest, other);
		in_long += other;
		if (other >= length / 2) {
			in_similar += other;
			similar++;
		}
	}
	if (similar > MOST_STALLS && share_of(in_similar, length_of(life)) > SHARE_OF_ROUTINE)
		return false;
	return in_long - longest < (length_of(life) - longest) / 2 &&
	       interrupts_activity(life, pause->window);
}

static void judge_thread(struct stall_search *search, const struct keyed *order, size_t count)
{
	for (size_t i = 0; i < MIN(count, (size_t)2 * MOST_STALLS); i++) {
		struct pause pause = search->pauses.items[order[i].value];
		const struct thread_activity *thread = &search->threads.items[pause.thread];

		if (length_of(pause.window) < SHORTEST_STALL)
			return;
		pause.missing = (double)thread->samples *
		                share_of(length_of(pause.window),
		                         length_of(thread->life) - thread->longest_pause);
		pause.all_missing = pause.missing;
		if ((search->timeline->weighs_time || pause.missing >= FEWEST_MISSING) &&
		    is_unusual(search, &pause, order, count) &&
		    was_recorded(search->timeline, pause.window))
			vec_push(&search->stalls, pause);
	}
}

static void judge_threads(struct stall_search *search)
{
	SCOPED(vec) keyed_vec order = {0};

	for (size_t i = 0; i < search->pauses.count; i++) {
		const struct pause *pause = &search->pauses.items[i];

		if (search->threads.items[pause->thread].longest_pause >= SHORTEST_STALL)
			vec_push(&order, (struct keyed){~length_of(pause->window), i});
	}
	keyed_sort(order.items, order.count);
	vec_each(entry, &order)
		entry->key = search->pauses.items[entry->value].thread;
	keyed_sort(order.items, order.count);
	for (size_t first = 0, end = 0; first < order.count; first = end) {
		while (end < order.count && order.items[end].key == order.items[first].key)
			end++;
		judge_thread(search, order.items + first, end - first);
	}
}

static int compare_times_in_threads(const void *left, const void *right)
{
	const struct pause *a = left, *b = right;

	return a->thread != b->thread ? COMPARE(a->thread, b->thread)
	                              : COMPARE(a->window.from, b->window.from);
}

/* A signal or a timer may cut one stall in two. */
static void join_neighbours(pause_vec *stalls)
{
	size_t kept = 0;

	vec_sort(stalls, compare_times_in_threads);
	vec_each(stall, stalls) {
		struct pause *last = kept ? &stalls->items[kept - 1] : NULL;

		if (last && last->thread == stall->thread && last->place == stall->place &&
		    stall->window.from <= last->window.to + SHORTEST_STALL / LEAST_RATIO) {
			last->window.to = MAX(last->window.to, stall->window.to);
			last->missing = last->all_missing = last->missing + stall->missing;
		} else {
			stalls->items[kept++] = *stall;
		}
	}
	stalls->count = kept;
}

/* The busiest thread first, and all threads together last. */
static int compare_losses(const void *left, const void *right, void *context)
{
	const struct timeline *timeline = context;
	const struct pause *a = left, *b = right;

	if ((a->thread == ALL_THREADS) != (b->thread == ALL_THREADS))
		return a->thread == ALL_THREADS ? 1 : -1;
	if (a->missing != b->missing)
		return COMPARE(b->missing, a->missing);
	if (a->window.from != b->window.from || a->thread == b->thread)
		return COMPARE(a->window.from, b->window.from);
	return compare_tasks(timeline->view, &timeline->tasks[a->task], &timeline->tasks[b->task]);
}

static struct pause *stall_at_same_time(const pause_vec *stalls, const struct pause *stall)
{
	vec_each(known, stalls) {
		u64 overlap = window_overlap(known->window, stall->window);

		if (overlap >= MAX(length_of(known->window), length_of(stall->window)) / 2)
			return known;
	}
	return NULL;
}

/* Threads that stall together are one stall, which is named after the busiest. */
static pause_vec join_threads(struct stall_search *search)
{
	pause_vec joined = {0};

	qsort_r(search->stalls.items, search->stalls.count, sizeof(struct pause), compare_losses,
	        (void *)search->timeline);
	vec_each(stall, &search->stalls) {
		struct pause *known = stall_at_same_time(&joined, stall);

		if (known) {
			known->other_threads += stall->thread != ALL_THREADS;
			known->all_missing += stall->missing;
		} else if (joined.count < (size_t)MOST_STALLS * MOST_STALLS) {
			vec_push(&joined, *stall);
		}
	}
	return joined;
}

/* One thread of a pool may simply have been given no work. */
static bool is_noticeable(const struct stall_search *search, const struct pause *stall)
{
	const struct thread_activity *all = &search->threads.items[ALL_THREADS];
	double expected =
		(double)all->samples * share_of(length_of(stall->window), length_of(all->life));

	return search->timeline->weighs_time ||
	       stall->all_missing >= LEAST_SHARE_MISSING * expected;
}

static void add_stalls(struct stall_search *search, struct timeline *timeline)
{
	join_neighbours(&search->stalls);
	SCOPED(vec) pause_vec stalls = join_threads(search);

	vec_each(stall, &stalls) {
		struct episode episode = {EPISODE_STALL,
		                          stall->window.from - timeline->origin,
		                          stall->window.to - timeline->origin,
		                          stall->place,
		                          stall->task,
		                          stall->other_threads};

		if (timeline->episodes.count == MOST_STALLS || !is_noticeable(search, stall))
			continue;
		measure_episode(timeline, &episode);
		vec_push(&timeline->episodes, episode);
	}
}

void find_stalls(struct timeline *timeline)
{
	struct stall_search search = {timeline};

	if (!timeline->weighs_time && !gaps_are_pauses(timeline->view))
		return;
	number_threads(&search);
	find_pauses(&search);
	judge_threads(&search);
	if (search.stalls.count)
		add_stalls(&search, timeline);
	free(search.thread_of_task);
	vec_free(&search.threads);
	vec_free(&search.pauses);
	vec_free(&search.stalls);
}
