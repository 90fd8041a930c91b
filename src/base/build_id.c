#include "base/build_id.h"

#define SHORTEST_ID 4

struct build_id build_id_of(struct bytes bytes)
{
	struct build_id id = {0};
	size_t size = MIN(bytes.size, BUILD_ID_MAX);

	/* perf writes zeros for a file that has no id. */
	for (size_t i = 0; i < size; i++) {
		id.bytes[i] = bytes.data[i];
		if (id.bytes[i])
			id.size = (u8)size;
	}
	return id;
}

struct build_id build_id_parse(struct bytes hex)
{
	u8 bytes[BUILD_ID_MAX];
	size_t size = hex.size / 2;

	if (hex.size % 2 || size < SHORTEST_ID || size > BUILD_ID_MAX)
		return (struct build_id){0};
	for (size_t i = 0; i < size; i++) {
		int high = hex_digit(hex.data[2 * i]), low = hex_digit(hex.data[2 * i + 1]);

		if (high < 0 || low < 0)
			return (struct build_id){0};
		bytes[i] = (u8)(high << 4 | low);
	}
	return build_id_of((struct bytes){bytes, size});
}

struct build_id_text build_id_text(const struct build_id *id)
{
	struct build_id_text text = {0};

	for (size_t i = 0; i < id->size; i++) {
		text.hex[2 * i] = "0123456789abcdef"[id->bytes[i] >> 4];
		text.hex[2 * i + 1] = "0123456789abcdef"[id->bytes[i] & 15];
	}
	return text;
}
