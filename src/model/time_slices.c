#include "model/time_slices.h"

#include <math.h>

struct window window_intersection(struct window a, struct window b)
{
	u64 from = MAX(a.from, b.from), to = MIN(a.to, b.to);

	return (struct window){from, MAX(from, to)};
}

u64 window_overlap(struct window a, struct window b)
{
	struct window both = window_intersection(a, b);

	return both.to - both.from;
}

u32 slice_at(double position, u32 count)
{
	return (u32)MIN(MAX(ceil(position * count), 1), count) - 1;
}

static u32 slice_between(u64 first, u64 last, u64 time, u32 count)
{
	if (count == 1 || time <= first || last <= first)
		return 0;
	return slice_at(share_of(time - first, last - first), count);
}

size_t time_slices_split(const struct time_slices *slices, u64 time, u64 weight, bool is_wait,
                         struct slice_part parts[2])
{
	struct window window = slices->window;
	bool is_inside = time >= window.from && time < window.to;
	bool is_outside = !is_inside;
	u64 weight_inside = is_inside ? weight : 0;
	size_t count = 0;

	if (is_wait && slices->cuts_waits) {
		weight_inside =
			window_overlap(window, (struct window){time, saturating_add(time, weight)});
		is_inside = weight_inside > 0;
		is_outside = weight_inside < weight;
	}
	/* A total of short waits may have lain on either side. */
	if (time >= FIRST_MADE_UP_TIME)
		is_outside = false;
	if (is_inside && slices->keeps_inside)
		parts[count++] = (struct slice_part){
			slice_between(MAX(window.from, slices->first_time),
		                      MIN(window.to, slices->last_time), time, slices->count),
			weight_inside};
	if (is_outside && slices->keeps_outside)
		parts[count++] = (struct slice_part){
			slices->count + slice_between(slices->first_time, slices->last_time, time,
		                                      slices->count),
			weight - weight_inside};
	return count;
}

static struct slice_total *find_row(struct slice_table *table, u32 total, u32 slice)
{
	struct probe probe = index_probe(&table->index, hash_pair(pack_pair(total, slice), 0));

	for (u32 id; index_next(&table->index, &probe, &id);)
		if (table->rows.items[id].total == total && table->rows.items[id].slice == slice)
			return &table->rows.items[id];
	index_insert(&table->index, &probe, table->rows.count);
	vec_push(&table->rows, (struct slice_total){total, slice});
	return &vec_last(&table->rows);
}

void slice_table_count(struct slice_table *table, const struct time_slices *slices, u32 total,
                       u64 time, u64 weight, bool is_wait)
{
	struct slice_part parts[2];
	size_t count = time_slices_split(slices, time, weight, is_wait, parts);

	for (size_t i = 0; i < count; i++)
		amount_add(&find_row(table, total, parts[i].slice)->amount,
		           (struct amount){parts[i].weight, 1});
}

void slice_table_release(struct slice_table *table)
{
	vec_free(&table->rows);
	index_release(&table->index);
}
