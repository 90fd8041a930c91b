/* Turns what the user named (a file, a directory, an archive or "-") into plain bytes. */
#pragma once

#include <time.h>

#include "base/file_readers.h"
#include "base/folder.h"
#include "input/archive.h"
#include "input/feed.h"
#include "input/watched_file.h"

struct input_part {
	struct bytes bytes;
	const struct blob *blob; /* holds the bytes */
};

struct input {
	const char *path; /* as given */
	const char *name; /* for messages */
	enum kind kind;   /* KIND_CAPTURE, KIND_TEXT, KIND_PPROF or KIND_CFP */
	/* The file itself, then the data.N streams of a directory capture in the order of N. */
	VEC(struct input_part) parts;
	struct feed *feed; /* null unless the one part is only the head of this */
	const struct spool_options *options;
	char *folder;            /* where it lies; null for stdin */
	char *capture_directory; /* a directory capture's own folder, else null */
	struct unpacked archive; /* what came with the capture, if it was in an archive */
	struct timespec modified;
	struct notes damage;    /* in the wrapping */
	struct readers readers; /* of all its files */
	VEC(struct watched_file) files;
	VEC(struct blob *) blobs;
};

/* The input needs input_release() even if this fails. Errors do not name the input. */
bool input_open(const char *path, const struct spool_options *options, struct input *input,
                struct error *error);
/* The same, but a large capture or text that is compressed or in a pipe gets a feed. */
bool input_open_streamed(const char *path, const struct spool_options *options, struct pool *pool,
                         struct input *input, struct error *error);
/* Reads the feed to its end, and notes the damage that it met. It can still be rewound. */
bool input_finish_feed(struct input *input, struct error *error);
/* Makes the part the whole file, and ends the feed. Does nothing if there is none. */
bool input_unpack(struct input *input, struct error *error);
void input_release(struct input *input);
/* After reading: fails if a file of the input was rewritten since it was opened. */
bool input_is_unchanged(const struct input *input, struct error *error);

/* Any file, pipe or "-", as it is. */
bool blob_load(const char *path, const struct spool_options *options, struct blob *blob,
               struct error *error);
