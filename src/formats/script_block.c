#include "formats/script_block.h"

#include "formats/text_key.h"

#define MOST_CACHE_SLOTS 32768
#define TEXT_PER_CACHE_SLOT 4

struct parsed_frame {
	u64 line_key;
	u64 names_key; /* of its symbol and module */
	u64 address;
	bool is_readable, is_inlined;
};

/* All of a call chain but its leaf, which differs far more often. */
struct known_callers {
	u64 text_key, stack_key;
	u64 line_count;
	u64 block_number; /* only from this block on does the profile have their stack */
};

struct block_scan {
	struct script_block *block;
	u64 block_number;
	const struct request *request;
	struct frame_cache *cache;
};

static void frame_cache_start(struct frame_cache *cache, size_t block_size)
{
	size_t count = 1;

	while (count < MIN(block_size / TEXT_PER_CACHE_SLOT, MOST_CACHE_SLOTS))
		count *= 2;
	*cache = (struct frame_cache){NEW_ARRAY(struct parsed_frame, count),
	                              NEW_ARRAY(struct known_callers, count), count - 1};
}

void frame_cache_release(struct frame_cache *cache)
{
	free(cache->frames);
	free(cache->callers);
}

static struct parsed_frame parse_frame(struct bytes line, u64 line_key)
{
	struct script_frame frame;
	bool is_readable = parse_script_frame(line, &frame);

	return (struct parsed_frame){line_key, extend_key(text_key(frame.symbol), frame.module),
	                             frame.address, is_readable, frame.is_inlined};
}

static ALWAYS_INLINE const struct parsed_frame *look_up(struct frame_cache *cache,
                                                        struct bytes line)
{
	u64 key = text_key(line);
	struct parsed_frame *slot = &cache->frames[key & cache->mask];

	if (slot->line_key != key)
		*slot = parse_frame(line, key);
	return slot;
}

/*
 * Adds the sample's frames from `first` to before `end`, the outermost first. Those that were
 * inlined at one address make one location with the frame that follows them.
 */
static void add_frames(const struct block_scan *scan, struct keyed_sample *keyed, size_t first,
                       size_t end)
{
	struct script_block *block = scan->block;
	const struct request *request = scan->request;
	const struct script_sample *sample = &block->scanner.sample;
	bool has_caller = false;
	u64 caller_address = 0;

	for (size_t i = end; i-- > first;) {
		const struct frame_text *text = &sample->frames.items[i];
		const struct parsed_frame *frame = look_up(scan->cache, text->line);
		u64 key = frame->names_key;
		size_t size = 1;

		if (text->source.file.size)
			keyed->content |= HAS_LINES;
		if (!frame->is_readable) {
			bad_lines_add(&block->scanner.bad, text->line_number, text->line);
			has_caller = false;
			continue;
		}
		if (frame->address)
			keyed->content |= HAS_ADDRESSES;
		if (request->addresses)
			key = extend_fingerprint(key, frame->address);
		if (request->lines && text->source.file.size)
			key = extend_fingerprint(extend_key(key, text->source.file),
			                         text->source.number);
		if ((frame->is_inlined || text->source.is_inlined) && has_caller &&
		    frame->address == caller_address) {
			const struct keyed_frame *outer =
				&block->frames.items[--block->frames.count];

			key = extend_fingerprint(start_fingerprint(outer->location_key), key);
			size += outer->size;
		}
		keyed_frames_add(&block->frames, keyed->first_frame, key, i, size);
		has_caller = true;
		caller_address = frame->address;
	}
}

/* The lines of the callers that are left; none if the leaf may be part of the first's location. */
static struct bytes peek_callers(const struct block_scan *scan)
{
	const struct script_scanner *scanner = &scan->block->scanner;

	if (!scanner->is_in_sample)
		return (struct bytes){0};
	struct bytes leaf = vec_last(&scanner->sample.frames).line;

