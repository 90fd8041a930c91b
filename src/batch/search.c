#include "batch/search.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/limits.h"
#include "base/lines.h"
#include "base/new_file.h"
#include "batch/record.h"
#include "input/input.h"
#include "input/unwrap.h"

#define FILES_NAMED 5

struct finder {
	struct found_files *found;
	const struct batch *batch;
	struct stat out_dir;
};

static void take(struct finder *finder, const char *path)
{
	intern(&finder->found->input_paths, bytes_of(path));
}

static void pass_over(struct finder *finder, const char *path, const char *reason,
                      bool may_be_capture)
{
	struct found_files *found = finder->found;
	size_t known = found->other_paths.strings.count;
	u32 number = intern(&found->other_paths, bytes_of(path));

	if (number == known)
		vec_push(&found->passed_over,
		         (struct passed_file){interned(&found->other_paths, number),
		                              intern_string(&found->reasons, bytes_of(reason)),
		                              may_be_capture});
}

static bool ends_like_capture(const char *path)
{
	return bytes_end_with(without_compression_suffix(bytes_of(path)), ".data");
}

bool is_stream_beside_header(const char *path)
{
	static const char *const suffixes[] = {"", ".gz", ".xz", ".zst", ".bz2"};
	const char *name = path_base(path);

	for (size_t i = 0; stream_number(name) != NO_ID && i < COUNT_OF(suffixes); i++) {
		SCOPED(memory)
		char *header = string_format("%.*sdata%s", (int)(name - path), path, suffixes[i]);

		if (access(header, F_OK) == 0)
			return true;
	}
	return false;
}

/* What is called a capture but cannot be read becomes an input, and so a failure. */
static void meet_unreadable(struct finder *finder, const char *path, const char *cause)
{
	SCOPED(memory) char *reason = string_format("cannot be read: %s", cause);
	const char *suffix = strstr(path_base(path), ".data.");

	/* perf record --switch-output adds the time. */
	if (ends_like_capture(path) || ends_with(path, finder->batch->stored_format.suffix) ||
	    (suffix && is_digit((u8)suffix[strlen(".data.")])))
		take(finder, path);
	else
		pass_over(finder, path, reason, true);
}

/* Most files are captures, and reading their magic is faster than mapping them. */
static bool starts_like_capture(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	u8 magic[8];

	if (fd < 0)
		return false;
	bool is_whole = read(fd, magic, sizeof(magic)) == sizeof(magic);

	close(fd);
	return is_whole && kind_of((struct bytes){magic, sizeof(magic)}) == KIND_CAPTURE;
}

static bool is_merged_profile(const struct batch *batch, const char *real_path)
{
	const char *target = batch->options->merge;
	SCOPED(memory) char *real_target = target ? realpath(target, NULL) : NULL;

	return same_string(real_target, real_path);
}

static bool is_stored_output(const struct batch *batch, const char *real_path)
{
	const struct batch_format *format = &batch->stored_format;
	SCOPED(memory) char *out_dir = realpath(batch->options->out_dir, NULL);
	SCOPED(memory) char *prefix = out_dir ? string_format("%s/", out_dir) : NULL;

	if (!prefix || !starts_with(real_path, prefix) || !ends_with(real_path, format->suffix))
		return false;
	/* Another shard may have written it, and not yet its record. */
	if (format->is_wanted)
		return true;
	struct bytes name = bytes_from(bytes_of(real_path), strlen(prefix));
	SCOPED(memory)
	char *stem = string_copy(bytes_slice(name, 0, name.size - strlen(format->suffix)));
	SCOPED(record_store) struct record_store records = record_store_start(out_dir);
	SCOPED(batch_record) struct batch_record record = batch_record_load(&records, stem);

	return record.facts;
}

static void meet_stored_profile(struct finder *finder, const char *path)
{
	SCOPED(memory) char *real_path = realpath(path, NULL);

	if (real_path && (is_merged_profile(finder->batch, real_path) ||
	                  is_stored_output(finder->batch, real_path)))
		pass_over(finder, path,
		          "a .cfp where this batch writes, which is converted only if named as an "
		          "input",
		          false);
	else
		take(finder, path);
}

