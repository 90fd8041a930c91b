#include "formats/folded_reader.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/lines.h"
#include "formats/decimal.h"
#include "formats/frame_names.h"
#include "formats/text_input.h"
#include "input/text_encoding.h"

/* Finer fractions are rounded. */
#define MOST_DECIMALS 6
#define MOST_COLUMNS 2
#define MARK_BYTES (sizeof("_[k]") - 1)
#define DOS_END_OF_FILE "\x1a"

struct folded_line {
	struct bytes stack;
	struct decimal weights[MOST_COLUMNS];
};

/* The stack of the line before, whose outer frames the next line of a sorted file repeats. */
struct previous_stack {
	struct bytes text;
	u64_vec ends; /* of each frame in the text */
	id_vec stacks;
};

struct folded_reader {
	struct profile *profile;
	size_t columns;
	u32 root;
	struct interner frame_texts; /* under the ids of their locations */
	struct previous_stack previous;
	u64 stack_lines;
	bool has_callers;
	struct bad_lines bad;
};

/* Takes a number from the end. A blank must precede it, even if nothing else does. */
static bool take_weight(struct bytes *text, struct decimal *weight)
{
	struct bytes rest = *text;
	struct bytes word = take_last_word(&rest);

	if (word.data == text->data || !parse_decimal(word, weight))
		return false;
	*text = rest;
	return true;
}

static bool ends_in_number(struct bytes text)
{
	struct decimal number;

	return take_weight(&text, &number);
}

static bool parse_line(struct bytes text, size_t columns, struct folded_line *line)
{
	for (size_t i = columns; i--;)
		if (!take_weight(&text, &line->weights[i]))
			return false;
	line->stack = trim_left(text);
	return true;
}

/* A thread's name may start with '#' too. */
static bool is_comment(struct bytes text)
{
	struct folded_line line;

	if (!bytes_start_with(trim_left(text), "#"))
		return false;
	if (!parse_line(text, 1, &line))
		return true;
	struct bytes first_frame = take_until(&line.stack, ';');

	return memchr(first_frame.data, ' ', first_frame.size) || first_frame.size == 1;
}

/* The next line that is meant to be a stack. */
static bool next_line(struct bytes *text, u64 *number, struct bytes *line)
{
	while (text->size) {
		*line = without_byte_order_mark(take_line(text));
		++*number;
		if (line->size && !is_comment(*line) &&
		    !bytes_equal(*line, bytes_of(DOS_END_OF_FILE)))
			return true;
	}
	return false;
}

static bool has_caller_ending_in_number(struct bytes stack)
{
	for (struct bytes frame = take_until(&stack, ';'); stack.size;
	     frame = take_until(&stack, ';'))
		if (ends_in_number(frame))
			return true;
	return false;
}

/*
 * "a;b 7 100" is a differential or a frame called "b 7". It is a differential only if every line
 * has two numbers, no stack then repeats, and nothing shows that names end in numbers.
 */
static bool is_differential(struct bytes text)
{
	SCOPED(interner) struct interner stacks = {0};
	bool names_end_in_numbers = true;
	struct folded_line line;
	struct bytes raw;

	for (u64 number = 0; next_line(&text, &number, &raw);) {
		size_t known = stacks.strings.count;

		if (!ends_in_number(raw))
			continue;
		if (!parse_line(raw, 2, &line) || intern(&stacks, line.stack) != known)
			return false;
		names_end_in_numbers &=
			has_caller_ending_in_number(line.stack) && !ends_in_number(line.stack);
	}
	return stacks.strings.count > 1 && !names_end_in_numbers;
}

/* Weights become whole numbers of the finest fraction that any of them has. */
static unsigned count_decimals(struct bytes text, size_t columns)
{
	struct folded_line line;
	struct bytes raw;
	int decimals = 0;

	for (u64 number = 0; next_line(&text, &number, &raw);)
		if (parse_line(raw, columns, &line))
			for (size_t i = 0; i < columns; i++)
				decimals = MAX(decimals, -line.weights[i].exponent);
	return (unsigned)MIN(decimals, MOST_DECIMALS);
}

/* Takes _[k], _[j], _[i] or _[w] from the end of a name. Returns its letter, or 0. */
static u8 take_mark(struct bytes *name)
{
	if (name->size <= MARK_BYTES)
		return 0;
	struct bytes mark = bytes_from(*name, name->size - MARK_BYTES);
	u8 letter = mark.data[2];

	if (!bytes_start_with(mark, "_[") || !bytes_end_with(mark, "]") || !letter ||
	    !strchr("kjiw", letter))
		return 0;
	name->size -= MARK_BYTES;
	return letter;
}

static enum frame_kind kind_of_mark(u8 mark)
{
	switch (mark) {
	case 'k':
		return CODE_KERNEL;
	case 'j':
		return CODE_JIT;
	case 'w':
		return FRAME_WAIT;
	default:
		return CODE_PROGRAM;
	}
}

static void add_location(struct profile *profile, struct bytes name)
{
	u8 mark = take_mark(&name);
	enum frame_kind kind = kind_from_name(name, kind_of_mark(mark));
	struct line line = {profile_add_function(profile, name, name), .is_inlined = mark == 'i',
	                    .is_nameless = is_placeholder(name, kind)};
	struct location location = {
		.mapping = NO_ID, .kind = (u8)kind, .is_in_kernel = kind == CODE_KERNEL};

	profile_add_location(profile, location, &line, 1);
	profile->source.has_marks |= mark != 0;
	if (mark == 'i')
		profile->source.content |= HAS_INLINE_MARKS;
	if (mark == 'k' || mark == 'j')
		profile->source.content |= HAS_CODE_KINDS;
}

