#include "input/streams.h"

#include "base/lines.h"
#include "base/text.h"
#include "input/kind.h"

bool is_directory_header(const char *path)
{
	return bytes_equal(without_compression_suffix(bytes_of(path_base(path))), bytes_of("data"));
}

u32 stream_number(const char *name)
{
	struct bytes rest = without_compression_suffix(bytes_of(name));
	u64 number;

	if (!bytes_start_with(rest, "data."))
		return NO_ID;
	rest = bytes_from(rest, strlen("data."));
	return take_decimal(&rest, &number) && !rest.size && number < NO_ID ? (u32)number : NO_ID;
}

/* Of one number, data.0 comes before data.0.gz, and an archive's later copy before its earlier. */
static int compare_streams(const void *left, const void *right)
{
	const struct stream_file *a = left, *b = right;
	int order = strcmp(a->path, b->path);

	if (a->number != b->number)
		return COMPARE(a->number, b->number);
	if (order)
		return order;
	return COMPARE(b->place, a->place);
}

void streams_arrange(stream_vec *streams, struct notes *damage)
{
	size_t kept = 0;
	u32 first_missing = NO_ID;

	vec_sort(streams, compare_streams);
	vec_each(stream, streams) {
		if (kept && streams->items[kept - 1].number == stream->number)
			continue;
		if (stream->number != kept && first_missing == NO_ID)
			first_missing = (u32)kept;
		streams->items[kept++] = *stream;
	}
	streams->count = kept;
	if (first_missing == NO_ID)
		return;
	size_t missing = (size_t)vec_last(streams).number + 1 - kept;

	if (missing == 1)
		notes_add(damage, "data.%u is missing, and its samples are lost", first_missing);
	else
		notes_add(damage,
		          "data.%u and %zu more stream%s are missing, and their samples are lost",
		          first_missing, missing - 1, plural(missing - 1));
}
