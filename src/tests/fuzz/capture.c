/* The reader, the process model and the unwinder, with symbols from $COLDFLAME_FUZZ_SYMBOLS. */
#include "formats/folded_writer.h"
#include "ingest/ingestion.h"
#include "report/info.h"
#include "tests/fuzz/harness.h"

static void convert(const struct input *input, const struct resources *resources, bool like_perf)
{
	struct profile_options options = {
		.like_perf = like_perf, .count_processes = true, .keep_moments = true};
	SCOPED(analysis) struct analysis analysis;
	SCOPED(profile) struct profile profile;
	struct writer writer = {.fd = -1};
	struct error error;

	profile_init(&profile);
	if (analysis_run(&analysis, input, NULL, &options, resources, &error) &&
	    analysis_has_samples(&analysis, &error) &&
	    profile_add_analysis(&profile, &analysis, resources, &error)) {
		if (profile_total(&profile).samples != profile.moments.count)
			abort();
		write_folded(&profile, (struct marks){0}, &writer);
		write_info_json(&profile, &writer);
	}
	text_release(&writer.text);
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
