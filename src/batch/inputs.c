#include "batch/inputs.h"

#include "base/folder.h"
#include "base/lines.h"
#include "base/new_file.h"
#include "input/streams.h"

#include "symbols/fingerprint.h"

/* STEM.timeline.svg could also be the graph of STEM.timeline. */
#define TIMELINE ".timeline"
#define END_BYTES (16 * KIB)

static void add_mirrored_path(struct text *stem, const char *path)
{
	SCOPED(text) struct text raw = {0};

	add_confined_path(&raw, bytes_of(path));
	text_add_printable(stem, bytes_slice(text_bytes(&raw), 0, raw.count - (raw.count > 0)));
}

/* What is left is the same for all stems that could compete for the name of an output. */
static struct bytes without_ambiguous_endings(struct bytes stem)
{
	for (;;) {
		size_t end = stem.size;

		while (end && is_digit(stem.data[end - 1]))
			end--;
		if (end && stem.data[end - 1] == '~')
			stem.size = end - 1;
		else if (bytes_end_with(stem, TIMELINE))
			stem.size -= strlen(TIMELINE);
		else
			return stem;
	}
}

/* Inputs that compete for a name get the same shard, so no two shards write one file. */
u64 shard_of(const char *path, u64 shards)
{
	SCOPED(text) struct text stem = {0};

	add_mirrored_path(&stem, path);
	u64 hash = fingerprint_bytes(0, without_ambiguous_endings(text_bytes(&stem)));

	/* A CRC alone is linear, and could give all names of one pattern to half of the shards. */
	return (hash * 0x9e3779b97f4a7c15 >> 32) % shards + 1;
}

static bool is_taken(const struct interner *stems, struct bytes stem)
{
	SCOPED(memory) char *longer = string_format("%.*s" TIMELINE, (int)stem.size, stem.data);

	if (intern_find(stems, stem) != NO_ID || intern_find(stems, bytes_of(longer)) != NO_ID)
		return true;
	return bytes_end_with(stem, TIMELINE) &&
	       intern_find(stems, bytes_slice(stem, 0, stem.size - strlen(TIMELINE))) != NO_ID;
}

/* `copies` has, for each stem, the last number that was added to it. */
static const char *unique_stem(struct interner *stems, id_vec *copies, const char *path)
{
	SCOPED(text) struct text stem = {0};

	text_add(&stem, "");
	add_mirrored_path(&stem, path);
	size_t size = stem.count;

	/* Such as /a and a, or ../a and __/a. */
	if (is_taken(stems, text_bytes(&stem))) {
		u32 first = intern(stems, text_bytes(&stem));

		vec_extend_to(copies, MAX(copies->count, (size_t)first + 1));
		do {
			copies->items[first] = MAX(copies->items[first] + 1, 2U);
			stem.count = size;
			text_format(&stem, "~%u", copies->items[first]);
		} while (is_taken(stems, text_bytes(&stem)));
	}
	return intern_string(stems, text_bytes(&stem));
}

bool batch_inputs_find(struct batch_inputs *inputs, const struct batch *batch)
{
	const struct batch_options *options = batch->options;

	SCOPED(vec) id_vec copies = {0};

	*inputs = (struct batch_inputs){0};
	if (!search_for_inputs(&inputs->found, batch))
		return false;

	/* Those names are the batch's own. */
	intern(&inputs->stems, bytes_of("index"));
	intern(&inputs->stems, bytes_of(""));
	vec_each(path, &inputs->found.inputs) {
		batch_protect(batch, *path);
		text_add(&inputs->all_paths, *path);
		text_add_char(&inputs->all_paths, '\0');
		if (shard_of(*path, options->shards) != options->shard)
			continue;
		struct batch_input input = {*path, unique_stem(&inputs->stems, &copies, *path)};

		vec_push(&inputs->items, input);
	}
	return true;
}

void batch_inputs_release(struct batch_inputs *inputs)
{
	found_files_release(&inputs->found);
	interner_release(&inputs->stems);
	text_release(&inputs->all_paths);
	vec_free(&inputs->items);
}

struct input_fingerprint {
	u64 (*of_file)(const char *path);
	u64 value;
};

static void add_part(void *context, const char *path)
{
	struct input_fingerprint *fingerprint = context;

	if (!is_directory_header(path) && stream_number(path_base(path)) == NO_ID)
		return;
	fingerprint->value = fingerprint_string(fingerprint->value, path_base(path));
	fingerprint->value = fingerprint_number(fingerprint->value, fingerprint->of_file(path));
}

static u64 fingerprint_parts(const char *path, u64 (*of_file)(const char *path))
{
	if (same_string(path, "-"))
		return 0;
	struct input_fingerprint fingerprint = {of_file, of_file(path)};
	SCOPED(memory) char *folder = parent_folder(path);

	/* A directory capture may be named by its folder or by its header. */
	if (!fingerprint.value)
		directory_each(path, add_part, &fingerprint);
	else if (is_directory_header(path))
		directory_each(folder, add_part, &fingerprint);
	return fingerprint.value;
}

u64 fingerprint_input(const char *path)
{
	return fingerprint_parts(path, fingerprint_file);
}

static u64 fingerprint_ends(const char *path)
{
	SCOPED(blob) struct blob blob;
	struct error ignored;

	if (!blob_open(path, &blob, &ignored))
		return 0;
	size_t size = blob.bytes.size, end = MIN(size, END_BYTES);
	u64 fingerprint = fingerprint_number(1, size);

	fingerprint = fingerprint_bytes(fingerprint, bytes_slice(blob.bytes, 0, end));
	return fingerprint_bytes(fingerprint, bytes_from(blob.bytes, size - end));
}

u64 fingerprint_contents(const char *path)
{
	/* These stand for another file in each process. */
	if (starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/"))
		return 0;
	return fingerprint_parts(path, fingerprint_ends);
}
