/* How far the selected samples of a source can be trusted, and which modules are to blame. */
#pragma once

#include "model/profile.h"

/* It would be shown as 0.0%. */
#define NEGLIGIBLE_SHARE 0.0005

/* All but the weights, `lost` and `recorded` count selected samples. */
struct health {
	u64 weight;
	u64 unnamed; /* the weight whose leaf has no name */
	u64 samples;
	u64 unresolved;
	u64 cut, cut_by[STACK_END_COUNT];
	u64 guessed, joined;
	u64 joined_in_doubt; /* those of the joined that hold a deep recursion */
	u64 system_leaves;   /* nameless in stripped system code, and few enough to be ordinary */
	u64 short_chains;    /* of frame pointers, known to stop short of an entry point */
	u64 recorded, lost;  /* of every event */
	u64 throttled;
	bool recovered;
};

/* The part of one mapping in the selected samples. */
struct module_report {
	const struct source_mapping *mapping;
	u64 samples;           /* with any frame in it */
	u64 self_samples;      /* with the leaf in it */
	u64 unresolved;        /* because of it */
	u64 unnamed;           /* the weight of its leaves that have no name */
	u64 cut, short_chains; /* that end in it */
};

typedef VEC(struct module_report) module_report_vec;

/* A total of a profile that the query selects. */
struct selected_total {
	u32 total;
	bool is_cut, is_waker_cut, is_joined;
	struct amount amount; /* as the query weighs it */
};

typedef VEC(struct selected_total) selected_total_vec;

/* The totals must know if they are cut. Modules come with the most samples first. */
void assess_health(const struct profile *profile, const selected_total_vec *totals,
                   struct health *health, module_report_vec *modules);
void health_add(struct health *to, const struct health *health);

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
