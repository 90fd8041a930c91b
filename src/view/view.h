/* The selected, grouped and labelled stacks of some profiles, which every report is made from. */
#pragma once

#include "base/pattern.h"
#include "base/sort.h"
#include "view/health.h"
#include "view/tree.h"

#define EVERY_PERF_MAP "perf-*.map"

struct frame {
	u32 name, module; /* ids in the view's strings; the module may be the empty string */
	u32 file, line;   /* 0 unless lines are kept; the file is an id in the strings */
	u32 location;     /* plus one: its id in the profile or in `addresses`, if either is kept */
	u32 function;     /* its name less the line or address that was added; 0 if none was */
	u8 kind;          /* an enum frame_kind */
	bool inlined;
	bool nameless; /* it stands for a module, or for nothing known */
};

/* Where a frame's code is, as perf script shows it. It has no padding, since it is interned. */
struct frame_address {
	u64 address, symbol_offset;
	u32 path; /* of its module: an id in the view's strings; 0 if it has none */
	u32 has_symbol;
};

/* Where a sample was taken. What is not known or not needed is NO_ID, but 0 for the thread. */
struct view_task {
	u32 name; /* of the thread: an id in the strings */
	u32 pid, tid, cpu;
	u32 is_wait; /* its weight is a length of time; 0 unless waits are needed */
	u32 waker;   /* of a wait, as waker_name() gives it; 0 unless wakers are needed */
};

#define TASK_MASK 0x7fffffffu

struct view_sample {
	u64 time, weight;
	u32 node;
	u32 task : 31; /* an id in the view's `tasks`, masked with TASK_MASK */
	u32 is_joined : 1;
};

/* What one host adds to a node's own amount. Equal pairs may recur. */
struct host_amount {
	u32 node;
	u32 host; /* an id in the view's strings; 0 if unknown */
	struct amount amount;
};

/* The weight of a stack in one of VIEW_SLICES parts of its source's time, or in one source. */
struct view_slice {
	u32 node, slice;
	u64 weight;
};

/* An event whose samples are counted beside the view's own, in the same tree. */
struct other_event {
	const char *name;
	enum unit unit;
	VEC(struct amount) own; /* by node; once the view is finished, there is one for each */
};

struct process_report {
	const char *name;
	u32 pid;
	struct amount amount;
};

/* Why a source adds nothing to a view. */
enum emptiness {
	NOT_EMPTY,
	EMPTY_NO_EVENT, /* the event has no samples */
	EMPTY_NO_MATCH, /* none passes the thread filter or the condition, or no wait ended */
};

/* What a view took from one source, as it was before any time range or rule. */
struct view_source {
	const struct source *source;
	u8 *event_roles;                  /* an enum event_role for each of its events */
	const struct source_event *event; /* the first that was chosen, or null */
	enum emptiness emptiness;
	bool shows_inlined; /* some frame of it is an inlined call */
	struct health health;
	module_report_vec modules;
	VEC(struct process_report) processes; /* the heaviest first, if they were asked for */
	u32 run;                              /* how many sources were read before it */
	bool is_out_of_range;                 /* the time range misses its recording */
	u64 excluded_time;                    /* by the time range */
};

struct view {
	struct interner strings; /* all printable UTF-8 */
	VEC(struct frame) frames;
	struct index frame_index;
	struct tree tree; /* its items are frames */
	u64_vec joined; /* by node, the part of its own weight whose stacks were joined; 0 past its
	                   end */

	VEC(struct view_sample) samples; /* in time order */
	u64 start_time;                  /* of all recordings, if they were aligned; else 0 */
	VEC(struct view_slice) slices;
	bool slices_are_runs;  /* each is a whole source, and they are in the order of reading */
	struct interner tasks; /* each a struct view_task */
	struct interner addresses; /* each a struct frame_address */
	VEC(struct host_amount) host_amounts;
	struct numbering host_keys; /* numbers those by node and host while the view is built */

	VEC(struct other_event) others;

