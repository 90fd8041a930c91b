/* Lists the instructions of a function of a capture, from the binary that named it. */
#pragma once

#include "ingest/ingestion.h"
#include "model/instructions.h"
#include "symbols/source_files.h"

/*
 * Of the function at a location of the capture's profile. `name` is for errors. `sources` has its
 * folders set, or is null if no source text is wanted.
 */
bool disassemble_function(const struct ingestion *ingestion, const struct location *location,
                          const char *name, struct source_files *sources,
                          struct instruction_list *list, struct error *error);
