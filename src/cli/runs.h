/* The runs that an argument stands for: itself, what is in a folder, or a batch's outputs. */
#pragma once

#include "base/error.h"
#include "base/intern.h"

struct run_file {
	const char *path; /* to be read */
	const char *name; /* the same, or the path of the input from which a batch made it */
};

/* All zeros is an empty list. */
struct run_files {
	VEC(struct run_file) files;
	struct notes left_out; /* each names a file and the reason */
	struct interner strings;
};

/* Appends them in the order of their names. Fails if a folder has none. */
bool run_files_add(struct run_files *runs, const char *argument, struct error *error);
void run_files_release(struct run_files *runs);
