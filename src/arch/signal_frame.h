/*
 * A signal handler returns to a trampoline that calls sigreturn. The CFI of trampolines is often
 * missing or wrong, so they are recognised by their code, and unwound by the kernel's layout.
 */
#pragma once

#include "arch/arch.h"

#define SIGINFO_BYTES 128
#define MACHINE_CODE(literal) .code = (literal), .code_size = sizeof(literal) - 1

struct trampoline {
	const char *code;
	u8 code_size;
	u16 saved_registers; /* their offset from the stack pointer when the handler has returned */
	u8 popped_bytes;     /* by its first instruction */
};

struct signal_frame {
	const struct trampoline *trampolines; /* the last has no code */
	/* In which of the saved words each register is, by its index; null if in that order. */
	const u8 *words;
	u8 pc_word;
};

/* False unless the address is in a trampoline, or is the byte before one. */
bool signal_frame_rule(const struct arch *arch, const struct code_image *image, u64 address,
                       struct rule *rule);
