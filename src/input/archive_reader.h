/* libarchive's reader over bytes in memory, with our own decoder for any compression. */
#pragma once

#include <archive.h>

#include "input/unwrap.h"

/* Must not move once it is initialised. */
struct archive_reader {
	struct archive *archive;
	struct decoder *decoder; /* null if the archive is not compressed */
	u8 *block;
	u64 stored_size;
	bool is_open;
};

void archive_reader_init(struct archive_reader *reader, struct bytes stored);
void archive_reader_release(struct archive_reader *reader);

/* ARCHIVE_OK, ARCHIVE_EOF, or anything else for damage. */
int archive_reader_next(struct archive_reader *reader, struct archive_entry **entry);
/* How much of the decompressed archive has been consumed. */
u64 archive_reader_position(const struct archive_reader *reader);
/* Decodes what follows the last entry, so as to reach the checksum. */
enum wrapping_state archive_reader_finish(struct archive_reader *reader);
