/* The reader, the process model and the unwinder, with symbols from $COLDFLAME_FUZZ_SYMBOLS. */

#include "ingest/ingestion.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/viewing.h"

static void convert(struct input *input, const struct resources *resources, bool like_perf)
{
	const struct view_options options = {0};
	SCOPED(collector) struct collector collector = collector_start();
	SCOPED(view) struct view view;
	SCOPED(ingestion) struct ingestion ingestion;
	struct error error;

	collector_add_view(&collector, &view, &options,
	                   (struct view_needs){.samples = true, .processes = true});
	struct request everything = request_everything();
	struct ingest_options how = {like_perf ? &collector.request : &everything,
	                             {like_perf, like_perf, like_perf, like_perf}};
	struct profile *profile = ingest_capture(&ingestion, input, NULL, &how, resources, &error);

	if (profile && collector.sink.take(&collector.sink, profile, &error))
		check_and_write(&collector, &view);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct symbol_options symbols = {0};
	struct blob blob = {{data, size}, false};
	struct input input = {.path = "-", .name = "fuzz", .kind = KIND_CAPTURE};
	const char *folder = getenv("COLDFLAME_FUZZ_SYMBOLS");
	struct error error;

	if (folder)
		vec_push(&symbols.paths, folder);
	struct resources resources = {
		pool_create(1), symbol_store_create(&symbols, FUZZ_SPOOL_LIMIT, &error), NULL};

	vec_push(&input.parts, (struct input_part){blob.bytes, &blob});
	if (resources.symbols)
		convert(&input, &resources, size % 4 == 1);
	vec_free(&input.parts);
	vec_free(&symbols.paths);
	symbol_store_destroy(resources.symbols);
	pool_destroy(resources.pool);
	return 0;
}
