/* Fills in what a source says of its capture besides the samples. */
#pragma once

#include "ingest/location_index.h"

/* The kernel numbers events anew for each recording, so equal ids on one host mean one. */
u64 recording_id_of(const struct capture *capture);
/* What the feature sections say, the names of the events included. It may be called again. */
void describe_header(const struct capture *capture, struct source *source);
/* That, and the events. */
void describe_recording(const struct capture *capture, struct source *source);
struct source_mapping describe_mapping(const struct capture *capture, const struct binding *binding,
                                       struct source *source);
/* Returns the mapping of each module that has an address in the index, to be freed. */
u32 *describe_mappings(const struct capture *capture, const struct location_index *index,
                       struct source *source);
/* For a page that is to hold source text. `binding` may be null. */
void describe_source_access(const struct resolver *resolver, const struct capture *capture,
                            const struct binding *binding, struct source_mapping *mapping);
/* `image` is null if the capture does not map the kernel. */
void describe_kernel(const struct capture *capture, const struct module *image,
                     struct source *source);
/* After the naming, which is when damage to symbol files shows. */
void describe_symbol_search(const struct location_index *index, const struct resolver *resolver,
                            struct source *source);
/* Why a capture might have no samples at all. `damage` is what the pass found. */
const char *explain_no_samples(const struct capture *capture, const struct notes *damage,
                               struct source *source);
