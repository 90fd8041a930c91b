#include "batch/merge.h"

#include "batch/record.h"
#include "input/file_set.h"

struct parts {
	string_vec paths;
	struct arena strings;
	struct file_set inputs;
	size_t linked_inputs; /* that are the same file as an earlier one */
};

static void parts_release(struct parts *parts)
{
	vec_free(&parts->paths);
	arena_release(&parts->strings);
	file_set_release(&parts->inputs);
}

/* The merged profile must not take the place of anything that the manifest lists. */
static void protect_files(const struct batch *batch, const json_t *entry)
{
	const json_t *outputs = json_object_get(entry, "outputs");

	batch_protect(batch, entry_string(entry, "path"));
	for (size_t i = 0; i < json_array_size(outputs); i++) {
		const char *name = json_string_value(json_array_get(outputs, i));
		SCOPED(memory)
		char *path = string_format("%s/%s", batch->options->out_dir, name ? name : "");

		batch_protect(batch, path);
	}
}

/* Its place, or the number of outputs if none has the suffix. */
static size_t find_output(const json_t *outputs, const char *suffix)
{
	size_t place = 0;

	for (; place < json_array_size(outputs); place++) {
		const char *name = json_string_value(json_array_get(outputs, place));

		if (name && ends_with(name, suffix))
			break;
	}
	return place;
}

static bool add_part(const struct batch *batch, const json_t *entry, struct parts *parts)
{
	const json_t *outputs = json_object_get(entry, "outputs");
	size_t place = find_output(outputs, batch->merged_format.suffix);
	const char *name = json_string_value(json_array_get(outputs, place));
	/* Version 1 has no checksums. */
	const json_t *checksum = json_array_get(json_object_get(entry, "checksums"), place);
	struct stat input;

	if (!json_array_size(outputs))
		return true;
	if (!name)
		return FAIL_WITH(batch->error, ADVICE_ABOUT_MERGE,
		                 "needs %s among the formats of every shard",
		                 batch->merged_format.name);
	SCOPED(memory) char *path = string_format("%s/%s", batch->options->out_dir, name);

	if (checksum && !has_checksum(path, checksum))
		return FAIL(batch->error,
		            "%s: is missing, or not what the batch wrote; run the batch again",
		            path);
	if (stat(entry_string(entry, "path"), &input) == 0 && !file_set_add(&parts->inputs, &input))
		parts->linked_inputs++;
	vec_push(&parts->paths, arena_string(&parts->strings, bytes_of(path)));
	return true;
}

bool batch_merge(const struct batch *batch, const struct manifest *manifest)
{
	const char *target = batch->options->merge;
	SCOPED(parts) struct parts parts = {0};

	vec_each(stored, &manifest->entries) {
		json_t *entry = json_loads(stored->text, 0, NULL);
		bool ok = add_part(batch, entry, &parts);

		protect_files(batch, entry);
		json_decref(entry);
		if (!ok)
			return false;
	}
	if (!parts.paths.count)
		return FAIL(batch->error, "%s: there is nothing to merge", target);
	if (!batch->callbacks->merge(batch->context, &parts.paths))
		return false;
	if (parts.linked_inputs)
		batch_note(batch,
		           "warning: %s: counts some samples again, since %zu of its inputs are "
		           "links to others",
		           target, parts.linked_inputs);
	return true;
}
