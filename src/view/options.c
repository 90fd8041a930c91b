#include "view/options.h"

static unsigned context_for_root(const struct view_options *options)
{
	unsigned context = 0;

	if (options->root == ROOT_CPU)
		return KEEP_CPU;
	if (options->root == ROOT_CGROUP)
		return KEEP_CGROUP;
	if (options->root == ROOT_PROCESS)
		context |= KEEP_PROCESS_NAME;
	if (options->with_pid || options->with_tid)
		context |= KEEP_PID;
	if (options->with_tid)
		context |= KEEP_TID;
	return context;
}

struct request view_request(const struct view_options *options, struct view_needs needs)
{
	bool shows_functions = options->detail != BY_MODULE && options->detail != BY_THREAD;
	struct request request = {
		.query = &options->query,
		.context = context_for_root(options),
		.inlined_calls = !options->hides_inlined &&
	                         (shows_functions || rules_have_filters(options->rules)),
		.lines = needs.lines || options->detail == BY_LINE,
		.addresses = needs.locations || needs.origins || options->with_addresses ||
	                     options->detail == BY_ADDRESS,
		.unwind_ranges = options->splits_unnamed,
		.short_names = !options->full_names,
		.full_names = options->full_names,
		.keeps_method_chains = options->keeps_method_chains,
		.wakers = needs.wakers,
		.samples = needs.samples,
		.outside_range = needs.outside_range};

	if (needs.threads)
		request.context |= KEEP_TID;
	if (needs.origins)
		request.context |= KEEP_PID | KEEP_CPU;
	if (needs.processes)
		request.context |= KEEP_PID | KEEP_PROCESS_NAME;
	if (needs.slices)
		request.slice_count = VIEW_SLICES;
	else if (options->query.time_range)
		request.slice_count = 1;
	return request;
}
