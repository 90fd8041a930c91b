/* Writes profiles as a .cfp. The bytes depend on what they hold, and never on their ids. */
#pragma once

#include "base/pool.h"
#include "base/writer.h"
#include "formats/cfp_excerpt.h"

/* Unless `spool` is null, the start of a large file is moved there from the memory of `out`. */
struct cfp_writer *cfp_writer_create(struct writer *out, struct spool *spool, struct pool *pool);
/* One source, read with request_everything(). The profile may be freed afterwards. */
bool cfp_writer_add(struct cfp_writer *writer, const struct profile *profile,
                    struct cfp_excerpt excerpt, struct error *error);
/* A failure to write is left in `out`. */
bool cfp_writer_finish(struct cfp_writer *writer, struct error *error);
void cfp_writer_destroy(struct cfp_writer *writer);
