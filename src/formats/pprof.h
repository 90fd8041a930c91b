/* pprof's format: gzipped when we write it, and already plain when we read it. */
#pragma once

#include "base/writer.h"
#include "profile/options.h"
#include "profile/profile.h"

/* The label that holds a stack's root frame. */
#define PPROF_ROOT_LABEL "thread"
#define PPROF_HOST_COMMENT "host: "

bool write_pprof(const struct profile *profile, struct writer *writer, struct error *error);
/* Adds a source and its stacks to the profile. */
bool profile_add_pprof(struct profile *profile, const char *name, struct bytes data,
                       const struct profile_options *options, struct error *error);
