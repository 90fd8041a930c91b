#include "ingest/interrupts.h"

#include "ingest/false_returns.h"

static const struct symbol *symbol_at(const struct location_index *index,
                                      const struct code_address *location)
{
	const struct binding *binding =
		location->module == NO_ID ? NULL : index->modules.items[location->module].binding;
	u64 address;

	if (!binding || !binding->chosen ||
	    !candidate_address(binding->chosen, binding->module, location->offset, &address))
		return NULL;
	return candidate_symbol(binding->chosen, address);
}

/* Padding and section marks, which call nothing. Entry code often has no other name. */
static bool is_no_function(const struct symbol *symbol)
{
	struct bytes name = symbol_name(symbol);

	return bytes_start_with(name, "__pfx_") || bytes_start_with(name, "__cfi_") ||
	       bytes_end_with(name, "_text_end") || bytes_end_with(name, "_text_start");
}

static bool is_interrupt_entry(const struct symbol *symbol)
{
	return arch_is_interrupt_entry(symbol_name(symbol)) || is_no_function(symbol);
}

enum doubt { SETTLED, AT_FUNCTION_START, FALSE_RETURN };

/* `ids` leads from the stacks' locations to the index's addresses; null if they are the same. */
static void find_interrupted(const struct location_index *index, const struct stack *nodes,
                             size_t count, const u32 *ids, u8 *doubts)
{
	for (size_t i = 1; i < count; i++) {
		u32 parent = nodes[i].parent;

		if (parent == NO_STACK || nodes[parent].parent == NO_STACK)
			continue;
		u32 caller = ids ? ids[nodes[parent].location] : nodes[parent].location;

		if (doubts[caller] != AT_FUNCTION_START)
			continue;
		u32 own = ids ? ids[nodes[i].location] : nodes[i].location;
		const struct symbol *callee = symbol_at(index, &index->table.locations.items[own]);

		if (callee && is_interrupt_entry(callee))
			doubts[caller] = FALSE_RETURN;
	}
}

/* True if only the stacks can settle some of them. */
static bool find_doubts(const struct location_index *index, u8 *doubts)
{
	const struct code_address *locations = index->table.locations.items;
	bool any = false;

	for (size_t i = 0; i < index->table.locations.count; i++) {
		if (!locations[i].is_in_tree || locations[i].module == NO_ID ||
		    !may_be_false_return(index->modules.items[locations[i].module].binding,
		                         &locations[i]))
			continue;
		const struct symbol *before = symbol_at(index, &locations[i]);
		bool is_trampoline = !(locations[i].flags & FRAME_IN_KERNEL);

		doubts[i] = is_trampoline || !before || is_no_function(before) ? FALSE_RETURN
		                                                               : AT_FUNCTION_START;
		any |= doubts[i] == AT_FUNCTION_START;
	}
	return any;
}

static void make_exact(struct location_index *index, const u8 *doubts)
{
	for (size_t i = 0; i < index->table.locations.count; i++) {
		if (doubts[i] == FALSE_RETURN) {
			index->table.locations.items[i].offset++;
			index->table.locations.items[i].flags ^= FRAME_IS_CALLER;
		}
	}
}

void correct_interrupted_frames(struct location_index *index, const struct counted_stacks *counted)
{
	SCOPED(memory) u8 *doubts = NEW_ARRAY(u8, index->table.locations.count);
	bool needs_stacks = find_doubts(index, doubts);

	for (size_t worker = 0; needs_stacks && worker < counted->counters.count; worker++) {
		const struct stack_counter *counter = counted->counters.items[worker];

		if (counter)
			find_interrupted(index, counter->table.stacks.items,
			                 counter->table.stacks.count, index->ids.items[worker],
			                 doubts);
	}
	make_exact(index, doubts);
}

void correct_interrupted_locations(struct location_index *index, const struct profile *profile)
{
	SCOPED(memory) u8 *doubts = NEW_ARRAY(u8, index->table.locations.count);

	if (find_doubts(index, doubts))
		find_interrupted(index, profile->stacks.items, profile->stacks.count, NULL, doubts);
	make_exact(index, doubts);
}
