/* Folded stacks, as other tools write them and as people then edit them. */
#include <inttypes.h>

#include "formats/text_input.h"

/* Finer fractions are rounded. */
#define MOST_DECIMALS 6

/* `digits` times ten to the power of `exponent`. */
struct decimal {
	u64 digits;
	int exponent;
};

struct folded_line {
	struct bytes stack;
	struct decimal weight;
};

static void take_digits(struct bytes *rest, struct decimal *number, bool is_fraction, bool *any)
{
	for (; rest->size && is_digit(rest->data[0]); *rest = bytes_from(*rest, 1)) {
		u64 more;
		bool fits = !__builtin_mul_overflow(number->digits, 10, &more) &&
		            !__builtin_add_overflow(more, rest->data[0] - '0', &more);

		if (fits)
			number->digits = more;
		number->exponent += is_fraction ? -fits : !fits;
		*any = true;
	}
}

static bool parse_decimal(struct bytes text, struct decimal *number)
{
	bool any = false;
	u64 exponent = 0;

	*number = (struct decimal){0};
	if (text.size > 400)
		return false;
	take_digits(&text, number, false, &any);
	if (bytes_start_with(text, ".")) {
		text = bytes_from(text, 1);
		take_digits(&text, number, true, &any);
	}
	if (text.size > 1 && (text.data[0] | 0x20) == 'e') {
		bool negative = text.data[1] == '-';

		text = bytes_from(text, negative || text.data[1] == '+' ? 2 : 1);
		if (!take_decimal(&text, &exponent) || exponent > 400)
			return false;
		number->exponent += negative ? -(int)exponent : (int)exponent;
	}
	for (; number->exponent < 0 && number->digits % 10 == 0; number->exponent++)
		number->digits /= 10;
	return any && !text.size;
}

static bool scale(struct decimal number, unsigned decimals, u64 *weight)
{
	int exponent = number.exponent + (int)decimals;

	for (*weight = number.digits; exponent > 0; exponent--)
		if (__builtin_mul_overflow(*weight, 10, weight))
			return false;
	for (; exponent < 0; exponent++)
		*weight = *weight / 10 + (exponent == -1 && *weight % 10 >= 5);
	return true;
}

static bool take_weight(struct folded_line *line)
{
	struct bytes stack = line->stack;
	struct decimal weight;

	if (!parse_decimal(take_last_word(&stack), &weight) || !stack.size)
		return false;
	*line = (struct folded_line){stack, weight};
	return true;
}

/* A thread's name may start with '#' too. */
static bool is_comment(struct bytes line)
{
	struct folded_line parsed = {.stack = line};

	if (!bytes_start_with(line, "#"))
		return false;
	struct bytes first_frame = take_until(&line, ';');

	if (!take_weight(&parsed))
		return true;
	first_frame = bytes_slice(first_frame, 0, parsed.stack.size);
	return memchr(first_frame.data, ' ', first_frame.size) || first_frame.size == 1;
}

/* The next line that is meant to be a stack. */
static bool next_line(struct bytes *text, u64 *number, struct bytes *line)
{
	while (text->size) {
		*line = trim(take_line(text));
		++*number;
		/* Files that were joined with cat have a byte order mark each; DOS ends them with
		 * ^Z. */
		if (bytes_start_with(*line, "\xef\xbb\xbf"))
			*line = bytes_from(*line, 3);
		if (line->size && !is_comment(*line) && !bytes_equal(*line, bytes_of("\x1a")))
			return true;
	}
	return false;
}

static bool has_inner_frame_ending_in_number(struct bytes stack)
{
	for (struct bytes frame = take_until(&stack, ';'); stack.size;
	     frame = take_until(&stack, ';'))
		if (take_weight(&(struct folded_line){.stack = frame}))
			return true;
	return false;
}

/*
 * "a;b 7 100" is a differential or a frame called "b 7". It is a differential only if every line
 * has two numbers, no stack then repeats, and nothing shows that names end in numbers.
 */
static bool has_two_columns(struct bytes text)
{
	struct interner stacks = {0};
	bool possible = true, numbered_names = true;
	struct bytes raw;

	for (u64 number = 0; possible && next_line(&text, &number, &raw);) {
		struct folded_line line = {.stack = raw};
		size_t known = stacks.strings.count;

		if (!take_weight(&line))
			continue;
		possible = take_weight(&line) && intern(&stacks, line.stack) == known;
		numbered_names &=
			has_inner_frame_ending_in_number(line.stack) && !take_weight(&line);
	}
	possible &= stacks.strings.count > 1 && !numbered_names;
	interner_release(&stacks);
	return possible;
}

static bool parse_line(struct bytes raw, bool two_columns, enum column column,
                       struct folded_line *line)
{
	*line = (struct folded_line){.stack = raw};
	if (!take_weight(line))
		return false;
	struct decimal last = line->weight;

	if (two_columns && take_weight(line) && column == COLUMN_LAST)
		line->weight = last;
	return true;
}

static u32 frame_from(struct profile *profile, struct bytes name)
{
	struct frame frame = {.kind = CODE_PROGRAM};
	struct bytes suffix = bytes_from(name, name.size > 4 ? name.size - 4 : name.size);

	if (bytes_start_with(suffix, "_[") && suffix.data[3] == ']' && suffix.data[2] &&
	    strchr("kjiw", suffix.data[2])) {
		u8 mark = suffix.data[2];

		frame.inlined = mark == 'i';
		frame.kind = mark == 'k'   ? CODE_KERNEL
		             : mark == 'j' ? CODE_JIT
		             : mark == 'w' ? FRAME_WAIT
		                           : CODE_PROGRAM;
		name.size -= suffix.size;
		profile->has_marks = true;
	}
	return profile_frame(profile, frame_from_text(profile, name, frame));
}

