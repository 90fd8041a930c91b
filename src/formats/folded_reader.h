/* Reads folded stacks, as other tools write them and as people then edit them. */
#pragma once

#include "formats/text_blocks.h"
#include "model/request.h"

/* A differential gives two events, "before" and "after". */
bool read_folded(const struct text_source *text, const struct request *request,
                 struct profile *profile, struct error *error);
