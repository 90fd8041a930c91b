/* The formats whose stacks have names already: the binary inputs, and the table of outputs. */
#pragma once

#include "formats/write_options.h"
#include "input/input.h"
#include "view/options.h"

/* For all but captures and text. Hands each of its profiles to the sink. Errors do not name it. */
bool read_named_stacks(const struct input *input, const struct request *request,
                       struct profile_sink *sink, struct error *error);

struct output_format {
	const char *name;
	bool (*write)(const struct view *view, const struct write_options *options,
	              struct writer *writer, struct error *error);
	struct view_needs needs;
};

/* Null for an unknown name. */
const struct output_format *find_output_format(const char *name);