/* The stack before, whose root end the next line of a sorted file repeats. */
struct recent_line {
	struct bytes stack;
	u64_vec ends; /* of each frame in it */
	id_vec nodes;
};

static u32 add_stack(struct profile *profile, struct bytes stack, struct recent_line *recent)
{
	size_t same = 0, depth = 0;

	while (same < MIN(stack.size, recent->stack.size) &&
	       stack.data[same] == recent->stack.data[same])
		same++;
	while (depth < recent->ends.count && recent->ends.items[depth] < same)
		depth++;
	recent->stack = stack;
	recent->ends.count = recent->nodes.count = depth;
	for (size_t at = depth ? recent->ends.items[depth - 1] + 1 : 0; at < stack.size;) {
		struct bytes rest = bytes_from(stack, at);
		struct bytes name = take_until(&rest, ';');
		u32 node = tree_child(&profile->tree,
		                      recent->nodes.count ? vec_last(&recent->nodes) : ROOT,
		                      frame_from(profile, name));

		if (recent->nodes.count == LIMIT_STACK_DEPTH)
			return NO_ID;
		vec_push(&recent->nodes, node);
		vec_push(&recent->ends, at + name.size);
		at += name.size + 1;
	}
	return vec_last(&recent->nodes);
}

/* Weights become whole numbers of the finest fraction that any of them has. */
static bool refine(struct profile *profile, struct decimal weight)
{
	for (; (int)profile->decimals < MIN(-weight.exponent, MOST_DECIMALS); profile->decimals++) {
		vec_each(amount, &profile->tree.own)
			if (__builtin_mul_overflow(amount->weight, 10, &amount->weight))
				return false;
		vec_each(moment, &profile->moments)
			moment->weight *= 10;
		vec_each(source, &profile->sources) {
			source->health.weight *= 10;
			source->health.unnamed *= 10;
		}
	}
	return true;
}

struct folded_reading {
	const struct profile_options *options;
	struct source *source;
	bool two_columns, has_callers;
	u64 good;
	struct bad_lines bad;
	struct recent_line recent;
};

static bool ends_without_name(const struct profile *profile, u32 node)
{
	for (; node != ROOT; node = profile->tree.nodes.items[node].parent) {
		const struct frame *frame =
			&profile->frames.items[profile->tree.nodes.items[node].item];

		if (frame_is_code(frame))
			return frame->nameless;
	}
	return false;
}

static bool read_lines(struct profile *profile, struct bytes text, enum column column,
                       struct folded_reading *reading, struct error *error)
{
	const struct profile_options *options = reading->options;
	struct folded_line line;
	struct bytes raw;

	for (u64 number = 0, weight; next_line(&text, &number, &raw);) {
		if (!parse_line(raw, reading->two_columns, column, &line)) {
			bad_lines_add(&reading->bad, number, raw);
			continue;
		}
		struct bytes callees = line.stack, thread = take_until(&callees, ';');

		reading->has_callers |= callees.size > 0;
		reading->good++;
		if (options->selection &&
		    !selection_accepts(options->selection,
		                       &(struct traits){thread, {0}, NO_ID, NO_ID, NO_ID}))
			continue;
		if (options->root == ROOT_NONE ? callees.size
		                               : options->detail == BY_THREAD && thread.size)
			line.stack = options->root == ROOT_NONE ? callees : thread;
		u32 node = add_stack(profile, line.stack, &reading->recent);

		if (node == NO_ID)
			return FAIL(error, "line %" PRIu64 " has more than %d frames", number,
			            LIMIT_STACK_DEPTH);
		if (!refine(profile, line.weight) ||
		    !scale(line.weight, profile->decimals, &weight))
			return FAIL(error, "the weight on line %" PRIu64 " is too large", number);
		amount_add(&profile->tree.own.items[node], (struct amount){weight, 0});
		health_add_weight(&reading->source->health, weight,
		                  !ends_without_name(profile, node));
		if (options->keep_moments)
			vec_push(&profile->moments,
			         (struct moment){.weight = weight, .node = node});
	}
	return reading->source->health.weight < UINT64_MAX ||
	       FAIL(error, "its weights add up to more than 64 bits hold");
}

bool read_folded(struct profile *profile, struct source *source, struct bytes text,
                 enum column column, const struct profile_options *options, struct error *error)
{
	struct folded_reading reading = {options, source, has_two_columns(text)};
	bool ok = profile_accept_event(profile, NULL, UNIT_UNKNOWN, error) &&
	          read_lines(profile, text, column, &reading, error);

	vec_free(&reading.recent.ends);
	vec_free(&reading.recent.nodes);
	if (!ok)
		return false;
	/* Any prose has a line or two that ends in a number. */
	if (reading.bad.count > reading.good &&
	    (!reading.has_callers || reading.bad.count > 10 * reading.good)) {
		bad_lines_report(&reading.bad, source);
		return FAIL(error, "not a perf capture, folded stacks or perf script text (%s)",
		            source->damage.items[0]);
	}
	profile->counts_samples = false;
	source->format = reading.two_columns ? "differential" : "folded";
	bad_lines_report(&reading.bad, source);
	return true;
}
