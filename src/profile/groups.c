#include "profile/groups.h"

u32 groups_find(struct groups *groups, struct machine *machine, struct thread *thread,
                const struct sample *sample)
{
	const struct profile_options *options = groups->options;
	struct group group = {0};

	if (options->root == ROOT_PROCESS && thread->process->name != NO_ID)
		group.name = thread->process->name;
	else if (options->root == ROOT_THREAD || options->root == ROOT_PROCESS)
		group.name = machine_thread_name(machine, thread);
	if (options->root <= ROOT_PROCESS) {
		group.pid = options->with_pid || options->with_tid ? sample->pid : 0;
		group.tid = options->with_tid ? sample->tid : 0;
	}
	struct probe probe =
		index_probe(&groups->index, hash_pair(pack_pair(group.name, group.pid),
	                                              pack_pair(group.tid, group.cpu)));

	for (u32 id; index_next(&groups->index, &probe, &id);)
		if (memcmp(&groups->groups.items[id], &group, sizeof(group)) == 0)
			return id;
	index_insert(&groups->index, &probe, groups->groups.count);
	vec_push(&groups->groups, group);
	return (u32)groups->groups.count - 1;
}

void thread_label(struct bytes name, u32 pid, u32 tid, const struct profile_options *options,
                  struct text *label)
{
	size_t start = label->count;

	text_add_bytes(label, name.size || options->like_perf ? name : bytes_of("[unnamed]"));
	text_replace(label, start, ' ', '_');
	if (options->with_pid || options->with_tid)
		text_format(label, "-%d", (int)pid);
	if (options->with_tid)
		text_format(label, "/%d", (int)tid);
}

bool groups_label(const struct groups *groups, u32 number, const struct machine *machine,
                  struct text *label)
{
	const struct group *group = &groups->groups.items[number];

	thread_label(machine->names.strings.items[group->name], group->pid, group->tid,
	             groups->options, label);
	return groups->options->root != ROOT_NONE;
}

void groups_release(struct groups *groups)
{
	vec_free(&groups->groups);
	index_release(&groups->index);
}
