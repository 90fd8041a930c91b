#include "ingest/merge.h"

#include "ingest/joining.h"
#include "ingest/possible_callers.h"

/* Returns what is added to the counter's ids of stacks. */
static u32 move_stacks(struct stack_counter *counter, const u32 *addresses, const u32 *locations,
                       struct profile *profile)
{
	u32 base = (u32)profile->stacks.count - 1;

	vec_reserve(&profile->stacks, counter->table.stacks.count);
	for (size_t i = 1; i < counter->table.stacks.count; i++) {
		struct stack stack = counter->table.stacks.items[i];

		if (!stack_is_root(&stack))
			stack = (struct stack){stack.parent + base,
			                       {locations[addresses[stack.location]]}};
		profile->stacks.items[profile->stacks.count++] = stack;
	}
	return base;
}

static void move_totals(struct stack_counter *counter, u32 stack_base, struct profile *profile)
{
	u32 base = (u32)profile->totals.count;

	vec_reserve(&profile->totals, counter->table.totals.count);
	vec_each(counted, &counter->table.totals) {
		counted->total.stack += stack_base;
		profile->totals.items[profile->totals.count++] = counted->total;
	}
	vec_each(row, &counter->slices.rows)
		row->total += base;
	vec_append(&profile->slices.rows, &counter->slices.rows);
}

void merge_counters(struct counted_stacks *counted, const struct location_index *index,
                    const u32 *locations, struct profile *profile)
{
	profile->samples = counted->samples;
	counted->samples = (struct sample_list){0};
	vec_extend_to(&profile->samples.first_totals, counted->counters.count);
	for (size_t worker = 0; worker < counted->counters.count; worker++) {
		struct stack_counter *counter = counted->counters.items[worker];

		if (!counter)
			continue;
		for (size_t i = 0; i < profile->source.events.count; i++) {
			struct source_event *event = &profile->source.events.items[i];

			event->deepest_chain =
				MAX(event->deepest_chain, counter->deepest_chains[i]);
		}
		profile->samples.first_totals.items[worker] = (u32)profile->totals.count;
		move_totals(counter,
		            move_stacks(counter, index->ids.items[worker], locations, profile),
		            profile);
		stack_counter_drop_stacks(counter);
	}
	join_cut_stacks(counted, index, locations, profile);
	for (size_t worker = 0; worker < counted->counters.count; worker++) {
		struct stack_counter *counter = counted->counters.items[worker];

		if (counter && counter->woken.totals.count)
			woken_waits_add_contexts(
				&counter->woken,
				profile->totals.items + profile->samples.first_totals.items[worker],
				profile);
		stack_counter_destroy(counter);
		counted->counters.items[worker] = NULL;
	}
	set_aside_possible_callers(&index->table, locations, profile);
}
