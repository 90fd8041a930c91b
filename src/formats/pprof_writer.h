/* Writes pprof's format, gzipped. */
#pragma once

#include "formats/write_options.h"

/* Fails if a weight has a fraction, or their sum needs 64 bits. */
bool write_pprof(const struct view *view, const struct write_options *options,
                 struct writer *writer, struct error *error);
