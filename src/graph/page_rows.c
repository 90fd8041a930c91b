#include "graph/page_rows.h"

#define FINEST_STEP 1000
#define USUAL_STEP 100000
/* A short recording gets a finer step than the usual, so that it has this many. */
#define FEWEST_STEPS 10000

struct row_maker {
	const struct view *view;
	const struct page_threads *threads;
	u64 step;
	bool merges;
	struct event_rows *rows;
	struct index timed_index; /* of the rows of the current step */
	struct index untimed_index;
};

static void merge_row(page_row_vec *rows, struct index *index, struct page_row row)
{
	struct probe probe =
		index_probe(index, hash_pair(pack_pair(row.node, row.thread), row.crossed));

	for (u32 id; index_next(index, &probe, &id);) {
		struct page_row *known = &rows->items[id];

		if (known->node == row.node && known->thread == row.thread &&
		    known->crossed == row.crossed && known->is_wait == row.is_wait &&
		    known->is_joined == row.is_joined) {
			amount_add(&known->amount, row.amount);
			known->head += row.head;
			return;
		}
	}
	index_insert(index, &probe, rows->count);
	vec_push(rows, row);
}

static bool has_time(const struct view *view, const struct view_sample *sample)
{
	return sample->time && sample->time >= view->start_time &&
	       sample->time < FIRST_MADE_UP_TIME;
}

static void add_sample(struct row_maker *maker, const struct view_sample *sample)
{
	struct view_task task = sample_task(maker->view, sample);
	struct page_row row = {.amount = {sample->weight, 1},
	                       .node = sample->node,
	                       .is_joined = sample->is_joined,
	                       .thread = page_thread_of(maker->threads, task.tid)};
	page_row_vec *timed = &maker->rows->timed;

	/* A wait of no length overlaps no range. */
	if (!maker->step || !has_time(maker->view, sample) || (task.is_wait && !sample->weight)) {
		merge_row(&maker->rows->untimed, &maker->untimed_index, row);
		return;
	}
	u64 time = sample->time - maker->view->start_time;

	row.start = time / maker->step;
	row.is_wait = task.is_wait;
	if (row.is_wait) {
		row.crossed = (saturating_add(time, sample->weight) - 1) / maker->step - row.start;
		row.head = MIN(sample->weight, maker->step - time % maker->step);
	}
	if (!maker->merges) {
		vec_push(timed, row);
		return;
	}
	if (timed->count && vec_last(timed).start != row.start) {
		index_release(&maker->timed_index);
		maker->timed_index = (struct index){0};
	}
	merge_row(timed, &maker->timed_index, row);
}

/* Folded text and pprof have only the sum of each stack. */
static void add_totals(const struct view *view, struct event_rows *rows)
{
	for (u32 node = 0; node < view->tree.nodes.count; node++)
		if (!amount_is_empty(view->tree.own.items[node]))
			vec_push(&rows->untimed,
			         (struct page_row){.amount = view->tree.own.items[node],
			                           .node = node});
}

/* False as soon as there are more than `most` rows with times. */
static bool make_rows(struct page_rows *rows, const struct event_views *views,
                      const struct page_threads *threads, size_t most)
{
	vec_each(event, &views->list) {
		const struct view *view = &(*event)->view;

		vec_push(&rows->events, (struct event_rows){0});
		struct row_maker maker = {view, threads, rows->step, rows->is_coarse,
		                          &vec_last(&rows->events)};
		const page_row_vec *timed = &maker.rows->timed;

		if (!view_has(view, HAS_SAMPLE_ORDER)) {
			add_totals(view, maker.rows);
			continue;
		}
		for (size_t i = 0; i < view->samples.count && timed->count <= most; i++)
			add_sample(&maker, &view->samples.items[i]);
		index_release(&maker.timed_index);
		index_release(&maker.untimed_index);
		if (timed->count > most)
			return false;
		most -= timed->count;
	}
	return true;
}

static u64 find_end(const struct event_views *views)
{
	u64 end = 0;

	vec_each(event, &views->list) {
		const struct view *view = &(*event)->view;

		vec_each(sample, &view->samples) {
			u64 length = sample_task(view, sample).is_wait ? sample->weight : 1;

			if (has_time(view, sample))
				end = MAX(end,
				          saturating_add(sample->time - view->start_time, length));
		}
	}
	return end;
}

/* 1, 2, 5, 10, 20 and so on. */
static u64 next_step(u64 step)
{
	u64 first_digit = step;

	while (first_digit >= 10)
		first_digit /= 10;
	return first_digit == 2 ? step / 2 * 5 : 2 * step;
}

struct page_rows page_rows_of(const struct event_views *views, const struct page_threads *threads,
                              bool has_times)
{
	struct page_rows rows = {.end = has_times ? find_end(views) : 0};

	if (rows.end)
		rows.step = USUAL_STEP;
	while (rows.step > FINEST_STEP && rows.end / rows.step < FEWEST_STEPS)
		rows.step /= 10;
	for (;;) {
		bool is_last = rows.step > rows.end / 4;

		if (make_rows(&rows, views, threads, is_last ? SIZE_MAX : MOST_PAGE_ROWS))
			return rows;
		page_rows_release(&rows);
		rows.step = next_step(rows.step);
		rows.is_coarse = true;
	}
}

void page_rows_release(struct page_rows *rows)
{
	vec_each(event, &rows->events) {
		vec_free(&event->timed);
		vec_free(&event->untimed);
	}
	vec_free(&rows->events);
}
