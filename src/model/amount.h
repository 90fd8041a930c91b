/* What some samples add up to. */
#pragma once

#include "base/types.h"

struct amount {
	u64 weight, samples;
};

static inline void amount_add(struct amount *to, struct amount amount)
{
	to->weight = saturating_add(to->weight, amount.weight);
	to->samples = saturating_add(to->samples, amount.samples);
}

static inline bool amount_is_empty(struct amount amount)
{
	return !amount.weight && !amount.samples;
}
