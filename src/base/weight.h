/* Weights, which are whole numbers that may stand for fractions. */
#pragma once

#include "base/text.h"

static inline u64 greatest_common_divisor(u64 a, u64 b)
{
	while (b) {
		u64 rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

static inline u64 power_of_ten(unsigned exponent)
{
	u64 power = 1;

	while (exponent--)
		power *= 10;
	return power;
}

static inline u64 rounded_weight(double weight)
{
	return (u64)MIN(weight + 0.5, 0x1p63);
}

/* Exact, with the decimal point that `decimals` implies and no trailing zeros. */
void add_weight(struct text *text, u64 weight, unsigned decimals);
/* Only the point and what follows it; nothing for a whole number. */
void add_fraction(struct text *text, u64 weight, unsigned decimals);
