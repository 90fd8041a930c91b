/* An executable file as an architecture's functions see it, whoever has parsed it. */
#pragma once

#include "base/types.h"

struct code_section {
	const char *name; /* null if there is no such section */
	u64 address, entry_size;
	struct bytes bytes;
};

struct code_image {
	const void *file;
	bool swap; /* its byte order is not the host's */
	struct bytes (*bytes_at)(const void *file, u64 address);
	struct code_section (*section)(const void *file, const char *name);
};

/* An address in an image. */
struct code_site {
	struct code_image image;
	u64 address;
	u64 function_start;      /* 0 if no symbol covers the address */
	struct code_section plt; /* the section of PLT stubs that holds the address */
};

/* From the address to the end of its segment; empty if the file does not hold it. */
static inline struct bytes image_bytes_at(const struct code_image *image, u64 address)
{
	return image->bytes_at(image->file, address);
}

static inline struct code_section image_section(const struct code_image *image, const char *name)
{
	return image->section(image->file, name);
}

static inline bool site_is_in_plt(const struct code_site *site)
{
	return site->plt.name != NULL;
}
