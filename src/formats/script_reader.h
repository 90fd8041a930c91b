/* Reads the text that perf script prints, with any choice of fields. */
#pragma once

#include "formats/script_scanner.h"
#include "formats/text_blocks.h"
#include "model/request.h"

bool read_script(const struct text_source *text, struct script_layout layout,
                 const struct request *request, struct profile *profile, struct error *error);
