#include "base/sort.h"

#define DIGIT_BITS 11
#define DIGIT_VALUES (1U << DIGIT_BITS)
#define FEW_ITEMS 48

static void insertion_sort(struct keyed *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct keyed item = items[i];
		size_t at = i;

		for (; at && items[at - 1].key > item.key; at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

static void radix_pass(const struct keyed *from, struct keyed *to, size_t count, unsigned shift)
{
	size_t starts[DIGIT_VALUES] = {0};
	size_t total = 0;

	for (size_t i = 0; i < count; i++)
		starts[from[i].key >> shift & (DIGIT_VALUES - 1)]++;
	for (size_t digit = 0; digit < DIGIT_VALUES; digit++) {
		total += starts[digit];
		starts[digit] = total - starts[digit];
	}
	for (size_t i = 0; i < count; i++)
		to[starts[from[i].key >> shift & (DIGIT_VALUES - 1)]++] = from[i];
}

void keyed_sort(struct keyed *items, size_t count)
{
	u64 varying = 0;
	bool sorted = true;

	if (count <= FEW_ITEMS) {
		insertion_sort(items, count);
		return;
	}
	for (size_t i = 1; i < count; i++) {
		varying |= items[i].key ^ items[0].key;
		sorted &= items[i - 1].key <= items[i].key;
	}
	if (sorted)
		return;

	struct keyed *spare = NEW_ARRAY(struct keyed, count);
	struct keyed *from = items, *to = spare;

	/* Addresses share most of their bits: passes start only where keys differ. */
	while (varying) {
		unsigned shift = (unsigned)__builtin_ctzll(varying);
		struct keyed *filled = to;

		radix_pass(from, to, count, shift);
		varying &= ~((u64)(DIGIT_VALUES - 1) << shift);
		to = from;
		from = filled;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(*items));
	free(spare);
}
