/* A client of debuginfod servers. It is loaded on demand: its curl and TLS slow every start. */
#pragma once

#include "base/build_id.h"
#include "base/error.h"

struct debuginfod;

/* False in a static binary, which cannot load the library. */
bool debuginfod_is_built_in(void);

struct debuginfod *debuginfod_create(struct error *error);
void debuginfod_destroy(struct debuginfod *client);

/* The path of the file in the client's cache, to be freed; or null. Any thread may call. */
char *debuginfod_fetch(struct debuginfod *client, const struct build_id *id, bool debug_file,
                       struct error *why);
/* The last failure other than a server not having a file, or null. */
const char *debuginfod_failure(const struct debuginfod *client);