static void meet_file(struct finder *finder, const char *path)
{
	SCOPED(blob) struct blob blob;
	u8 room[KIND_HEAD_BYTES];
	struct error error;

	if (!blob_open(path, &blob, &error)) {
		meet_unreadable(finder, path, error.message);
		return;
	}
	struct bytes head = plain_head(blob.bytes, room);
	enum kind kind = kind_of(head);

	if (kind == KIND_CAPTURE ||
	    (kind == KIND_ARCHIVE && bytes_start_with(head, PACK_MANIFEST)) ||
	    (kind <= KIND_EMPTY && ends_like_capture(path)))
		take(finder, path);
	else if (kind == KIND_CFP || ends_with(path, finder->batch->stored_format.suffix))
		meet_stored_profile(finder, path);
	else if (is_stream_beside_header(path))
		return;
	else if (kind == KIND_ARCHIVE)
		pass_over(finder, path, "an archive; if it holds a capture, name it as an input",
		          true);
	else if (kind_is_compressed(kind))
		pass_over(finder, path, "compressed too many times over", true);
	else if (kind == KIND_EMPTY && blob.bytes.size)
		pass_over(finder, path,
		          "compressed, and empty or damaged; name it as an input to try it", true);
	else if (kind == KIND_TEXT || kind == KIND_PPROF)
		pass_over(finder, path,
		          "text or pprof, which is converted only if named as an input", false);
	else
		pass_over(finder, path, "not a capture", false);
}

bool is_directory_capture(const char *path)
{
	SCOPED(memory)
	char *header = string_format("%s/data", path), *stream = string_format("%s/data.0", path),
	     *kcore = string_format("%s/kcore_dir", path);

	return access(header, F_OK) == 0 && (access(stream, F_OK) == 0 || access(kcore, F_OK) == 0);
}

static void meet_in_directory_capture(void *context, const char *path)
{
	const char *name = path_base(path);

	if (!is_directory_header(path) && stream_number(name) == NO_ID &&
	    !same_string(name, "kcore_dir"))
		pass_over(context, path, "in the folder of a capture, but no part of it", true);
}

/* Returns whether to search it. */
static bool meet_folder(struct finder *finder, const struct folder_entry *folder)
{
	const char *path = folder->path;
	bool was_named = folder->depth == 0;
	bool is_output = folder->status.st_dev == finder->out_dir.st_dev &&
	                 folder->status.st_ino == finder->out_dir.st_ino;

	if (!was_named && same_string(path_base(path), BATCH_STATE_FOLDER))
		return false;
	if (!was_named && folder->is_link) {
		if (ends_with(path, ".data"))
			take(finder, path);
		else
			pass_over(finder, path,
			          "a link to a folder; name it as an input to search it", true);
	} else if (is_directory_capture(path)) {
		take(finder, path);
		directory_each(path, meet_in_directory_capture, finder);
	} else if (!was_named && is_output) {
		pass_over(finder, path, "the output folder", false);
	} else if (folder->depth + 1 >= LIMIT_DIRECTORY_DEPTH) {
		pass_over(finder, path, "a folder too deep to search; name it as an input", true);
	} else {
		return true;
	}
	return false;
}

static bool visit(void *context, const struct folder_entry *entry)
{
	struct finder *finder = context;
	const char *path = entry->path;

	if (entry->kind == ENTRY_FOLDER)
		return meet_folder(finder, entry);
	/* A folder that cannot be read is an input that fails. */
	if (entry->depth == 0 || entry->kind == ENTRY_UNLISTED_FOLDER ||
	    (entry->kind != ENTRY_UNREACHABLE && S_ISREG(entry->status.st_mode) &&
	     starts_like_capture(path)))
		take(finder, path);
	else if (entry->kind == ENTRY_UNREACHABLE && entry->is_link && entry->failure == ENOENT)
		meet_unreadable(finder, path, "the link leads nowhere");
	else if (entry->kind == ENTRY_UNREACHABLE)
		meet_unreadable(finder, path, strerror(entry->failure));
	else if (!S_ISREG(entry->status.st_mode))
		pass_over(finder, path, "a FIFO, socket or device, which is opened only if named",
		          true);
	else
		meet_file(finder, path);
	return false;
}

static bool visit_listed(struct finder *finder, const struct batch *batch, const char *list)
{
	SCOPED(blob) struct blob blob;

	if (!blob_load(list, batch->spooling, &blob, batch->error))
		return FAIL_ABOUT(batch->error, list);
	struct bytes rest =
		bytes_from(blob.bytes, bytes_start_with(blob.bytes, "\xef\xbb\xbf") ? 3 : 0);
	bool by_nul = rest.size && memchr(rest.data, '\0', rest.size);

	while (rest.size) {
		struct bytes line = take_until(&rest, by_nul ? '\0' : '\n');
		SCOPED(memory)
		char *path = string_copy(
			bytes_slice(line, 0, line.size - (!by_nul && bytes_end_with(line, "\r"))));

		if (*path)
			folder_walk(path, visit, finder);
	}
	return true;
}

