#include "input/kind.h"

#include "base/lines.h"

#define MAGIC(offset, literal, kind)                                                               \
	{                                                                                          \
		offset, literal, sizeof(literal) - 1, kind                                         \
	}

static const struct {
	size_t offset;
	const char *bytes;
	size_t size;
	enum kind kind;
} magics[] = {
	MAGIC(0, "PERFILE2", KIND_CAPTURE),
	MAGIC(0, "2ELIFREP", KIND_CAPTURE),
	MAGIC(0, "PERFFILE", KIND_CAPTURE),
	MAGIC(0, "ELIFFREP", KIND_CAPTURE),
	MAGIC(0, CFP_MAGIC, KIND_CFP),
	MAGIC(0, "\177ELF", KIND_ELF),
	MAGIC(0, "DTiJ", KIND_JITDUMP),
	MAGIC(0, "JiTD", KIND_JITDUMP),
	MAGIC(0, "\x1f\x8b\x08", KIND_GZIP),
	MAGIC(0, "\3757zXZ\0", KIND_XZ),
	MAGIC(0, "\x28\xb5\x2f\xfd", KIND_ZSTD),
	MAGIC(4, "1AY&SY", KIND_BZIP2),
	MAGIC(4, "\x17rE8P\x90", KIND_BZIP2), /* an empty stream */
	MAGIC(257, "ustar\0", KIND_ARCHIVE),
	MAGIC(257, "ustar  \0", KIND_ARCHIVE),
	MAGIC(0, "!<arch>\n", KIND_ARCHIVE),
	MAGIC(0, "PK\3\4", KIND_ARCHIVE),
	MAGIC(0, "\xed\xab\xee\xdb", KIND_ARCHIVE), /* rpm */
};

/* "address type name" or "address size name". */
static enum kind kind_of_symbol_line(struct bytes line)
{
	struct bytes address = take_word(&line), second = take_word(&line);
	size_t address_digits = address.size;
	u64 number;

	if (!take_hex(&address, &number) || address.size || !second.size || !trim(line).size)
		return KIND_TEXT;
	/* A size can be one letter too, but kallsyms pads addresses to the width of a word. */
	if (second.size == 1 && !is_digit(second.data[0]) &&
	    (address_digits == 16 || (address_digits == 8 && !strchr("cef", second.data[0]))))
		return KIND_KALLSYMS;
	return take_hex(&second, &number) && !second.size ? KIND_PERF_MAP : KIND_TEXT;
}

static bool looks_like_text(struct bytes head)
{
	size_t controls = 0;

	if (bytes_start_with(head, "\xff\xfe") || bytes_start_with(head, "\xfe\xff"))
		return true;
	for (size_t i = 0; i < head.size; i++)
		controls += head.data[i] < '\t' || (head.data[i] > '\r' && head.data[i] < 0x1b);
	return controls <= 2 + head.size / 32;
}

static bool take_varint(struct bytes *rest, u64 *value)
{
	*value = 0;
	for (unsigned shift = 0; rest->size && shift < 64; shift += 7) {
		u8 byte = rest->data[0];

		*rest = bytes_from(*rest, 1);
		*value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return !rest->size;
}

/* pprof has no magic, but each of its fields starts with a known number and type. */
static bool looks_like_pprof(struct bytes head)
{
	static const char with_length[] = "\x0a\x12\x1a\x22\x2a\x32\x5a\x6a",
			  numbers[] = "\x38\x40\x48\x50\x60\x68\x70\x78";
	bool has_message = false;

	for (u64 value; head.size;) {
		bool has_length = memchr(with_length, head.data[0], sizeof(with_length) - 1);

		if (!has_length && !memchr(numbers, head.data[0], sizeof(numbers) - 1))
			return false;
		head = bytes_from(head, 1);
		if (!take_varint(&head, &value))
			return false;
		/* No text has this byte, which starts the first field of most messages. */
		has_message |= has_length && bytes_start_with(head, "\x08");
		head = bytes_from(head, has_length ? value : 0);
	}
	return has_message;
}

enum kind kind_of(struct bytes head)
{
	head = bytes_slice(head, 0, KIND_HEAD_BYTES);
	if (!head.size)
		return KIND_EMPTY;
	for (size_t i = 0; i < COUNT_OF(magics); i++)
		if (bytes_equal(bytes_slice(head, magics[i].offset, magics[i].size),
		                (struct bytes){(const u8 *)magics[i].bytes, magics[i].size}))
			return magics[i].kind;
	/* A skippable frame, with which pzstd starts and the seekable format ends. */
	if ((head.data[0] & 0xf0) == 0x50 && bytes_start_with(bytes_from(head, 1), "\x2a\x4d\x18"))
		return KIND_ZSTD;
	if (looks_like_pprof(head))
		return KIND_PPROF;
	return looks_like_text(head) ? kind_of_symbol_line(take_line(&head)) : KIND_UNKNOWN;
}

size_t find_magic(enum kind kind, struct bytes bytes)
{
	size_t i = 0;

	while (i < COUNT_OF(magics) && magics[i].kind != kind)
		i++;
	if (i == COUNT_OF(magics) || bytes.size <= magics[i].offset)
		return bytes.size;
	struct bytes rest = bytes_from(bytes, magics[i].offset);
	const u8 *found = memmem(rest.data, rest.size, magics[i].bytes, magics[i].size);

	return found ? (size_t)(found - rest.data) : bytes.size;
}

struct bytes without_compression_suffix(struct bytes name)
{
	static const char *const suffixes[] = {".gz", ".xz", ".zst", ".bz2"};

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (bytes_end_with(name, suffixes[i]))
			return bytes_slice(name, 0, name.size - strlen(suffixes[i]));
	return name;
}
