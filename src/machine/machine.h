/* The threads and address spaces of the recorded machine, as of the last record applied. */
#pragma once

#include "machine/space.h"

struct process {
	u32 pid;
	u32 threads;
	u32 name; /* its main thread's */
	struct space *space;
	const char *jitdump_path;
	u64 generated_start,
		generated_end; /* around all the generated code that it mapped itself */
};

struct thread {
	u32 tid;
	u32 name; /* an id in the machine's `names`, or NO_ID */
	struct process *process;
	u32 life;        /* from 1; each fork, exec and exit gives a new one, that no other has */
	u64 exit_number; /* 0 while it lives */
};

struct machine {
	const struct capture *capture;
	bool repairs; /* whether text that was remapped onto huge pages gets its file back */
	struct module_table *modules;
	const struct module *kernel_image;
	struct space *kernel;
	struct space *guest; /* null until a guest has a sample */
	struct interner names;

	struct numbering tids;
	VEC(struct thread) threads; /* by their number in `tids` */
	struct numbering cgroups;
	id_vec cgroup_names; /* by their number in `cgroups` */
	id_vec recent_exits;
	u64 exits, last_serial;
	u32 last_life;
	u64 malformed_records;
};

/* The modules outlive the machine, and are found again if the capture is read once more. */
void machine_start(struct machine *machine, struct module_table *modules, bool repairs);
void machine_release(struct machine *machine);

/* Starts from where the file before, of a --switch-output series, left off. */
void machine_inherit(struct machine *machine, const struct machine *before);

/* Ignores the types that are not about processes. */
void machine_apply(struct machine *machine, const struct record *record);

/* Creates the thread if no record announced it. Valid until the next call on the machine. */
struct thread *machine_thread(struct machine *machine, u32 pid, u32 tid);
/* What stands in for the kernel's space in the samples of any guest. */
const struct space *machine_guest_space(struct machine *machine);
/* An id in `names`; the number itself where no record named it. */
u32 machine_cgroup_name(struct machine *machine, u64 cgroup);
/* ":tid" where no record named it. */
u32 machine_thread_name(struct machine *machine, struct thread *thread);
