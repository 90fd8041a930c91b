#include "ingest/stack_table.h"

static u32 append_stack(struct stack_table *table, u64 fingerprint, u32 parent, u32 location)
{
	vec_push(&table->stacks, (struct stack){parent, {location}});
	vec_push(&table->fingerprints, fingerprint);
	return (u32)table->stacks.count - 1;
}

void stack_table_init(struct stack_table *table)
{
	*table = (struct stack_table){0};
	append_stack(table, 0, NO_ID, 0); /* NO_STACK */
}

void stack_table_finish(struct stack_table *table)
{
	vec_free(&table->fingerprints);
	index_release(&table->callers);
	index_release(&table->total_index);
}

void stack_table_release(struct stack_table *table)
{
	stack_table_finish(table);
	vec_free(&table->stacks);
	vec_free(&table->totals);
}

static u32 find_callers(const struct stack_table *table, u64 fingerprint)
{
	struct probe probe = index_probe(&table->callers, fingerprint);

	for (u32 id; index_next(&table->callers, &probe, &id);)
		if (table->fingerprints.items[id] == fingerprint)
			return id;
	return NO_STACK;
}

static u32 add_callers(struct stack_table *table, u64 fingerprint, u32 parent, u32 location)
{
	index_add(&table->callers, fingerprint, table->stacks.count);
	return append_stack(table, fingerprint, parent, location);
}

u32 stack_table_add_path(struct stack_table *table, const struct call_path *path)
{
	u32 known = path->depth, stack = find_callers(table, path->fingerprints[known]);

	while (stack == NO_STACK && known)
		stack = find_callers(table, path->fingerprints[--known]);
	if (stack == NO_STACK)
		stack = add_callers(table, path->fingerprints[0], NO_STACK, path->root);
	for (; known < path->depth; known++)
		stack = add_callers(table, path->fingerprints[known + 1], stack,
		                    path->locations[known]);
	return stack;
}

u32 stack_table_add_total(struct stack_table *table, u64 fingerprint, u32 context, u32 callers,
                          u32 leaf)
{
	u32 stack = leaf == NO_ID ? callers : append_stack(table, 0, callers, leaf);

	/* Every sample searches it, so it is kept half as full as other indexes. */
	index_reserve(&table->total_index, table->total_index.count + 1);
	index_add(&table->total_index, fingerprint, table->totals.count);
	vec_push(&table->totals, (struct counted_total){fingerprint, {context, stack}});
	return (u32)table->totals.count - 1;
}
