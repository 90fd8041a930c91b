/* What the name of a frame or the path of its module tells, where a format says nothing more. */
#pragma once

#include "model/profile.h"

/* A mapping whose symbols nobody can check. Its strings belong to the source. */
struct source_mapping mapping_from_path(struct source *source, struct bytes path);
/* Has only the mapping and what follows from it. `mapping` may be NO_ID. */
struct location location_in_mapping(const struct source *source, u32 mapping);

/* The kind of one of our own frames that are not code, such as [truncated]. */
enum frame_kind kind_from_name(struct bytes name, enum frame_kind otherwise);
/* Such as [unknown] or [libc.so.6], in place of a function's name. */
bool is_placeholder(struct bytes name, enum frame_kind kind);
/* The wait that a stack's last location stands for, or NOT_WAITING. */
enum wait_reason wait_reason_at(const struct profile *profile, u32 location);
