/* Where the samples of one event hold the registers of one architecture. */
#pragma once

#include "arch/arch.h"
#include "arch/rule.h"
#include "perfdata/sample.h"

struct register_layout {
	const struct event *event;
	const struct arch *arch;
	bool can_start; /* the samples have the registers that every walk needs */
	u64 known;      /* a mask, by the architecture's register indices */
	u64 word_mask;
	u8 pc_slot, slots[MOST_REGISTERS];
};

struct register_layout register_layout_make(const struct event *event, const struct arch *arch);

/* Only for a sample that has registers, and a register that is known. */
static inline u64 sampled_register(const struct register_layout *layout,
                                   const struct sample *sample, unsigned number)
{
	return load_u64(sample->registers.data + layout->slots[number] * sizeof(u64),
	                sample->swap) &
	       layout->word_mask;
}

static inline u64 sampled_pc(const struct register_layout *layout, const struct sample *sample)
{
	return load_u64(sample->registers.data + layout->pc_slot * sizeof(u64), sample->swap) &
	       layout->word_mask & ~layout->arch->mode_bit;
}
