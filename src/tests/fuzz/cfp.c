/* A stored profile. The input is what `zstd -d` makes of one, and is given right checksums here. */
#include "base/cursor.h"
#include "formats/cfp_blocks.h"
#include "formats/cfp_reader.h"
#include "formats/cfp_writer.h"
#include "input/kind.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/viewing.h"

/* Each field of the outermost message becomes a block, of the kind that its first field says. */
static void wrap(struct bytes message, struct pool *pool, struct writer *file)
{
	struct block_writer *blocks = block_writer_create(file, NULL, pool);
	struct cursor cursor = cursor_over(message, false);

	while (cursor.left) {
		const u8 *start = cursor.at;

		cursor_u8(&cursor);
		struct bytes block = cursor_take(&cursor, cursor_leb128(&cursor, false));

		block_writer_add_bytes(blocks, block.size ? block.data[0] >> 3 : 0,
		                       (struct bytes){start, (size_t)(cursor.at - start)});
	}
	block_writer_finish(blocks);
	block_writer_destroy(blocks);
}

static bool read_into(struct bytes file, struct collector *collector)
{
	struct blob blob = {file, false};
	struct input_part part = {file, &blob};
	struct input input = {
		.path = "-", .name = "fuzz", .kind = KIND_CFP, .parts = {&part, 1, 1}};
	struct error error;

	return read_cfp(&input, &collector->request, &collector->sink, &error);
}

static void make_view(struct bytes file, struct view_options options, struct view_needs needs)
{
	SCOPED(collector) struct collector collector = collector_start();
	SCOPED(view) struct view view;
	struct writer writer = {.fd = -1};
	struct error error;

	collector_add_view(&collector, &view, &options, needs);
	if (!read_into(file, &collector) || !collector_finish(&collector, &error))
		return;
	write_folded(&view, &(struct write_options){0}, &writer, &error);
	write_info_json(&view, &writer);
	text_release(&writer.text);
	if (view.samples.count)
		write_every_format(&view);
}

/* Whatever can be read can be stored again, and that can be read. */
static void store_again(struct bytes file, struct pool *pool)
{
	SCOPED(collector) struct collector first = collector_start();
	SCOPED(collector) struct collector second = collector_start();
	struct writer copy = {.fd = -1};
	struct error error;

	first.request = second.request = request_everything();
	first.keeps_tables = true;
	if (!read_into(file, &first))
		return;
	struct cfp_writer *writer = cfp_writer_create(&copy, NULL, pool);

	vec_each(profile, &first.profiles)
		cfp_writer_add(writer, *profile, (struct cfp_excerpt){NULL, ALL_TIME}, &error);
	if (!cfp_writer_finish(writer, &error) || !read_into(text_bytes(&copy.text), &second))
		abort();
	cfp_writer_destroy(writer);
	text_release(&copy.text);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const enum frame_detail details[] = {BY_FUNCTION, BY_LINE,   BY_ADDRESS,
	                                            BY_MODULE,   BY_THREAD, BY_PACKAGE};
	struct view_options options = {.detail = details[size % COUNT_OF(details)]};
	struct pool *pool = pool_create(1);
	struct writer wrapped = {.fd = -1};

	wrap((struct bytes){data, size}, pool, &wrapped);
	struct bytes file = text_bytes(&wrapped.text);

	make_view((struct bytes){data, size}, options, (struct view_needs){0});
	make_view(file, options, (struct view_needs){.processes = true});
	make_view(file, (struct view_options){.query.measure = MEASURE_WALL},
	          (struct view_needs){.slices = true});
	make_view(file, options, EVERY_FORMAT_NEEDS);
	options.query.condition = "prev_comm ~ \"*\" || prev_pid > 0";
	vec_push(&options.query.leaf_fields, "prev_comm");
	make_view(file, options, (struct view_needs){0});
	vec_free(&options.query.leaf_fields);
	store_again(file, pool);
	text_release(&wrapped.text);
	pool_destroy(pool);
	return 0;
}
