/* Lists the instructions of a function of a capture, from the binary that named it. */
#pragma once

#include "ingest/load.h"
#include "model/instructions.h"
#include "symbols/source_files.h"

/*
 * Of the function at a location of the input's profile. `name` is for errors. `sources` has its
 * folders set, or is null if no source text is wanted. Damage to the files is added to the
 * profile's warnings.
 */
bool disassemble_function(const struct open_capture *capture, struct profile *profile,
                          const struct location *location, const char *name,
                          struct source_files *sources, struct instruction_list *list,
                          struct error *error);
/* Fills in the rows' source text. */
void add_source_text(struct source_files *sources, struct instruction_list *list);
