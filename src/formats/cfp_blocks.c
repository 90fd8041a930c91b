#include "formats/cfp_blocks.h"

#include <endian.h>
#include <libdeflate.h>
#include <zstd.h>

#include "base/cursor.h"
#include "base/limits.h"
#include "input/kind.h"

#define FORMAT_VERSION 1
#define LABEL_MAGIC 0x184d2a5d
#define TRAILER_MAGIC 0x184d2a5e
#define LABEL_CONTENT_BYTES 8
#define TRAILER_CONTENT_BYTES 12
#define TRAILER_BYTES (8 + TRAILER_CONTENT_BYTES)
#define COMPRESSION_LEVEL 3
#define BLOCKS_IN_FLIGHT 4
#define MOST_BYTES_IN_MEMORY (4 * MIB)
#define BYTES_CHECKED_AT_ONCE MIB
#define BYTES_GIVEN_BACK_AT_ONCE (4 * MIB)

struct compression {
	struct task task;
	ZSTD_CCtx *zstd;
	u32 kind;
	bool is_in_use;
	struct text plain, frame;
};

struct block_writer {
	struct writer *out;
	struct spool *spool;
	struct pool *pool;
	struct compression ring[BLOCKS_IN_FLIGHT];
	size_t next;
	u64 size;
	u32 checksum;
	bool has_oversized_block, has_spool_failed;
	struct error spool_error;
};

static void put_bytes(struct block_writer *writer, struct bytes bytes)
{
	writer->size += bytes.size;
	writer->checksum = libdeflate_crc32(writer->checksum, bytes.data, bytes.size);
	text_add_bytes(&writer->out->text, bytes);
}

static void put_u32(struct block_writer *writer, u32 value)
{
	value = htole32(value);
	put_bytes(writer, (struct bytes){(const u8 *)&value, sizeof(value)});
}

static void compress_block(struct task *task, unsigned worker)
{
	struct compression *block = (struct compression *)task;

	(void)worker;
	block->frame.count = 0;
	vec_reserve(&block->frame, ZSTD_compressBound(block->plain.count));
	block->frame.count = ZSTD_compress2(block->zstd, block->frame.items, block->frame.capacity,
	                                    block->plain.items, block->plain.count);
	if (ZSTD_isError(block->frame.count))
		out_of_memory();
}

struct block_writer *block_writer_create(struct writer *out, struct spool *spool, struct pool *pool)
{
	struct block_writer *writer = NEW(struct block_writer);

	*writer = (struct block_writer){out, spool, pool};
	for (struct compression *block = writer->ring; block < writer->ring + BLOCKS_IN_FLIGHT;
	     block++) {
		*block =
			(struct compression){.task.run = compress_block, .zstd = ZSTD_createCCtx()};
		if (!block->zstd)
			out_of_memory();
		ZSTD_CCtx_setParameter(block->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
		ZSTD_CCtx_setParameter(block->zstd, ZSTD_c_checksumFlag, 1);
	}
	put_bytes(writer, (struct bytes){(const u8 *)CFP_MAGIC, sizeof(CFP_MAGIC) - 1});
	put_u32(writer, FORMAT_VERSION);
	return writer;
}

static void drain(struct block_writer *writer)
{
	struct text *text = &writer->out->text;

	if (!writer->spool) {
		writer_drain(writer->out);
	} else if (text->count > MOST_BYTES_IN_MEMORY) {
		if (!writer->has_spool_failed)
			writer->has_spool_failed = !spool_append(writer->spool, text_bytes(text),
			                                         &writer->spool_error);
		text->count = 0;
	}
}

/* Writes out the oldest block of the ring, and returns its place. */
static struct compression *retire_block(struct block_writer *writer)
{
	struct compression *block = &writer->ring[writer->next++ % BLOCKS_IN_FLIGHT];