/* A file may be met in a folder and be named as well. */
static void keep_only_those_not_taken(struct found_files *found)
{
	size_t kept = 0;

	vec_each(file, &found->passed_over)
		if (intern_find(&found->input_paths, bytes_of(file->path)) == NO_ID)
			found->passed_over.items[kept++] = *file;
	found->passed_over.count = kept;
}

static int compare_strings(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static int compare_shortest_first(const void *left, const void *right)
{
	size_t left_size = strlen(*(const char *const *)left);
	size_t right_size = strlen(*(const char *const *)right);

	return left_size == right_size ? compare_strings(left, right)
	                               : COMPARE(left_size, right_size);
}

/*
 * The identity of the input's folder and its name there, which is the same however its path is
 * spelt. A link to a file has a place of its own, since other symbols may lie beside it.
 */
static char *place_of(const char *path)
{
	SCOPED(memory) char *as_folder = string_format("%s/", path), *parent = parent_folder(path);
	const char *name = path_base(path);
	struct stat folder;

	if (stat(as_folder, &folder) == 0)
		name = "data";
	else if (same_string(path, "-") || stat(parent, &folder))
		return string_format("?%s", path);
	return string_format("%ju:%ju/%s", (uintmax_t)folder.st_dev, (uintmax_t)folder.st_ino,
	                     name);
}

/* Of the paths to one capture, such as a and ./a, keeps the shortest. */
static void choose_names(struct finder *finder)
{
	struct found_files *found = finder->found;
	SCOPED(interner) struct interner places = {0};
	SCOPED(vec) string_vec paths = {0};

	vec_each(path, &found->input_paths.strings)
		vec_push(&paths, (const char *)path->data);
	vec_sort(&paths, compare_shortest_first);
	vec_each(path, &paths) {
		SCOPED(memory) char *place = place_of(*path);

		if (intern(&places, bytes_of(place)) == found->inputs.count)
			vec_push(&found->inputs, *path);
		else
			pass_over(finder, *path, "another path to one of the inputs", false);
	}
	vec_sort(&found->inputs, compare_strings);
}

static void describe_reason(const struct found_files *found, const char *reason, struct text *text)
{
	size_t count = 0;

	text_add(text, "passed over ");
	vec_each(file, &found->passed_over)
		if (file->reason == reason && count++ < FILES_NAMED)
			text_format(text, "%s%s", count > 1 ? ", " : "", file->path);
	if (count > FILES_NAMED)
		text_format(text, " and %zu more", count - FILES_NAMED);
	text_format(text, ": %s", reason);
}

static const struct passed_file *first_with_reason(const struct found_files *found,
                                                   struct bytes reason)
{
	vec_each(file, &found->passed_over)
		if (file->reason == (const char *)reason.data)
			return file;
	return NULL;
}

void report_passed_over(const struct found_files *found, const struct batch *batch)
{
	vec_each(reason, &found->reasons.strings) {
		const struct passed_file *first = first_with_reason(found, *reason);
		SCOPED(text) struct text text = {0};

		if (!first)
			continue;
		describe_reason(found, first->reason, &text);
		batch_note(batch, "%s: %s", first->may_be_capture ? "warning" : "note",
		           text_string(&text));
	}
}

bool search_for_inputs(struct found_files *found, const struct batch *batch)
{

	const char *list = batch->options->files_from;
	struct finder finder = {found, batch};
	SCOPED(text) struct text others = {0};

	*found = (struct found_files){0};
	stat(batch->options->out_dir, &finder.out_dir);
	vec_each(path, batch->arguments)
		folder_walk(*path, visit, &finder);
	if (list && !visit_listed(&finder, batch, list))
		return false;
	keep_only_those_not_taken(found);
	choose_names(&finder);
	if (found->inputs.count)
		return true;
	vec_each(reason, &found->reasons.strings) {
		text_add(&others, "; ");
		describe_reason(found, (const char *)reason->data, &others);
	}
	return FAIL(batch->error, "%s: holds no captures%s",
	            list ? list : batch->arguments->items[0], text_string(&others));
}

void found_files_release(struct found_files *found)
{
	vec_free(&found->inputs);
	interner_release(&found->input_paths);
	interner_release(&found->other_paths);
	interner_release(&found->reasons);
	vec_free(&found->passed_over);
}
