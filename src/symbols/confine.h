/* Keeps a path that comes from a capture or from debug information inside one folder. */
#pragma once

#include "base/error.h"

/*
 * Where `path` leads if `root` is the root directory, with no link or ".." left in it. To be freed.
 * Null if it is too long or links form a loop. An empty root is this machine's own.
 * `links`, if not null, gets the paths of the links that were followed.
 */
char *confine_path(const char *root, const char *path, struct notes *links);
/* What follows `folder` in `path`, from its slash on; null if the path does not start with it. */
const char *path_below(const char *folder, const char *path);
