/*
 * The outside of a .cfp: a series of zstd frames, of which other readers skip all but the blocks.
 *
 *	header (label block)... trailer
 */
#pragma once

#include "base/arena.h"
#include "base/blob.h"
#include "base/pool.h"
#include "base/spool.h"
#include "base/writer.h"
#include "formats/cfp.pb-c.h"

/* The numbers of their fields in a Block. A reader passes over any other. */
enum block_kind {
	BLOCK_SOURCE = 1,
	BLOCK_SUMMARY = 2,
	BLOCK_TABLES = 3,
	BLOCK_SAMPLES = 4,
};

#define FAIL_CORRUPT(error, what) FAIL(error, "is corrupt: %s", what)

/* The spool is as in cfp_writer_create(). */
struct block_writer *block_writer_create(struct writer *out, struct spool *spool,
                                         struct pool *pool);
/* The message may be freed afterwards. A failure shows in block_writer_check(). */
void block_writer_add(struct block_writer *writer, enum block_kind kind, Cfp__Block *block);
/* The same for the encoded File of one block. */
void block_writer_add_bytes(struct block_writer *writer, u32 kind, struct bytes message);
void block_writer_finish(struct block_writer *writer);
/* A failure to write is left to whoever owns the output. */
bool block_writer_check(const struct block_writer *writer, struct error *error);
void block_writer_destroy(struct block_writer *writer);

struct block_reader {
	const struct blob *blob;
	struct bytes file;
	struct bytes rest;  /* the labels and blocks that are still to come */
	struct bytes frame; /* of the current block */
	u32 kind;           /* likewise */
	u64 decoded_size;
	struct ZSTD_DCtx_s *zstd;
	struct text plain;
	struct arena messages;
	u64 message_size;
};

/* Checks the whole file against its trailer. Needs block_reader_release() even if it fails. */
bool block_reader_open(struct block_reader *reader, struct bytes file, const struct blob *blob,
                       struct error *error);
void block_reader_release(struct block_reader *reader);
/* Moves to the next block without decoding it. There must be some `rest`. */
bool block_reader_next(struct block_reader *reader, struct error *error);
/* The current block, which lasts until the next is decoded. Null on failure. */
const Cfp__Block *block_reader_decode(struct block_reader *reader, struct error *error);
