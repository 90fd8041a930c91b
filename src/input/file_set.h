/* Files by device and inode, whatever their names are. All zeros is an empty set. */
#pragma once

#include <sys/stat.h>

#include "base/intern.h"

struct file_set {
	struct interner identities;
};

/* False if it was there already. */
bool file_set_add(struct file_set *set, const struct stat *file);
bool file_set_has(const struct file_set *set, const struct stat *file);
void file_set_release(struct file_set *set);
