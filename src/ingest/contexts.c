#include "ingest/contexts.h"

void context_finder_release(struct context_finder *finder)
{
	vec_free(&finder->strings);
	vec_free(&finder->with_waits);
	vec_free(&finder->values);
}

static u32 string_of(struct context_finder *finder, u32 name)
{
	vec_extend_to(&finder->strings, (size_t)name + 1);
	u32 *known = &finder->strings.items[name];

	if (!*known)
		*known = 1 + intern(&finder->profile->strings,
		                    finder->machine->names.strings.items[name]);
	return *known - 1;
}

/* False if the sample does not meet the query's condition. */
static bool read_fields(struct context_finder *finder, const struct sample *sample,
                        struct context *context, u64 *weight)
{
	const struct field_query *query = &finder->plan->events.items[context->event].fields;
	struct profile *profile = finder->profile;
	u64_vec *values = &finder->values;

	plan_read_fields(finder->plan, context->event, sample, profile, values);
	if (finder->plan->request->query) {
		if (!condition_holds(&query->condition, query->fields, values->items,
		                     &profile->strings))
			return false;
		if (query->weight != NO_ID)
			*weight = field_query_weight(query, values->items);
	}
	plan_clear_unused_fields(finder->plan, context->event, values);
	context->values =
		intern(&profile->field_values,
	               (struct bytes){(const u8 *)values->items, values->count * sizeof(u64)});
	return true;
}

static bool passes_thread_filter(const struct context_finder *finder, const struct sample *sample,
                                 u32 event, u32 name, u32 cgroup)
{
	const struct query *query = finder->plan->request->query;

	return !query || !query->threads ||
	       thread_filter_accepts(query->threads,
	                             &(struct traits){profile_string(finder->profile, name),
	                                              profile_string(finder->profile, cgroup),
	                                              sample->pid, sample->tid, sample->cpu,
	                                              event});
}

/* `name` is the thread's, among the profile's strings. */
static inline u32 find_thread(struct context_finder *finder, const struct thread *thread, u32 name,
                              const struct sample *sample)
{
	unsigned detail = finder->plan->request->context;
	struct profile_thread kept = {name, NO_ID, NO_ID, NO_ID};

	if (detail & KEEP_PROCESS_NAME)
		kept.process_name = thread->process->name == NO_ID
		                            ? name
		                            : string_of(finder, thread->process->name);
	if (detail & KEEP_PID)
		kept.pid = sample->pid;
	if (detail & KEEP_TID)
		kept.tid = sample->tid;
	return profile_thread(finder->profile, kept);
}

u32 context_of_thread(struct context_finder *finder, struct thread *thread,
                      const struct sample *sample, const struct event *event)
{
	u32 name = string_of(finder, machine_thread_name(finder->machine, thread));

	return profile_context(
		finder->profile,
		plain_context(event->index, find_thread(finder, thread, name, sample)));
}

u32 find_context(struct context_finder *finder, const struct record *record,
                 const struct sample *sample, const struct event *event, u64 *weight)
{
	struct machine *machine = finder->machine;
	struct thread *thread = machine_thread(machine, sample->pid, sample->tid);
	unsigned detail = finder->plan->request->context;
	u32 name = string_of(finder, machine_thread_name(machine, thread));
	struct context context = plain_context(event->index, NO_ID);
	u32 cgroup = NO_ID;

	if (sample->cgroup)
		cgroup = string_of(finder, machine_cgroup_name(machine, sample->cgroup));
	if (!passes_thread_filter(finder, sample, event->index, name, cgroup))
		return NO_ID;
	/* The raw data of a group's record is its leader's. */
	if (finder->plan->events.items[event->index].reads_fields &&
	    record->event->type == event->type && record->event->config == event->config &&
	    !read_fields(finder, sample, &context, weight))
		return NO_ID;
	if (detail & KEEP_CPU)
		context.cpu = sample->cpu;
	if (detail & KEEP_CGROUP)
		context.cgroup = cgroup;
	context.thread = find_thread(finder, thread, name, sample);
	context.parallelism = finder->parallelism;
	return profile_context(finder->profile, context);
}

u32 context_with_wait(struct context_finder *finder, u32 id, enum wait_reason reason)
{
	size_t place = (size_t)id * WAIT_REASON_COUNT + reason;

	vec_extend_to(&finder->with_waits, place + 1);
	u32 *known = &finder->with_waits.items[place];

	if (!*known) {
		struct context context = finder->profile->contexts.rows.items[id];

		context.wait = reason;
		*known = 1 + profile_context(finder->profile, context);
	}
	return *known - 1;
}
