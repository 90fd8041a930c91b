#include "profile/groups.h"

struct group group_for(const struct profile_options *options, const struct traits *traits,
                       u32 thread_name, u32 process_name, u32 cgroup)
{
	enum grouping root = options->root;

	return (struct group){.name = root == ROOT_THREAD    ? thread_name
	                              : root == ROOT_PROCESS ? process_name
	                              : root == ROOT_CGROUP  ? cgroup
	                                                     : NO_ID,
	                      .pid = root <= ROOT_PROCESS &&
	                                             (options->with_pid || options->with_tid)
	                                     ? traits->pid
	                                     : 0,
	                      .tid = root <= ROOT_PROCESS && options->with_tid ? traits->tid : 0,
	                      .cpu = root == ROOT_CPU ? traits->cpu : 0};
}

u32 groups_add(struct groups *groups, struct group group)
{
	struct probe probe = index_probe(&groups->index,
	                                 hash_pair(pack_pair(group.name, group.pid ^ group.fields),
	                                           pack_pair(group.tid, group.cpu)));

	for (u32 id; index_next(&groups->index, &probe, &id);)
		if (memcmp(&groups->groups.items[id], &group, sizeof(group)) == 0)
			return id;
	index_insert(&groups->index, &probe, groups->groups.count);
	vec_push(&groups->groups, group);
	return (u32)groups->groups.count - 1;
}

void root_label(struct bytes name, const struct traits *traits,
                const struct profile_options *options, struct text *label)
{
	size_t start = label->count;

	if (options->root == ROOT_CPU && traits->cpu != NO_ID)
		text_format(label, "cpu%u", traits->cpu);
	else if (options->root > ROOT_PROCESS)
		text_add_bytes(label, name.size && options->root != ROOT_CPU
		                              ? name
		                              : bytes_of("[unknown]"));
	else
		text_add_bytes(label,
		               name.size || options->like_perf ? name : bytes_of("[unnamed]"));
	text_replace(label, start, ' ', '_');
	if (options->root <= ROOT_PROCESS && (options->with_pid || options->with_tid))
		text_format(label, "-%d", (int)traits->pid);
	if (options->root <= ROOT_PROCESS && options->with_tid)
		text_format(label, "/%d", (int)traits->tid);
}

bool groups_label(const struct groups *groups, u32 number, const struct machine *machine,
                  struct text *label)
{
	const struct group *group = &groups->groups.items[number];
	const struct capture *capture = machine->capture;
	struct bytes name = group->name == NO_ID ? (struct bytes){0}
	                                         : machine->names.strings.items[group->name];

	/* A killed recording does not name its host, and the file's name is the best that is left.
	 */
	if (groups->options->root == ROOT_HOST)
		name = bytes_of(capture->host ? capture->host : path_base(capture->input->name));
	root_label(name, &(struct traits){.pid = group->pid, .tid = group->tid, .cpu = group->cpu},
	           groups->options, label);
	return groups->options->root != ROOT_NONE;
}

void groups_release(struct groups *groups)
{
	vec_free(&groups->groups);
	index_release(&groups->index);
	interner_release(&groups->leaves);
}
