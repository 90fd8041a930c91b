#include "input/input.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/limits.h"
#include "input/new_file.h"
#include "input/spool.h"
#include "input/unwrap.h"

#define PIPE_BUFFER MIB

struct opening {
	struct input *input;
	const struct spool_options *options;
	struct error *error;
	bool failed, takes_any_kind;
};

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

bool directory_each(const char *path, void (*visit)(void *context, const char *path), void *context)
{
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, compare_entries);

	if (count < 0)
		return false;
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		SCOPED(memory)
		char *child = string_format("%s%s%s", path, ends_with(path, "/") ? "" : "/", name);

		if (!same_string(name, ".") && !same_string(name, ".."))
			visit(context, child);
		free(entries[i]);
	}
	free(entries);
	return true;
}

static struct blob *new_blob(struct input *input)
{
	vec_push(&input->blobs, NEW(struct blob));
	return vec_last(&input->blobs);
}

static bool refuse_kind(enum kind kind, struct error *error)
{
	if (kind == KIND_EMPTY)
		return FAIL(error, "is empty");
	if (kind == KIND_ELF || kind == KIND_JITDUMP || kind == KIND_KALLSYMS)
		return FAIL(error, "holds symbols, not samples; give it to --symbols");
	return FAIL(error, "not a perf capture, a pack, folded stacks, perf script text or pprof");
}

static bool spool_stream(struct opening *opening, int fd, struct blob *blob)
{
	SCOPED(spool) struct spool spool = spool_start(opening->options);
	SCOPED(memory) u8 *buffer = alloc_resize(NULL, PIPE_BUFFER, 1);

	fcntl(fd, F_SETPIPE_SZ, (int)PIPE_BUFFER);
	for (;;) {
		ssize_t size = read(fd, buffer, PIPE_BUFFER);
		struct bytes part = {buffer, (size_t)MAX(size, 0)};

		if (size == 0)
			return spool_finish(&spool, blob, opening->error);
		if (size < 0 && errno != EINTR)
			return FAIL(opening->error, "%s", strerror(errno));
		/* An endless stream of something else must not fill the disk first. */
		if (!opening->takes_any_kind && !spool.size && part.size >= KIND_HEAD_BYTES &&
		    kind_of(part) == KIND_UNKNOWN)
			return refuse_kind(KIND_UNKNOWN, opening->error);
		if (!spool_append(&spool, part, opening->error))
			return false;
	}
}

static bool load_descriptor(struct opening *opening, int fd, struct blob *blob)
{
	struct stat status;

	if (fstat(fd, &status))
		return FAIL(opening->error, "%s", strerror(errno));
	if (isatty(fd))
		return FAIL(opening->error, "is a terminal; pipe a capture in or name a file");
	if (S_ISREG(status.st_mode) && status.st_size && lseek(fd, 0, SEEK_CUR) == 0) {
		opening->input->modified = status.st_mtim;
		if (blob_map(fd, (u64)status.st_size, blob, opening->error))
			return true;
	}
	bool ok = spool_stream(opening, fd, blob);

	clock_gettime(CLOCK_REALTIME, &opening->input->modified);
	return ok;
}

static bool load_path(struct opening *opening, const char *path, struct blob *blob)
{
	if (same_string(path, "-"))
		return load_descriptor(opening, STDIN_FILENO, blob);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	if (fd < 0)
		return FAIL(opening->error, "%s", strerror(errno));
	bool ok = load_descriptor(opening, fd, blob);

	close(fd);
	return ok;
}

bool blob_load(const char *path, const struct spool_options *options, struct blob *blob,
               struct error *error)
{
	struct input unused = {0};

	*blob = (struct blob){0};
	return load_path(&(struct opening){&unused, options, error, .takes_any_kind = true}, path,
	                 blob);
}

/* Takes off every layer of compression, except from an archive, which libarchive streams. */
static bool make_plain(struct opening *opening, struct input_part *part, enum kind *kind)
{
	*kind = kind_of(part->bytes);
	for (unsigned layers = 0; kind_is_compressed(*kind); layers++) {
		enum wrapping_state state;
		struct blob *plain = new_blob(opening->input);
		bool is_stream = opening->input->parts.count > 0;

		*kind = wrapped_kind(part->bytes);
		if (*kind == KIND_ARCHIVE || (*kind == KIND_UNKNOWN && !is_stream))
			return true;
		if (layers == LIMIT_ARCHIVE_NESTING)
			return FAIL(opening->error, "is compressed more than %d times over",
			            LIMIT_ARCHIVE_NESTING);
		if (!unwrap(part->bytes, opening->options, plain, &state, opening->error))
			return false;
		blob_give_back(part->blob, part->bytes);
		*part = (struct input_part){plain->bytes, plain};
		if (state == WRAPPING_WHOLE)
			continue;
		const char *damage =
			state == WRAPPING_CUT
				? "the compressed file is cut short"
				: "the compressed file is corrupt, so samples may be wrong or lost";

		if (!plain->bytes.size && !is_stream)
			return FAIL(opening->error,
			            "the compressed file is %s before its first block ends",
			            state == WRAPPING_CUT ? "cut" : "corrupt");
		notes_add(&opening->input->damage, "%s", damage);
	}
	return true;
}

