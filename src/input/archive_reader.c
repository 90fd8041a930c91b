#include "input/archive_reader.h"

#include "base/limits.h"

#define BLOCK_BYTES (256 * KIB)
#define RPM_MAGIC "\xed\xab\xee\xdb"
#define RPM_LEAD_BYTES 96
/* The start of a header, and each entry of its index. */
#define RPM_ROW_BYTES 16

static u64 big_endian(struct bytes field)
{
	u64 value = 0;

	for (size_t i = 0; i < field.size; i++)
		value = value << 8 | field.data[i];
	return value;
}

/* An rpm is a lead, two headers and a compressed cpio archive. Zeros pad the first header. */
static struct bytes rpm_payload(struct bytes rpm)
{
	struct bytes rest = bytes_from(rpm, RPM_LEAD_BYTES);

	while (bytes_start_with(rest, "\x8e\xad\xe8\x01")) {
		u64 rows = 1 + big_endian(bytes_slice(rest, 8, 4));

		rest = bytes_from(rest,
		                  rows * RPM_ROW_BYTES + big_endian(bytes_slice(rest, 12, 4)));
		while (rest.size && !rest.data[0])
			rest = bytes_from(rest, 1);
	}
	return rest;
}

static la_ssize_t read_block(struct archive *archive, void *context, const void **block)
{
	struct archive_reader *reader = context;

	(void)archive;
	*block = reader->block;
	return (la_ssize_t)decoder_read(reader->decoder, reader->block, BLOCK_BYTES);
}

void archive_reader_init(struct archive_reader *reader, struct bytes stored)
{
	struct archive *archive = archive_read_new();

	if (!archive)
		out_of_memory();
	archive_read_support_format_tar(archive);
	archive_read_support_format_ar(archive);
	archive_read_support_format_zip(archive);
	archive_read_support_format_cpio(archive);
	if (bytes_start_with(stored, RPM_MAGIC))
		stored = rpm_payload(stored);
	*reader = (struct archive_reader){archive, .stored_size = stored.size};
	if (!kind_is_compressed(kind_of(stored))) {
		reader->is_open =
			archive_read_open_memory(archive, stored.data, stored.size) == ARCHIVE_OK;
		return;
	}
	reader->decoder = decoder_create(stored);
	reader->block = alloc_resize(NULL, BLOCK_BYTES, 1);
	reader->is_open = archive_read_open(archive, reader, NULL, read_block, NULL) == ARCHIVE_OK;
}

void archive_reader_release(struct archive_reader *reader)
{
	archive_read_free(reader->archive);
	decoder_destroy(reader->decoder);
	free(reader->block);
}

u64 archive_reader_position(const struct archive_reader *reader)
{
	return (u64)archive_filter_bytes(reader->archive, 0);
}

/* libarchive takes a tar that stops between two members for whole. */
static bool lacks_end_marker(const struct archive_reader *reader)
{
	return (archive_format(reader->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
	       archive_reader_position(reader) ==
	               (u64)archive_read_header_position(reader->archive);
}

int archive_reader_next(struct archive_reader *reader, struct archive_entry **entry)
{
	if (!reader->is_open)
		return ARCHIVE_FATAL;
	int status = archive_read_next_header(reader->archive, entry);

	if (status == ARCHIVE_EOF && lacks_end_marker(reader)) {
		archive_set_error(reader->archive, 0, "the tar has no end marker");
		return ARCHIVE_FATAL;
	}
	return status == ARCHIVE_WARN ? ARCHIVE_OK : status;
}

enum wrapping_state archive_reader_finish(struct archive_reader *reader)
{
	if (!reader->decoder)
		return WRAPPING_WHOLE;
	for (u64 size = 0; decoder_read(reader->decoder, reader->block, BLOCK_BYTES);
	     size += BLOCK_BYTES)
		if (expands_too_much(reader->stored_size, size))
			return WRAPPING_CORRUPT;
	return decoder_state(reader->decoder);
}
