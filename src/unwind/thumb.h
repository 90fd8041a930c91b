/* Unwinds Thumb code by reading it. Much of the C library of 32-bit ARM has no unwind tables. */
#pragma once

#include "unwind/abi.h"

/* A guess from the function's prologue. */
bool thumb_rule(const struct code_place *place, struct rule *rule);
/* In either instruction set. */
bool arm_call_ends_at(const struct elf_file *elf, u64 address);
