/* Which samples are wanted, by the thread, process, CPU or cgroup that took them. */
#pragma once

#include "base/intern.h"
#include "base/pattern.h"
#include "base/sort.h"

enum trait { TRAIT_COMM, TRAIT_CGROUP, TRAIT_PID, TRAIT_TID, TRAIT_CPU, TRAIT_COUNT };

/* Sets of events have a bit for each, which events 64 places apart share. */
#define EVENT_BIT(index) ((u64)1 << ((index) % 64))

struct trait_verdict {
	bool accepts;
	u64 events; /* whose samples had the value */
};

struct trait_filter {
	const char *list; /* separated by commas; null if every value is wanted */
	VEC(struct pattern *) patterns;
	keyed_vec ranges; /* from the key to the value */
	/* Every value met, with its verdict: so that each is matched once, and can be listed. */
	struct interner names;
	struct numbering numbers;
	VEC(struct trait_verdict) verdicts;
};

/* All zeros accepts everything. */
struct thread_filter {
	struct trait_filter traits[TRAIT_COUNT];
	bool drops_idle;
};

/* What is not known is NO_ID or empty. */
struct traits {
	struct bytes comm, cgroup;
	u32 pid, tid, cpu;
	u32 event;
};

/* False if the trait is a number, and the list has anything but numbers and ranges. */
bool thread_filter_restrict(struct thread_filter *threads, enum trait trait, const char *list);
void thread_filter_release(struct thread_filter *threads);

bool thread_filter_accepts(struct thread_filter *threads, const struct traits *traits);
/* False if no sample of the thread can be accepted. */
bool thread_filter_accepts_ids(const struct thread_filter *threads, u32 pid, u32 tid);
/* The values of a restricted trait that it has been asked about, for a set of events. */
void thread_filter_list_values(const struct thread_filter *threads, enum trait trait, u64 events,
                               struct text *text);
