/* The unwind tables of 32-bit ARM (.ARM.exidx and .ARM.extab), which libdw does not read. */
#pragma once

#include "objfile/elf_file.h"
#include "unwind/rule.h"

/* False if the tables do not cover the address. */
bool exidx_rule(const struct elf_file *elf, u64 address, struct rule *rule);
