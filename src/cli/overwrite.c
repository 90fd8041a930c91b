#include "cli/overwrite.h"

#include <unistd.h>

#include "base/folder.h"
#include "base/lines.h"
#include "base/new_file.h"
#include "cli/format_choice.h"
#include "input/input.h"
#include "input/streams.h"
#include "input/unwrap.h"

static void protect_stream(void *context, const char *path)
{
	struct stat status;

	if ((is_directory_header(path) || stream_number(path_base(path)) != NO_ID) &&
	    stat(path, &status) == 0)
		file_set_add(context, &status);
}

void protect_input(struct file_set *inputs, const char *path)
{
	struct stat status;

	if (!path || (same_string(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status)))
		return;
	if (file_set_add(inputs, &status) && S_ISDIR(status.st_mode))
		directory_each(path, protect_stream, inputs);
}

static void protect_symbols(struct file_set *inputs, const string_vec *arguments)
{
	vec_each(argument, arguments) {
		const char *equals = strchr(*argument, '=');
		bool names_module = equals && access(*argument, F_OK) != 0;

		protect_input(inputs, names_module ? equals + 1 : *argument);
	}
}

void protect_named_inputs(struct file_set *inputs, const struct settings *settings)
{
	for (size_t i = settings->command->leading_words; i < settings->arguments.count; i++)
		protect_input(inputs, settings->arguments.items[i]);
	protect_symbols(inputs, &settings->symbols.paths);
	for (int side = 0; side < SIDES; side++)
		protect_symbols(inputs, &settings->side_symbols[side]);
	protect_input(inputs, settings->symbols.kallsyms);
	protect_input(inputs, settings->symbols.vmlinux);
	protect_input(inputs, settings->symbols.buildid_dir);
	protect_input(inputs, settings->batch.files_from);
}

/* Most lines must fit: perf script text of a thread named "dd" starts like a perf map too. */
static bool lists_symbols(struct bytes head)
{
	size_t lines = 0, symbols = 0;

	for (head = bytes_slice(head, 0, KIND_HEAD_BYTES); head.size; lines++) {
		enum kind kind = kind_of(take_line(&head));

		symbols += kind == KIND_KALLSYMS || kind == KIND_PERF_MAP;
	}
	return 2 * symbols >= lines;
}

/* What lies under all layers of compression. KIND_UNKNOWN if they cannot be taken off. */
static enum kind innermost_kind(struct bytes contents)
{
	u8 room[KIND_HEAD_BYTES];
	struct bytes head = plain_head(contents, room);
	enum kind kind = kind_of(head);

	if (kind_is_compressed(kind) ||
	    (kind == KIND_EMPTY && kind_is_compressed(kind_of(contents))))
		return KIND_UNKNOWN;
	if ((kind == KIND_KALLSYMS || kind == KIND_PERF_MAP) && !lists_symbols(head))
		return KIND_TEXT;
	return kind;
}

static const char *reason_for_kind(enum kind kind)
{
	switch (kind) {
	case KIND_CAPTURE:
		return "is a capture";
	case KIND_CFP:
		return "is a stored profile";
	case KIND_ARCHIVE:
		return "is a pack or another archive";
	case KIND_ELF:
	case KIND_JITDUMP:
	case KIND_KALLSYMS:
	case KIND_PERF_MAP:
		return "is a symbol file";
	default:
		return NULL;
	}
}

/* These are found by their names, also if they start with something else. */
static bool is_named_like_symbols(const char *path)
{
	struct bytes name = without_compression_suffix(bytes_of(path_base(path)));

	return (bytes_start_with(name, "perf-") && bytes_end_with(name, ".map")) ||
	       (bytes_start_with(name, "jit-") && bytes_end_with(name, ".dump")) ||
	       bytes_equal(name, bytes_of("kallsyms")) || ends_with(path, "/kcore_dir/modules");
}

/* A stream has no magic, and may be empty. */
static bool is_stream_of_capture(const char *path)
{
	static const char *const headers[] = {"data", "data.gz", "data.xz", "data.zst", "data.bz2"};

	if (stream_number(path_base(path)) == NO_ID)
		return false;
	SCOPED(memory) char *folder = parent_folder(path);

	for (size_t i = 0; i < COUNT_OF(headers); i++) {
		SCOPED(memory) char *header = string_format("%s/%s", folder, headers[i]);
		SCOPED(blob) struct blob blob;
		struct error ignored;

		if (blob_open(header, &blob, &ignored) &&
		    innermost_kind(blob.bytes) == KIND_CAPTURE)
			return true;
	}
	return false;
}

static const char *reason_in_contents(const char *path, bool writes_cfp)
{
	SCOPED(blob) struct blob blob;
	struct error ignored;
	bool is_readable = blob_open(path, &blob, &ignored);
	enum kind kind = is_readable ? innermost_kind(blob.bytes) : KIND_UNKNOWN;

	if (kind == KIND_CFP && writes_cfp)
		return NULL;
	if (kind != KIND_UNKNOWN)
		return reason_for_kind(kind);
	/* It may be a damaged or encrypted capture, unless its name says otherwise. */
	if (is_named_like_result(path))
		return NULL;
	return is_readable ? "is not an earlier result and may be a capture"
	                   : "cannot be read and may be a capture";
}

const char *reason_to_keep(const struct file_set *inputs, const char *path, bool writes_cfp)
{
	struct stat status;

	/* A new stream would be read with the capture from then on. */
	if (stat(path, &status))
		return is_stream_of_capture(path) ? "would be part of a capture" : NULL;
	if (!S_ISREG(status.st_mode))
		return NULL;
	if (file_set_has(inputs, &status))
		return "is an input";
	SCOPED(memory) char *resolved = realpath(path, NULL);
	const char *target = resolved ? resolved : path;

	if (is_stream_of_capture(path) || is_stream_of_capture(target))
		return "is part of a capture";
	if (!status.st_size)
		return NULL;
	if (is_named_like_symbols(path) || is_named_like_symbols(target))
		return "is a symbol file";
	return reason_in_contents(target, writes_cfp);
}

const char *reason_to_keep_stdout(const struct file_set *inputs)
{
	SCOPED(blob) struct blob blob = {0};
	struct error ignored;
	struct stat status;

	if (fstat(STDOUT_FILENO, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return NULL;
	if (file_set_has(inputs, &status))
		return "is an input";
	/* A log may hold anything, so only what is known for certain counts. */
	blob_open("/proc/self/fd/1", &blob, &ignored);
	enum kind kind = innermost_kind(blob.bytes);

	return kind == KIND_PERF_MAP ? NULL : reason_for_kind(kind);
}
