/* How a view selects, groups and labels the samples of its profiles. */
#pragma once

#include "model/request.h"
#include "view/rules.h"

enum frame_detail { BY_FUNCTION, BY_MODULE, BY_LINE, BY_ADDRESS, BY_THREAD, BY_PACKAGE };
enum grouping {
	ROOT_THREAD,
	ROOT_PROCESS,
	ROOT_CPU,
	ROOT_CGROUP,
	ROOT_HOST,
	ROOT_EVENT,
	ROOT_NONE
};

/* What the user chose. */
struct view_options {
	struct query query;
	const struct rules *rules; /* null for none */
	const char *filters;       /* as the user gave them, for captions; or null */

	enum frame_detail detail;
	enum grouping root;
	bool with_pid, with_tid, with_addresses;
	bool hides_inlined, full_names;
	bool splits_unnamed; /* by their unwind ranges */

	/* To label as perf script does. */
	bool hides_cut_marker;
	bool keeps_method_chains;
	bool keeps_empty_thread_names;
	bool labels_by_file_name; /* [nft_ct.ko] and [[vdso]] rather than [nft_ct] and [vdso] */
};

/* Whether a frame may have a line or an address besides the name of its function. */
static inline bool labels_add_places(const struct view_options *options)
{
	return options->detail == BY_LINE || options->detail == BY_ADDRESS ||
	       options->with_addresses || options->splits_unnamed;
}

/* What the report that is made from the view needs, besides the tree. */
struct view_needs {
	bool samples;            /* each of them, in time order */
	bool threads;            /* and the thread of each */
	bool origins;            /* and its process and CPU; frames have their addresses */
	bool waits;              /* and whether it is a wait that a time range would cut */
	bool wakers;             /* and what ended it, if it is a wait */
	bool hosts;              /* each stack's weight on each host */
	bool slices;             /* each stack's weight in VIEW_SLICES parts of its source's time */
	bool runs;               /* instead of those, its weight in each source */
	bool lines;              /* frames have their file and line, and stay apart by them */
	bool locations;          /* frames at different addresses stay apart */
	bool other_events;       /* those of the query are counted too */
	bool processes;          /* the totals of each */
	bool outside_range;      /* it holds what the time range leaves out */
	bool aligned_recordings; /* unrelated recordings are moved to start together */
	bool unlike_sources;     /* no sum is shown, so sources may differ in event and unit */
};

#define VIEW_SLICES 24

/* What a reader must supply for such a view. It points into the options. */
struct request view_request(const struct view_options *options, struct view_needs needs);
