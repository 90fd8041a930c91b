/* Machine instructions, through capstone. For one thread at a time. */
#pragma once

#include "symbols/elf_file.h"

struct disassembler;

/* Null for an architecture that we do not decode. */
struct disassembler *disassembler_create(const struct elf_file *elf);
void disassembler_destroy(struct disassembler *disassembler);

/* Whether some instruction that ends at the address is a call. */
bool disassembler_call_ends_at(struct disassembler *disassembler, u64 address);
