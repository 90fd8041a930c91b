/* What a batch does with one input, and with the results that it merges. */
#pragma once

#include "base/json.h"
#include "cli/products.h"

/* Whether the batch writes it for each input. */
bool batch_wants(const struct settings *settings, const struct product *product);

/* `outputs` has a path for each wanted product. Returns the input's entry for the manifest. */
json_t *convert_input(struct session *session, const char *input, const string_vec *outputs);
/* Writes the sum of the pprof files to the file of --merge. */
bool merge_parts(struct session *session, const string_vec *parts);
/* The output of each input from which the merged profile is made. */
const struct product *product_to_merge(const struct settings *settings);
