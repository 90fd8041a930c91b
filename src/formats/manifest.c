#include "formats/manifest.h"

#include "formats/picture.h"
#include "formats/quantity.h"
#include "profile/diagnosis.h"
#include "profile/ranking.h"

json_t *manifest_find(const struct manifest *manifest, const char *path)
{
	json_t *printable = json_text(path);
	u32 number = intern_find(&manifest->paths, bytes_of(json_string_value(printable)));

	json_decref(printable);
	return number == NO_ID ? NULL : json_loads(manifest->entries.items[number], 0, NULL);
}

void manifest_put(struct manifest *manifest, const json_t *entry)
{
	const char *path = json_string_value(json_object_get(entry, "path"));

	if (!path)
		return;
	u32 number = intern(&manifest->paths, bytes_of(path));

	vec_extend_to(&manifest->entries, (size_t)number + 1);
	free(manifest->entries.items[number]);
	if (!(manifest->entries.items[number] = json_dumps(entry, 0)))
		out_of_memory();
}

void manifest_release(struct manifest *manifest)
{
	vec_each(entry, &manifest->entries)
		free(*entry);
	vec_free(&manifest->entries);
	interner_release(&manifest->paths);
}

static void put_lines(struct manifest *manifest, struct bytes text)
{
	while (text.size) {
		struct bytes line = take_line(&text);
		json_t *entry = line.size ? json_loadb((const char *)line.data, line.size,
		                                       JSON_DISABLE_EOF_CHECK, NULL)
		                          : NULL;

		manifest_put(manifest, entry);
		json_decref(entry);
	}
}

/* We write one entry to a line, which can be read without holding them all as objects. */
#define FIRST_LINE "{\"version\": 1, \"inputs\": [\n"

bool manifest_read(struct manifest *manifest, struct bytes text, struct error *error)
{
	json_t *document = text.size && !bytes_start_with(text, FIRST_LINE)
	                           ? json_loadb((const char *)text.data, text.size, 0, NULL)
	                           : NULL;
	json_int_t version = json_integer_value(json_object_get(document, "version"));
	const json_t *inputs = json_object_get(document, "inputs");

	for (size_t i = 0; i < json_array_size(inputs) && version <= MANIFEST_VERSION; i++)
		manifest_put(manifest, json_array_get(inputs, i));
	json_decref(document);
	if (!version)
		put_lines(manifest, text);
	return version <= MANIFEST_VERSION ||
	       FAIL(error,
	            "is of version %lld, and this coldflame reads up to version %d; upgrade it",
	            version, MANIFEST_VERSION);
}

json_t *manifest_entry(const char *path, const struct profile *profile, const char *message)
{
	struct health health = profile ? profile_health(profile) : (struct health){0};
	json_t *entry =
		json_pack("{so ss so so so}", "path", json_text(path), "status",
	                  !profile           ? "failed"
	                  : health.recovered ? "recovered"
	                                     : "ok",
	                  "samples", json_count(profile ? profile_total(profile).samples : 0),
	                  "outputs", json_array(), "message", json_text(message));

	if (!profile)
		return entry;
	const struct source *source = profile->sources.items;
	SCOPED(vec) rank_vec ranks = rank_functions(profile);
	SCOPED(text) struct text time = {0}, summary = {0}, widest = {0};

	if (source->wall_clock || source->file_time)
		add_date(&time, source->wall_clock ? source->wall_clock : source->file_time);
	/* A copy changes the file's time, so it must not pass for that of the recording. */
	if (!source->wall_clock && source->file_time)
		text_add(&time, " (file time)");
	summarize_health(profile, &summary);
	if (ranks.count) {
		text_add_shortened(&widest, frame_name(profile, ranks.items[0].frame), 100);
		text_format(
			&widest, " %.0f%%",
			100 * share_of(ranks.items[0].self.weight, profile_total(profile).weight));
	}
	json_object_update_new(entry, json_pack("{ss? ss ss ss}", "host", source->host, "time",
	                                        text_string(&time), "health",
	                                        summary.count ? text_string(&summary) : "good",
	                                        "widest", text_string(&widest)));
	return entry;
}

