#include "input/file_set.h"

bool file_set_add(struct file_set *set, const struct stat *file)
{
	u64 identity[] = {file->st_dev, file->st_ino};
	size_t count = set->identities.strings.count;

	return intern(&set->identities, (struct bytes){(const u8 *)identity, sizeof(identity)}) ==
	       count;
}

bool file_set_has(const struct file_set *set, const struct stat *file)
{
	u64 identity[] = {file->st_dev, file->st_ino};

	return intern_find(&set->identities,
	                   (struct bytes){(const u8 *)identity, sizeof(identity)}) != NO_ID;
}

void file_set_release(struct file_set *set)
{
	interner_release(&set->identities);
}
