#include "arch/signal_frame.h"

#include "arch/rule.h"

/* The interrupted function may still need its link register, so the pc has a column of its own. */
#define PC_COLUMN (MOST_REGISTERS - 1)

/* Gives the address's offset in the trampoline, which is -1 for a return address less one. */
static bool find_offset(const struct trampoline *trampoline, const struct code_image *image,
                        u64 address, i64 *offset)
{
	size_t size = trampoline->code_size, before = size - 1;

	/* The segment may start less than that before the address. */
	while (before && !image_bytes_at(image, address - before).size)
		before--;
	struct bytes near =
		bytes_slice(image_bytes_at(image, address - before), 0, before + 1 + size);
	const u8 *start = near.size ? memmem(near.data, near.size, trampoline->code, size) : NULL;

	if (!start)
		return false;
	*offset = near.data + before - start;
	return true;
}

static void restore_all(const struct arch *arch, i32 saved_registers, struct rule *rule)
{
	const struct signal_frame *frame = arch->signal_frame;

	*rule = (struct rule){.return_register = PC_COLUMN,
	                      .is_signal_frame = true,
	                      .cfa = register_plus(arch->stack_pointer, saved_registers)};
	for (unsigned index = 0; index < arch->register_count; index++) {
		unsigned word = frame->words ? frame->words[index] : index;

		rule_save_at(rule, index, (i32)(word * arch->word_size));
	}
	rule_save_at(rule, PC_COLUMN, frame->pc_word * arch->word_size);
}

bool signal_frame_rule(const struct arch *arch, const struct code_image *image, u64 address,
                       struct rule *rule)
{
	if (!arch->signal_frame)
		return false;
	for (const struct trampoline *each = arch->signal_frame->trampolines; each->code; each++) {
		i64 offset;

		if (!find_offset(each, image, address, &offset))
			continue;
		restore_all(arch, each->saved_registers - (offset > 0 ? each->popped_bytes : 0),
		            rule);
		return true;
	}
	return false;
}
