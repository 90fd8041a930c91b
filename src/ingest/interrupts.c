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

static void find_interrupted(const struct location_index *index,
                             const struct stack_counter *counter, const u32 *ids, u8 *doubts)
{
	const struct stack *nodes = counter->stacks.items;

	for (size_t i = 1; i < counter->stacks.count; i++) {
		u32 parent = nodes[i].parent;

		if (parent == NO_STACK || nodes[parent].parent == NO_STACK ||
		    doubts[ids[nodes[parent].location]] != AT_FUNCTION_START)
			continue;
		const struct symbol *callee =
			symbol_at(index, &index->table.locations.items[ids[nodes[i].location]]);

		if (callee && is_interrupt_entry(callee))
			doubts[ids[nodes[parent].location]] = FALSE_RETURN;
	}
}

void correct_interrupted_frames(struct location_index *index, const struct counted_stacks *counted)
{
	struct code_address *locations = index->table.locations.items;
	size_t count = index->table.locations.count;
	SCOPED(memory) u8 *doubts = NEW_ARRAY(u8, count);
	bool any = false;

	for (size_t i = 0; i < count; i++) {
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
	for (size_t worker = 0; any && worker < counted->counters.count; worker++)
		if (counted->counters.items[worker])
			find_interrupted(index, counted->counters.items[worker],
			                 index->ids.items[worker], doubts);
	for (size_t i = 0; i < count; i++) {
		if (doubts[i] == FALSE_RETURN) {
			locations[i].offset++;
			locations[i].flags ^= FRAME_IS_CALLER;
		}
	}
}
