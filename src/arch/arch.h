/*
 * What is known of one architecture. Each has a file in this folder that defines a struct arch, and
 * a line in the table in arch.c. No other folder tests which architecture it is dealing with.
 * A member that is left zero means that the behaviour is absent, unless its comment says otherwise.
 */
#pragma once

#include "arch/code_image.h"

#define NO_REGISTER 0xff
#define MOST_INSTRUCTION_SETS 2
#define MOST_GOT_SLOTS 16

/* A list of strings that ends with a null pointer. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

struct instruction_set;
struct rule;
struct signal_frame;

/* The sizes in a .plt section whose stubs follow a header, in the order of their relocations. */
struct plt_layout {
	u8 header_bytes, stub_bytes;
};

struct arch {
	/* Recognising it. */
	const char *name; /* as `uname -m` prints it */
	const char *const *uname_prefixes;
	const char *const *path_hints;           /* parts of the paths of loaders and libraries */
	bool (*is_perf_register_mask)(u64 mask); /* one that perf record --call-graph asks for */
	u16 elf_machine;
	u8 word_size;
	u32 largest_page;
	const struct arch *partner; /* its 32-bit or 64-bit form, if one kernel runs both */

	/* Code addresses. */
	u64 mode_bit;        /* selects the second instruction set, and is no part of the address */
	bool signs_pointers; /* return addresses may carry a signature in their upper bits */

	/* The registers that unwinding tracks. Other members and rules use their indices. */
	u8 register_count;       /* 0 if its stacks cannot be unwound */
	const u8 *dwarf_numbers; /* by index; null if each equals its index */
	const u8 *perf_numbers;  /* likewise */
	u8 perf_pc;              /* perf's number of the program counter */
	u8 stack_pointer, return_register;
	bool has_link_register; /* a call leaves the return address in return_register */

	/* Stack frames. */
	u8 cfa_above_stack_pointer; /* the CFA less the caller's stack pointer */
	/* NO_REGISTER unless it leads to a frame record: the caller's value, then the return
	 * address. */
	u8 frame_pointer;
	int8_t frame_record_offset; /* from the frame pointer */
	bool frame_record_ends_at_cfa;
	/* A leaf may save its caller's frame pointer in a register that samples lack. */
	bool may_lose_frame_pointer;
	/* The return address is saved in the caller's frame, so even a caller may have none. */
	bool callers_may_lack_frames;
	const struct signal_frame *signal_frame;
	/* For stubs and other code that has no CFI. */
	bool (*rule_without_cfi)(const struct code_site *site, struct rule *rule);
	/* Checks the result of an inexact rule. Required if rule_without_cfi() makes any. */
	bool (*call_ends_at)(const struct code_image *image, u64 address);

	/* The call chains that the kernel records. */
	bool chains_are_unreliable;
	bool chain_lacks_leaf_caller; /* while that is only in the link register */
	/* The link register and a saved return address follow each pc; either may be stale. */
	bool chain_has_stray_entries;
	const char *const *interrupt_entries;  /* prefixes of the kernel's function names */
	const char *const *signal_trampolines; /* besides those that all architectures share */

	/* Instructions. */
	const struct instruction_set *instruction_sets[MOST_INSTRUCTION_SETS];
	/* For precise samples: whether `code`, which ends at `end`, ends in a direct call. */
	bool (*ends_in_direct_call)(struct bytes code, u64 end, u64 *target);

	/* PLT stubs are either decoded, to the GOT slots that they may jump through, or counted. */
	size_t (*find_got_slots)(const struct code_site *site, u64 slots[MOST_GOT_SLOTS]);
	const char *plt_relocations; /* the name of their section */
	struct plt_layout plt_layouts[2];
};

/* Each lookup gives this if it finds nothing. It has no name and no behaviour. */
extern const struct arch arch_unknown;

const struct arch *arch_by_uname(const char *name);
const struct arch *arch_by_elf_machine(u16 machine);
const struct arch *arch_by_register_mask(u64 mask);
const struct arch *arch_by_path(struct bytes path);
const struct arch *arch_for_task(const struct arch *kernel, bool is_32_bit);

/* Whether a kernel of the first can run code of the second. An unknown kernel can run any. */
bool arch_can_run(const struct arch *kernel, const struct arch *code);

/* On any architecture, since the names do not clash. */
bool arch_is_interrupt_entry(struct bytes function_name);
bool arch_is_signal_trampoline(struct bytes function_name);

/* NO_REGISTER for a register that rules cannot refer to. */
unsigned arch_register_index(const struct arch *arch, u64 dwarf_number);
/* The rule at a function's first instruction. */
void arch_rule_at_entry(const struct arch *arch, struct rule *rule);

static inline unsigned arch_dwarf_number(const struct arch *arch, unsigned index)
{
	return arch->dwarf_numbers ? arch->dwarf_numbers[index] : index;
}

static inline unsigned arch_perf_number(const struct arch *arch, unsigned index)
{
	return arch->perf_numbers ? arch->perf_numbers[index] : index;
}

static inline bool arch_can_unwind(const struct arch *arch)
{
	return arch->register_count > 0;
}

static inline bool arch_has_frame_records(const struct arch *arch)
{
	return arch_can_unwind(arch) && arch->frame_pointer != NO_REGISTER;
}

/* Whether its recorded chains are repaired, which takes the unwind rules of the leaf's file. */
static inline bool arch_repairs_chains(const struct arch *arch)
{
	return arch->chain_lacks_leaf_caller || arch->chain_has_stray_entries;
}
