#include "input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/new_file.h"
#include "base/spool.h"
#include "input/unwrap.h"

#define PIPE_BUFFER MIB

struct opening {
	struct input *input;
	const struct spool_options *options;
	struct error *error;
	struct pool *pool; /* null if the input is not to get a feed */
	bool takes_any_kind;
	bool is_corrupt; /* a layer of compression failed its checks */
};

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
		return FAIL_WITH(error, ADVICE_HOLDS_SYMBOLS, "holds symbols, not samples");
	return FAIL(error,
	            "not a perf capture, a pack, a .cfp, folded stacks, perf script text or pprof");
}

static bool can_be_streamed(enum kind kind)
{
	return kind == KIND_CAPTURE || kind == KIND_TEXT || kind == KIND_PERF_MAP;
}

static bool ends_with_head(const struct feed *feed)
{
	return feed_head(feed)->bytes.size < FEED_HEAD_BYTES;
}

/* The blob stays empty if the input gets a feed. */
static bool read_stream(struct opening *opening, int fd, struct blob *blob)
{
	SCOPED(spool) struct spool spool = spool_start(opening->options);
	SCOPED(memory) u8 *buffer = alloc_resize(NULL, PIPE_BUFFER, 1);

	fcntl(fd, F_SETPIPE_SZ, (int)PIPE_BUFFER);
	for (size_t wanted = KIND_HEAD_BYTES;; wanted = PIPE_BUFFER) {
		ssize_t size = read_fully(fd, buffer, wanted);
		struct bytes part = {buffer, (size_t)MAX(size, 0)};
		bool is_start = !spool.size && part.size == wanted;

		if (size < 0)
			return FAIL(opening->error, "%s", strerror(errno));
		/* An endless stream of something else must not fill the disk first. */
		if (is_start && !opening->takes_any_kind && kind_of(part) == KIND_UNKNOWN)
			return refuse_kind(KIND_UNKNOWN, opening->error);
		if (is_start && opening->pool && can_be_streamed(kind_of(part))) {
			opening->input->feed =
				feed_from_pipe(fd, part, opening->options, opening->pool);
			return true;
		}
		if (part.size && !spool_append(&spool, part, opening->error))
			return false;
		if (part.size < wanted)
			return spool_finish(&spool, blob, opening->error);
	}
}

/* `stream_path` is null for the file that was named. */
static void add_file(struct input *input, int fd, const struct stat *status,
                     const char *stream_path)
{
	input->readers = readers_in_common(input->readers, readers_of(fd));
	if (S_ISREG(status->st_mode))
		vec_push(&input->files, watch_file(fd, status, stream_path));
}

bool input_is_unchanged(const struct input *input, struct error *error)
{
	vec_each(file, &input->files)
		if (watched_file_was_rewritten(file))
			return FAIL(error, "%s changed while it was being read",
			            file->path ? path_base(file->path) : "the file");
	return true;
}

