#include "formats/folded_reader.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/lines.h"
#include "formats/folded_block.h"
#include "formats/frame_names.h"

/* Finer fractions are rounded. */
#define MOST_DECIMALS 6
#define MARK_BYTES (sizeof("_[k]") - 1)
#define TOO_HEAVY "its weights add up to more than 64 bits hold"

struct folded_reader {
	struct block_reader blocks;
	size_t columns;

	struct profile *profile;
	struct keyed_stacks stacks;
	struct bytes stack; /* of the line that is being added */
	u64 line_count, stack_lines;
	bool has_callers;
	struct bad_lines bad;
};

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

static void add_location(void *context, const struct keyed_frame *frame)
{
	const struct folded_reader *reader = context;
	struct profile *profile = reader->profile;
	struct bytes name = bytes_slice(reader->stack, frame->first, frame->size);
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

static void multiply_samples(struct sample_list *list, u64 factor)
{
	SCOPED(sample_list) struct sample_list old = *list;
	SCOPED(sample_reader) struct sample_reader samples = sample_reader_start(&old);

	*list = (struct sample_list){.spool_limit = old.spool_limit};
	for (struct profile_sample sample; sample_reader_next(&samples, &sample);) {
		sample.weight *= factor;
		sample_list_add(list, &sample, 1);
	}
}

/* Weights are whole numbers of the finest fraction that any of them has had so far. */
static bool make_room_for_decimals(struct profile *profile, struct decimal weight,
                                   struct error *error)
{
	struct source *source = &profile->source;
	u64 factor = 1;

	for (; (int)source->decimals < MIN(-weight.exponent, MOST_DECIMALS); source->decimals++)
		factor *= 10;
	if (factor == 1)
		return true;
	vec_each(event, &source->events)
		if (__builtin_mul_overflow(event->recorded.weight, factor, &event->recorded.weight))
			return FAIL(error, TOO_HEAVY);
	vec_each(total, &profile->totals)
		total->amount.weight *= factor;
	multiply_samples(&profile->samples, factor);
	return true;
}

static bool add_line(struct folded_reader *reader, const struct folded_line *line,
                     const struct keyed_frame *frames, struct error *error)
{
	struct profile *profile = reader->profile;
	u64 number = reader->line_count + line->number;
	struct profile_thread thread = {
		intern(&profile->strings, bytes_slice(line->stack, 0, frames[0].size)), NO_ID,
		NO_ID, NO_ID};
	struct context context = plain_context(0, profile_thread(profile, thread));

	reader->stack = line->stack;
	u32 stack = keyed_stacks_add(&reader->stacks, frames, line->frame_count);

	if (stack == NO_STACK)
		return FAIL(error, "line %" PRIu64 " has more than %d frames", number,
		            LIMIT_STACK_DEPTH);
	if (line->frame_count > 1) {
		reader->has_callers = true;
		context.wait = keyed_stacks_take_wait(&reader->stacks, &stack);
	}
	for (; context.event < reader->columns; context.event++) {
		struct amount *recorded = &profile->source.events.items[context.event].recorded;
		struct decimal weight = line->weights[context.event];
		struct amount amount = {0};

		if (!make_room_for_decimals(profile, weight, error))
			return false;
		if (!scale_decimal(weight, profile->source.decimals, &amount.weight))
			return FAIL(error, "the weight on line %" PRIu64 " is too large", number);
		amount_add(recorded, amount);
		if (recorded->weight == UINT64_MAX)
			return FAIL(error, TOO_HEAVY);
		profile_count(profile, profile_context(profile, context), stack, 0, amount);
	}
	return true;
}

static bool add_block(struct block_reader *blocks, const void *result, struct error *error)
{
	struct folded_reader *reader = (struct folded_reader *)blocks;
	const struct folded_block *block = result;

	vec_each(line, &block->lines)
		if (!add_line(reader, line, &block->frames.items[line->first_frame], error))
			return false;
	bad_lines_append(&reader->bad, &block->bad, reader->line_count);
	reader->line_count += block->line_count;
	reader->stack_lines += block->stack_lines;
	return true;
}

static size_t find_cut(const struct block_reader *blocks, struct bytes lines)
{
	(void)blocks;
	return lines.size;
}

static void scan_block(struct block_reader *blocks, struct bytes text, u64 number, void *result,
                       unsigned worker)
{
	(void)number;
	(void)worker;
	folded_block_scan(result, text, ((struct folded_reader *)blocks)->columns);
}

static void release_block(void *result)
{
	folded_block_release(result);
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

/* An extra pass, which ends with the first block unless the text looks like a differential. */
static bool count_columns(struct folded_reader *reader, const struct text_source *text,
                          struct error *error)
{
	SCOPED(column_evidence) struct column_evidence evidence = {0};
	SCOPED(text) struct text holder = {0};
	struct bytes block;

	do {
		if (!take_text_block(text, &reader->blocks, &holder, &block, error))
			return false;
		column_evidence_add(&evidence, block);
		text_stream_give_back(text->stream, 0);
	} while (block.size && !evidence.has_one_column);
	reader->columns = column_count(&evidence);
	text_stream_rewind(text->stream);
	return true;
}

static void describe_source(struct source *source, size_t columns)
{
	if (columns == 2) {
		source->format = "differential";
		add_event(source, "before", 1);
		add_event(source, "after", 0);
	} else {
		source->format = "folded";
		add_event(source, "unnamed", 0);
	}
	source->content = HAS_THREAD_NAMES;
	source->root_is_frame = true;
}

/* Any prose has a line or two that ends in a number. */
static bool is_prose(const struct folded_reader *reader)
{
	return reader->bad.count > reader->stack_lines &&
	       (!reader->has_callers || reader->bad.count > 10 * reader->stack_lines);
}

static void folded_reader_release(struct folded_reader *reader)
{
	keyed_stacks_release(&reader->stacks);
}

bool read_folded(const struct text_source *text, const struct request *request,
                 struct profile *profile, struct error *error)
{
	struct source *source = &profile->source;
	SCOPED(folded_reader)
	struct folded_reader reader = {
		{find_cut, scan_block, add_block, release_block, sizeof(struct folded_block)},
		.profile = profile,
		.stacks = keyed_stacks_start(profile, add_location, &reader)};

	if (!count_columns(&reader, text, error))
		return false;
	describe_source(source, reader.columns);
	request_prepare(request, profile);
	if (!read_text_blocks(text, &reader.blocks, error))
		return false;
	bad_lines_report(&reader.bad, &source->damage);
	if (is_prose(&reader))
		return FAIL(error, "not a perf capture, folded stacks or perf script text (%s)",
		            vec_last(&source->damage).text);
	return true;
}
