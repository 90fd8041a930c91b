/*
 * Drops the known frames that no cut stack can need any more. Those of a thread that has ended
 * would otherwise make memory grow with the length of a capture.
 */
#pragma once

#include "ingest/pass.h"

/* Waits for the workers and prunes, if they have learnt enough since it last did. Only between
 * records. The joins are the same whenever it is called. */
void prune_known_frames(struct pass *pass, struct pool *pool);
