/* How a profile is to be built from its inputs. */
#pragma once

#include "base/pool.h"
#include "profile/selection.h"
#include "symbols/store.h"

enum frame_detail { BY_FUNCTION, BY_MODULE, BY_LINE, BY_ADDRESS, BY_THREAD };

enum grouping { ROOT_THREAD, ROOT_PROCESS, ROOT_CPU, ROOT_CGROUP, ROOT_HOST, ROOT_NONE };

struct profile_options {
	const char *event; /* null for the default */
	bool every_event;  /* to find the files that they need; the sum means nothing */
	bool weigh_samples, off_cpu, wall;
	const char *weight_field, *where;
	string_vec fields;
	struct selection *selection; /* null if every thread is wanted */
	enum frame_detail detail;
	enum grouping root;
	bool with_pid, with_tid, with_addresses;
	bool no_inline, full_names, like_perf;
	bool keep_moments, count_processes;
	bool keep_lines;     /* frames carry their file and line, and stay apart by them */
	bool keep_locations; /* frames at different addresses stay apart */
};

/* Whether the options ask for what only a capture holds. */
static inline bool needs_capture(const struct profile_options *options)
{
	return options->off_cpu || options->wall || options->fields.count || options->where ||
	       options->weight_field || options->detail == BY_ADDRESS ||
	       options->root == ROOT_CGROUP;
}

/* What the inputs of a run share. */
struct resources {
	struct pool *pool;
	struct symbol_store *symbols;
	struct progress *progress;
};