const char *entry_string(const json_t *entry, const char *key)
{
	const char *value = json_string_value(json_object_get(entry, key));

	return value ? value : "";
}

bool entry_has_failed(const json_t *entry)
{
	return same_string(entry_string(entry, "status"), "failed");
}

static int compare_paths(const void *left, const void *right, void *paths)
{
	return strcmp(interned(paths, *(const u32 *)left), interned(paths, *(const u32 *)right));
}

static u32 *sorted_entries(const struct manifest *manifest)
{
	u32 *order = NEW_ARRAY(u32, manifest->entries.count);

	for (u32 i = 0; i < manifest->entries.count; i++)
		order[i] = i;
	qsort_r(order, manifest->entries.count, sizeof(*order), compare_paths,
	        (void *)&manifest->paths);
	return order;
}

void write_manifest(const struct manifest *manifest, struct writer *writer)
{
	SCOPED(memory) u32 *order = sorted_entries(manifest);

	text_add(&writer->text, FIRST_LINE);
	for (size_t i = 0; i < manifest->entries.count && writer_drain(writer); i++)
		text_format(&writer->text, "%s%s\n", manifest->entries.items[order[i]],
		            i + 1 < manifest->entries.count ? "," : "");
	text_add(&writer->text, "]}\n");
}

static void add_cell(struct text *out, const json_t *entry, const char *key)
{
	text_add(out, "<td>");
	add_xml(out, bytes_of(entry_string(entry, key)));
}

/* Such as "svg" or "top.json". */
static const char *format_suffix(const char *name)
{
	const char *dot = strrchr(name, '.');

	if (dot && (ends_with(name, ".json") || ends_with(name, ".gz") ||
	            ends_with(name, ".timeline.svg")))
		dot = memrchr(name, '.', (size_t)(dot - name));
	return dot ? dot + 1 : name;
}

static void add_link(struct text *out, const char *path)
{
	text_add(out, " <a href=\"./");
	for (const char *at = path; *at; at++)
		text_format(out,
		            is_digit((u8)*at) || (*at >= 'a' && *at <= 'z') ||
		                            strchr("/.-_", *at) || (*at >= 'A' && *at <= 'Z')
		                    ? "%c"
		                    : "%%%02X",
		            (u8)*at);
	text_add(out, "\">");
	add_xml(out, bytes_of(format_suffix(path_base(path))));
	text_add(out, "</a>");
}

void write_index(const struct manifest *manifest, struct writer *writer)
{
	SCOPED(memory) u32 *order = sorted_entries(manifest);
	struct text *out = &writer->text;

	text_format(out,
	            "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>%zu "
	            "captures</title>\n"
	            "<style>:root{color-scheme:light dark;font:13px "
	            "system-ui,sans-serif}table{border-collapse:collapse}"
	            "td,th{text-align:left;padding:3px 10px;border-bottom:1px solid "
	            "#8884}.failed{background:#e8735a44}</style>\n"
	            "<table><tr><th>Capture<th>Results<th>Status<th>Host<th>Time<th>Samples<th>"
	            "Health<th>Widest function\n",
	            manifest->entries.count);
	for (size_t i = 0; i < manifest->entries.count && writer_drain(writer); i++) {
		json_t *entry = json_loads(manifest->entries.items[order[i]], 0, NULL);
		const json_t *outputs = json_object_get(entry, "outputs");
		bool failed = entry_has_failed(entry);

		text_add(out, failed ? "<tr class=\"failed\">" : "<tr>");
		add_cell(out, entry, "path");
		text_add(out, "<td>");
		for (size_t k = 0; k < json_array_size(outputs); k++)
			if (json_is_string(json_array_get(outputs, k)))
				add_link(out, json_string_value(json_array_get(outputs, k)));
		add_cell(out, entry, "status");
		add_cell(out, entry, "host");
		add_cell(out, entry, "time");
		text_format(out, "<td>%lld", json_integer_value(json_object_get(entry, "samples")));
		add_cell(out, entry, failed ? "message" : "health");
		add_cell(out, entry, "widest");
		text_add_char(out, '\n');
		json_decref(entry);
	}
	text_add(out, "</table></html>\n");
}
