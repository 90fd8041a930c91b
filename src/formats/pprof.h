/* pprof's format: gzipped when we write it, and already plain when we read it. */
#pragma once

#include "base/writer.h"

#include "view/view.h"

/* The label that holds a stack's root frame. */
#define PPROF_ROOT_LABEL "thread"
#define PPROF_HOST_COMMENT "host: "

bool write_pprof(const struct view *view, struct writer *writer, struct error *error);
