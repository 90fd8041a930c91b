#include "machine/machine.h"

#include "machine/mappings.h"

/* Samples follow a thread's EXIT record, so its mappings are kept until this many more exit. */
#define EXITS_REMEMBERED 2048

void machine_start(struct machine *machine, struct module_table *modules, bool repairs)
{
	*machine = (struct machine){
		.capture = modules->capture, .repairs = repairs, .modules = modules};
	machine_thread(machine, 0, 0)->name = intern(&machine->names, bytes_of("swapper"));
}

static void leave_process(struct thread *thread)
{
	struct process *process = thread->process;

	thread->process = NULL;
	if (process && !--process->threads) {
		space_drop(process->space);
		free(process);
	}
}

static void join_process(struct machine *machine, struct thread *thread, struct process *process)
{
	process->threads++;
	leave_process(thread);
	thread->process = process;
	thread->life = ++machine->last_life;
}

void machine_release(struct machine *machine)
{
	vec_each(thread, &machine->threads)
		leave_process(thread);
	vec_free(&machine->threads);
	vec_free(&machine->recent_exits);
	vec_free(&machine->cgroup_names);
	numbering_release(&machine->cgroups);
	numbering_release(&machine->tids);
	space_drop(machine->kernel);
	space_drop(machine->guest);
	interner_release(&machine->names);
}

static struct thread *slot_of(struct machine *machine, u32 tid)
{
	u32 number = numbering_add(&machine->tids, tid);

	if (number == machine->threads.count)
		vec_push(&machine->threads, (struct thread){.tid = tid, .name = NO_ID});
	return &machine->threads.items[number];
}

static struct process *new_process(u32 pid)
{
	struct process *process = NEW(struct process);

	process->pid = pid;
	process->name = NO_ID;
	process->generated_start = UINT64_MAX;
	return process;
}

/* A process is found through its main thread, which holds it even after that thread has exited. */
static struct process *process_of(struct machine *machine, u32 pid)
{
	struct thread *leader = slot_of(machine, pid);

	if (!leader->process || leader->process->pid != pid)
		join_process(machine, leader, new_process(pid));
	return leader->process;
}

struct thread *machine_thread(struct machine *machine, u32 pid, u32 tid)
{
	struct thread *thread = slot_of(machine, tid);

	if (thread->process && (thread->process->pid == pid || pid == NO_ID))
		return thread;
	struct process *process = process_of(machine, pid == NO_ID ? tid : pid);

	thread = slot_of(machine, tid);
	join_process(machine, thread, process);
	return thread;
}

u32 machine_thread_name(struct machine *machine, struct thread *thread)
{
	if (thread->name != NO_ID)
		return thread->name;
	SCOPED(text) struct text name = {0};

	text_format(&name, ":%d", (int)thread->tid);
	return intern(&machine->names, text_bytes(&name));
}

const struct space *machine_guest_space(struct machine *machine)
{
	if (!machine->guest)
		map_guest(machine);
	return machine->guest;
}

static u32 name_cgroup(struct machine *machine, u64 cgroup, struct bytes name)
{
	u32 number = numbering_add(&machine->cgroups, cgroup);

	vec_extend_to(&machine->cgroup_names, (size_t)number + 1);
	return machine->cgroup_names.items[number] = intern(&machine->names, name);
}

u32 machine_cgroup_name(struct machine *machine, u64 cgroup)
{
	u32 number = numbering_find(&machine->cgroups, cgroup);
	SCOPED(text) struct text name = {0};

	if (number != NO_ID)
		return machine->cgroup_names.items[number];
	text_add(&name, "cgroup-");
	text_add_number(&name, cgroup);
	return name_cgroup(machine, cgroup, text_bytes(&name));
}

static const struct module *copy_module(void *context, const struct module *old)
{
	struct module_table *modules = context;
	struct module module = *old;

	if (module.jitdump_path)
		module.jitdump_path =
			intern_string(&modules->strings, bytes_of(module.jitdump_path));
	return module_table_add(modules, module, bytes_of(module.path));
}

static u32 copy_name(struct machine *machine, const struct machine *before, u32 name)
{
	return name == NO_ID ? NO_ID : intern(&machine->names, before->names.strings.items[name]);
}

