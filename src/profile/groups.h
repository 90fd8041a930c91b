/* What a stack has besides code: the thread or other group at its root, and any leaves below it. */
#pragma once

#include "machine/machine.h"
#include "profile/options.h"

/* Only the fields that the options use are set, so that all else merges. */
struct group {
	u32 name, pid, tid, cpu;
	u32 fields;  /* an id in `leaves`, plus one: the names of frames, each ending in a NUL */
	u32 waiting; /* likewise: why the thread was off its CPU */
};

struct groups {
	const struct profile_options *options;
	VEC(struct group) groups;
	struct index index;
	struct interner leaves;
};

/* `thread_name` and the others are ids in the machine's names. */
struct group group_for(const struct profile_options *options, const struct traits *traits,
                       u32 thread_name, u32 process_name, u32 cgroup);
u32 groups_add(struct groups *groups, struct group group);
/* False if the stacks have no root frame. */
bool groups_label(const struct groups *groups, u32 number, const struct machine *machine,
                  struct text *label);
void groups_release(struct groups *groups);

/* The root frame for --root, where `name` is the thread's, the cgroup's or the host's. */
void root_label(struct bytes name, const struct traits *traits,
                const struct profile_options *options, struct text *label);
