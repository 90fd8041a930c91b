/* Numbers such as 12, 0.25 and 1e6, kept exactly so that their sums are too. */
#pragma once

#include "base/types.h"

/* `digits` times ten to the power of `exponent`, which is negative only for a fraction. */
struct decimal {
	u64 digits;
	int exponent;
};

/* False unless all of the text is one number without a sign. */
bool parse_decimal(struct bytes text, struct decimal *number);
/* Multiplies by ten to the power of `decimals`, and rounds. False if the result does not fit. */
bool scale_decimal(struct decimal number, unsigned decimals, u64 *scaled);
