#include "formats/decimal.h"

#include "base/lines.h"

#define MOST_DIGITS 400

static void take_digits(struct bytes *rest, struct decimal *number, bool is_fraction, bool *any)
{
	for (; rest->size && is_digit(rest->data[0]); *rest = bytes_from(*rest, 1)) {
		u64 more;
		bool fits = !__builtin_mul_overflow(number->digits, 10, &more) &&
		            !__builtin_add_overflow(more, rest->data[0] - '0', &more);

		if (fits)
			number->digits = more;
		if (fits && is_fraction)
			number->exponent--;
		else if (!fits && !is_fraction)
			number->exponent++;
		*any = true;
	}
}

bool parse_decimal(struct bytes text, struct decimal *number)
{
	bool any = false;
	u64 exponent = 0;

	*number = (struct decimal){0};
	if (text.size > MOST_DIGITS)
		return false;
	take_digits(&text, number, false, &any);
	if (bytes_start_with(text, ".")) {
		text = bytes_from(text, 1);
		take_digits(&text, number, true, &any);
	}
	if (text.size > 1 && (text.data[0] | 0x20) == 'e') {
		bool negative = text.data[1] == '-';

		text = bytes_from(text, negative || text.data[1] == '+' ? 2 : 1);
		if (!take_decimal(&text, &exponent) || exponent > MOST_DIGITS)
			return false;
		number->exponent += negative ? -(int)exponent : (int)exponent;
	}
	for (; number->exponent < 0 && number->digits % 10 == 0; number->exponent++)
		number->digits /= 10;
	return any && !text.size;
}

bool scale_decimal(struct decimal number, unsigned decimals, u64 *scaled)
{
	int exponent = number.exponent + (int)decimals;

	for (*scaled = number.digits; exponent > 0; exponent--)
		if (__builtin_mul_overflow(*scaled, 10, scaled))
			return false;
	for (; exponent < 0; exponent++)
		*scaled = *scaled / 10 + (exponent == -1 && *scaled % 10 >= 5);
	return true;
}
