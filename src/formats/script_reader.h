/* Reads the text that perf script prints, with any choice of fields. */
#pragma once

#include "model/request.h"

bool looks_like_script(struct bytes text);
bool read_script(struct bytes text, const struct request *request, struct profile *profile,
                 struct error *error);
