/* What many captures say over steps (days, builds) and hosts. Shares go from 0 to 1. */
#pragma once

#include "base/error.h"
#include "base/intern.h"

/* One recording that was used. A merged profile has several. */
struct fleet_capture {
	const char *path;   /* of the input */
	const char *origin; /* what it was recorded as, if the input has others too; else null */
	u32 step, host;
	u32 group; /* of the table that it was added to */
	u64 samples;
	const char *flaws; /* such as "recovered"; null if it is healthy */
};

struct left_out_input {
	const char *path, *reason;
};

/* The captures of one host at one step. Only cells that have any exist. */
struct fleet_cell {
	u32 step, host;
	u32 capture_count;
	u64 samples;
};

/* A function's share of the weight. Each array belongs to it. */
struct fleet_shares {
	const char *name;
	bool is_self;    /* without its callees */
	float *by_cell;  /* in the order of the cells */
	double *by_step; /* the mean of the step's cells */
	double *by_host;
};

enum finding_kind {
	FINDING_REGRESSION,
	FINDING_IMPROVEMENT,
	FINDING_TRANSIENT,
	FINDING_MOVED,
	FINDING_ODD_HOST,
};

struct fleet_finding {
	enum finding_kind kind;
	struct fleet_shares shares; /* which name the function */
	string_vec path;            /* the callers that carry most of it, from the root */
	const char *counterpart;    /* where moved cost came from or went; else null */
	u32 at, until;              /* the first step with the new level, and one past the last */
	u32 host;                   /* the odd one; else NO_ID */
	double before, after;       /* of an odd host: on the others, and on it */
	/* Measured against the functions that stayed as they were. */
	double change; /* 0.4 is 40% more; infinite if it is new */
	double added;  /* as a share of the whole; negative if it shrank */
	/* Those to compare in order to see it, as indexes of captures. */
	id_vec before_captures, after_captures;
	char *command; /* that compares them; null if they cannot be read apart */
};

typedef VEC(struct fleet_finding) fleet_finding_vec;

struct fleet {
	struct interner strings;
	const char *event;                  /* null if no input names one */
	string_vec steps, hosts;            /* printable, in natural order */
	VEC(struct fleet_capture) captures; /* by step, host and path */
	VEC(struct fleet_cell) cells;       /* by step and host */
	VEC(struct left_out_input) left_out;

	fleet_finding_vec changes, outliers; /* the largest first */
	VEC(struct fleet_shares) functions;  /* that were asked for, the widest first */
	struct notes limits;                 /* what these inputs cannot tell */
};

/* "regression", "improvement", "transient", "moved" or "odd host". */
const char *finding_kind_name(enum finding_kind kind);
void fleet_release(struct fleet *fleet);

struct fleet_table;
struct pattern;

/* Fills in the changes and outliers of at least that share, and the limits. */
void fleet_find(struct fleet *fleet, const struct fleet_table *table, double least_change);
/* Fills in the widest `most` functions that match, and returns how many do. */
size_t fleet_list_functions(struct fleet *fleet, const struct fleet_table *table,
                            struct pattern *pattern, size_t most);
