#include "ingest/merge.h"

#include "base/first_equal.h"
#include "ingest/joining.h"
#include "ingest/possible_callers.h"

/* With fewer, a view merges equal stacks in less time than it takes to find them first. */
#define FEWEST_WORKERS_TO_MERGE 3

struct merging {
	struct counted_stacks *counted;
	const struct location_index *index;
	const u32 *locations;
	struct profile *profile;
	u32 *stack_bases;  /* by worker: what is added to its ids of stacks */
	u64 *fingerprints; /* of the profile's stacks; null if equal ones are left */
};

static void move_stacks(const struct merging *merging, size_t worker)
{
	const struct stack_table *table = &merging->counted->counters.items[worker]->table;
	const u32 *addresses = merging->index->ids.items[worker];
	u64 *fingerprints = merging->fingerprints;
	u32 base = merging->stack_bases[worker];

	for (size_t i = 1; i < table->stacks.count; i++) {
		struct stack stack = table->stacks.items[i];

		if (!stack_is_root(&stack))
			stack = (struct stack){stack.parent + base,
			                       {merging->locations[addresses[stack.location]]}};
		merging->profile->stacks.items[base + i] = stack;
		if (fingerprints)
			fingerprints[base + i] =
				extend_fingerprint(fingerprints[stack.parent], stack.location);
	}
}

static void move_counter(void *context, size_t worker)
{
	const struct merging *merging = context;
	struct stack_counter *counter = merging->counted->counters.items[worker];
	struct profile *profile = merging->profile;
	u32 first = profile->samples.first_totals.items[worker];
	struct total *totals = profile->totals.items + first;

	if (!counter)
		return;
	move_stacks(merging, worker);
	vec_each(counted, &counter->table.totals) {
		*totals = counted->total;
		totals++->stack += merging->stack_bases[worker];
	}
	vec_each(row, &counter->slices.rows)
		row->total += first;
	stack_counter_drop_stacks(counter);
}

/* Gives each worker its rows of the profile's tables. Returns how many workers have counted. */
static size_t allot_rows(const struct merging *merging)
{
	struct profile *profile = merging->profile;
	size_t stacks = 0, totals = 0, counters = 0;

	vec_extend_to(&profile->samples.first_totals, merging->counted->counters.count);
	for (size_t worker = 0; worker < merging->counted->counters.count; worker++) {
		const struct stack_counter *counter = merging->counted->counters.items[worker];

		if (!counter)
			continue;
		merging->stack_bases[worker] = (u32)(profile->stacks.count + stacks - 1);
		profile->samples.first_totals.items[worker] = (u32)(profile->totals.count + totals);
		stacks += counter->table.stacks.count - 1;
		totals += counter->table.totals.count;
		counters++;
	}
	vec_reserve(&profile->stacks, stacks);
	vec_reserve(&profile->totals, totals);
	profile->stacks.count += stacks;
	profile->totals.count += totals;
	return counters;
}

/* The first of equal stacks stays, so each still comes after its parent. */
static void drop_equal_stacks(const u64 *fingerprints, struct pool *pool, struct profile *profile)
{
	struct stack *stacks = profile->stacks.items;
	/* From the front, each first equal is replaced by the new id. */
	SCOPED(memory) u32 *ids = find_first_equals(fingerprints, profile->stacks.count, pool);
	u32 kept = 1;

	for (u32 i = 1; i < profile->stacks.count; i++) {
		u32 first = ids[i];

		stacks[kept] = (struct stack){ids[stacks[i].parent], {stacks[i].location}};
		ids[i] = kept;
		ids[i] = ids[first];
		kept += first == i;
	}
	profile->stacks.count = kept;
	vec_each(total, &profile->totals)
		total->stack = ids[total->stack];
}

/* Only while nothing refers to them. */
static void add_up_equal_totals(struct pool *pool, struct profile *profile)
{
	struct total *totals = profile->totals.items;
	size_t count = profile->totals.count;
	SCOPED(memory) u64 *fingerprints = alloc_resize(NULL, count, sizeof(u64));
	u32 kept = 0;

	for (size_t i = 0; i < count; i++)
		fingerprints[i] = start_fingerprint(pack_pair(totals[i].context, totals[i].stack));
	SCOPED(memory) u32 *ids = find_first_equals(fingerprints, count, pool);

	for (size_t i = 0; i < count; i++) {
		if (ids[i] == i) {
			totals[kept] = totals[i];
			ids[i] = kept++;
		} else {
			amount_add(&totals[ids[ids[i]]].amount, totals[i].amount);
		}
	}
	profile->totals.count = kept;
}

/* What is left of a counter once its stacks are joined. `totals` are its own in the profile. */
static void take_rest(const struct stack_counter *counter, struct total *totals,
                      struct profile *profile)
{
	for (size_t i = 0; i < profile->source.events.count; i++) {
		struct source_event *event = &profile->source.events.items[i];

		event->deepest_chain = MAX(event->deepest_chain, counter->deepest_chains[i]);
	}
	vec_append(&profile->slices.rows, &counter->slices.rows);
	woken_waits_add_contexts(&counter->woken, totals, profile);
}

void merge_counters(struct counted_stacks *counted, const struct location_index *index,
                    const u32 *locations, struct pool *pool, struct profile *profile)
{
	SCOPED(memory) u32 *stack_bases = NEW_ARRAY(u32, counted->counters.count);
	struct merging merging = {counted, index, locations, profile, stack_bases};

	profile->samples = counted->samples;
	counted->samples = (struct sample_list){0};
	bool merges = allot_rows(&merging) >= FEWEST_WORKERS_TO_MERGE;

	if (merges) {
		merging.fingerprints = alloc_resize(NULL, profile->stacks.count, sizeof(u64));
		merging.fingerprints[NO_STACK] = start_fingerprint(0);
	}
	pool_for_each(pool, counted->counters.count, move_counter, &merging);
	if (merges)
		drop_equal_stacks(merging.fingerprints, pool, profile);
	free(merging.fingerprints);
	join_cut_stacks(counted, index, locations, profile);
	for (size_t worker = 0; worker < counted->counters.count; worker++) {
		struct stack_counter *counter = counted->counters.items[worker];

		if (counter)
			take_rest(counter,
			          profile->totals.items +
			                  profile->samples.first_totals.items[worker],
			          profile);
		stack_counter_destroy(counter);
		counted->counters.items[worker] = NULL;
	}
	if (merges && !profile->keeps_samples && !profile->keeps_slices)
		add_up_equal_totals(pool, profile);
	set_aside_possible_callers(&index->table, locations, profile);
}