	pool_wait(writer->pool, &block->task);
	if (block->is_in_use) {
		put_u32(writer, LABEL_MAGIC);
		put_u32(writer, LABEL_CONTENT_BYTES);
		put_u32(writer, block->kind);
		put_u32(writer, (u32)block->frame.count);
		put_bytes(writer, text_bytes(&block->frame));
		drain(writer);
	}
	block->is_in_use = false;
	block->plain.count = 0;
	return block;
}

static void submit_block(struct block_writer *writer, struct compression *block, u32 kind)
{
	writer->has_oversized_block |= block->plain.count > LIMIT_CFP_BLOCK_BYTES;
	block->kind = kind;
	block->is_in_use = true;
	pool_submit(writer->pool, &block->task);
}

void block_writer_add(struct block_writer *writer, enum block_kind kind, Cfp__Block *message)
{
	struct compression *block = retire_block(writer);
	Cfp__File file = CFP__FILE__INIT;

	file.n_blocks = 1;
	file.blocks = &message;
	vec_reserve(&block->plain, cfp__file__get_packed_size(&file));
	block->plain.count = cfp__file__pack(&file, (u8 *)block->plain.items);
	submit_block(writer, block, kind);
}

void block_writer_add_bytes(struct block_writer *writer, u32 kind, struct bytes message)
{
	struct compression *block = retire_block(writer);

	text_add_bytes(&block->plain, message);
	submit_block(writer, block, kind);
}

void block_writer_finish(struct block_writer *writer)
{
	for (size_t i = 0; i < BLOCKS_IN_FLIGHT; i++)
		retire_block(writer);
	u64 file_size = writer->size + TRAILER_BYTES;

	put_u32(writer, TRAILER_MAGIC);
	put_u32(writer, TRAILER_CONTENT_BYTES);
	put_u32(writer, (u32)file_size);
	put_u32(writer, (u32)(file_size >> 32));
	put_u32(writer, writer->checksum);
}

bool block_writer_check(const struct block_writer *writer, struct error *error)
{
	if (writer->has_spool_failed) {
		*error = writer->spool_error;
		return false;
	}
	return !writer->has_oversized_block ||
	       FAIL(error, "cannot be stored: a part of it is larger than %d MiB",
	            (int)(LIMIT_CFP_BLOCK_BYTES / MIB));
}

void block_writer_destroy(struct block_writer *writer)
{
	for (struct compression *block = writer->ring; block < writer->ring + BLOCKS_IN_FLIGHT;
	     block++) {
		pool_wait(writer->pool, &block->task);
		ZSTD_freeCCtx(block->zstd);
		text_release(&block->plain);
		text_release(&block->frame);
	}
	free(writer);
}

/* A page fault also maps the pages around it, some of which were given back already. */
static void give_back_before(const struct blob *blob, struct bytes file, u64 end)
{
	u64 size = MIN(end, BYTES_GIVEN_BACK_AT_ONCE);

	blob_give_back(blob, bytes_slice(file, end - size, size));
}

static u32 checksum_of(struct bytes bytes, const struct blob *blob)
{
	u32 checksum = 0;

	for (u64 at = 0; at < bytes.size; at += BYTES_CHECKED_AT_ONCE) {
		struct bytes part = bytes_slice(bytes, at, BYTES_CHECKED_AT_ONCE);

		checksum = libdeflate_crc32(checksum, part.data, part.size);
		give_back_before(blob, bytes, at + part.size);
	}
	return checksum;
}

bool block_reader_open(struct block_reader *reader, struct bytes file, const struct blob *blob,
                       struct error *error)
{
	struct cursor cursor = cursor_over(file, HOST_IS_BIG_ENDIAN);

	*reader = (struct block_reader){blob, file, .zstd = ZSTD_createDCtx()};
	if (!reader->zstd)
		out_of_memory();
	cursor_take(&cursor, sizeof(CFP_MAGIC) - 1);
	u32 version = cursor_u32(&cursor);

