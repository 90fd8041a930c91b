/* The feature sections, which a file keeps after its data and a pipe sends as records. */
#pragma once

#include "perfdata/capture.h"

/* A damaged feature costs only its own facts, and leaves a note. Unknown ones are skipped. */
void feature_read(struct capture *capture, u64 feature, struct bytes section);

/* One entry of the build-id table, which is also the body of a pipe's record. */
bool feature_read_build_id(struct capture *capture, u16 misc, struct bytes body);
