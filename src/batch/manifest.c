#include "batch/manifest.h"

#include <inttypes.h>

#include "base/lines.h"

/* We write one entry to a line between these, which can be read without holding all as objects. */
#define START "{\"version\": "
#define INPUTS_START "\"inputs\": ["
#define PASSED_OVER_START "], \"passed_over\": ["
#define END "]}"

u32 manifest_find(const struct manifest *manifest, const char *path)
{
	SCOPED(text) struct text printable = {0};

	text_add_printable(&printable, bytes_of(path));
	return intern_find(&manifest->paths, bytes_of(text_string(&printable)));
}

static void stored_entry_release(struct stored_entry *entry)
{
	free(entry->text);
	index_row_release(&entry->index_row);
}

/* Null if it is no entry. */
static struct stored_entry *put(struct interner *paths, stored_entry_vec *entries,
                                const json_t *entry)
{
	const char *path = json_string_value(json_object_get(entry, "path"));

	if (!path)
		return NULL;
	u32 number = intern(paths, bytes_of(path));

	vec_extend_to(entries, (size_t)number + 1);
	struct stored_entry *stored = &entries->items[number];

	stored_entry_release(stored);
	*stored = (struct stored_entry){json_dumps(entry, JSON_REAL_PRECISION(12)),
	                                .has_failed = entry_has_failed(entry)};
	if (!stored->text)
		out_of_memory();
	return stored;
}

static bool put_passed_over(struct manifest *manifest, const json_t *entry)
{
	return put(&manifest->passed_paths, &manifest->passed_over, entry);
}

bool manifest_put(struct manifest *manifest, const json_t *entry)
{
	struct stored_entry *stored = put(&manifest->paths, &manifest->entries, entry);

	if (!stored)
		return false;
	stored->index_row = index_row_of(entry);
	return true;
}

void manifest_pass_over(struct manifest *manifest, const char *path, const char *reason)
{
	json_t *entry = json_pack("{so so}", "path", json_text(path), "reason", json_text(reason));

	put_passed_over(manifest, entry);
	json_decref(entry);
}

size_t manifest_failures(const struct manifest *manifest)
{
	size_t count = 0;

	vec_each(entry, &manifest->entries)
		count += entry->has_failed;
	return count;
}

void manifest_release(struct manifest *manifest)
{
	vec_each(entry, &manifest->entries)
		stored_entry_release(entry);
	vec_each(entry, &manifest->passed_over)
		stored_entry_release(entry);
	vec_free(&manifest->entries);
	vec_free(&manifest->passed_over);
	interner_release(&manifest->paths);
	interner_release(&manifest->passed_paths);
}

/* False also for a manifest that another program has reformatted. */
static bool has_entry_lines(struct bytes text)
{
	struct bytes line = take_line(&text);

	return bytes_start_with(line, START) && bytes_end_with(line, INPUTS_START);
}

/* Without the entries, if they have lines of their own. */
static json_t *load_document(struct bytes text)
{
	if (!has_entry_lines(text))
		return text.size ? json_loadb((const char *)text.data, text.size, 0, NULL) : NULL;
	struct bytes line = take_line(&text);
	SCOPED(memory) char *closed = string_format("%.*s" END, (int)line.size, line.data);

	return json_loads(closed, 0, NULL);
}

static json_int_t version_of(const json_t *document)
{
	return json_is_array(json_object_get(document, "inputs"))
	               ? json_integer_value(json_object_get(document, "version"))
	               : 0;
}

bool is_manifest(struct bytes text)
{
	return has_entry_lines(text) || manifest_version(text) > 0;
}

json_int_t manifest_version(struct bytes text)
{
	json_t *document = load_document(text);
	json_int_t version = version_of(document);

	json_decref(document);
	return version;
}

bool manifest_version_is_known(json_int_t version, struct error *error)
{
	return version <= MANIFEST_VERSION ||
	       FAIL(error,
	            "is of version %lld, and this coldflame reads up to version %d; upgrade it",
	            version, MANIFEST_VERSION);
}

static bool put_lines(struct manifest *manifest, struct bytes text)
{
	bool is_passed_over = false;

	take_line(&text);
	while (text.size) {
		struct bytes line = take_line(&text);

		if (bytes_equal(line, bytes_of(END)))
			return true;
		if (bytes_equal(line, bytes_of(PASSED_OVER_START))) {
			is_passed_over = true;
			continue;
		}
		json_t *entry = json_loadb((const char *)line.data, line.size,
		                           JSON_DISABLE_EOF_CHECK, NULL);
		bool is_entry = is_passed_over ? put_passed_over(manifest, entry)
		                               : manifest_put(manifest, entry);

		json_decref(entry);
		if (!is_entry)
			return false;
	}
	return false;
}

static void put_document(struct manifest *manifest, const json_t *document)
{
	const json_t *run = json_object_get(document, "run");
	const json_t *inputs = json_object_get(document, "inputs");
	const json_t *passed_over = json_object_get(document, "passed_over");

	manifest->run =
		(struct manifest_run){fingerprint_from_json(json_object_get(run, "options")),
	                              fingerprint_from_json(json_object_get(run, "inputs")),
	                              json_integer_value(json_object_get(run, "started"))};
	for (size_t i = 0; i < json_array_size(inputs); i++)
		manifest_put(manifest, json_array_get(inputs, i));
	for (size_t i = 0; i < json_array_size(passed_over); i++)
		put_passed_over(manifest, json_array_get(passed_over, i));
}

bool manifest_read(struct manifest *manifest, struct bytes text, struct error *error)
{
	json_t *document = load_document(text);
	json_int_t version = version_of(document);

	put_document(manifest, document);
	json_decref(document);
	if (!manifest_version_is_known(version, error))
		return false;
	return (version > 0 && (!has_entry_lines(text) || put_lines(manifest, text))) ||
	       FAIL(error, "is damaged, or not a batch's manifest; run the batch again");
}

static int compare_paths(const void *left, const void *right, void *paths)
{
	return strcmp(interned(paths, *(const u32 *)left), interned(paths, *(const u32 *)right));
}

u32 *sorted_paths(const struct interner *paths)
{
	u32 *order = NEW_ARRAY(u32, paths->strings.count);

	for (u32 i = 0; i < paths->strings.count; i++)
		order[i] = i;
	qsort_r(order, paths->strings.count, sizeof(*order), compare_paths, (void *)paths);
	return order;
}

static void write_entries(const struct interner *paths, const stored_entry_vec *entries,
                          struct writer *writer)
{
	SCOPED(memory) u32 *order = sorted_paths(paths);

	for (size_t i = 0; i < entries->count && writer_drain(writer); i++)
		text_format(&writer->text, "%s%s\n", entries->items[order[i]].text,
		            i + 1 < entries->count ? "," : "");
}

static void write_run(const struct manifest_run *run, struct text *out)
{
	text_format(out,
	            "\"run\": {\"options\": \"%016" PRIx64 "\", \"inputs\": \"%016" PRIx64
	            "\", \"started\": %" PRId64 "}, ",
	            run->options, run->inputs, run->started);
}

void write_manifest(const struct manifest *manifest, struct writer *writer)
{
	text_format(&writer->text, START "%d, ", MANIFEST_VERSION);
	if (manifest->run.started)
		write_run(&manifest->run, &writer->text);
	text_add(&writer->text, INPUTS_START "\n");
	write_entries(&manifest->paths, &manifest->entries, writer);
	text_add(&writer->text, PASSED_OVER_START "\n");
	write_entries(&manifest->passed_paths, &manifest->passed_over, writer);
	text_add(&writer->text, END "\n");
}
