#include "cli/support.h"

#include "cli/options.h"

enum consequence { WARN, WARN_OF_GAP, REFUSE };

struct requirement {
	bool applies;
	const char *option;
	unsigned content; /* a set of enum source_content */
	const char *what; /* that is, in words */
	enum consequence consequence;
	const char *how_to_record; /* or null */
};

static const char *describe_format(const struct source *source)
{
	if (source_has(source, HAS_RECORDS))
		return "the capture";
	if (same_string(source->format, "pprof"))
		return "this pprof profile";
	return same_string(source->format, "script") ? "this perf script text" : "folded text";
}

static bool check_requirement(const struct requirement *requirement, struct source *source,
                              struct error *error)
{
	if (!requirement->applies || source_has(source, requirement->content))
		return true;
	if (requirement->consequence != REFUSE) {
		notes_add(&source->warnings, "%s %s: %s has no %s", requirement->option,
		          requirement->consequence == WARN ? "has no effect" : "is incomplete",
		          describe_format(source), requirement->what);
		return true;
	}
	if (!source_has(source, HAS_RECORDS))
		return FAIL(error, "%s has no %s, which %s needs; use the capture",
		            describe_format(source), requirement->what, requirement->option);
	if (!requirement->how_to_record)
		return FAIL(error, "has no %s, so %s cannot apply", requirement->what,
		            requirement->option);
	return FAIL(error, "does not record %s, which %s needs; perf record %s does",
	            requirement->what, requirement->option, requirement->how_to_record);
}

static bool is_given(const struct settings *settings, const char *name)
{
	vec_each(option, &settings->given)
		if (same_string(option->spec->name, name))
			return true;
	return false;
}

static bool check_wall_clock(const struct settings *settings, const struct source *source,
                             struct error *error)
{
	if (!settings->time || !source->first_time || source->wall_clock ||
	    !time_range_needs_wall_clock(&settings->time_range))
		return true;
	return FAIL(error,
	            "has no wall-clock reference, so --time must count from its first sample; "
	            "perf record -k mono adds one");
}

bool check_support(const struct settings *settings, struct source *source, struct error *error)
{
	const struct view_options *view = &settings->view;
	const struct query *query = &view->query;
	const char *const *traits = settings->trait_lists;
	bool has_samples = !source->why_empty;
	bool is_folded = source->root_is_frame;
	bool is_by_task = view->root == ROOT_THREAD || view->root == ROOT_PROCESS;
	/* Text that has only thread ids shows the process id as unknown. */
	unsigned ids = source_has(source, HAS_TIDS) ? HAS_TIDS : HAS_PIDS;
	/* clang-format off */
	const struct requirement requirements[] = {
		{settings->off_cpu, "--off-cpu", HAS_RECORDS, "context switches", REFUSE},
		{settings->wall, "--wall", HAS_RECORDS, "context switches", REFUSE},
		{query->leaf_fields.count, "--field", HAS_RECORDS, "tracepoint fields", REFUSE},
		{query->condition, "--where", HAS_RECORDS, "tracepoint fields", REFUSE},
		{query->weight_field, "--weight FIELD", HAS_RECORDS, "tracepoint fields", REFUSE},
		{query->weighs_samples, "--weight samples", HAS_SAMPLE_COUNTS, "sample counts", is_folded ? WARN : REFUSE},
		{query->event, "-e", HAS_EVENT_NAMES, "event names", WARN},

		{settings->time && has_samples, "--time", HAS_TIMES, "times", REFUSE},
		{traits[TRAIT_COMM], "--comms", HAS_THREAD_NAMES, "thread names", REFUSE},
		{traits[TRAIT_PID], "--pids", HAS_PIDS, "process ids", REFUSE},
		{traits[TRAIT_TID], "--tids", HAS_TIDS, "thread ids", REFUSE},
		{traits[TRAIT_CPU], "--cpus", HAS_CPUS, "CPUs", REFUSE, "--sample-cpu"},
		{traits[TRAIT_CGROUP], "--cgroups", HAS_CGROUPS, "cgroups", REFUSE, "--all-cgroups"},
		{settings->no_idle && !source_has(source, HAS_TIDS), "--no-idle", HAS_THREAD_NAMES, "threads", WARN},

		{view->detail == BY_MODULE, "--by module", HAS_MODULES, "modules", REFUSE},
		{view->detail == BY_LINE, "--by line", HAS_LINES, "source lines", source_has(source, HAS_SAMPLE_ORDER) || is_folded ? REFUSE : WARN},
		{view->detail == BY_ADDRESS, "--by address", HAS_RECORDS, "addresses in files", REFUSE},
		{view->detail == BY_THREAD, "--by thread", HAS_THREAD_NAMES, "thread names", WARN},
		{view->root == ROOT_PROCESS, "--root process", HAS_PROCESS_NAMES, "process names", WARN},
		{view->root == ROOT_CPU, "--root cpu", HAS_CPUS, "CPUs", REFUSE, "--sample-cpu"},
		{view->root == ROOT_CGROUP, "--root cgroup", HAS_CGROUPS, "cgroups", REFUSE, "--all-cgroups"},
		{view->root == ROOT_HOST, "--root host", HAS_HOST, "hosts", REFUSE},
		{view->with_pid && is_by_task, "--pid", ids, "process ids", REFUSE},
		{view->with_pid && is_by_task, "--pid", HAS_PIDS, "process ids", WARN},
		{view->with_tid && is_by_task, "--tid", HAS_TIDS, "thread ids", REFUSE},
		{view->with_tid && is_by_task, "--tid", HAS_PIDS, "process ids", WARN_OF_GAP},
		{view->with_addresses, "--addrs", HAS_ADDRESSES, "addresses", WARN},
		{view->hides_inlined, "--no-inline", HAS_INLINE_MARKS, "frames marked as inlined", WARN},
		{settings->perf_compat, "--perf-compat", HAS_INLINE_MARKS, "frames marked as inlined", WARN},
		{view->full_names, "--full-names", HAS_SIGNATURES, "names but those that it shows", WARN},
		{is_given(settings, "kernel") || is_given(settings, "jit") || is_given(settings, "all"), "marking frames", HAS_CODE_KINDS, "kinds of code", WARN},
		{settings->graph.chronological && !is_folded, "--flamechart", HAS_SAMPLE_ORDER, "order of samples", WARN},
	};
	/* clang-format on */

	for (size_t i = 0; i < COUNT_OF(requirements); i++)
		if (!check_requirement(&requirements[i], source, error))
			return false;
	if (view->root == ROOT_HOST && !source->host)
		notes_add(&source->warnings,
		          "%s has no host name, so --root host shows the input's name",
		          describe_format(source));
	return check_wall_clock(settings, source, error);
}

void warn_of_unused_symbols(const struct settings *settings, const struct view *view,
                            struct notes *warnings)
{
	vec_each(added, &view->sources)
		if (source_has(added->source, HAS_RECORDS))
			return;
	vec_each(option, &settings->given)
		if (option->spec->groups & OPTIONS_SYMBOLS)
			notes_add(warnings, "--%s has no effect: the input has its names already",
			          option->spec->name);
}
