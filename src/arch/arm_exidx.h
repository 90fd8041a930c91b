/* The unwind tables of 32-bit ARM (.ARM.exidx and .ARM.extab), which libdw does not read. */
#pragma once

#include "arch/code_image.h"
#include "arch/rule.h"

/* False if the tables do not cover the address. */
bool exidx_rule(const struct code_image *image, u64 address, struct rule *rule);
