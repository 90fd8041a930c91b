#include "ingest/waits.h"

struct wait *waits_find(struct waits *waits, u32 tid)
{
	u32 number = numbering_find(&waits->tids, tid);

	return number != NO_ID && waits->waits.items[number].sample.record.count
	               ? &waits->waits.items[number]
	               : NULL;
}

struct wait *waits_begin(struct waits *waits, u32 tid)
{
	u32 number = numbering_add(&waits->tids, tid);

	vec_extend_to(&waits->waits, (size_t)number + 1);
	struct wait *wait = &waits->waits.items[number];

	waits->unpaired += wait->sample.record.count > 0;
	wait->sample.record.count = wait->wakeup.sample.record.count = 0;
	return wait;
}

u64 waits_count_open(const struct waits *waits)
{
	u64 count = 0;

	vec_each(wait, &waits->waits)
		count += wait->sample.record.count && wait->sample.job.context != NO_ID;
	return count;
}

void waits_release(struct waits *waits)
{
	vec_each(wait, &waits->waits) {
		text_release(&wait->sample.record);
		wakeup_release(&wait->wakeup);
	}
	vec_free(&waits->waits);
	numbering_release(&waits->tids);
}

enum wait_reason wait_reason_of_state(char state)
{
	if (state == 'X' || state == 'Z' || state == 'x')
		return NOT_WAITING;
	if (state == 'R')
		return WAIT_PREEMPTED;
	return state == 'D' ? WAIT_UNINTERRUPTIBLE : WAIT_SLEEPING;
}
