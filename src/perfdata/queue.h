/*
 * Records that wait to be delivered. They leave in time order, or in order of arrival where times
 * are equal. The tail of a run leaves with its first sample, unless another kind of record is due
 * before its end.
 */
#pragma once

#include "perfdata/chunks.h"

/* What is left of a sequence. Its records stay in their segment. */
struct queued {
	u64 time, arrival; /* of the next record */
	struct listed_record *next, *end;
	struct run_tail *tail; /* of the next record, if these are runs */
	struct chunk *chunk;
};

typedef VEC(struct queued) queued_heap;

struct queue {
	const struct capture *capture;
	struct chunks *chunks;
	queued_heap heaps[LIST_COUNT];
	u64 stretches;    /* how many have arrived */
	u64 settled;      /* nothing newer may leave */
	bool saw_rewrite; /* a run was rewritten while it waited */
};

/* Holds the chunk for the records. */
void queue_add(struct queue *queue, struct chunk *chunk, const struct stretch *stretch);
/* False if none is old enough. Counts the record as delivered. */
bool queue_take(struct queue *queue, struct record *record);
void queue_release(struct queue *queue);
