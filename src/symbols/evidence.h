/* Checks that can prove a file is not the one that ran. None proves that it is. */
#pragma once

#include "symbols/binding.h"

/* An offset into a module that some stack passes through. */
struct sampled_offset {
	u64 offset;   /* of the instruction; for a caller, one byte before the return address */
	bool is_call; /* a return address follows it, and nothing suggests that it is junk */
};

bool evidence_fits_mapping(const struct capture *capture, const struct module *module,
                           const struct elf_file *elf, struct error *why);

/* Refutes what the offsets contradict, and chooses again: none, if the rest disagree. */
void evidence_check(struct binding *binding, const struct sampled_offset *offsets, size_t count);
