#include "ingest/woken_waits.h"

struct woken_waits woken_waits_start(const struct query *query)
{
	return (struct woken_waits){.wants_whole = !query || !query->by_waker,
	                            .wants_parts = !query || query->by_waker};
}

void woken_waits_release(struct woken_waits *woken)
{
	vec_free(&woken->totals);
	numbering_release(&woken->fingerprints);
}

static u32 total_of_part(struct woken_waits *woken, struct stack_table *table, u32 plain_total,
                         struct counted_waker waker, enum wait_part part)
{
	struct woken_total row = {(u32)table->totals.count, plain_total, .part = (u8)part};

	if (part != WAIT_AFTER_WAKEUP) {
		row.waker_total = waker.total;
		row.waker = waker.kind;
	}
	u64 fingerprint =
		extend_fingerprint(start_fingerprint(pack_pair(plain_total, row.waker_total)),
	                           pack_pair(row.waker, part));
	u32 number = numbering_add(&woken->fingerprints, fingerprint);

	if (number == woken->totals.count) {
		struct total plain = table->totals.items[plain_total].total;

		vec_push(&woken->totals, row);
		vec_push(&table->totals,
		         (struct counted_total){fingerprint, {plain.context, plain.stack}});
	}
	return woken->totals.items[number].total;
}

size_t woken_waits_split(struct woken_waits *woken, struct stack_table *table,
                         struct profile_sample wait, struct counted_waker waker,
                         struct profile_sample parts[WAIT_PART_COUNT])
{
	const struct profile_sample all[WAIT_PART_COUNT] = {
		[WAIT_WHOLE] = wait,
		[WAIT_BEFORE_WAKEUP] = {wait.time, waker.blocked},
		[WAIT_AFTER_WAKEUP] = {wait.time + waker.blocked, wait.weight - waker.blocked}};
	size_t count = 0;

	for (enum wait_part part = WAIT_WHOLE; part < WAIT_PART_COUNT; part++) {
		bool is_wanted = part == WAIT_WHOLE ? woken->wants_whole
		                                    : woken->wants_parts && all[part].weight;

		if (!is_wanted)
			continue;
		parts[count] = all[part];
		parts[count++].total = total_of_part(woken, table, wait.total, waker, part);
	}
	return count;
}

void woken_waits_add_contexts(const struct woken_waits *woken, struct total *totals,
                              struct profile *profile)
{
	vec_each(row, &woken->totals) {
		const struct context *contexts = profile->contexts.rows.items;
		const struct total *waker = &totals[row->waker_total];
		struct context context = contexts[totals[row->total].context];

		context.part = row->part;
		if (row->waker != NO_WAKER)
			context.waker = (struct waker){row->waker, contexts[waker->context].thread,
			                               waker->stack};
		totals[row->total].context = profile_context(profile, context);
		totals[row->total].stack = totals[row->plain_total].stack;
	}
}
