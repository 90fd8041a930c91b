/* Keeps in a source what the search for symbols needs of its capture, and gives that back. */
#pragma once

#include "machine/module.h"
#include "model/source.h"

enum mapping_kind mapping_kind_of(const struct module *module);
struct mapping_origin origin_of(const struct capture *capture, const struct module *module,
                                struct source *source);

/* A capture with only the facts of its header. It borrows the source's strings. */
struct recalled_capture {
	struct input input; /* borrows from the stored profile's, and has the capture's date */
	struct capture capture;
	struct module_table modules;       /* numbered as the source's mappings are */
	const struct module *kernel_image; /* or null */
};

/* It must stay in place. */
void recall_capture(struct recalled_capture *recalled, const struct input *input,
                    const struct source *source);
void recalled_capture_release(struct recalled_capture *recalled);
