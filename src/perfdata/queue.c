#include "perfdata/queue.h"

#define PREFETCH_DISTANCE 6
/* An arrival is the number of a stretch, and below that the place of a record. */
#define PLACE_BITS 24
#define PLACE_MASK (((u64)1 << PLACE_BITS) - 1)

static bool comes_before(const struct queued *a, const struct queued *b)
{
	return a->time != b->time ? a->time < b->time : a->arrival < b->arrival;
}

static void heap_add(queued_heap *heap, struct queued added)
{
	size_t at = heap->count;

	vec_push(heap, added);
	for (; at && comes_before(&added, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = added;
}

static void sift_down_first(queued_heap *heap)
{
	struct queued *items = heap->items;

	for (size_t at = 0, child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count && comes_before(&items[child + 1], &items[child]);
		if (!comes_before(&items[child], &items[at]))
			break;
		struct queued moved = items[at];

		items[at] = items[child];
		items[child] = moved;
	}
}

void queue_add(struct queue *queue, struct chunk *chunk, const struct stretch *stretch)
{
	struct segment *segment = &chunk->segment;

	for (u32 i = 0; i < stretch->sequence_count; i++) {
		const struct sequence *sequence =
			&segment->sequences.items[stretch->first_sequence + i];
		struct listed_record *first =
			&segment->lists[sequence->list].items[sequence->first];
		struct run_tail *tail = sequence->list == LIST_OF_RUNS
		                                ? &segment->tails.items[sequence->first]
		                                : NULL;

		heap_add(&queue->heaps[sequence->list],
		         (struct queued){first->time, queue->stretches << PLACE_BITS | first->place,
		                         first, first + sequence->count, tail, chunk});
	}
	chunk->holders += stretch->sequence_count;
	queue->stretches++;
}

static void drop_first_record(struct queue *queue, queued_heap *heap)
{
	struct queued *first = heap->items;

	if (++first->next == first->end) {
		chunks_drop(queue->chunks, first->chunk);
		*first = heap->items[--heap->count];
	} else {
		first->time = first->next->time;
		first->arrival = (first->arrival & ~PLACE_MASK) | first->next->place;
		if (first->tail)
			first->tail++;
		if (first->end - first->next > PREFETCH_DISTANCE) {
			__builtin_prefetch(first->next[PREFETCH_DISTANCE].start);
			__builtin_prefetch(first->next[PREFETCH_DISTANCE].start + CACHE_LINE);
		}
	}
	sift_down_first(heap);
}

/* The latest time that a run which is due may reach. A time of 0 keeps it from being split. */
static u64 limit_for(const struct queue *queue, const struct queued *run)
{
	const queued_heap *others = &queue->heaps[LIST_OF_OTHERS];

	if (!run->time)
		return UINT64_MAX;
	if (!others->count)
		return queue->settled;
	return MIN(queue->settled, others->items->time - (others->items->arrival < run->arrival));
}

/* Leaves in the queue what is not due of the run. False if nothing is left. */
static bool split_run(struct queue *queue, struct queued *run, struct record *record)
{
	u64 limit = limit_for(queue, run);
	struct record rest;

	if (!record->run_tail.count || record->run_tail.last_time <= limit)
		return false;
	if (!sample_run_split(record, queue->capture->swap, limit, &rest)) {
		queue->saw_rewrite = true;
		return false;
	}
	run->time = run->next->time = rest.time;
	run->next->start = record_start(&rest);
	run->next->header = (struct record_header){rest.type, rest.misc, (u16)record_size(&rest)};
	*run->tail = rest.run_tail;
	return true;
}

bool queue_take(struct queue *queue, struct record *record)
{
	queued_heap *runs = &queue->heaps[LIST_OF_RUNS], *others = &queue->heaps[LIST_OF_OTHERS];
	bool is_run = runs->count && (!others->count || comes_before(runs->items, others->items));
	queued_heap *heap = is_run ? runs : others;

	if (!heap->count || heap->items->time > queue->settled)
		return false;
	listed_record_read(heap->items->next, queue->capture, record);
	queue->chunks->delivered++;
	if (is_run)
		record->run_tail = *heap->items->tail;
	if (is_run && split_run(queue, heap->items, record))
		sift_down_first(heap);
	else
		drop_first_record(queue, heap);
	return true;
}

void queue_release(struct queue *queue)
{
	for (int list = 0; list < LIST_COUNT; list++)
		vec_free(&queue->heaps[list]);
}
