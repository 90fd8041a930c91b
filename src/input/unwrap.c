#include "input/unwrap.h"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "base/limits.h"
#include "input/spool.h"

#define BUFFER_BYTES (256 * KIB)
#define XZ_MEMORY_LIMIT (768 * MIB)
#define GZIP_WINDOW_BITS (15 + 16)

enum step { STEP_MORE, STEP_END, STEP_ERROR };

struct decoder {
	enum kind kind;
	struct bytes input;
	enum step last;
	union {
		z_stream gzip;
		lzma_stream xz;
		bz_stream bzip2;
		ZSTD_DCtx *zstd;
	};
};

static void decoder_start(struct decoder *decoder, struct bytes input)
{
	bool ok;

	memset(decoder, 0, sizeof(*decoder));
	decoder->kind = kind_of(input);
	decoder->input = input;
	if (decoder->kind == KIND_GZIP)
		ok = inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS) == Z_OK;
	else if (decoder->kind == KIND_XZ)
		ok = lzma_stream_decoder(&decoder->xz, XZ_MEMORY_LIMIT, 0) == LZMA_OK;
	else if (decoder->kind == KIND_BZIP2)
		ok = BZ2_bzDecompressInit(&decoder->bzip2, 0, 0) == BZ_OK;
	else
		ok = (decoder->zstd = ZSTD_createDCtx()) != NULL;
	if (!ok)
		out_of_memory();
}

static void decoder_release(struct decoder *decoder)
{
	if (decoder->kind == KIND_GZIP)
		inflateEnd(&decoder->gzip);
	else if (decoder->kind == KIND_XZ)
		lzma_end(&decoder->xz);
	else if (decoder->kind == KIND_BZIP2)
		BZ2_bzDecompressEnd(&decoder->bzip2);
	else
		ZSTD_freeDCtx(decoder->zstd);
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
	return ended ? STEP_END : fine ? STEP_MORE : STEP_ERROR;
}

static enum step run_library(struct decoder *decoder, struct transfer *transfer)
{
	int status;

	if (decoder->kind == KIND_GZIP) {
		RUN_STREAM(&decoder->gzip, transfer, inflate(&decoder->gzip, Z_NO_FLUSH));
		return step_of(status == Z_STREAM_END, status == Z_OK || status == Z_BUF_ERROR);
	}
	if (decoder->kind == KIND_XZ) {
		RUN_STREAM(&decoder->xz, transfer, lzma_code(&decoder->xz, LZMA_RUN));
		return step_of(status == LZMA_STREAM_END,
		               status == LZMA_OK || status == LZMA_BUF_ERROR);
	}
	if (decoder->kind == KIND_BZIP2) {
		RUN_STREAM(&decoder->bzip2, transfer, BZ2_bzDecompress(&decoder->bzip2));
		return step_of(status == BZ_STREAM_END, status == BZ_OK);
	}
	ZSTD_inBuffer in = {transfer->in, transfer->in_left, 0};
	ZSTD_outBuffer out = {transfer->out, transfer->out_left, 0};
	size_t hint = ZSTD_decompressStream(decoder->zstd, &out, &in);

	transfer->in_left -= in.pos;
	transfer->out_left -= out.pos;
	return step_of(hint == 0, !ZSTD_isError(hint));
}

/* Fills the buffer unless the data ends first. */
static size_t decoder_read(struct decoder *decoder, u8 *buffer, size_t capacity)
{
	size_t filled = 0;

	while (filled < capacity && decoder->last != STEP_ERROR) {
		struct bytes input = decoder->input;

		/* Parallel compressors write several streams in a row. */
		if (decoder->last == STEP_END) {
			if (kind_of(input) != decoder->kind)
				break;
			decoder_release(decoder);
			decoder_start(decoder, input);
		}
		/* Small steps, since zstd reports no output from a call that fails. */
		size_t offered = MIN(input.size, 16 * KIB), room = capacity - filled;
		struct transfer transfer = {input.data, buffer + filled, offered, room};

		decoder->last = run_library(decoder, &transfer);
		decoder->input = bytes_from(input, offered - transfer.in_left);
		filled += room - transfer.out_left;
		if (transfer.in_left == offered && transfer.out_left == room &&
		    decoder->last == STEP_MORE)
			break;
	}
	return filled;
}

struct bytes wrapped_head(struct bytes wrapped, u8 *room)
{
	SCOPED(decoder) struct decoder decoder;

	decoder_start(&decoder, wrapped);
	return (struct bytes){room, decoder_read(&decoder, room, KIND_HEAD_BYTES)};
}

enum kind wrapped_kind(struct bytes wrapped)
{
	u8 room[KIND_HEAD_BYTES];

	return kind_of(wrapped_head(wrapped, room));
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
		if (!spool_append(&spool, (struct bytes){buffer, size}, error))
			return false;
		if (expands_too_much(wrapped.size - decoder.input.size, spool.size))
			return FAIL(
				error,
				"expands more than %d times; decompress it first if that is right",
				LIMIT_EXPANSION);
	}
	*state = decoder.last == STEP_END    ? WRAPPING_WHOLE
	         : decoder.last == STEP_MORE ? WRAPPING_CUT
	                                     : WRAPPING_CORRUPT;
	return spool_finish(&spool, plain, error);
}
