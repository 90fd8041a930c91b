/*
 * A capture from a feed is counted before its ending has come, which has the build ids, the names
 * of the events and the facts about the host. This is what is assumed meanwhile, and when that
 * cannot be done. The ingestion then checks the pass against the ending.
 */
#pragma once

#include "ingest/options.h"
#include "perfdata/capture.h"

/* False if the head of a capture that was just opened shows that it needs the whole file. */
bool streaming_is_possible(const struct capture *capture);
/* Whether a pass would rely on facts that cannot be guessed. `previous` may be null. */
bool streaming_needs_ending_first(const struct capture *capture, const struct capture *previous,
                                  const struct request *request,
                                  const struct symbol_options *symbols);
/* Sets the host, kernel and architecture to this machine's, unless the head speaks against that. */
void streaming_assume_host(struct capture *capture, const struct symbol_options *symbols);