static u32 location_of(struct folded_reader *reader, struct bytes frame)
{
	u32 id = intern(&reader->frame_texts, frame);

	if (id == reader->profile->locations.count)
		add_location(reader->profile, frame);
	return id;
}

/* Cuts the previous stack down to the frames that `text` starts with. */
static void keep_common_frames(struct previous_stack *previous, struct bytes text)
{
	size_t same = 0, depth = 0;

	while (same < MIN(text.size, previous->text.size) &&
	       text.data[same] == previous->text.data[same])
		same++;
	while (depth < previous->ends.count && previous->ends.items[depth] < same)
		depth++;
	previous->text = text;
	previous->ends.count = depth;
	previous->stacks.count = depth;
}

/* NO_STACK if it is too deep. */
static u32 add_stack(struct folded_reader *reader, struct bytes text)
{
	struct previous_stack *previous = &reader->previous;
	u32 stack = reader->root;
	size_t start = 0;

	keep_common_frames(previous, text);
	if (previous->stacks.count) {
		stack = vec_last(&previous->stacks);
		start = vec_last(&previous->ends) + 1;
	}
	while (start < text.size) {
		struct bytes rest = bytes_from(text, start);
		struct bytes frame = take_until(&rest, ';');

		if (previous->stacks.count == LIMIT_STACK_DEPTH)
			return NO_STACK;
		stack = profile_stack(reader->profile, stack, location_of(reader, frame));
		vec_push(&previous->stacks, stack);
		vec_push(&previous->ends, start + frame.size);
		start += frame.size + 1;
	}
	return stack;
}

static bool add_line(struct folded_reader *reader, const struct folded_line *line, u64 number,
                     struct error *error)
{
	struct profile *profile = reader->profile;
	struct bytes text = line->stack.size ? line->stack : bytes_of("[unknown]");
	struct bytes callees = text;
	struct profile_thread thread = {intern(&profile->strings, take_until(&callees, ';')), NO_ID,
	                                NO_ID, NO_ID};
	struct context context = plain_context(0, profile_thread(profile, thread));
	u32 stack = add_stack(reader, text);

	if (stack == NO_STACK)
		return FAIL(error, "line %" PRIu64 " has more than %d frames", number,
		            LIMIT_STACK_DEPTH);
	reader->stack_lines += line->stack.size > 0;
	reader->has_callers |= callees.size > 0;
	if (callees.size)
		context.wait = wait_reason_at(profile, profile->stacks.items[stack].location);
	if (context.wait != NOT_WAITING)
		stack = profile->stacks.items[stack].parent;
	for (; context.event < reader->columns; context.event++) {
		struct amount *recorded = &profile->source.events.items[context.event].recorded;
		struct amount amount = {0};

		if (!scale_decimal(line->weights[context.event], profile->source.decimals,
		                   &amount.weight))
			return FAIL(error, "the weight on line %" PRIu64 " is too large", number);
		amount_add(recorded, amount);
		if (recorded->weight == UINT64_MAX)
			return FAIL(error, "its weights add up to more than 64 bits hold");
		profile_count(profile, profile_context(profile, context), stack, 0, amount);
	}
	return true;
}

static void add_event(struct source *source, const char *name, u32 rank)
{
	struct source_event event = {name,
	                             .config = source->events.count,
	                             .levels = LEVEL_USER | LEVEL_KERNEL,
	                             .rank = rank,
	                             .is_anonymous = true,
	                             .unit = UNIT_UNKNOWN,
	                             .call_graph = CALL_GRAPH_UNKNOWN};

	vec_push(&source->events, event);
}

static void describe_source(struct source *source, struct bytes text)
{
	if (is_differential(text)) {
		source->format = "differential";
		add_event(source, "before", 1);
		add_event(source, "after", 0);
	} else {
		source->format = "folded";
		add_event(source, "unnamed", 0);
	}
	source->content = HAS_THREAD_NAMES;
	source->root_is_frame = true;
	source->decimals = count_decimals(text, source->events.count);
}

/* Any prose has a line or two that ends in a number. */
static bool is_prose(const struct folded_reader *reader)
{
	return reader->bad.count > reader->stack_lines &&
	       (!reader->has_callers || reader->bad.count > 10 * reader->stack_lines);
}

static void folded_reader_release(struct folded_reader *reader)
{
	interner_release(&reader->frame_texts);
	vec_free(&reader->previous.ends);
	vec_free(&reader->previous.stacks);
}

bool read_folded(struct bytes text, const struct request *request, struct profile *profile,
                 struct error *error)
{
	struct source *source = &profile->source;
	struct folded_line line = {0};
	struct bytes raw;

	describe_source(source, text);
	request_prepare(request, profile);
	SCOPED(folded_reader)
	struct folded_reader reader = {
		profile, source->events.count,
		profile_stack_root(profile, (struct stack_root){.end = END_WHOLE})};

	for (u64 number = 0; next_line(&text, &number, &raw);) {
		if (!parse_line(raw, reader.columns, &line))
			bad_lines_add(&reader.bad, number, trim_left(raw));
		else if (!add_line(&reader, &line, number, error))
			return false;
	}
	bad_lines_report(&reader.bad, &source->damage);
	if (is_prose(&reader))
		return FAIL(error, "not a perf capture, folded stacks or perf script text (%s)",
		            vec_last(&source->damage).text);
	return true;
}
