#include "base/weight.h"

void add_fraction(struct text *text, u64 weight, unsigned decimals)
{
	u64 unit = power_of_ten(decimals), rest = weight % unit;

	if (rest)
		text_add_char(text, '.');
	for (; rest; rest %= unit) {
		unit /= 10;
		text_add_char(text, (char)('0' + rest / unit));
	}
}

void add_weight(struct text *text, u64 weight, unsigned decimals)
{
	text_add_number(text, decimals ? weight / power_of_ten(decimals) : weight);
	if (decimals)
		add_fraction(text, weight, decimals);
}
