/* Folded stacks, perf script text and pprof. Text must give the same however it is cut. */
#include "formats/pprof_reader.h"
#include "formats/text_reader.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/viewing.h"

#define LARGEST_SMALL_BLOCK 300

static bool read_profile(struct bytes bytes, size_t block_size, const struct request *request,
                         struct profile *profile, struct error *error)
{
	if (kind_of(bytes) == KIND_PPROF)
		return read_pprof(bytes, request, profile, error);
	SCOPED(text_stream) struct text_stream stream = text_stream_start(bytes, NULL, NULL);
	struct text_source text = {&stream, pool_create(1), block_size};
	bool was_read = read_text(&text, request, profile, error);

	pool_destroy(text.pool);
	return was_read;
}

/* What the user would be told: the stacks and the account of the source, or an error. */
static struct text outcome_of(struct bytes bytes, size_t block_size)
{
	const struct view_options options = {.detail =
	                                             bytes.size % 4 == 1 ? BY_MODULE : BY_FUNCTION};
	SCOPED(collector) struct collector collector = collector_start();
	SCOPED(view) struct view view;
	struct profile *profile = profile_create("fuzz");
	struct writer writer = {.fd = -1};
	struct error error;

	collector_add_view(&collector, &view, &options, EVERY_FORMAT_NEEDS);
	if (!read_profile(bytes, block_size, &collector.request, profile, &error)) {
		profile_destroy(profile);
		text_add_bytes(&writer.text, bytes_of(error.message));
		return writer.text;
	}
	if (!collector.sink.take(&collector.sink, profile, &error))
		return writer.text;
	check_and_write_to(&collector, &view, &writer);
	if (view.samples.count)
		write_every_format(&view);
	return writer.text;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct bytes bytes = {data, size};
	SCOPED(text) struct text whole = outcome_of(bytes, size + 1);

	if (kind_of(bytes) == KIND_PPROF)
		return 0;
	SCOPED(text) struct text cut = outcome_of(bytes, 1 + size % LARGEST_SMALL_BLOCK);

	if (!bytes_equal(text_bytes(&whole), text_bytes(&cut)))
		abort();
	return 0;
}
