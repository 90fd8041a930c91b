/* Folded stacks, perf script text and pprof. */
#include "formats/registry.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/viewing.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct view_options options = {.detail = size % 4 == 1 ? BY_MODULE : BY_FUNCTION};
	struct blob blob = {{data, size}, false};
	struct input input = {.path = "-", .name = "fuzz", .kind = KIND_TEXT};
	SCOPED(collector) struct collector collector = collector_start();
	SCOPED(view) struct view view;
	struct error error;

	if (kind_of(blob.bytes) == KIND_PPROF)
		input.kind = KIND_PPROF;
	vec_push(&input.parts, (struct input_part){blob.bytes, &blob});
	collector_add_view(&collector, &view, &options, EVERY_FORMAT_NEEDS);
	if (read_named_stacks(&input, &collector.request, &collector.sink, &error)) {
		check_and_write(&collector, &view);
		if (view.samples.count)
			write_every_format(&view);
	}
	vec_free(&input.parts);
	return 0;
}
