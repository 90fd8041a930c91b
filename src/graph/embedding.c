#include "graph/embedding.h"

#include <libdeflate.h>

#define DEFLATE_LEVEL 1
#define BYTES_PER_BASE64_LINE 720

void add_deflated(struct text *out, struct bytes plain)
{
	struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(DEFLATE_LEVEL);

	if (!deflater)
		out_of_memory();
	size_t room = libdeflate_zlib_compress_bound(deflater, plain.size);

	vec_reserve(out, room);
	out->count += libdeflate_zlib_compress(deflater, plain.data, plain.size,
	                                       out->items + out->count, room);
	libdeflate_free_compressor(deflater);
}

static char *put_base64_group(char *to, const u8 *three_bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	u32 group = (u32)three_bytes[0] << 16 | (u32)three_bytes[1] << 8 | three_bytes[2];

	to[0] = digits[group >> 18];
	to[1] = digits[group >> 12 & 63];
	to[2] = digits[group >> 6 & 63];
	to[3] = digits[group & 63];
	return to + 4;
}

void add_base64(struct text *out, struct bytes bytes)
{
	vec_reserve(out, 2 * bytes.size + 4);
	char *to = out->items + out->count;

	/* Mail and version control dislike very long lines. */
	for (; bytes.size; bytes = bytes_from(bytes, BYTES_PER_BASE64_LINE)) {
		size_t size = MIN(bytes.size, BYTES_PER_BASE64_LINE), rest = size % 3;

		for (size_t at = 0; at < size - rest; at += 3)
			to = put_base64_group(to, bytes.data + at);
		if (rest) {
			u8 padded[3] = {0};

			memcpy(padded, bytes.data + size - rest, rest);
			to = put_base64_group(to, padded);
			memset(to - (3 - rest), '=', 3 - rest);
		}
		if (size > BYTES_PER_BASE64_LINE - 3)
			*to++ = '\n';
	}
	out->count = (size_t)(to - out->items);
}
