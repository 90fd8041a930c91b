/* Who besides its owner may read a file, so that a copy can be kept from everyone else. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

/* All zeros is nobody. */
struct readers {
	gid_t group;
	bool group_reads, others_read;
};

#define EVERY_READER ((struct readers){.group_reads = true, .others_read = true})

static inline bool is_everyone(struct readers readers)
{
	return readers.group_reads && readers.others_read;
}

/* For a folder, those who may enter it. Only a regular file or a folder has any. */
struct readers readers_of(int fd);
/* Those who are in both. */
struct readers readers_in_common(struct readers a, struct readers b);
/* `mode` less what would open the file `fd` to anyone who is not among `readers`. */
mode_t mode_for_readers(int fd, mode_t mode, struct readers readers);
/* Takes that from the mode of a regular file that someone else opened for us. */
bool restrict_to_readers(int fd, struct readers readers, struct error *error);
