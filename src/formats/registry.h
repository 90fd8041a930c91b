/* The formats that hold stacks with names already, and which of them an input is in. */
#pragma once

#include "input/input.h"
#include "model/request.h"

/* For any input but a capture. Hands each of its profiles to the sink. Errors do not name it. */
bool read_named_stacks(const struct input *input, const struct request *request,
                       struct profile_sink *sink, struct error *error);
