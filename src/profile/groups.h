/* The frames at the root of the stacks: threads, or whatever else --root asks for. */
#pragma once

#include "machine/machine.h"
#include "perfdata/sample.h"
#include "profile/options.h"

/* Only the fields that the options use are set, so that all else merges. */
struct group {
	u32 name, pid, tid, cpu;
};

struct groups {
	const struct profile_options *options;
	VEC(struct group) groups;
	struct index index;
};

u32 groups_find(struct groups *groups, struct machine *machine, struct thread *thread,
                const struct sample *sample);
/* False if the stacks have no root frame. */
bool groups_label(const struct groups *groups, u32 number, const struct machine *machine,
                  struct text *label);
void groups_release(struct groups *groups);

/* A thread's name as a frame, with the ids that the options ask for. */
void thread_label(struct bytes name, u32 pid, u32 tid, const struct profile_options *options,
                  struct text *label);
