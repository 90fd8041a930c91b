/* Machine instructions, through capstone. For one thread at a time. */
#pragma once

#include "objfile/elf_file.h"

struct disassembler;

/* Null for an architecture that we do not decode. */
struct disassembler *disassembler_create(const struct elf_file *elf);
void disassembler_destroy(struct disassembler *disassembler);

struct instruction {
	u64 address, size;
	u64 target;                      /* of a direct call or jump, else 0 */
	const char *mnemonic, *operands; /* valid until the next call */
};

/* False where the file has no bytes. What capstone does not know comes as "(undecoded)" and its
 * bytes. */
bool disassembler_decode(struct disassembler *disassembler, u64 address, bool is_thumb,
                         struct instruction *instruction);

/* Whether some instruction that ends at the address is a call. */
bool disassembler_call_ends_at(struct disassembler *disassembler, u64 address);
