#include "cli/support.h"

#include "cli/advice.h"
#include "cli/fixed_options.h"
#include "cli/options.h"

enum consequence { WARN, WARN_OF_GAP, REFUSE };

struct requirement {
	bool applies;
	enum consequence consequence;
	const char *option;
	unsigned content;          /* a set of enum source_content */
	const char *what;          /* that is, in words */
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
		notes_add(&source->unmet_options, "%s %s: %s has no %s", requirement->option,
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
	return FAIL(error, "does not record %s, which %s needs; perf record %s does" SEE_RECORDING,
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
	            "perf record -k mono adds one" SEE_RECORDING);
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
		{settings->off_cpu, REFUSE, "--off-cpu", HAS_RECORDS, "context switches"},
		{settings->wall, REFUSE, "--wall", HAS_RECORDS, "context switches"},
		{query->by_waker, REFUSE, "--wakers", HAS_RECORDS, "wake-ups"},
		{query->weighs_latency, REFUSE, "--latency", HAS_RECORDS, "context switches"},
		{query->leaf_fields.count, REFUSE, "--field", HAS_RECORDS, "tracepoint fields"},
		{query->condition, REFUSE, "--where", HAS_RECORDS, "tracepoint fields"},
		{query->weight_field, REFUSE, "--weight FIELD", HAS_RECORDS, "tracepoint fields"},
		{query->weighs_samples, is_folded ? WARN : REFUSE, "--weight samples", HAS_SAMPLE_COUNTS, "sample counts"},
		{query->other_events.count, REFUSE, "--with", HAS_EVENT_NAMES, "event names"},
		{query->event, WARN, "-e", HAS_EVENT_NAMES, "event names"},

		{settings->time && has_samples, REFUSE, "--time", HAS_TIMES, "times"},
		{traits[TRAIT_COMM], REFUSE, "--comms", HAS_THREAD_NAMES, "thread names"},
		{traits[TRAIT_PID], REFUSE, "--pids", HAS_PIDS, "process ids"},
		{traits[TRAIT_TID], REFUSE, "--tids", HAS_TIDS, "thread ids"},
		{traits[TRAIT_CPU], REFUSE, "--cpus", HAS_CPUS, "CPUs", "--sample-cpu"},
		{traits[TRAIT_CGROUP], REFUSE, "--cgroups", HAS_CGROUPS, "cgroups", "--all-cgroups"},
		{settings->no_idle && !source_has(source, HAS_TIDS), WARN, "--no-idle", HAS_THREAD_NAMES, "threads"},

		{view->detail == BY_MODULE, REFUSE, "--by module", HAS_MODULES, "modules"},
		{view->detail == BY_LINE, source_has(source, HAS_SAMPLE_ORDER) || is_folded ? REFUSE : WARN, "--by line", HAS_LINES, "source lines"},
		{view->detail == BY_ADDRESS, REFUSE, "--by address", HAS_RECORDS, "addresses in files"},
		{view->detail == BY_PACKAGE, WARN_OF_GAP, "--by package", HAS_MODULES, "modules, for the functions that have no package"},
		{view->splits_unnamed, WARN, "--split-unnamed", HAS_RECORDS, "unwind ranges"},
		{view->detail == BY_THREAD, WARN, "--by thread", HAS_THREAD_NAMES, "thread names"},
		{view->root == ROOT_PROCESS, WARN, "--root process", HAS_PROCESS_NAMES, "process names"},
		{view->root == ROOT_CPU, REFUSE, "--root cpu", HAS_CPUS, "CPUs", "--sample-cpu"},
		{view->root == ROOT_CGROUP, REFUSE, "--root cgroup", HAS_CGROUPS, "cgroups", "--all-cgroups"},
		{view->root == ROOT_HOST, REFUSE, "--root host", HAS_HOST, "hosts"},
		{view->root == ROOT_EVENT, REFUSE, "--root event", HAS_EVENT_NAMES, "event names"},
		{view->with_pid && is_by_task, REFUSE, "--pid", ids, "process ids"},
		{view->with_pid && is_by_task, WARN_OF_GAP, "--pid", HAS_PIDS, "process ids"},
		{view->with_tid && is_by_task, REFUSE, "--tid", HAS_TIDS, "thread ids"},
		{view->with_tid && is_by_task, WARN_OF_GAP, "--tid", HAS_PIDS, "process ids"},
		{view->with_addresses, WARN, "--addrs", HAS_ADDRESSES, "addresses"},
		{view->hides_inlined, WARN, "--no-inline", HAS_INLINE_MARKS, "frames marked as inlined"},
		{settings->rules[RULE_HIDE_MODULE].count, REFUSE, "--hide-module", HAS_MODULES, "modules"},
		{settings->hidden_kinds & HIDE_LIBRARY, REFUSE, "--hide-kind library", HAS_MODULES, "modules"},
		{settings->hidden_kinds & HIDE_KERNEL, WARN, "--hide-kind kernel", HAS_CODE_KINDS, "kinds of code"},
		{settings->hidden_kinds & HIDE_JIT, WARN, "--hide-kind jit", HAS_CODE_KINDS, "kinds of code"},
		{settings->hidden_kinds & HIDE_INLINED, WARN, "--hide-kind inlined", HAS_INLINE_MARKS, "frames marked as inlined"},
		{settings->perf_compat, WARN, "--perf-compat", HAS_INLINE_MARKS, "frames marked as inlined"},
		{settings->no_join, WARN, "--no-join", HAS_RECORDS, "copies of the stack"},
		{view->full_names, WARN, "--full-names", HAS_SIGNATURES, "names but those that it shows"},
		{is_given(settings, "kernel") || is_given(settings, "jit") || is_given(settings, "all"), WARN, "marking frames", HAS_CODE_KINDS, "kinds of code"},
		{settings->graph.chronological && !is_folded, WARN, "--flamechart", HAS_SAMPLE_ORDER, "order of samples"},
	};
	/* clang-format on */

	if (!check_fixed_options(settings, source, error))
		return false;
	for (size_t i = 0; i < COUNT_OF(requirements); i++)
		if (!check_requirement(&requirements[i], source, error))
			return false;
	if (view->root == ROOT_HOST && !source->host && !source_has(source, HAS_SAMPLE_HOSTS))
		notes_add(&source->unmet_options,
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
