/* The rules of generated code, from the unwind records of a jitdump. */
#pragma once

#include "unwind/step.h"

/* False if there is none. An address may be reused, so the rule holds for this sample only. */
bool jit_rule_at(const struct unwind_state *state, u64 address, struct rule *rule);
