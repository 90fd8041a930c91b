/*
 * The useful members of a tar, zip, ar, deb or rpm archive, and of archives inside it. Members are
 * copied into one nameless spool: their names are only ever compared, never opened.
 */
#pragma once

#include "base/arena.h"
#include "base/blob.h"
#include "input/kind.h"
#include "input/streams.h"

struct member {
	const char *path; /* starts with a slash, as if the archive were the root */
	enum kind kind;
	u64 offset, size;
	i64 modified; /* seconds since 1970 */
};

struct unpacked {
	struct blob blob;
	struct arena paths;
	VEC(struct member) members;
	struct notes damage;
};

#define PACK_MANIFEST "coldflame-pack.json"

/*
 * `archive` may be compressed. Keeps captures, symbol files and a pack's manifest. A damaged
 * archive yields a note, its intact members, and what there is of a capture; a member that may have
 * failed a checksum is not intact. Only a lack of temporary space fails.
 */
bool archive_unpack(struct bytes archive, const struct spool_options *options,
                    struct unpacked *unpacked, struct error *error);
void unpacked_release(struct unpacked *unpacked);
/* Drops all but captures, when the archive itself came from bytes that failed a checksum. */
void unpacked_distrust(struct unpacked *unpacked);

static inline struct bytes member_bytes(const struct unpacked *unpacked,
                                        const struct member *member)
{
	return bytes_slice(unpacked->blob.bytes, member->offset, member->size);
}
