/* The row of one input in the table of index.html. */
#pragma once

#include "batch/entry.h"

/* The gravest that applies. */
enum index_mark { MARK_GOOD, MARK_UNHEALTHY, MARK_RECOVERED, MARK_FAILED, MARK_COUNT };

struct index_row {
	char *cells; /* all but the path's, which depends on the other rows */
	char *host;
	enum index_mark mark;
	u64 samples;
	double cpu_seconds; /* 0 if unknown */
	bool is_cpu_estimated;
};

struct index_row index_row_of(const json_t *entry);
void index_row_release(struct index_row *row);
const char *index_mark_name(enum index_mark mark);
void add_cpu_time(struct text *out, double seconds, bool is_estimate);
