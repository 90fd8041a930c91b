/* What the unwinder must know about one architecture. Each has a file that defines one of these. */
#pragma once

#include "objfile/elf_file.h"
#include "perfdata/capture.h"
#include "unwind/rule.h"

#define NO_REGISTER 0xff

struct code_place {
	const struct elf_file *elf;
	u64 address;
	u64 function_start; /* 0 if no symbol says */
};

struct abi {
	u16 machine;
	u8 word_size;
	u8 register_count;
	const u8 *perf_numbers; /* by DWARF number; null if they are the same */
	u8 perf_pc;
	u8 stack_pointer, return_register; /* DWARF numbers */
	u8 frame_pointer; /* NO_REGISTER unless it leads to a caller's frame pointer and return
	                     address */
	u8 cfa_bias;      /* the CFA less this is the caller's stack pointer */
	bool has_link_register;
	u64 mode_bit;        /* of a code address, and no part of it */
	bool signs_pointers; /* return addresses may carry a signature in their upper bits */
	/* For stubs, trampolines and other code that has no CFI. */
	bool (*rule_without_cfi)(const struct code_place *place, struct rule *rule);
	/* Checks the result of a rule that is not exact. Null if it makes none. */
	bool (*call_ends_at)(const struct elf_file *elf, u64 address);
};

extern const struct abi abi_x86_64, abi_i386, abi_arm64, abi_arm, abi_s390x;

/* Null for one that we cannot unwind. */
const struct abi *abi_for_task(enum arch kernel, bool is_32_bit);
const struct abi *abi_for_machine(u16 machine);

/* The rule at a function's first instruction. */
void abi_rule_at_entry(const struct abi *abi, struct rule *rule);
