#include "cli/runs.h"

#include <unistd.h>

#include "base/folder.h"
#include "base/limits.h"
#include "base/lines.h"
#include "batch/entry.h"
#include "batch/manifest.h"
#include "batch/search.h"
#include "input/input.h"
#include "input/unwrap.h"

struct run_search {
	struct run_files *runs;
	struct error *error;
	bool has_failed;
};

static void add_run(struct run_files *runs, const char *path, const char *name)
{
	struct run_file file = {intern_string(&runs->strings, bytes_of(path)),
	                        intern_string(&runs->strings, bytes_of(name))};

	vec_push(&runs->files, file);
}

/* The one that keeps the most, of those that can be read again; or null. */
static const char *best_output(const json_t *entry)
{
	static const char *const suffixes[] = {".cfp", ".pb.gz", ".script", ".folded"};
	const json_t *outputs = json_object_get(entry, "outputs");

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		for (size_t at = 0; at < json_array_size(outputs); at++) {
			const char *output = json_string_value(json_array_get(outputs, at));

			if (output && ends_with(output, suffixes[i]))
				return output;
		}
	return NULL;
}

static bool add_entry(struct run_files *runs, const char *folder, const json_t *entry,
                      struct error *error)
{
	const char *input = entry_string(entry, "path"), *output = best_output(entry);

	if (entry_has_failed(entry)) {
		notes_add(&runs->left_out, "%s: the batch failed on it: %s", input,
		          entry_string(entry, "message"));
		return true;
	}
	if (!output)
		return FAIL(error,
		            "%s: the batch wrote nothing that can be read again; run it with "
		            "--format cfp",
		            folder);
	SCOPED(memory) char *path = string_format("%s/%s", folder, output);

	add_run(runs, path, input);
	return true;
}

static bool add_batch(struct run_files *runs, const char *folder, struct bytes text,
                      struct error *error)
{
	SCOPED(manifest) struct manifest manifest = {0};

	if (!manifest_read(&manifest, text, error))
		return FAIL_ABOUT(error, folder);
	SCOPED(memory) u32 *order = sorted_paths(&manifest.paths);
	bool ok = true;

	for (size_t i = 0; ok && i < manifest.entries.count; i++) {
		json_t *entry = json_loads(manifest.entries.items[order[i]].text, 0, NULL);

		ok = add_entry(runs, folder, entry, error);
		json_decref(entry);
	}
	return ok;
}

/* Returns whether to search it. */
static bool meet_folder(struct run_search *search, const struct folder_entry *folder)
{
	const char *path = folder->path;
	SCOPED(memory) char *manifest_path = string_format("%s/manifest.json", path);
	SCOPED(memory) char *state = string_format("%s/" BATCH_STATE_FOLDER, path);
	SCOPED(blob) struct blob manifest = {0};
	struct error ignored;
	bool has_manifest =
		blob_open(manifest_path, &manifest, &ignored) && is_manifest(manifest.bytes);
	bool is_out_dir = has_manifest || access(state, F_OK) == 0;

	if (is_directory_capture(path)) {
		add_run(search->runs, path, path);
	} else if (is_out_dir && folder->depth) {
		/* Its inputs may well lie beside it, and would count twice. */
		notes_add(&search->runs->left_out, "%s: a batch's results, read only if named",
		          path);
	} else if (has_manifest) {
		search->has_failed = !add_batch(search->runs, path, manifest.bytes, search->error);
	} else if (is_out_dir) {
		error_set(search->error,
		          "%s: its batch has not ended, or its shards are not joined", path);
		search->has_failed = true;
	} else if (folder->depth + 1 >= LIMIT_DIRECTORY_DEPTH) {
		notes_add(&search->runs->left_out, "%s: a folder too deep to search", path);
	} else {
		return true;
	}
	return false;
}

/* Such a file is a run even if it is damaged, so that the damage is reported. */
static bool is_named_like_profile(const char *path)
{
	static const char *const suffixes[] = {".data",   ".cfp",       ".pb",    ".pprof",
	                                       ".folded", ".collapsed", ".script"};

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (bytes_end_with(without_compression_suffix(bytes_of(path)), suffixes[i]))
			return true;
	return false;
}

/* Tells folded stacks, and those of perf script, from the notes and logs that lie beside them. */
static bool starts_like_stacks(struct bytes text)
{
	struct bytes line = take_line(&text);

	while (text.size && (!line.size || line.data[0] == '#'))
		line = take_line(&text);
	size_t end = line.size;

	while (end && (is_digit(line.data[end - 1]) || line.data[end - 1] == '.'))
		end--;
	bool ends_in_weight = end && end < line.size && line.data[end - 1] == ' ';

	/* The weight of a first stack may lie beyond the head. */
	return ends_in_weight || bytes_start_with(text, "\t") ||
	       (!text.size && line.size && memchr(line.data, ';', line.size));
}

static void meet_file(struct run_files *runs, const char *path)
{
	SCOPED(blob) struct blob blob = {0};
	u8 room[KIND_HEAD_BYTES];
	struct error error;

	if (is_named_like_profile(path)) {
		add_run(runs, path, path);
		return;
	}
	if (!blob_open(path, &blob, &error)) {
		notes_add(&runs->left_out, "%s: %s", path, error.message);
		return;
	}
	struct bytes head = plain_head(blob.bytes, room);
	enum kind kind = kind_of(head);
	bool holds_symbols = kind == KIND_ELF || kind == KIND_JITDUMP || kind == KIND_KALLSYMS ||
	                     kind == KIND_PERF_MAP;

	if (kind == KIND_CAPTURE || kind == KIND_CFP || kind == KIND_PPROF ||
	    (kind == KIND_ARCHIVE && bytes_start_with(head, PACK_MANIFEST)) ||
	    (kind == KIND_TEXT && starts_like_stacks(head)))
		add_run(runs, path, path);
	else if (!holds_symbols && !is_stream_beside_header(path))
		notes_add(&runs->left_out, "%s: does not look like a profile", path);
}

static bool visit(void *context, const struct folder_entry *entry)
{
	struct run_search *search = context;

	if (entry->depth && path_base(entry->path)[0] == '.')
		return false;
	if (entry->kind == ENTRY_FOLDER)
		return meet_folder(search, entry);
	if (entry->kind != ENTRY_FILE)
		notes_add(&search->runs->left_out, "%s: %s", entry->path, strerror(entry->failure));
	else if (!S_ISREG(entry->status.st_mode))
		notes_add(&search->runs->left_out, "%s: not a regular file", entry->path);
	else
		meet_file(search->runs, entry->path);
	return false;
}

static bool is_folder_of_runs(const char *path)
{
	struct stat status;

	return !same_string(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
	       !is_directory_capture(path);
}

bool run_files_add(struct run_files *runs, const char *argument, struct error *error)
{
	struct run_search search = {runs, error};
	size_t known = runs->files.count;

	if (!is_folder_of_runs(argument)) {
		add_run(runs, argument, argument);
		return true;
	}
	folder_walk(argument, visit, &search);
	if (search.has_failed)
		return false;
	return runs->files.count > known || FAIL(error, "%s: holds no profiles", argument);
}

void run_files_release(struct run_files *runs)
{
	vec_free(&runs->files);
	notes_release(&runs->left_out);
	interner_release(&runs->strings);
}
