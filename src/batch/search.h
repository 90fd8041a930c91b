/* Searches a batch's arguments for captures, and accounts for every other file that it meets. */
#pragma once

#include "base/intern.h"
#include "batch/batch.h"

/* Under the output directory: what a batch keeps for the runs after it. */
#define BATCH_STATE_FOLDER ".coldflame"

struct passed_file {
	const char *path, *reason;
	bool may_be_capture;
};

struct found_files {
	string_vec inputs; /* sorted, and each capture under one name */
	struct interner input_paths, other_paths, reasons;
	VEC(struct passed_file) passed_over;
};

/* Fails if there is no input. Needs found_files_release() even then. */
bool search_for_inputs(struct found_files *found, const struct batch *batch);
void found_files_release(struct found_files *found);

/* Names the first few files of each reason on standard error. */
void report_passed_over(const struct found_files *found, const struct batch *batch);

/* Whether the folder is one capture, as perf record --threads and --kcore write it. */
bool is_directory_capture(const char *path);
/* Such a stream is read with its header. */
bool is_stream_beside_header(const char *path);