	const char *event;       /* null if no source names one */
	const char *weight_name; /* of the field that is the weight, or null */
	const char *unit_name;   /* such as "bytes", or null */
	enum unit unit;
	unsigned decimals;     /* weights are multiplied by ten to this power */
	bool counts_samples;   /* false if a source gives only weights */
	bool has_marks;        /* a source had _[k] and the like, so folded output keeps them */
	bool has_split_frames; /* some nameless frame is called after its unwind range */
	bool is_reversed;      /* its stacks start at their leaves */
	const char *filters;   /* as the user gave them, now or when a source was stored; or null */
	VEC(bool) rule_has_matched;
	u64_vec dropped_by_leaf; /* the weight that the rules dropped, by its innermost frame */

	/* By name, so that the order of the inputs changes nothing. The sources are borrowed. */
	VEC(struct view_source) sources;
};

void view_init(struct view *view);
void view_release(struct view *view);

/* Escapes what is not printable, and shortens what is absurdly long. */
static inline u32 view_string(struct view *view, struct bytes string)
{
	return intern_printable(&view->strings, string);
}

/* The same, as a string that lasts as long as the view; null for null. */
const char *view_copy(struct view *view, const char *string);

bool is_perf_map(const char *module);
/* Generated functions all get one module, or the same function would be apart in each process. */
u32 view_frame(struct view *view, struct frame frame);
/* A frame that belongs to no module. */
u32 view_plain_frame(struct view *view, struct bytes name, enum frame_kind kind);

struct amount view_total(const struct view *view);
/* The sum over all sources. */
struct health view_health(const struct view *view);
/* The time that a source's samples span, less what the time range left out; 0 if unknown. */
double view_source_seconds(const struct view_source *source);
/* Added up over the sources. */
double view_seconds(const struct view *view);
/* When the earliest source started, since 1970; 0 if none says. */
u64 view_wall_clock(const struct view *view);
/* Or "several hosts"; null if the first source names none. */
const char *view_host(const struct view *view);
/* Whether every source that adds to it has that set of enum source_content. */
bool view_has(const struct view *view, unsigned content);
/* Whether it has nothing but waits, each of which was measured rather than sampled. */
bool view_is_measured(const struct view *view);
/* A source that has inlined frames, or null. */
const struct source *view_source_with_inlined(const struct view *view);
/* Text of perf script that has none, as perf gives them only for DWARF stacks; or null. */
const struct source *view_text_without_inlined(const struct view *view);
/* For messages: the name of the first source, and how many more there are. */
void add_view_name(const struct view *view, bool as_path, struct text *name);

/* Puts that name before the message, and returns false. */
bool fail_about_view(const struct view *view, struct error *error);

/* Sets `frames` to those of the stack that ends at the node, leaf first. */
void view_path(const struct view *view, u32 node, id_vec *frames);
/* Each node's in the order of their frames. The tree is one over the view's frames. */
struct children children_by_name(const struct view *view, const struct tree *tree);
/* Their indexes, by thread and then by time. */
keyed_vec samples_by_thread(const struct view *view);
/* By name, then by all else: an order that does not depend on ids. */
int compare_frames(const struct view *view, u32 a, u32 b);
/* The same for sorting an array of ids. */
int compare_frame_ids(const void *left, const void *right, void *view);

static inline const char *frame_name(const struct view *view, u32 frame)
{
	return interned(&view->strings, view->frames.items[frame].name);
}

static inline const char *frame_module(const struct view *view, u32 frame)
{
	return interned(&view->strings, view->frames.items[frame].module);
}

/* Its name, with or without the line or address that was added to it. */
bool frame_matches(const struct view *view, const struct frame *frame, struct pattern *pattern);

struct view_task sample_task(const struct view *view, const struct view_sample *sample);
/* By thread: an order that does not depend on ids. */
int compare_tasks(const struct view *view, const struct view_task *a, const struct view_task *b);
/* Of a view with origins. All zero for a frame that is not at one address. */
struct frame_address frame_address(const struct view *view, u32 frame);

static inline bool frame_is_code(const struct frame *frame)
{
	return frame->kind < FRAME_GROUP;
}

/* Code of a shared object or the vdso, whether or not it is inlined or has a name. */
static inline bool frame_is_library(const struct frame *frame)
{
	return frame->kind == CODE_LIBRARY;
}