	if (!cursor.overrun && version != FORMAT_VERSION)
		return FAIL(error,
		            "is a stored profile of version %u, and this coldflame reads only "
		            "version %d",
		            version, FORMAT_VERSION);
	reader->rest = cursor_take(&cursor, cursor.left - MIN(cursor.left, TRAILER_BYTES));
	if (cursor_u32(&cursor) != TRAILER_MAGIC || cursor_u32(&cursor) != TRAILER_CONTENT_BYTES ||
	    cursor.left != TRAILER_CONTENT_BYTES)
		return FAIL(error, "is cut short, or has something else at its end");
	if (cursor_u64(&cursor) != file.size)
		return FAIL_CORRUPT(error, "it is not as long as when it was written");
	if (cursor_u32(&cursor) != checksum_of(bytes_slice(file, 0, file.size - sizeof(u32)), blob))
		return FAIL_CORRUPT(error, "its checksum is wrong");
	return true;
}

void block_reader_release(struct block_reader *reader)
{
	ZSTD_freeDCtx(reader->zstd);
	text_release(&reader->plain);
	arena_release(&reader->messages);
}

bool block_reader_next(struct block_reader *reader, struct error *error)
{
	struct cursor cursor = cursor_over(reader->rest, HOST_IS_BIG_ENDIAN);

	give_back_before(reader->blob, reader->file, (u64)(reader->rest.data - reader->file.data));
	if (cursor_u32(&cursor) != LABEL_MAGIC || cursor_u32(&cursor) != LABEL_CONTENT_BYTES)
		return FAIL_CORRUPT(error, "a block has no label");
	reader->kind = cursor_u32(&cursor);
	reader->frame = cursor_take(&cursor, cursor_u32(&cursor));
	reader->rest = (struct bytes){cursor.at, cursor.left};
	return !cursor.overrun || FAIL_CORRUPT(error, "a block goes past the end");
}

/* Two bytes can stand for a message of hundreds, so what a block decodes to is bounded too. */
static void *allocate(void *context, size_t size)
{
	struct block_reader *reader = context;

	reader->message_size = saturating_add(reader->message_size, size);
	if (reader->message_size > LIMIT_CFP_DECODED_BYTES)
		return NULL;
	return arena_alloc(&reader->messages, size);
}

static void leave_to_arena(void *context, void *memory)
{
	(void)context;
	(void)memory;
}

static bool decompress_block(struct block_reader *reader, struct error *error)
{
	struct bytes frame = reader->frame;
	u64 size = ZSTD_getFrameContentSize(frame.data, frame.size);

	if (size > LIMIT_CFP_BLOCK_BYTES)
		return FAIL(error, "is corrupt: a block does not state a size of at most %d MiB",
		            (int)(LIMIT_CFP_BLOCK_BYTES / MIB));
	reader->plain.count = 0;
	vec_reserve(&reader->plain, (size_t)size);
	if (ZSTD_decompressDCtx(reader->zstd, reader->plain.items, (size_t)size, frame.data,
	                        frame.size) != size)
		return FAIL_CORRUPT(error, "a block cannot be decompressed");
	reader->plain.count = (size_t)size;
	return true;
}

const Cfp__Block *block_reader_decode(struct block_reader *reader, struct error *error)
{
	ProtobufCAllocator allocator = {allocate, leave_to_arena, reader};

	arena_release(&reader->messages);
	reader->message_size = 0;
	if (!decompress_block(reader, error))
		return NULL;
	const Cfp__File *file =
		cfp__file__unpack(&allocator, reader->plain.count, (const u8 *)reader->plain.items);

	reader->decoded_size += MAX(reader->message_size, reader->plain.count);
	if (expands_too_much(reader->file.size, reader->decoded_size))
		error_set(error, "is corrupt: it expands more than %d times", LIMIT_EXPANSION);
	else if (!file || file->n_blocks != 1)
		error_set(error, "is corrupt: a block cannot be decoded");
	else
		return file->blocks[0];
	return NULL;
}
