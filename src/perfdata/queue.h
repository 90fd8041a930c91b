/*
 * Records that wait to be delivered. They leave in time order, or in order of arrival where times
 * are equal. The tail of a run leaves with its first sample, unless another kind of record is due
 * before its end. All zeros is an empty queue.
 */
#pragma once

#include "perfdata/chunks.h"
#include "perfdata/record.h"

struct queued {
	u64 time, arrival;
	const u8 *start;
	struct record_header header;
	struct chunk *chunk;
	const struct event *event;
	struct run_tail run_tail;
};

struct queue {
	VEC(struct queued) records;
	size_t next;               /* those before it have left */
	size_t barrier;            /* the first from `next` on that no run may overtake */
	VEC(struct queued) halves; /* what is left of runs that were split; a heap */
	u64 arrivals;
	u64 settled;      /* nothing newer may leave */
	bool saw_rewrite; /* a run was rewritten while it waited */
};

/* Holds the chunk for the record. A time of 0 keeps its run from being split. */
void queue_add(struct queue *queue, const struct record *record, u64 time, struct chunk *chunk);
/* After records were added and before any is taken. */
void queue_sort(struct queue *queue, u64 time);
/* False if none is old enough. The caller drops the chunk. */
bool queue_take(struct queue *queue, bool swap, struct record *record, struct chunk **chunk);
void queue_release(struct queue *queue);

static inline size_t queue_length(const struct queue *queue)
{
	return queue->records.count - queue->next;
}
