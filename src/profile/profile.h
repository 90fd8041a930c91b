/* The one model: named stacks and what they weigh. Readers fill it and formats write it. */
#pragma once

#include "base/intern.h"
#include "base/sort.h"
#include "profile/source.h"
#include "view/tree.h"

enum frame_kind {
	CODE_PROGRAM, /* also whatever text input does not mark as something else */
	CODE_LIBRARY,
	CODE_KERNEL,
	CODE_JIT,
	FRAME_GROUP,  /* the thread, or what else the stacks are grouped by */
	FRAME_MARKER, /* [truncated] */
	FRAME_FIELD,  /* the value of a tracepoint's field */
	FRAME_WAIT,   /* why a thread was off its CPU */
};

struct frame {
	u32 name, module; /* ids in the profile's strings; the module may be the empty string */
	u32 file, line;   /* 0 unless lines are kept; the file is an id in the strings */
	u32 location;     /* its id in the census plus one, if locations are kept */
	u8 kind;
	bool inlined;
	bool nameless; /* it stands for a module, or for nothing known */
};

/* One sample, for the views that need times. */
struct moment {
	u64 time, weight;
	u32 node, tid;
};

typedef VEC(struct moment) moment_vec;

struct profile {
	struct interner strings; /* all printable UTF-8 */
	VEC(struct frame) frames;
	struct index frame_index;
	struct tree tree;   /* its items are frames */
	moment_vec moments; /* in time order, if they were asked for */

	const char *event;       /* null if no input names one */
	const char *weight_name; /* of the field that is the weight, or null */
	enum unit unit;
	unsigned decimals;   /* weights are multiplied by ten to this power */
	bool counts_samples; /* false once an input has given only weights */
	bool has_marks;      /* an input had _[k] and the like, so folded output keeps them */
	bool is_reversed;    /* its stacks start at their leaves */
	const char *filters; /* as the user gave them, or null */
	VEC(struct source) sources;
};

#define WALL_EVENT "wall-time"
#define TRUNCATED_NAME "[truncated]"

void profile_init(struct profile *profile);
void profile_release(struct profile *profile);

/* Escapes what is not printable, and shortens what is absurdly long. */
u32 profile_string(struct profile *profile, struct bytes string);
/* The same, as a string that lasts as long as the profile; null for null. */
const char *profile_copy(struct profile *profile, const char *string);

#define EVERY_PERF_MAP "perf-*.map"
bool is_perf_map(const char *module);
/* Generated functions all get one module, or the same function would be apart in each process. */
u32 profile_frame(struct profile *profile, struct frame frame);
/* A frame that belongs to no module. */
u32 profile_plain_frame(struct profile *profile, struct bytes name, enum frame_kind kind);

/* Refuses an event or unit that cannot be added to what the profile holds. */
bool profile_accept_event(struct profile *profile, const char *event, enum unit unit,
                          struct error *error);
struct source *profile_add_source(struct profile *profile, const char *name);
struct amount profile_total(const struct profile *profile);
/* The sum over all sources. */
struct health profile_health(const struct profile *profile);
/* Sets `frames` to those of the stack that ends at the node, leaf first. */
void profile_path(const struct profile *profile, u32 node, id_vec *frames);
/* Each node's in the order of their frames. The tree is one over the profile's frames. */
struct children children_by_name(const struct profile *profile, const struct tree *tree);

struct indexed_module {
	const struct module_report *module;
	bool is_ambiguous;
};

/* The modules of all sources, by their short names. */
struct module_index {
	struct interner names;
	VEC(struct indexed_module) entries;
};

struct module_index module_index_of(const struct profile *profile);
void module_index_release(struct module_index *index);
/*
 * Null if no source lists it, or if several builds have that name. EVERY_PERF_MAP finds the
 * profile's perf map if it has only one.
 */
const struct module_report *module_index_find(const struct module_index *index, const char *name);
/* Their indexes, by thread and then by time. */
keyed_vec moments_by_thread(const struct profile *profile);
void profile_sort_moments(struct profile *profile);
/* The time that its samples span, added up over the sources; 0 if that is unknown. */
double profile_seconds(const struct profile *profile);
/* By name, then by all else: an order that does not depend on ids. */
int compare_frames(const struct profile *profile, u32 a, u32 b);

static inline const char *frame_name(const struct profile *profile, u32 frame)
{
	return interned(&profile->strings, profile->frames.items[frame].name);
}

static inline const char *frame_module(const struct profile *profile, u32 frame)
{
	return interned(&profile->strings, profile->frames.items[frame].module);
}

static inline bool frame_is_code(const struct frame *frame)
{
	return frame->kind < FRAME_GROUP;
}

/* Tells a library from a program by its name. */
enum frame_kind kind_of_user_module(struct bytes name);