static bool load_descriptor(struct opening *opening, int fd, struct blob *blob)
{
	struct stat status;

	if (fstat(fd, &status))
		return FAIL(opening->error, "%s", strerror(errno));
	if (isatty(fd))
		return FAIL(opening->error, "is a terminal; pipe a capture in or name a file");
	add_file(opening->input, fd, &status, NULL);
	if (S_ISREG(status.st_mode) && status.st_size && lseek(fd, 0, SEEK_CUR) == 0) {
		opening->input->modified = status.st_mtim;
		if (blob_map(fd, (u64)status.st_size, blob, opening->error)) {
			blob_prefer_huge_pages(blob);
			return true;
		}
	}
	bool ok = read_stream(opening, fd, blob);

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

/* A file that the user did not name is not waited for, as a FIFO would be. */
static bool load_header(struct opening *opening, const char *path, struct blob *blob)
{
	struct stat status;
	int fd = open_regular(path, &status, opening->error);

	if (fd < 0)
		return FAIL_ABOUT(opening->error, path_base(path));
	bool ok = load_descriptor(opening, fd, blob);

	close(fd);
	return ok;
}

bool blob_load(const char *path, const struct spool_options *options, struct blob *blob,
               struct error *error)
{
	SCOPED(input) struct input unused = {0};

	*blob = (struct blob){0};
	return load_path(&(struct opening){&unused, options, error, .takes_any_kind = true}, path,
	                 blob);
}

/* `is_empty`: nothing could be decoded of a file that cannot be done without. */
static bool note_wrapping(struct opening *opening, enum wrapping_state state, bool is_empty)
{
	if (state == WRAPPING_WHOLE)
		return true;
	if (state == WRAPPING_TOO_WIDE)
		return FAIL(opening->error, "the compressed file %s", wrapping_problem(state));
	if (is_empty)
		return FAIL(opening->error, "the compressed file is %s before its first block ends",
		            state == WRAPPING_CUT ? "cut" : "corrupt");
	opening->is_corrupt |= state == WRAPPING_CORRUPT;
	notes_add(&opening->input->damage, "the compressed file %s%s", wrapping_problem(state),
	          state == WRAPPING_CUT ? "" : ", so samples may be wrong or lost");
	return true;
}

/* A capture's names come from elsewhere, but in other inputs any may be what was damaged. */
static bool check_names_are_intact(const struct opening *opening)
{
	return !opening->is_corrupt || opening->input->kind == KIND_CAPTURE ||
	       FAIL(opening->error,
	            "the compressed file is corrupt, so no name in it can be trusted");
}

/* Takes off every layer of compression, except from an archive, which libarchive streams. */
static bool make_plain(struct opening *opening, struct input_part *part, enum kind *kind)
{
	*kind = kind_of(part->bytes);
	for (unsigned layers = 0; kind_is_compressed(*kind); layers++) {
		enum wrapping_state state;
		bool is_stream = opening->input->parts.count > 0;

		*kind = wrapped_kind(part->bytes);
		if (*kind == KIND_ARCHIVE || (*kind == KIND_UNKNOWN && !is_stream))
			return true;
		if (layers == LIMIT_ARCHIVE_NESTING)
			return FAIL(opening->error, "is compressed more than %d times over",
			            LIMIT_ARCHIVE_NESTING);
		if (opening->pool && can_be_streamed(*kind)) {
			opening->input->feed =
				feed_from_wrapped(part->bytes, part->blob, opening->pool);
			return true;
		}
		struct blob *plain = new_blob(opening->input);

		if (!unwrap(part->bytes, opening->options, plain, &state, opening->error) ||
		    !note_wrapping(opening, state, !plain->bytes.size && !is_stream))
			return false;
		blob_give_back(part->blob, part->bytes);
		*part = (struct input_part){plain->bytes, plain};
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

static bool in_same_folder(const char *a, const char *b)
{
	size_t size = (size_t)(path_base(a) - a);

	return size == (size_t)(path_base(b) - b) && strncmp(a, b, size) == 0;
}

static bool add_archived_streams(struct opening *opening, const char *header)
{
	const struct unpacked *archive = &opening->input->archive;
	SCOPED(vec) stream_vec streams = {0};
	enum kind kind;

	for (size_t i = 0; i < archive->members.count; i++) {
		const char *path = archive->members.items[i].path;
		u32 number = stream_number(path_base(path));

		if (number != NO_ID && in_same_folder(header, path))
			vec_push(&streams, (struct stream_file){number, path, i});
	}
	streams_arrange(&streams, &opening->input->damage);
	vec_each(stream, &streams) {
		struct bytes bytes = member_bytes(archive, &archive->members.items[stream->place]);

		if (!add_part(opening, (struct input_part){bytes, &archive->blob}, &kind))
			return false;
	}
	return true;
}

static bool open_archive(struct opening *opening, struct bytes bytes)
{
	struct input *input = opening->input;
	struct unpacked *archive = &input->archive;
	const struct member *capture = NULL;

	if (!archive_unpack(bytes, opening->options, archive, opening->error))
		return false;
	if (opening->is_corrupt)
		unpacked_distrust(archive);
	vec_each(member, &archive->members) {
		/* Hard links to one capture share its bytes. */
		if (member->kind != KIND_CAPTURE || (capture && member->offset == capture->offset))
			continue;
		if (capture)
			return FAIL(opening->error,
			            "holds several captures (%s, %s); unpack it and name them",
			            capture->path + 1, member->path + 1);
		capture = member;
	}
	if (!capture && archive->damage.count)
		return FAIL(opening->error, "%s", archive->damage.items[0].text);
	if (!capture)
		return FAIL_WITH(opening->error, ADVICE_MAY_HOLD_SYMBOLS,
		                 "the archive holds no capture");
	notes_append(&input->damage, NULL, &archive->damage);
	input->modified = (struct timespec){(time_t)capture->modified, 0};
	input->parts.count = 0;
	if (!add_part(opening, (struct input_part){member_bytes(archive, capture), &archive->blob},
	              &input->kind))
		return false;
	return !is_directory_header(capture->path) || add_archived_streams(opening, capture->path);
}

/* A capture that happens to be called data.1 is no stream. */
static bool is_capture_file(const char *path)
{
	SCOPED(blob) struct blob blob;
	struct error ignored;

	if (!blob_open(path, &blob, &ignored))
		return false;
	return wrapped_kind(blob.bytes) == KIND_CAPTURE;
}

struct folder_streams {
	stream_vec files;
	struct arena paths;
};

static void folder_streams_release(struct folder_streams *streams)
{
	vec_free(&streams->files);
	arena_release(&streams->paths);
}

static void find_stream_file(void *context, const char *path)
{
	struct folder_streams *streams = context;
	u32 number = stream_number(path_base(path));

	if (number != NO_ID && !is_capture_file(path))
		vec_push(&streams->files,
		         (struct stream_file){number,
		                              arena_string(&streams->paths, bytes_of(path))});
}

static bool add_stream_file(struct opening *opening, const char *path)
{
	struct blob *blob = new_blob(opening->input);
	struct stat status;
	enum kind kind;
	int fd = open_regular(path, &status, opening->error);

	if (fd < 0)
		return false;
	add_file(opening->input, fd, &status, path);
	bool ok = blob_map(fd, (u64)status.st_size, blob, opening->error) ||
	          read_stream(opening, fd, blob);

	close(fd);
	return ok && add_part(opening, (struct input_part){blob->bytes, blob}, &kind);
}

static bool add_folder_streams(struct opening *opening)
{
	struct input *input = opening->input;
	SCOPED(folder_streams) struct folder_streams streams = {0};
	int folder = open(input->capture_directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	input->readers = readers_in_common(input->readers, readers_of(folder));
	if (folder >= 0)
		close(folder);
	directory_each(input->capture_directory, find_stream_file, &streams);
	streams_arrange(&streams.files, &input->damage);
	opening->takes_any_kind = true;
	vec_each(stream, &streams.files)
		if (!add_stream_file(opening, stream->path))
			return FAIL_ABOUT(opening->error, path_base(stream->path));
	return true;
}

static void find_header_file(void *context, const char *path)
{
	char **header = context;

	if (!*header && is_directory_header(path))
		*header = string_copy(bytes_of(path));
}

bool input_finish_feed(struct input *input, struct error *error)
{
	struct opening opening = {input, input->options, error};
	enum wrapping_state state;

	if (!feed_finish(input->feed, &state, error))
		return false;
	/* A pipe's capture is as old as its last byte. */
	if (!input->files.count)
		clock_gettime(CLOCK_REALTIME, &input->modified);
	return note_wrapping(&opening, state, false) && check_names_are_intact(&opening);
}

bool input_unpack(struct input *input, struct error *error)
{
	if (!input->feed)
		return true;
	struct blob *plain = new_blob(input);

	if (!feed_unpack(input->feed, input->options, plain, error) ||
	    !input_finish_feed(input, error))
		return false;
	input->parts.items[0] = (struct input_part){plain->bytes, plain};
	feed_destroy(input->feed);
	input->feed = NULL;
	return true;
}

/* Makes the head of the feed the input's part. */
static bool start_feed(struct input *input, bool is_pipe, struct error *error)
{
	const struct blob *head = feed_head(input->feed);

	input->parts.items[0] = (struct input_part){head->bytes, head};
	input->kind = kind_of(head->bytes);
	if (!ends_with_head(input->feed))
		return true;
	/* The limit on temporary space holds for a piped capture of any size. */
	if (is_pipe && input->kind == KIND_CAPTURE)
		return input_unpack(input, error);
	if (!input_finish_feed(input, error))
		return false;
	struct blob *whole = new_blob(input);

	*whole = feed_destroy_but_head(input->feed);
	input->parts.items[0].blob = whole;
	input->feed = NULL;
	return true;
}

bool input_open_streamed(const char *path, const struct spool_options *options, struct pool *pool,
                         struct input *input, struct error *error)
{
	struct opening opening = {input, options, error};
	bool is_stdin = same_string(path, "-");
	SCOPED(memory) char *header = NULL;

	*input = (struct input){.path = path,
	                        .name = is_stdin ? "stdin" : path,
	                        .options = options,
	                        .readers = EVERY_READER};
	if (!is_stdin && directory_each(path, find_header_file, &header) && !header)
		return FAIL(error, "is a directory with no capture named 'data' in it");
	const char *file = header ? header : path;
	struct blob *blob = new_blob(input);

	if (!is_directory_header(file))
		opening.pool = pool;
	if (!(header ? load_header(&opening, header, blob) : load_path(&opening, path, blob)))
		return false;
	bool has_pipe_feed = input->feed != NULL;

	if (!add_part(&opening, (struct input_part){blob->bytes, blob}, &input->kind) ||
	    (input->feed && !start_feed(input, has_pipe_feed, error)))
		return false;
	opening.pool = NULL;
	if (!is_stdin)
		input->folder = parent_folder(file);
	if (input->kind == KIND_ARCHIVE)
		return open_archive(&opening, input->parts.items[0].bytes);
	if (input->kind == KIND_CAPTURE && is_directory_header(file)) {
		input->capture_directory = input->folder;
		input->folder = string_format("%s/..", input->capture_directory);
		return add_folder_streams(&opening);
	}
	if (!check_names_are_intact(&opening))
		return false;
	/* A stack can happen to start like a line of a perf map. */
	if (input->kind == KIND_PERF_MAP)
		input->kind = KIND_TEXT;
	return input->kind == KIND_CAPTURE || input->kind == KIND_TEXT ||
	       input->kind == KIND_PPROF || input->kind == KIND_CFP ||
	       refuse_kind(input->kind, error);
}

bool input_open(const char *path, const struct spool_options *options, struct input *input,
                struct error *error)
{
	return input_open_streamed(path, options, NULL, input, error);
}

void input_release(struct input *input)
{
	feed_destroy(input->feed);
	vec_each(blob, &input->blobs) {
		blob_release(*blob);
		free(*blob);
	}
	vec_each(file, &input->files)
		watched_file_release(file);
	vec_free(&input->files);
	vec_free(&input->blobs);
	vec_free(&input->parts);
	unpacked_release(&input->archive);
	notes_release(&input->damage);
	free(input->folder);
	free(input->capture_directory);
}
