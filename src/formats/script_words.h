/* Recognizes the words of perf script text by their form, and by how perf pads them. */
#pragma once

#include "base/lines.h"
#include "base/substring.h"

/* The widths to which perf pads its fields. An id is 7 wide in newer versions. */
#define COMM_WIDTH 16
#define ID_WIDTH 5
#define MISC_WIDTH 6
#define PERIOD_WIDTH 10
#define ADDRESS_WIDTH 16

/* The part of `whole` that precedes `part`, which lies in it. */
static inline struct bytes before(struct bytes whole, struct bytes part)
{
	return bytes_slice(whole, 0, (u64)(part.data - whole.data));
}

static inline struct bytes starting_at(struct bytes whole, struct bytes part)
{
	return bytes_from(whole, (u64)(part.data - whole.data));
}

/* Of a word of the line with its padding, but without the blank that ends the field before. */
static inline size_t field_width(struct bytes line, struct bytes word)
{
	struct bytes earlier = before(line, word);
	size_t used = trim_right(earlier).size;

	return earlier.size - used + word.size - (used > 0);
}

static inline bool is_number(struct bytes word, u64 *value)
{
	return take_decimal(&word, value) && !word.size;
}

static inline bool is_hex_number(struct bytes word, u64 *value)
{
	return take_hex(&word, value) && !word.size;
}

/* In these, `word` lies in `line`. */
bool is_padded_address(struct bytes line, struct bytes word);
/* Whether it stands where a comm does in text without call chains. A comm can be a number. */
bool is_padded_comm(struct bytes line, struct bytes word);
/* Likewise for the start of a line, whose comm can be several words. */
bool starts_with_padded_comm(struct bytes line);
/* "from/to/prediction/transaction/abort/cycles" */
bool has_branch(struct bytes text);
/* The first word of the fields after a frame: registers, branches, instructions, page sizes. */
bool starts_later_field(struct bytes word);
