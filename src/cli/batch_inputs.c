#include "cli/batch_inputs.h"

#include <config.h>
#include <inttypes.h>
#include <unistd.h>

#include "input/new_file.h"
#include "input/unwrap.h"

struct finder {
	struct interner *paths;
	struct stat out_dir;
	unsigned depth;
};

static bool is_wanted_file(const char *path)
{
	SCOPED(blob) struct blob blob;
	u8 room[KIND_HEAD_BYTES];
	struct error ignored;

	/* What is called a capture but cannot be one must be reported, not passed over. */
	if (!blob_open(path, &blob, &ignored))
		return ends_with(path, ".data");
	struct bytes head = kind_is_compressed(kind_of(blob.bytes)) ? wrapped_head(blob.bytes, room)
	                                                            : blob.bytes;
	enum kind kind = kind_of(head);

	return kind == KIND_CAPTURE ||
	       (kind == KIND_ARCHIVE && bytes_start_with(head, PACK_MANIFEST)) ||
	       (kind <= KIND_EMPTY &&
	        bytes_end_with(without_compression_suffix(bytes_of(path)), ".data"));
}

static bool is_directory_capture(const char *path)
{
	SCOPED(memory)
	char *header = string_format("%s/data", path), *stream = string_format("%s/data.0", path),
	     *kcore = string_format("%s/kcore_dir", path);

	return access(header, F_OK) == 0 && (access(stream, F_OK) == 0 || access(kcore, F_OK) == 0);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by LIMIT_DIRECTORY_DEPTH */
static void visit(void *context, const char *path)
{
	struct finder *finder = context;
	struct stat status;
	bool is_folder = (finder->depth ? lstat(path, &status) : stat(path, &status)) == 0 &&
	                 S_ISDIR(status.st_mode);

	if (is_folder && !is_directory_capture(path)) {
		bool is_output = finder->depth && status.st_dev == finder->out_dir.st_dev &&
		                 status.st_ino == finder->out_dir.st_ino;

		/* A folder that cannot be read is an input that fails. */
		if (++finder->depth < LIMIT_DIRECTORY_DEPTH && !is_output &&
		    !directory_each(path, visit, finder))
			intern(finder->paths, bytes_of(path));
		finder->depth--;
	} else if (!finder->depth || is_folder || is_wanted_file(path)) {
		intern(finder->paths, bytes_of(path));
	}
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

static const char *unique_stem(struct interner *stems, const char *path)
{
	SCOPED(text) struct text raw = {0}, stem = {0};

	add_confined_path(&raw, bytes_of(path));
	text_add_printable(&stem, bytes_slice(text_bytes(&raw), 0, raw.count - (raw.count > 0)));
	size_t size = stem.count;

	/* Such as /a and a, or ../a and __/a. */
	for (unsigned copy = 2; intern_find(stems, text_bytes(&stem)) != NO_ID; copy++) {
		stem.count = size;
		text_format(&stem, "~%u", copy);
	}
	return intern_string(stems, text_bytes(&stem));
}

struct stamper {
	u64 stamp;
	unsigned levels;
	bool symbols_only;
};

/* NOLINTNEXTLINE(misc-no-recursion): bounded by its levels */
static void stamp_path(void *context, const char *path)
{
	struct stamper *stamper = context;
	const char *name = path_base(path);
	struct stat status;

	if (stamper->symbols_only && !starts_with(name, "perf-") && !starts_with(name, "jit-") &&
	    !starts_with(name, "kallsyms") && !strstr(name, ".data.tar"))
		return;
	if (lstat(path, &status))
		return;
	bool is_folder = S_ISDIR(status.st_mode);

	stat(path, &status);
	u64 facts[] = {stamper->stamp, (u64)status.st_size, (u64)status.st_mtim.tv_sec,
	               (u64)status.st_mtim.tv_nsec};

	stamper->stamp =
		stamper->stamp << 32 ^ hash_bytes((struct bytes){(const u8 *)facts, sizeof(facts)});
	if (is_folder && stamper->levels) {
		stamper->levels--;
		directory_each(path, stamp_path, stamper);
		stamper->levels++;
	}
}

static u64 stamp_run(struct session *session)
{
	struct settings *settings = session->settings;
	const struct symbol_options *symbols = &settings->symbols;
	const char *others[] = {symbols->buildid_dir, symbols->kallsyms, symbols->vmlinux};
	const char *cache = session->workshop.symbols->default_cache;
	SCOPED(memory)
	char *words = string_format(PACKAGE_STRING "%s", text_string(&settings->result_words));
	SCOPED(memory) char *links = string_format("%s/.build-id", cache ? cache : "");
	struct stamper stamper = {hash_bytes(bytes_of(words)), LIMIT_DIRECTORY_DEPTH, false};

	vec_each(path, &symbols->paths) {
		SCOPED(memory)
		char *real = realpath(
			access(*path, F_OK) && strchr(*path, '=') ? strchr(*path, '=') + 1 : *path,
			NULL);

		stamp_path(&stamper, real ? real : *path);
	}
	for (size_t i = 0; i < COUNT_OF(others); i++) {
		SCOPED(memory) char *real = others[i] ? realpath(others[i], NULL) : NULL;

		if (real)
			stamp_path(&stamper, real);
	}
	/* A new entry of the default cache changes the time of one of these folders. */
	stamper.levels = 1;
	if (cache)
		stamp_path(&stamper, links);
	return stamper.stamp;
}

static int compare_strings(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool batch_inputs_find(struct batch_inputs *inputs, struct session *session)
{
	const struct batch_options *options = &session->settings->batch;
	struct finder finder = {&inputs->paths};
	SCOPED(vec) string_vec sorted = {0};

	*inputs = (struct batch_inputs){.run_stamp = stamp_run(session)};
	stat(options->out_dir, &finder.out_dir);
	vec_each(path, &session->settings->arguments)
		visit(&finder, *path);
	if (options->files_from && !visit_listed(&finder, session, options->files_from))
		return false;
	vec_each(path, &inputs->paths.strings)
		vec_push(&sorted, (const char *)path->data);
	vec_sort(&sorted, compare_strings);
	/* Those names are the batch's own. */
	intern(&inputs->stems, bytes_of("index"));
	intern(&inputs->stems, bytes_of(""));
	for (size_t i = 0; i < sorted.count; i++) {
		struct batch_input input = {sorted.items[i],
		                            unique_stem(&inputs->stems, sorted.items[i])};

		if (i % options->shards + 1 == options->shard)
			vec_push(&inputs->items, input);
	}
	return sorted.count || FAIL(&session->error, "%s: holds no captures",
	                            options->files_from ? options->files_from
	                                                : session->settings->arguments.items[0]);
}

void batch_inputs_release(struct batch_inputs *inputs)
{
	interner_release(&inputs->paths);
	interner_release(&inputs->stems);
	vec_free(&inputs->items);
	free(inputs->last_folder);
}

char *batch_input_stamp(struct batch_inputs *inputs, const char *path)
{
	char *folder = parent_folder(path);
	struct stamper stamper = {inputs->run_stamp, 0, true};

	if (!same_string(folder, inputs->last_folder)) {
		directory_each(folder, stamp_path, &stamper);
		inputs->last_folder_stamp = stamper.stamp;
	}
	free(inputs->last_folder);
	inputs->last_folder = folder;
	stamper = (struct stamper){inputs->last_folder_stamp, 1, false};
	stamp_path(&stamper, path);
	return string_format("%016" PRIx64, stamper.stamp);
}
