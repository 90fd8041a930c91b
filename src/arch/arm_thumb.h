/* Unwinds Thumb code by reading it. Much of the C library of 32-bit ARM has no unwind tables. */
#pragma once

#include "arch/code_image.h"
#include "arch/rule.h"

/* A guess from the function's prologue. */
bool thumb_rule(const struct code_site *site, struct rule *rule);
/* In either instruction set. */
bool arm_call_ends_at(const struct code_image *image, u64 address);
