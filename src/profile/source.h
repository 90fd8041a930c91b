/* What is known about one input of a profile, and how far it can be trusted. */
#pragma once

#include "base/error.h"
#include "symbols/binding.h"
#include "unwind/walk.h"
#include "view/tree.h"

enum unit {
	UNIT_UNKNOWN, /* as in folded text */
	UNIT_SAMPLES,
	UNIT_NANOSECONDS,
	UNIT_EVENTS,
};

/* It would be shown as 0.0%. */
#define NEGLIGIBLE_SHARE 0.0005

/* All but the weights, `lost` and `recorded` count samples that are in the profile. */
struct health {
	u64 weight;
	u64 unnamed; /* the weight whose leaf has no name */
	u64 samples;
	u64 unresolved;
	u64 cut, cut_by[WALK_END_COUNT];
	u64 guessed;
	u64 system_leaves;  /* nameless leaves in stripped system code, where they are few enough to
	                       be ordinary */
	u64 short_chains;   /* of frame pointers, known to stop short of an entry point */
	u64 recorded, lost; /* of every event */
	u64 throttled;
	bool recovered; /* set only in the sum over a profile's sources */
};

struct event_report {
	const char *name;
	struct amount amount;
	enum unit unit;
	enum stack_method stacks;
	u32 stack_bytes;
	u64 period;
	bool by_frequency, chosen, is_dummy;
	const char *fields; /* of a tracepoint, separated by spaces; else null */
};

struct module_report {
	const char *path, *name;
	const char *file;   /* that gave the names, or null */
	const char *reason; /* why none did, or null */
	struct build_id id;
	enum module_kind kind;
	enum module_status status;
	u64 samples;           /* with any frame in it */
	u64 self_samples;      /* with the leaf in it */
	u64 unresolved;        /* because of it */
	u64 unnamed;           /* the weight of its leaves that have no name */
	u64 cut, short_chains; /* that end in it */
};

struct process_report {
	const char *name;
	u32 pid;
	struct amount amount;
};

/* Strings belong to the profile. What an input does not say is null or 0. */
struct source {
	const char *name, *path, *format;
	const char *host, *kernel, *arch, *perf_version, *cpu_model, *command;
	u32 cpus;
	u64 first_time, last_time; /* of its samples, on the capture's clock */
	u64 wall_clock;            /* at `first_time`, since 1970 */
	u64 excluded_time;         /* by --time */
	u64 file_time;             /* when the file was last changed, since 1970 */
	VEC(struct event_report) events;
	VEC(struct module_report) modules;    /* most samples first */
	VEC(struct process_report) processes; /* likewise */
	struct health health;
	struct notes damage;   /* what was recovered from */
	struct notes warnings; /* other than about health */
	struct notes trace;    /* every symbol file tried */
};

void source_release(struct source *source);
/* The first of the events that are in the profile, or null. */
const struct event_report *source_event(const struct source *source);
void health_add(struct health *to, const struct health *health);
void health_add_weight(struct health *health, u64 weight, bool leaf_has_name);
const char *unit_name(enum unit unit);

static inline double health_lost_share(const struct health *health)
{
	return share_of(health->lost, saturating_add(health->recorded, health->lost));
}

static inline double health_unnamed_share(const struct health *health)
{
	return share_of(health->unnamed, health->weight);
}

static inline double health_short_share(const struct health *health)
{
	return share_of(health->short_chains, health->samples);
}

static inline double source_seconds(const struct source *source)
{
	return (double)(source->last_time - source->first_time - source->excluded_time) /
	       (double)NS_PER_SECOND;
}
