/* Reads pprof's format, once it has been decompressed. */
#pragma once

#include "model/request.h"

/* Each sample type becomes an event. */
bool read_pprof(struct bytes data, const struct request *request, struct profile *profile,
                struct error *error);
