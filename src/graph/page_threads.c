#include "graph/page_threads.h"

#define MOST_NAMES 3

struct page_threads page_threads_of(const struct event_views *views)
{
	struct page_threads threads = {.has_ids = true};
	SCOPED(vec) keyed_vec tids = {0};

	vec_each(event, &views->list) {
		const struct view *view = &(*event)->view;

		/* A view also has the tasks of what its filters left out. */
		SCOPED(memory) bool *is_listed = NEW_ARRAY(bool, view->tasks.strings.count);

		threads.has_ids &= view_has(view, HAS_TIDS | HAS_SAMPLE_ORDER);
		vec_each(sample, &view->samples) {
			if (!is_listed[sample->task])
				vec_push(&tids, (struct keyed){sample_task(view, sample).tid});
			is_listed[sample->task] = true;
		}
	}
	keyed_sort(tids.items, tids.count);
	for (size_t i = 0; i < tids.count && threads.has_ids; i++)
		numbering_add(&threads.tids, tids.items[i].key);
	return threads;
}

void page_threads_release(struct page_threads *threads)
{
	numbering_release(&threads->tids);
}

/* What one profile calls a thread. */
struct thread_name {
	const char *name, *process;
	u32 pid;
	u64 samples;
};

typedef VEC(struct thread_name) thread_name_vec;

static int compare_thread_names(const void *left, const void *right)
{
	const struct thread_name *a = left, *b = right;

	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	if (strcmp(a->name, b->name) != 0)
		return strcmp(a->name, b->name);
	return a->pid != b->pid ? COMPARE(a->pid, b->pid) : strcmp(a->process, b->process);
}

/* A thread can change its name, and goes by the one that has the most samples. */
static void add_names(const struct page_threads *threads, const struct profile *profile,
                      thread_name_vec *names)
{
	SCOPED(memory) u64 *samples = NEW_ARRAY(u64, profile->threads.rows.count);
	SCOPED(memory)
	struct thread_name *best = NEW_ARRAY(struct thread_name, threads->tids.keys.count);

	vec_each(total, &profile->totals) {
		u32 thread = profile->contexts.rows.items[total->context].thread;

		if (thread != NO_ID)
			samples[thread] += total->amount.samples;
	}
	vec_each(row, &profile->threads.rows) {
		u32 thread = page_thread_of(threads, row->tid);
		struct thread_name name = {
			(const char *)profile_string(profile, row->name).data,
			(const char *)profile_string(profile, row->process_name).data,
			source_has(&profile->source, HAS_PIDS) ? row->pid : NO_ID,
			samples[row - profile->threads.rows.items]};

		if (thread != NO_ID &&
		    (!best[thread].name || compare_thread_names(&name, &best[thread]) < 0))
			best[thread] = name;
	}
	for (size_t thread = 0; thread < threads->tids.keys.count; thread++)
		if (best[thread].name)
			vec_push(&names[thread], best[thread]);
}

static json_t *join_distinct(const string_vec *names)
{
	SCOPED(interner) struct interner distinct = {0};
	SCOPED(text) struct text joined = {0};

	vec_each(name, names)
		intern(&distinct, bytes_of(*name));
	for (u32 i = 0; i < MIN(distinct.strings.count, MOST_NAMES); i++)
		text_format(&joined, "%s%s", i ? ", " : "", interned(&distinct, i));
	if (distinct.strings.count > MOST_NAMES)
		text_add(&joined, " and others");
	return json_text(text_string(&joined));
}

static json_t *describe_thread(u64 tid, thread_name_vec *found)
{
	SCOPED(vec) string_vec names = {0}, processes = {0};
	u32 pid = found->count ? found->items[0].pid : NO_ID;

	vec_sort(found, compare_thread_names);
	vec_each(name, found) {
		vec_push(&names, name->name);
		vec_push(&processes, *name->process ? name->process : name->name);
		if (name->pid != pid)
			pid = NO_ID;
	}
	/* One whose process is not known stands for a process by itself. */
	return json_pack("{sI sI so so}", "tid", (json_int_t)tid, "pid",
	                 (json_int_t)(pid == NO_ID ? tid : pid), "name", join_distinct(&names),
	                 "process", join_distinct(&processes));
}

json_t *describe_page_threads(const struct page_threads *threads, struct profile *const *profiles,
                              size_t count)
{
	SCOPED(memory)
	thread_name_vec *names = NEW_ARRAY(thread_name_vec, threads->tids.keys.count);
	json_t *list = json_array();

	for (size_t i = 0; i < count && threads->has_ids; i++)
		add_names(threads, profiles[i], names);
	for (size_t thread = 0; thread < threads->tids.keys.count; thread++) {
		json_array_append_new(
			list, describe_thread(threads->tids.keys.items[thread], &names[thread]));
		vec_free(&names[thread]);
	}
	return list;
}
