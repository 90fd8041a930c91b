#include "input/unwrap.h"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/limits.h"
#include "base/spool.h"

/* Compressed bytes that are sure to hold the head of what is inside: a whole block of bzip2. */
#define LAYER_BYTES MIB
#define BUFFER_BYTES (256 * KIB)
#define INPUT_STEP (16 * KIB)
#define BZIP2_BUFFER_BYTES (16 * KIB)
#define XZ_MEMORY_LIMIT (768 * MIB)
#define XZ_THREADS_MEMORY (256 * MIB)
#define FIRST_XZ_WITH_THREADS 50040002
#define GZIP_WINDOW_BITS (15 + 16)

enum step { STEP_MORE, STEP_END, STEP_ERROR, STEP_NO_MEMORY };

struct bzip2_decoder {
	bz_stream stream;
	enum step step; /* of the call that filled the buffer */
	size_t filled, taken;
	u8 buffer[BZIP2_BUFFER_BYTES];
};

struct decoder {
	enum kind kind;
	struct bytes input;
	enum step last;
	unsigned threads;
	u64 decoded_size, verified_size;
	union {
		z_stream gzip;
		lzma_stream xz;
		struct bzip2_decoder bzip2;
		ZSTD_DCtx *zstd;
	} library;
};

static bool start_zstd(ZSTD_DCtx **context)
{
	*context = ZSTD_createDCtx();
	if (!*context)
		return false;
	/* By default it refuses what `zstd --long=28` and above write. */
	ZSTD_DCtx_setParameter(*context, ZSTD_d_windowLogMax,
	                       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	return true;
}

static bool start_xz(lzma_stream *stream, unsigned threads)
{
#if LZMA_VERSION >= FIRST_XZ_WITH_THREADS
	lzma_mt options = {.threads = threads,
	                   .memlimit_threading = XZ_THREADS_MEMORY,
	                   .memlimit_stop = XZ_MEMORY_LIMIT};

	if (threads > 1)
		return lzma_stream_decoder_mt(stream, &options) == LZMA_OK;
#else
	(void)threads;
#endif
	return lzma_stream_decoder(stream, XZ_MEMORY_LIMIT, 0) == LZMA_OK;
}

static void start_library(struct decoder *decoder)
{
	bool ok;

	memset(&decoder->library, 0, sizeof(decoder->library));
	decoder->last = STEP_MORE;
	if (decoder->kind == KIND_GZIP)
		ok = inflateInit2(&decoder->library.gzip, GZIP_WINDOW_BITS) == Z_OK;
	else if (decoder->kind == KIND_XZ)
		ok = start_xz(&decoder->library.xz, decoder->threads);
	else if (decoder->kind == KIND_BZIP2)
		ok = BZ2_bzDecompressInit(&decoder->library.bzip2.stream, 0, 0) == BZ_OK;
	else
		ok = start_zstd(&decoder->library.zstd);
	if (!ok)
		out_of_memory();
}

static void decoder_start(struct decoder *decoder, struct bytes wrapped)
{
	*decoder = (struct decoder){.kind = kind_of(wrapped), .input = wrapped};
	start_library(decoder);
}

static void decoder_release(struct decoder *decoder)
{
	if (decoder->kind == KIND_GZIP)
		inflateEnd(&decoder->library.gzip);
	else if (decoder->kind == KIND_XZ)
		lzma_end(&decoder->library.xz);
	else if (decoder->kind == KIND_BZIP2)
		BZ2_bzDecompressEnd(&decoder->library.bzip2.stream);
	else
		ZSTD_freeDCtx(decoder->library.zstd);
}

struct decoder *decoder_create_threaded(struct bytes wrapped, unsigned threads)
{
	struct decoder *decoder = NEW(struct decoder);

	*decoder = (struct decoder){.kind = kind_of(wrapped), .input = wrapped, .threads = threads};
	start_library(decoder);
	return decoder;
}

struct decoder *decoder_create(struct bytes wrapped)
{
	return decoder_create_threaded(wrapped, 1);
}

void decoder_destroy(struct decoder *decoder)
{
	if (decoder)
		decoder_release(decoder);
	free(decoder);
}

/* One call of a library: it lowers both sizes by what it used. */
struct transfer {
	const u8 *in;
	u8 *out;
	size_t in_left, out_left;
};

/* zlib, liblzma and libbz2 give their stream fields the same names. */
#define RUN_STREAM(stream, transfer, call)                                                         \
	((stream)->next_in = (void *)(transfer)->in, (stream)->next_out = (void *)(transfer)->out, \
	 (stream)->avail_in = (unsigned)(transfer)->in_left,                                       \
	 (stream)->avail_out = (unsigned)(transfer)->out_left, status = (int)(call),               \
	 (transfer)->in_left = (stream)->avail_in, (transfer)->out_left = (stream)->avail_out)

static enum step step_of(bool ended, bool fine)
{
	if (ended)
		return STEP_END;
	return fine ? STEP_MORE : STEP_ERROR;
}

/*
 * zstd reports no output from a call that fails. So a call either writes or reads, and what is
 * saved of a corrupt stream does not depend on the size of the buffers.
 */
static enum step run_zstd(ZSTD_DCtx *zstd, struct transfer *transfer)
{
	ZSTD_inBuffer in = {transfer->in, 0, 0};
	ZSTD_outBuffer out = {transfer->out, transfer->out_left, 0};
	size_t hint = ZSTD_decompressStream(zstd, &out, &in);

	if (!out.pos && hint && !ZSTD_isError(hint)) {
		in.size = transfer->in_left;
		out.size = 0;
		hint = ZSTD_decompressStream(zstd, &out, &in);
	}
	transfer->in_left -= in.pos;
	transfer->out_left -= out.pos;
	if (ZSTD_getErrorCode(hint) == ZSTD_error_frameParameter_windowTooLarge ||
	    ZSTD_getErrorCode(hint) == ZSTD_error_memory_allocation)
		return STEP_NO_MEMORY;
	return step_of(hint == 0, !ZSTD_isError(hint));
}

/*
 * libbz2 too may report no output from a call that fails. It decodes into a buffer of its own, so
 * that the calls are the same whatever the caller asks for.
 */
static enum step run_bzip2(struct bzip2_decoder *bzip2, struct transfer *transfer)
{
	if (bzip2->taken == bzip2->filled) {
		struct transfer own = {transfer->in, bzip2->buffer, transfer->in_left,
		                       sizeof(bzip2->buffer)};
		int status;

		RUN_STREAM(&bzip2->stream, &own, BZ2_bzDecompress(&bzip2->stream));
		transfer->in_left = own.in_left;
		bzip2->step = step_of(status == BZ_STREAM_END, status == BZ_OK);
		bzip2->filled = sizeof(bzip2->buffer) - own.out_left;
		bzip2->taken = 0;
	}
	size_t size = MIN(bzip2->filled - bzip2->taken, transfer->out_left);

	memcpy(transfer->out, bzip2->buffer + bzip2->taken, size);
	bzip2->taken += size;
	transfer->out_left -= size;
	return bzip2->taken < bzip2->filled ? STEP_MORE : bzip2->step;
}

static enum step run_library(struct decoder *decoder, struct transfer *transfer)
{
	int status;

	if (decoder->kind == KIND_GZIP) {
		RUN_STREAM(&decoder->library.gzip, transfer,
		           inflate(&decoder->library.gzip, Z_NO_FLUSH));
		return step_of(status == Z_STREAM_END, status == Z_OK || status == Z_BUF_ERROR);
	}
	if (decoder->kind == KIND_XZ) {
		RUN_STREAM(&decoder->library.xz, transfer,
		           lzma_code(&decoder->library.xz, LZMA_RUN));
		if (status == LZMA_MEMLIMIT_ERROR || status == LZMA_MEM_ERROR)
			return STEP_NO_MEMORY;
		return step_of(status == LZMA_STREAM_END,
		               status == LZMA_OK || status == LZMA_BUF_ERROR);
	}
	if (decoder->kind == KIND_BZIP2)
		return run_bzip2(&decoder->library.bzip2, transfer);
	return run_zstd(decoder->library.zstd, transfer);
}

struct bytes decoder_input(const struct decoder *decoder)
{
	return decoder->input;
}

/* Parallel compressors write several streams in a row, and zeros may pad them. */
struct bytes decoder_next_stream(struct decoder *decoder)
{
	if (decoder->last != STEP_END)
		return (struct bytes){0};
	while (decoder->input.size && !decoder->input.data[0])
		decoder->input = bytes_from(decoder->input, 1);
	return kind_of(decoder->input) == decoder->kind ? decoder->input : (struct bytes){0};
}

size_t decoder_read_stream(struct decoder *decoder, u8 *buffer, size_t capacity)
{
	size_t filled = 0;

	while (filled < capacity && decoder->last == STEP_MORE) {
		struct bytes input = decoder->input;
		size_t offered = MIN(input.size, INPUT_STEP), room = capacity - filled;
		struct transfer transfer = {input.data, buffer + filled, offered, room};

		decoder->last = run_library(decoder, &transfer);
		decoder->input = bytes_from(input, offered - transfer.in_left);
		filled += room - transfer.out_left;
		decoder->decoded_size += room - transfer.out_left;
		if (decoder->last == STEP_END)
			decoder->verified_size = decoder->decoded_size;
		if (transfer.in_left == offered && transfer.out_left == room &&
		    decoder->last == STEP_MORE)
			break;
	}
	return filled;
}

size_t decoder_read(struct decoder *decoder, u8 *buffer, size_t capacity)
{
	size_t filled = decoder_read_stream(decoder, buffer, capacity);

	while (filled < capacity && decoder_next_stream(decoder).size) {
		decoder_release(decoder);
		start_library(decoder);
		filled += decoder_read_stream(decoder, buffer + filled, capacity - filled);
	}
	return filled;
}

enum wrapping_state decoder_state(const struct decoder *decoder)
{
	switch (decoder->last) {
	case STEP_END:
		return decoder->input.size ? WRAPPING_TRAILED : WRAPPING_WHOLE;
	case STEP_MORE:
		return WRAPPING_CUT;
	case STEP_NO_MEMORY:
		return WRAPPING_TOO_WIDE;
	default:
		return WRAPPING_CORRUPT;
	}
}

u64 decoder_verified_size(const struct decoder *decoder)
{
	return decoder->verified_size;
}

const char *wrapping_problem(enum wrapping_state state)
{
	static const char *const problems[] = {
		[WRAPPING_WHOLE] = "is whole",
		[WRAPPING_CUT] = "is cut short",
		[WRAPPING_CORRUPT] = "is corrupt",
		[WRAPPING_TRAILED] = "ends in bytes that cannot be decompressed",
		[WRAPPING_TOO_WIDE] = "has a window that is too large to decompress here",
	};

	return problems[state];
}

static struct bytes wrapped_start(struct bytes wrapped, u8 *room, size_t size)
{
	SCOPED(decoder) struct decoder decoder;

	decoder_start(&decoder, wrapped);
	return (struct bytes){room, decoder_read(&decoder, room, size)};
}

struct bytes plain_head(struct bytes file, u8 *room)
{
	SCOPED(memory) u8 *layer = NULL;

	if (!kind_is_compressed(kind_of(file)))
		return file;
	for (unsigned layers = 1;; layers++) {
		struct bytes head = wrapped_start(file, room, KIND_HEAD_BYTES);

		if (!kind_is_compressed(kind_of(head)) || layers == LIMIT_ARCHIVE_NESTING)
			return head;
		u8 *inner = alloc_resize(NULL, LAYER_BYTES, 1);

		file = wrapped_start(file, inner, LAYER_BYTES);
		free(layer);
		layer = inner;
	}
}

enum kind wrapped_kind(struct bytes wrapped)
{
	u8 room[KIND_HEAD_BYTES];
	enum kind kind = kind_of(wrapped);

	return kind_is_compressed(kind) ? kind_of(wrapped_start(wrapped, room, sizeof(room)))
	                                : kind;
}

bool check_unwrapped_size(u64 wrapped_size, u64 plain_size, struct error *error)
{
	return !expands_too_much(wrapped_size, plain_size) ||
	       FAIL(error, "expands more than %d times; decompress it first if that is right",
	            LIMIT_EXPANSION);
}

bool unwrap(struct bytes wrapped, const struct spool_options *options, struct blob *plain,
            enum wrapping_state *state, struct error *error)
{
	SCOPED(decoder) struct decoder decoder;
	SCOPED(spool) struct spool spool = spool_start(options);
	SCOPED(memory) u8 *buffer = alloc_resize(NULL, BUFFER_BYTES, 1);

	decoder_start(&decoder, wrapped);
	for (size_t size = BUFFER_BYTES; size == BUFFER_BYTES;) {
		size = decoder_read(&decoder, buffer, BUFFER_BYTES);
		if (!spool_append(&spool, (struct bytes){buffer, size}, error) ||
		    !check_unwrapped_size(wrapped.size - decoder.input.size, spool.size, error))
			return false;
	}
	*state = decoder_state(&decoder);
	return spool_finish(&spool, plain, error);
}
