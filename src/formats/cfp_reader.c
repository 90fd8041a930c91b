#include "formats/cfp_reader.h"

#include "formats/cfp_source.h"
#include "formats/cfp_table_reader.h"

static bool keeps_times(const struct profile *profile)
{
	return profile->keeps_samples || profile->keeps_slices;
}

static enum block_kind kind_of_tables(const struct request *request, const struct profile *profile)
{
	if (keeps_times(profile) || request->lines || request->addresses || !request->query ||
	    query_uses_fields(request->query))
		return BLOCK_TABLES;
	return BLOCK_SUMMARY;
}

static bool hand_over(struct table_reader *reader, struct profile_sink *sink, struct error *error)
{
	struct profile *profile = reader->profile;

	if (!profile || !reader->has_strings)
		return FAIL_CORRUPT(error, "a source or its tables are missing");
	free(reader->callees);
	*reader = (struct table_reader){0};
	return sink->take(sink, profile, error);
}

/* A time in percent refers to a whole series, and only its last source knows when that ended. */
static bool find_ends_of_recordings(const struct input_part *file, u64_vec *ends,
                                    struct error *error)
{
	SCOPED(block_reader) struct block_reader blocks;
	SCOPED(vec) VEC(bool) continues = {0};

	if (!block_reader_open(&blocks, file->bytes, file->blob, error))
		return false;
	while (blocks.rest.size) {
		if (!block_reader_next(&blocks, error))
			return false;
		if (blocks.kind != BLOCK_SOURCE)
			continue;
		const Cfp__Block *block = block_reader_decode(&blocks, error);

		if (!block)
			return false;
		vec_push(ends, block->source ? block->source->recording_end : 0);
		vec_push(&continues, block->source && block->source->continues_previous);
	}
	for (size_t i = ends->count; i-- > 1;)
		if (continues.items[i])
			ends->items[i - 1] = MAX(ends->items[i - 1], ends->items[i]);
	return true;
}

static bool start_profile(struct table_reader *reader, struct block_reader *blocks,
                          const struct input *input, const struct request *request,
                          u64 recording_end, struct error *error)
{
	const Cfp__Block *block = block_reader_decode(blocks, error);

	reader->profile = profile_create(input->name);
	if (!block || !cfp_read_source(block->source, &reader->profile->source, error))
		return false;
	struct source *source = &reader->profile->source;

	source->storage.file = source_string(source, input->name);
	source->recording_end = MAX(source->recording_end, recording_end);
	request_prepare(request, reader->profile);
	return true;
}

/* Any block but a source. */
static bool read_block(struct table_reader *reader, struct block_reader *blocks,
                       const struct request *request, struct error *error)
{
	struct profile *profile = reader->profile;

	if (!profile)
		return FAIL_CORRUPT(error, "it does not start with a source");
	if (blocks->kind != kind_of_tables(request, profile) &&
	    !(blocks->kind == BLOCK_SAMPLES && keeps_times(profile)))
		return true;
	const Cfp__Block *block = block_reader_decode(blocks, error);

	if (!block)
		return false;
	if (blocks->kind == BLOCK_SAMPLES)
		return cfp_read_samples(profile, block->samples) ||
		       FAIL_CORRUPT(error, "its samples are not valid");
	return cfp_read_tables(
		reader, blocks->kind == BLOCK_SUMMARY ? block->summary : block->tables, error);
}

bool read_cfp(const struct input *input, const struct request *request, struct profile_sink *sink,
              struct error *error)
{
	const struct input_part *file = &input->parts.items[0];
	SCOPED(table_reader) struct table_reader reader = {0};
	SCOPED(block_reader) struct block_reader blocks;
	SCOPED(vec) u64_vec ends = {0};
	const struct time_range *range = request->query ? request->query->time_range : NULL;
	bool needs_ends = !request->query || (range && time_range_is_in_percent(range));
	size_t sources = 0;

	if (!block_reader_open(&blocks, file->bytes, file->blob, error) ||
	    (needs_ends && !find_ends_of_recordings(file, &ends, error)))
		return false;
	while (blocks.rest.size) {
		if (!block_reader_next(&blocks, error))
			return false;
		if (blocks.kind != BLOCK_SOURCE) {
			if (!read_block(&reader, &blocks, request, error))
				return false;
			continue;
		}
		u64 end = sources < ends.count ? ends.items[sources++] : 0;

		if ((reader.profile && !hand_over(&reader, sink, error)) ||
		    !start_profile(&reader, &blocks, input, request, end, error))
			return false;
	}
	return hand_over(&reader, sink, error);
}
