#include "formats/script_threads.h"

static u32 add_settled(struct profile *profile, struct profile_thread thread)
{
	if (profile_string(profile, thread.name).size)
		profile->source.content |= HAS_THREAD_NAMES;
	return profile_thread(profile, thread);
}

u32 script_threads_add(struct script_threads *threads, struct profile *profile,
                       const struct script_header *header)
{
	struct profile_thread thread = {intern(&profile->strings, header->comm), NO_ID, header->pid,
	                                header->tid};

	if (!header->has_tid) {
		threads->some_lack_ids = true;
	} else if (has_certain_id(header)) {
		profile->source.content |= header->has_pid ? HAS_PIDS | HAS_TIDS : HAS_TIDS;
	} else {
		/* Text names no processes, so that member can hold the other reading. */
		thread.process_name = intern(&profile->strings, header->comm_and_id);
		threads->some_are_in_doubt = true;
		return profile_thread(profile, thread);
	}
	return add_settled(profile, thread);
}

static struct profile_thread settled(const struct script_threads *threads,
                                     struct profile_thread thread)
{
	if (thread.process_name != NO_ID && threads->some_lack_ids)
		return (struct profile_thread){thread.process_name, NO_ID, NO_ID, NO_ID};
	thread.process_name = NO_ID;
	return thread;
}

/* Rows can become equal, so each table is filled again from its own front. */
void script_threads_settle(const struct script_threads *threads, struct profile *profile)
{
	if (!threads->some_are_in_doubt)
		return;
	size_t thread_count = profile->threads.rows.count;
	size_t context_count = profile->contexts.rows.count;
	SCOPED(memory) u32 *thread_ids = NEW_ARRAY(u32, thread_count);
	SCOPED(memory) u32 *context_ids = NEW_ARRAY(u32, context_count);

	if (!threads->some_lack_ids)
		profile->source.content |= HAS_TIDS;
	profile->threads.rows.count = 0;
	index_release(&profile->threads.index);
	for (size_t i = 0; i < thread_count; i++)
		thread_ids[i] =
			add_settled(profile, settled(threads, profile->threads.rows.items[i]));
	profile->contexts.rows.count = 0;
	index_release(&profile->contexts.index);
	for (size_t i = 0; i < context_count; i++) {
		struct context context = profile->contexts.rows.items[i];

		context.thread = thread_ids[context.thread];
		context_ids[i] = profile_context(profile, context);
	}
	vec_each(total, &profile->totals)
		total->context = context_ids[total->context];
}
