#include "perfdata/queue.h"

#include "base/merge.h"
#include "perfdata/sample_run.h"

#define PREFETCH_DISTANCE 8

static struct queued queued_of(const struct record *record, u64 time, u64 arrival,
                               struct chunk *chunk)
{
	struct record_header header = {record->type, record->misc, (u16)record_size(record)};

	chunk->holders++;
	return (struct queued){time,  arrival,       record_start(record), header,
	                       chunk, record->event, record->run_tail};
}

void queue_add(struct queue *queue, const struct record *record, u64 time, struct chunk *chunk)
{
	if (queue->next) {
		queue->records.count -= queue->next;
		memmove(queue->records.items, queue->records.items + queue->next,
		        queue->records.count * sizeof(struct queued));
		queue->next = 0;
	}
	vec_push(&queue->records, queued_of(record, time, queue->arrivals++, chunk));
}

void queue_sort(struct queue *queue, u64 time)
{
	if (!queue->next)
		vec_merge_runs(&queue->records);
	queue->barrier = queue->next;
	queue->settled = time;
}

static bool comes_before(const struct queued *a, const struct queued *b)
{
	return a->time != b->time ? a->time < b->time : a->arrival < b->arrival;
}

static void add_half(struct queue *queue, struct queued half)
{
	size_t at = queue->halves.count;

	vec_push(&queue->halves, half);
	for (; at && comes_before(&half, &queue->halves.items[(at - 1) / 2]); at = (at - 1) / 2)
		queue->halves.items[at] = queue->halves.items[(at - 1) / 2];
	queue->halves.items[at] = half;
}

static void drop_first_half(struct queue *queue)
{
	struct queued *heap = queue->halves.items, last = heap[--queue->halves.count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < queue->halves.count; at = child) {
		child += child + 1 < queue->halves.count &&
		         comes_before(&heap[child + 1], &heap[child]);
		if (!comes_before(&heap[child], &last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
}

/* The latest time that the run of a due sample may reach. Only runs have a last time. */
static u64 limit_for(struct queue *queue, const struct queued *sample)
{
	const struct queued *records = queue->records.items;

	queue->barrier = MAX(queue->barrier, queue->next);
	while (queue->barrier < queue->records.count && records[queue->barrier].run_tail.last_time)
		queue->barrier++;
	if (queue->barrier == queue->records.count)
		return queue->settled;
	const struct queued *barrier = &records[queue->barrier];

	return MIN(queue->settled, barrier->time - (barrier->arrival < sample->arrival));
}

bool queue_take(struct queue *queue, bool swap, struct record *record, struct chunk **chunk)
{
	const struct queued *first =
		queue_length(queue) ? &queue->records.items[queue->next] : NULL;
	bool is_half = queue->halves.count && (!first || comes_before(queue->halves.items, first));

	first = is_half ? queue->halves.items : first;
	if (!first || first->time > queue->settled)
		return false;
	struct queued taken = *first;

	if (is_half) {
		drop_first_half(queue);
	} else if (queue->next++ + PREFETCH_DISTANCE < queue->records.count) {
		__builtin_prefetch(first[PREFETCH_DISTANCE].start);
		__builtin_prefetch(first[PREFETCH_DISTANCE].start + CACHE_LINE);
	}
	*record = record_at(taken.start, taken.header);
	record->event = taken.event;
	record->time = taken.time;
	record->run_tail = taken.run_tail;
	*chunk = taken.chunk;
	u64 limit = taken.run_tail.count && taken.time ? limit_for(queue, &taken) : UINT64_MAX;

	if (taken.run_tail.last_time > limit) {
		struct record rest;

		if (sample_run_split(record, swap, limit, &rest))
			add_half(queue, queued_of(&rest, rest.time, taken.arrival, taken.chunk));
		else
			queue->saw_rewrite = true;
	}
	return true;
}

void queue_release(struct queue *queue)
{
	vec_free(&queue->records);
	vec_free(&queue->halves);
	queue->next = 0;
}
