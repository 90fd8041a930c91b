/* Reads an input that is text: perf script's, or else folded stacks. */
#pragma once

#include "formats/text_blocks.h"
#include "input/input.h"
#include "model/request.h"

/* Hands the profile to the sink. Errors do not name the input. */
bool read_text_input(struct input *input, const struct request *request, struct pool *pool,
                     struct profile_sink *sink, struct error *error);
/* The same without an input or a sink. */
bool read_text(const struct text_source *text, const struct request *request,
               struct profile *profile, struct error *error);
