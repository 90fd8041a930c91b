/* What a capture can say against a file. Evidence only ever refutes. */
#pragma once

#include "symbols/binding.h"

/* A place in a module that some stack passes through. */
struct sighting {
	u64 offset;   /* of the instruction; for a caller, one byte before the return address */
	bool is_call; /* a return address follows it, and nothing suggests that it is junk */
};

bool evidence_fits_mapping(const struct capture *capture, const struct module *module,
                           const struct elf_file *elf, struct error *why);

/* Refutes what the sightings contradict, and chooses again: none, if the survivors disagree. */
void evidence_judge(struct binding *binding, const struct sighting *sightings, size_t count);
