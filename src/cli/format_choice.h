/* Which format a command writes, and what the name of an output promises. */
#pragma once

#include "cli/settings.h"

/* The format that was asked for, else the one that -o's name ends in, else the command's first. */
struct bytes chosen_format(const struct settings *settings);
/* The format of `batch --merge PATH`. */
const char *merge_format(const char *path);

/* The suffix of the path if it is that of another format, else null. */
const char *misleading_suffix(const char *path, struct bytes format);
/* Whether it has the suffix of a format that holds no capture. */
bool is_named_like_result(const char *path);
