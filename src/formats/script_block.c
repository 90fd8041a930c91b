#include "formats/script_block.h"

#include "formats/text_key.h"

#define MOST_CACHED_FRAMES 32768
#define TEXT_PER_CACHED_FRAME 4

struct parsed_frame {
	u64 line_key;
	u64 names_key; /* of its symbol and module */
	u64 address;
	bool is_readable, is_inlined;
};

static void frame_cache_start(struct frame_cache *cache, size_t block_size)
{
	size_t count = 1;

	while (count < MIN(block_size / TEXT_PER_CACHED_FRAME, MOST_CACHED_FRAMES))
		count *= 2;
	*cache = (struct frame_cache){NEW_ARRAY(struct parsed_frame, count), count - 1};
}

void frame_cache_release(struct frame_cache *cache)
{
	free(cache->slots);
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
	struct parsed_frame *slot = &cache->slots[key & cache->mask];

	if (slot->line_key != key)
		*slot = parse_frame(line, key);
	return slot;
}

/* Frames that were inlined at one address make one location with the frame that follows them. */
static void add_frames(struct script_block *block, struct keyed_sample *keyed,
                       const struct request *request, struct frame_cache *cache)
{
	const struct script_sample *sample = &block->scanner.sample;
	bool has_caller = false;
	u64 caller_address = 0;

	for (size_t i = sample->frames.count; i--;) {
		const struct frame_text *text = &sample->frames.items[i];
		const struct parsed_frame *frame = look_up(cache, text->line);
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
	keyed->frame_count = (u32)block->frames.count - keyed->first_frame;
}

static u64 header_key(const struct script_header *header)
{
	u64 flags = (u64)header->has_tid | (u64)header->has_pid << 1 |
	            (u64)header->has_padded_id << 2 |
	            (u64)(header->time >= FIRST_MADE_UP_TIME) << 3 | (u64)header->comm.size << 4;
	u64 key = extend_key(text_key(header->comm_and_id), header->event);

	return extend_fingerprint(extend_fingerprint(key, flags), header->cpu);
}

void script_block_scan(struct script_block *block, struct bytes text, struct script_layout layout,
                       const struct request *request, struct frame_cache *cache)
{
	if (!cache->slots)
		frame_cache_start(cache, text.size);
	block->text = text;
	block->samples.count = 0;
	block->frames.count = 0;
	script_scanner_start(&block->scanner, text, layout);
	for (const struct script_sample *sample; (sample = script_scanner_next(&block->scanner));) {
		const struct script_header *header = &sample->header;
		struct keyed_sample keyed = {.header_key = header_key(header),
		                             .time = header->time,
		                             .weight = header->has_period ? header->period : 1,
		                             .offset = (u32)(text.size - sample->text.size),
		                             .first_frame = (u32)block->frames.count,
		                             .has_call_chain = sample->has_call_chain};

		add_frames(block, &keyed, request, cache);
		vec_push(&block->samples, keyed);
	}
}

void script_block_release(struct script_block *block)
{
	vec_free(&block->samples);
	vec_free(&block->frames);
	script_scanner_release(&block->scanner);
}
