#include "unwind/register_layout.h"

static bool find_slot(const struct event *event, unsigned perf_number, u8 *slot)
{
	*slot = (u8)count_bits(event->user_registers & (BIT(perf_number) - 1));
	return event->user_registers & BIT(perf_number);
}

struct register_layout register_layout_make(const struct event *event, const struct arch *arch)
{
	struct register_layout layout = {
		event, arch, .word_mask = arch->word_size == 4 ? UINT32_MAX : UINT64_MAX};
	unsigned pc = arch->perf_pc;

	if (!arch_can_unwind(arch))
		return layout;
	/* A 64-bit perf gets the pc of a 32-bit task where a 64-bit task has it. */
	if (arch->word_size == 4 && arch->partner &&
	    event->user_registers & BIT(arch->partner->perf_pc))
		pc = arch->partner->perf_pc;
	for (unsigned number = 0; number < arch->register_count; number++)
		if (find_slot(event, arch_perf_number(arch, number), &layout.slots[number]))
			layout.known |= BIT(number);
	layout.can_start =
		find_slot(event, pc, &layout.pc_slot) && layout.known >> arch->stack_pointer & 1;
	return layout;
}