	prefetch(&scan->cache->frames[text_key(leaf) & scan->cache->mask]);
	struct bytes callers = script_scanner_peek_callers(scanner);

	if (callers.size && look_up(scan->cache, leaf)->is_inlined)
		callers.size = 0;
	return callers;
}

static void add_callers(const struct block_scan *scan, struct keyed_sample *keyed,
                        struct bytes text)
{
	struct script_block *block = scan->block;
	struct script_scanner *scanner = &block->scanner;
	u64 key = long_text_key(text);
	struct known_callers *known = &scan->cache->callers[key & scan->cache->mask];

	if (known->text_key == key && known->block_number <= scan->block_number) {
		script_scanner_skip(scanner, text.size, known->line_count);
		script_scanner_finish_sample(scanner);
		vec_push(&block->frames, (struct keyed_frame){.stack_key = known->stack_key});
		return;
	}
	size_t leaf_count = scanner->sample.frames.count;
	u64 first_line = scanner->line_number + 1, bad_count = scanner->bad.count;

	script_scanner_finish_sample(scanner);
	add_frames(scan, keyed, leaf_count, scanner->sample.frames.count);
	/* A line with nothing but a tab ends the sample earlier. */
	bool took_all = scanner->rest.data > text.data + text.size;

	if (took_all && block->frames.count > keyed->first_frame && scanner->bad.count == bad_count)
		*known = (struct known_callers){key, vec_last(&block->frames).stack_key,
		                                scanner->line_number - first_line,
		                                scan->block_number};
}

static void add_stack(const struct block_scan *scan, struct keyed_sample *keyed)
{
	struct script_scanner *scanner = &scan->block->scanner;
	size_t leaf_count = scanner->sample.frames.count;
	struct bytes callers = peek_callers(scan);

	keyed->first_frame = (u32)scan->block->frames.count;
	if (callers.size) {
		add_callers(scan, keyed, callers);
		add_frames(scan, keyed, 0, leaf_count);
	} else {
		script_scanner_finish_sample(scanner);
		add_frames(scan, keyed, 0, scanner->sample.frames.count);
	}
	keyed->frame_count = (u32)scan->block->frames.count - keyed->first_frame;
}

static u64 header_key(const struct script_header *header)
{
	u64 flags = (u64)header->has_tid | (u64)header->has_pid << 1 |
	            (u64)header->has_padded_id << 2 |
	            (u64)(header->time >= FIRST_MADE_UP_TIME) << 3 | (u64)header->comm.size << 4;
	u64 key = extend_key(text_key(header->comm_and_id), header->event);

	return extend_fingerprint(extend_fingerprint(key, flags), header->cpu);
}

void script_block_scan(struct script_block *block, struct bytes text, u64 number,
                       struct script_layout layout, const struct request *request,
                       struct frame_cache *cache)
{
	struct block_scan scan = {block, number, request, cache};
	const struct script_sample *sample;

	if (!cache->frames)
		frame_cache_start(cache, text.size);
	block->text = text;
	block->samples.count = 0;
	block->frames.count = 0;
	script_scanner_start(&block->scanner, text, layout);
	while ((sample = script_scanner_next_leaf(&block->scanner))) {
		const struct script_header *header = &sample->header;
		struct keyed_sample keyed = {.header_key = header_key(header),
		                             .time = header->time,
		                             .weight = header->has_period ? header->period : 1,
		                             .offset = (u32)(text.size - sample->text.size),
		                             .has_call_chain = sample->has_call_chain};

		keyed.is_flat = header->comm.size && header->comm.data > text.data &&
		                header->comm.data[-1] == ' ';
		add_stack(&scan, &keyed);
		vec_push(&block->samples, keyed);
	}
}

void script_block_release(struct script_block *block)
{
	vec_free(&block->samples);
	vec_free(&block->frames);
	script_scanner_release(&block->scanner);
}
