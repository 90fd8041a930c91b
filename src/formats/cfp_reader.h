/* Reads a .cfp, and decodes only the blocks that the request needs. */
#pragma once

#include "input/input.h"
#include "model/request.h"

/* Hands the sink one profile for each stored source. */
bool read_cfp(const struct input *input, const struct request *request, struct profile_sink *sink,
              struct error *error);