static bool add_part(struct opening *opening, struct input_part part, enum kind *kind)
{
	if (opening->input->parts.count > LIMIT_STREAMS)
		return FAIL(opening->error, "has more than %d streams", LIMIT_STREAMS);
	if (!make_plain(opening, &part, kind))
		return false;
	vec_push(&opening->input->parts, part);
	return true;
}

static bool is_directory_header(const char *path)
{
	return bytes_equal(without_compression_suffix(bytes_of(path_base(path))), bytes_of("data"));
}

static bool in_same_folder(const char *a, const char *b)
{
	size_t size = (size_t)(path_base(a) - a);

	return size == (size_t)(path_base(b) - b) && strncmp(a, b, size) == 0;
}

static bool open_archive(struct opening *opening, struct bytes bytes)
{
	struct input *input = opening->input;
	struct unpacked *archive = &input->archive;
	const struct member *capture = NULL;
	enum kind kind;

	if (!archive_unpack(bytes, opening->options, archive, opening->error))
		return false;
	vec_each(member, &archive->members) {
		if (member->kind == KIND_CAPTURE && capture)
			return FAIL(opening->error,
			            "holds several captures (%s, %s); unpack it and name them",
			            capture->path + 1, member->path + 1);
		if (member->kind == KIND_CAPTURE)
			capture = member;
	}
	if (!capture && archive->damage.count)
		return FAIL(opening->error, "%s", archive->damage.items[0]);
	if (!capture)
		return FAIL(
			opening->error,
			"the archive holds no capture; if it holds symbols, give it to --symbols");
	notes_append(&input->damage, NULL, &archive->damage);
	input->modified = (struct timespec){(time_t)capture->modified, 0};
	input->parts.count = 0;
	if (!add_part(opening, (struct input_part){member_bytes(archive, capture), &archive->blob},
	              &input->kind))
		return false;
	vec_each(member, &archive->members) {
		struct input_part part = {member_bytes(archive, member), &archive->blob};

		if (is_directory_header(capture->path) &&
		    in_same_folder(capture->path, member->path) &&
		    stream_number(path_base(member->path)) != NO_ID &&
		    !add_part(opening, part, &kind))
			return false;
	}
	return true;
}

static void add_stream_file(void *context, const char *path)
{
	struct opening *opening = context;
	enum kind kind;

	if (opening->failed || stream_number(path_base(path)) == NO_ID)
		return;
	struct blob *blob = new_blob(opening->input);

	if (!blob_open(path, blob, opening->error) ||
	    (kind_of(blob->bytes) != KIND_CAPTURE &&
	     !add_part(opening, (struct input_part){blob->bytes, blob}, &kind))) {
		error_prefix(opening->error, path_base(path));
		opening->failed = true;
	}
}

static void find_header_file(void *context, const char *path)
{
	char **header = context;

	if (!*header && is_directory_header(path))
		*header = string_copy(bytes_of(path));
}

bool input_open(const char *path, const struct spool_options *options, struct input *input,
                struct error *error)
{
	struct opening opening = {input, options, error, false};
	bool is_stdin = same_string(path, "-");
	SCOPED(memory) char *header = NULL;

	*input = (struct input){.path = path, .name = is_stdin ? "stdin" : path};
	if (!is_stdin && directory_each(path, find_header_file, &header) && !header)
		return FAIL(error, "is a directory with no capture named 'data' in it");
	const char *file = header ? header : path;
	struct blob *blob = new_blob(input);

	if (!load_path(&opening, file, blob) ||
	    !add_part(&opening, (struct input_part){blob->bytes, blob}, &input->kind))
		return false;
	if (!is_stdin)
		input->folder = parent_folder(file);
	if (input->kind == KIND_ARCHIVE)
		return open_archive(&opening, input->parts.items[0].bytes);
	if (input->kind == KIND_CAPTURE && is_directory_header(file)) {
		input->capture_directory = input->folder;
		input->folder = string_format("%s/..", input->capture_directory);
		directory_each(input->capture_directory, add_stream_file, &opening);
		return !opening.failed;
	}
	/* A stack can happen to start like a line of a perf map. */
	if (input->kind == KIND_PERF_MAP)
		input->kind = KIND_TEXT;
	return input->kind == KIND_CAPTURE || input->kind == KIND_TEXT ||
	       input->kind == KIND_PPROF || refuse_kind(input->kind, error);
}

void input_release(struct input *input)
{
	vec_each(blob, &input->blobs) {
		blob_release(*blob);
		free(*blob);
	}
	vec_free(&input->blobs);
	vec_free(&input->parts);
	unpacked_release(&input->archive);
	notes_release(&input->damage);
	free(input->folder);
	free(input->capture_directory);
}
