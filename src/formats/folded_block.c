#include "formats/folded_block.h"

#include "base/limits.h"
#include "base/lines.h"
#include "formats/text_key.h"
#include "input/text_encoding.h"

#define DOS_END_OF_FILE "\x1a"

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
void column_evidence_add(struct column_evidence *evidence, struct bytes lines)
{
	struct folded_line line;
	struct bytes raw;

	for (u64 number = 0; next_line(&lines, &number, &raw);) {
		size_t known = evidence->stacks.keys.count;

		if (!ends_in_number(raw))
			continue;
		if (!parse_line(raw, 2, &line) ||
		    numbering_add(&evidence->stacks, text_key(line.stack)) != known) {
			evidence->has_one_column = true;
			return;
		}
		if (!evidence->has_name_without_number)
			evidence->has_name_without_number =
				!has_caller_ending_in_number(line.stack) ||
				ends_in_number(line.stack);
	}
}

size_t column_count(const struct column_evidence *evidence)
{
	if (evidence->has_one_column || evidence->stacks.keys.count < 2)
		return 1;
	return evidence->has_name_without_number ? 2 : 1;
}

void column_evidence_release(struct column_evidence *evidence)
{
	numbering_release(&evidence->stacks);
}

/* One frame more than the limit is enough to have the line refused. */
static void add_frames(struct folded_block *block, struct folded_line *line)
{
	struct bytes rest = line->stack;

	line->first_frame = (u32)block->frames.count;
	for (; rest.size && line->frame_count <= LIMIT_STACK_DEPTH; line->frame_count++) {
		size_t start = line->stack.size - rest.size;
		struct bytes frame = take_until(&rest, ';');

		keyed_frames_add(&block->frames, line->first_frame, text_key(frame), start,
		                 frame.size);
	}
}

void folded_block_scan(struct folded_block *block, struct bytes text, size_t columns)
{
	*block = (struct folded_block){block->lines, block->frames};
	block->lines.count = 0;
	block->frames.count = 0;
	for (struct bytes raw; next_line(&text, &block->line_count, &raw);) {
		struct folded_line line = {.number = (u32)block->line_count};

		if (!parse_line(raw, columns, &line)) {
			bad_lines_add(&block->bad, block->line_count, trim_left(raw));
			continue;
		}
		if (line.stack.size)
			block->stack_lines++;
		else
			line.stack = bytes_of("[unknown]");
		add_frames(block, &line);
		vec_push(&block->lines, line);
	}
}

void folded_block_release(struct folded_block *block)
{
	vec_free(&block->lines);
	vec_free(&block->frames);
}
