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

static bool add_entry(struct session *session, const json_t *entry, const struct loader *loader)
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

	if (checksum && !has_checksum(path, checksum))
		return FAIL(&session->error,
		            "%s: is missing, or not what the batch wrote; run the batch again",
		            path);
	return load_inputs(loader, (const char *const *)&path, 1, &session->error);
}

bool batch_merge(struct session *session, const struct manifest *manifest)
{
	const char *target = session->settings->batch.merge;
	const struct product *product = find_product(bytes_of(merge_format(target)));
	/* The parts have been filtered and named already. */
	const struct view_options options = {0};
	SCOPED(loaded_view) struct loaded_view sum = {0};

	loaded_view_start(&sum, session, &options, product_needs(product, session->settings));
	sum.collector.check = NULL;
	struct loader loader = session_loader(session, &sum.collector);

	vec_each(stored, &manifest->entries) {
		json_t *entry = json_loads(stored->text, 0, NULL);
		bool ok = add_entry(session, entry, &loader);

		protect_files(session, entry);
		json_decref(entry);
		if (!ok)
			return false;
	}
	if (!sum.view.sources.count)
		return FAIL(&session->error, "%s: there is nothing to merge", target);
	return collector_finish(&sum.collector, &session->error) &&
	       product_save(product, session, &sum.view, target);
}
