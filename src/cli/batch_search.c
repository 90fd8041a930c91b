#include "cli/batch_search.h"

#include <errno.h>
#include <unistd.h>

#include "input/unwrap.h"

#define FILES_NAMED 5

struct finder {
	struct found_files *found;
	struct stat out_dir;
	unsigned depth;
};

static void take(struct finder *finder, const char *path)
{
	intern(&finder->found->inputs, bytes_of(path));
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

bool is_header_name(const char *path)
{
	return bytes_equal(without_compression_suffix(bytes_of(path_base(path))), bytes_of("data"));
}

static bool ends_like_capture(const char *path)
{
	return bytes_end_with(without_compression_suffix(bytes_of(path)), ".data");
}

/* Such a stream is read with its header. */
static bool is_stream_beside_header(const char *path)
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
	if (ends_like_capture(path) || (suffix && is_digit((u8)suffix[strlen(".data.")])))
		take(finder, path);
	else
		pass_over(finder, path, reason, true);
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
	struct bytes head = kind_is_compressed(kind_of(blob.bytes)) ? wrapped_head(blob.bytes, room)
	                                                            : blob.bytes;
	enum kind kind = kind_of(head);

	if (kind == KIND_CAPTURE ||
	    (kind == KIND_ARCHIVE && bytes_start_with(head, PACK_MANIFEST)) ||
	    (kind <= KIND_EMPTY && ends_like_capture(path)))
		take(finder, path);
	else if (is_stream_beside_header(path))
		return;
	else if (kind == KIND_ARCHIVE)
		pass_over(finder, path, "an archive; if it holds a capture, name it as an input",
		          true);
	else if (kind_is_compressed(kind) || (kind == KIND_EMPTY && blob.bytes.size))
		pass_over(finder, path,
		          "compressed twice, or damaged; name it as an input to try it", true);
	else if (kind == KIND_TEXT || kind == KIND_PPROF)
		pass_over(finder, path,
		          "text or pprof, which is converted only if named as an input", false);
	else
		pass_over(finder, path, "not a capture", false);
}

static bool is_directory_capture(const char *path)
{
	SCOPED(memory)
	char *header = string_format("%s/data", path), *stream = string_format("%s/data.0", path),
	     *kcore = string_format("%s/kcore_dir", path);

	return access(header, F_OK) == 0 && (access(stream, F_OK) == 0 || access(kcore, F_OK) == 0);
}

static void meet_in_directory_capture(void *context, const char *path)
{
	const char *name = path_base(path);

	if (!is_header_name(path) && stream_number(name) == NO_ID &&
	    !same_string(name, "kcore_dir"))
		pass_over(context, path, "in the folder of a capture, but no part of it", true);
}

static void visit(void *context, const char *path);

/* NOLINTNEXTLINE(misc-no-recursion): bounded by LIMIT_DIRECTORY_DEPTH */
static void meet_folder(struct finder *finder, const char *path, const struct stat *status)
{
	bool is_output = status->st_dev == finder->out_dir.st_dev &&
	                 status->st_ino == finder->out_dir.st_ino;

	if (is_directory_capture(path)) {
		take(finder, path);
		directory_each(path, meet_in_directory_capture, finder);
	} else if (finder->depth && is_output) {
		pass_over(finder, path, "the output folder", false);
	} else if (finder->depth + 1 >= LIMIT_DIRECTORY_DEPTH) {
		pass_over(finder, path, "a folder too deep to search; name it as an input", true);
	} else {
		finder->depth++;
		/* A folder that cannot be read is an input that fails. */
		if (!directory_each(path, visit, finder))
			take(finder, path);
		finder->depth--;
	}
}

static bool is_link(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by LIMIT_DIRECTORY_DEPTH */
static void visit(void *context, const char *path)
{
	struct finder *finder = context;
	struct stat status;
	int failure = stat(path, &status) ? errno : 0;
	bool is_folder = !failure && S_ISDIR(status.st_mode), was_named = !finder->depth;

	if (is_folder && !was_named && same_string(path_base(path), BATCH_STATE_FOLDER))
		return;
	if (is_folder && (was_named || !is_link(path)))
		meet_folder(finder, path, &status);
	else if (was_named || (is_folder && ends_with(path, ".data")))
		take(finder, path);
	else if (is_folder)
		pass_over(finder, path, "a link to a folder; name it as an input to search it",
		          true);
	else if (failure == ENOENT && is_link(path))
		meet_unreadable(finder, path, "the link leads nowhere");
	else if (failure)
		meet_unreadable(finder, path, strerror(failure));
	else if (!S_ISREG(status.st_mode))
		pass_over(finder, path, "a FIFO, socket or device, which is opened only if named",
		          true);
	else
		meet_file(finder, path);
}

static bool visit_listed(struct finder *finder, struct session *session, const char *list)
{
	SCOPED(blob) struct blob blob;

	if (!blob_load(list, &session->spooling, &blob, &session->error))
		return FAIL_ABOUT(&session->error, list);
	struct bytes rest =
		bytes_from(blob.bytes, bytes_start_with(blob.bytes, "\xef\xbb\xbf") ? 3 : 0);
	bool by_nul = rest.size && memchr(rest.data, '\0', rest.size);

	while (rest.size) {
		struct bytes line = take_until(&rest, by_nul ? '\0' : '\n');
		SCOPED(memory)
		char *path = string_copy(
			bytes_slice(line, 0, line.size - (!by_nul && bytes_end_with(line, "\r"))));

		if (*path)
			visit(finder, path);
	}
	return true;
}

/* A file may be met in a folder and be named as well. */
static void keep_only_those_not_taken(struct found_files *found)
{
	size_t kept = 0;

	vec_each(file, &found->passed_over)
		if (intern_find(&found->inputs, bytes_of(file->path)) == NO_ID)
			found->passed_over.items[kept++] = *file;
	found->passed_over.count = kept;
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

void report_passed_over(const struct found_files *found, struct messages *messages)
{
	vec_each(reason, &found->reasons.strings) {
		const struct passed_file *first = first_with_reason(found, *reason);
		SCOPED(text) struct text text = {0};

		if (!first)
			continue;
		describe_reason(found, first->reason, &text);
		say_note(messages, "%s: %s", first->may_be_capture ? "warning" : "note",
		         text_string(&text));
	}
}

bool search_for_inputs(struct found_files *found, struct session *session)
{
	const struct settings *settings = session->settings;
	const char *list = settings->batch.files_from;
	struct finder finder = {found};
	SCOPED(text) struct text others = {0};

	*found = (struct found_files){0};
	stat(settings->batch.out_dir, &finder.out_dir);
	vec_each(path, &settings->arguments)
		visit(&finder, *path);
	if (list && !visit_listed(&finder, session, list))
		return false;
	keep_only_those_not_taken(found);
	if (found->inputs.strings.count)
		return true;
	vec_each(reason, &found->reasons.strings) {
		text_add(&others, "; ");
		describe_reason(found, (const char *)reason->data, &others);
	}
	return FAIL(&session->error, "%s: holds no captures%s",
	            list ? list : settings->arguments.items[0], text_string(&others));
}

void found_files_release(struct found_files *found)
{
	interner_release(&found->inputs);
	interner_release(&found->other_paths);
	interner_release(&found->reasons);
	vec_free(&found->passed_over);
}
