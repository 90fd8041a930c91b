#include "cli/batch_merge.h"

#include "cli/batch_record.h"
#include "cli/format_choice.h"
#include "cli/output.h"

/* The merged profile must not take the place of anything that the manifest lists. */
static void protect_files(struct session *session, const json_t *entry)
{
	const json_t *outputs = json_object_get(entry, "outputs");

	output_protect(session, entry_string(entry, "path"));
	for (size_t i = 0; i < json_array_size(outputs); i++) {
		const char *name = json_string_value(json_array_get(outputs, i));
		SCOPED(memory)
		char *path =
			string_format("%s/%s", session->settings->batch.out_dir, name ? name : "");

		output_protect(session, path);
	}
}

static bool add_entry(struct session *session, const json_t *entry, struct profile *sum)
{
	/* pprof is the first format to be written. Version 1 has no checksums. */
	const char *name = json_string_value(json_array_get(json_object_get(entry, "outputs"), 0));
	const json_t *checksum = json_array_get(json_object_get(entry, "checksums"), 0);

	if (!name)
		return true;
	if (!ends_with(name, ".pb.gz"))
		return FAIL(&session->error,
		            "--merge needs pprof among the formats of every shard");
	SCOPED(memory) char *path = string_format("%s/%s", session->settings->batch.out_dir, name);
	SCOPED(input) struct input input = {0};

	if (checksum && !has_checksum(path, checksum))
		return FAIL(&session->error,
		            "%s: is missing, or not what the batch wrote; run the batch again",
		            path);
	return session_open(session, path, &input) &&
	       session_add(session, &input, COLUMN_LAST, true, sum);
}

bool batch_merge(struct session *session, const struct manifest *manifest)
{
	const char *target = session->settings->batch.merge;
	const struct product *product = find_product(bytes_of(merge_format(target)));
	SCOPED(profile) struct profile sum;

	/* The parts have been filtered and named already. */
	session->settings->profile = (struct profile_options){0};
	product_prepare(product, session->settings);
	profile_init(&sum);
	vec_each(stored, &manifest->entries) {
		json_t *entry = json_loads(stored->text, 0, NULL);
		bool ok = add_entry(session, entry, &sum);

		protect_files(session, entry);
		json_decref(entry);
		if (!ok)
			return false;
	}
	return sum.sources.count ? product_save(product, session, &sum, target)
	                         : FAIL(&session->error, "%s: there is nothing to merge", target);
}
