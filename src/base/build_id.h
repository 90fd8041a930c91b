/* The identity of one build of a binary. */
#pragma once

#include "base/lines.h"

/* perf keeps no more of a longer id. */
#define BUILD_ID_MAX 20

/* Zero-padded; a size of 0 means that there is none. */
struct build_id {
	u8 bytes[BUILD_ID_MAX];
	u8 size;
};

struct build_id_text {
	char hex[2 * BUILD_ID_MAX + 1];
};

struct build_id build_id_of(struct bytes bytes);
/* Empty unless all of `hex` is an id. */
struct build_id build_id_parse(struct bytes hex);
struct build_id_text build_id_text(const struct build_id *id);

/* Sizes are not compared: an old perf pads short ids with zeros and does not record their size. */
static inline bool build_id_matches(const struct build_id *a, const struct build_id *b)
{
	return a->size && b->size && memcmp(a->bytes, b->bytes, BUILD_ID_MAX) == 0;
}