void machine_inherit(struct machine *machine, const struct machine *before)
{
	SCOPED(space_copier)
	struct space_copier copier = {.trees = {copy_module, machine->modules}};

	/* The copies keep their serials. */
	machine->last_serial = before->last_serial;
	vec_each(old, &before->threads) {
		if (!old->process || (old->exit_number && !machine->capture->ends_with_totals))
			continue;
		struct thread *thread = machine_thread(machine, old->process->pid, old->tid);

		thread->name = copy_name(machine, before, old->name);
		thread->process->name = copy_name(machine, before, old->process->name);
		thread->process->generated_start = old->process->generated_start;
		thread->process->generated_end = old->process->generated_end;
		if (!thread->process->space)
			thread->process->space = space_copy(&copier, old->process->space);
	}
}

static void apply_comm(struct machine *machine, const struct comm_record *comm, bool is_exec)
{
	struct thread *thread = machine_thread(machine, comm->pid, comm->tid);

	thread->name = intern(&machine->names, comm->name);
	if (comm->pid == comm->tid)
		thread->process->name = thread->name;
	/* The old mappings stay: samples inside execve still hold addresses of the old program. */
	if (is_exec) {
		thread->life = ++machine->last_life;
		thread->exit_number = 0;
		thread->process->jitdump_path = NULL;
	}
}

/* A fork always means a new thread, which is all that the reuse of a pid needs. */
static void apply_fork(struct machine *machine, const struct task_record *task, bool synthesized)
{
	struct thread parent = *machine_thread(machine, task->parent_pid, task->parent_tid);
	struct process *process = parent.process;

	if (task->pid != task->parent_pid && task->pid != task->tid) {
		process = process_of(machine, task->pid);
	} else if (task->pid != task->parent_pid) {
		process = new_process(task->pid);
		process->name = parent.name;
		/* perf lists the mappings of a process that it found running. */
		process->space = synthesized ? NULL : space_hold(parent.process->space);
	}
	struct thread *child = slot_of(machine, task->tid);

	join_process(machine, child, process);
	child->name = parent.name;
	child->exit_number = 0;
}

static void apply_exit(struct machine *machine, const struct task_record *task)
{
	struct thread *thread = slot_of(machine, task->tid);
	size_t place = machine->exits % EXITS_REMEMBERED;

	thread->life = ++machine->last_life;
	thread->exit_number = ++machine->exits;
	if (machine->capture->ends_with_totals)
		return;
	vec_extend_to(&machine->recent_exits, place + 1);
	struct thread *oldest = &machine->threads.items[machine->recent_exits.items[place]];

	machine->recent_exits.items[place] = (u32)(thread - machine->threads.items);
	if (oldest->process && oldest->exit_number &&
	    oldest->exit_number + EXITS_REMEMBERED == machine->exits &&
	    (oldest->tid != oldest->process->pid || oldest->process->threads == 1))
		leave_process(oldest);
}

static bool parse_and_apply(struct machine *machine, const struct record *record)
{
	bool swap = machine->capture->swap;
	struct mapping_record mapping;
	struct comm_record comm;
	struct task_record task;
	struct ksymbol_record ksymbol;

	if (record_is_mapping(record)) {
		if (!parse_mapping(record, swap, &mapping))
			return false;
		if (mapping.in_kernel)
			map_in_kernel(machine, &mapping);
		else
			map_in_process(machine,
			               machine_thread(machine, mapping.pid, mapping.tid)->process,
			               &mapping);
	} else if (record->type == RECORD_COMM) {
		if (!parse_comm(record, swap, &comm))
			return false;
		apply_comm(machine, &comm, record->misc & MISC_COMM_EXEC);
	} else if (record->type == RECORD_FORK || record->type == RECORD_EXIT) {
		if (!parse_task(record, swap, &task))
			return false;
		if (record->type == RECORD_FORK)
			apply_fork(machine, &task, record->misc & MISC_FORK_SYNTHESIZED);
		else
			apply_exit(machine, &task);
	} else if (record->type == RECORD_KSYMBOL) {
		if (!parse_ksymbol(record, swap, &ksymbol))
			return false;
		map_ksymbol(machine, &ksymbol);
	} else if (record->type == RECORD_CGROUP) {
		struct cursor cursor = cursor_over(record->body, swap);
		u64 cgroup = cursor_u64(&cursor);

		name_cgroup(machine, cgroup, cursor_string(&cursor));
		return !cursor.overrun;
	}
	return true;
}

void machine_apply(struct machine *machine, const struct record *record)
{
	if (misc_is_guest(record->misc) && !mapping_has_garbled_mode(record))
		return;
	if (!parse_and_apply(machine, record))
		machine->malformed_records++;
}
