#include "cli/options.h"

#define DEFAULT_STRICT_PERCENT 5

#define AT(kind, field) .type = OPTION_##kind, .offset = offsetof(struct settings, field)
#define BY(function) .type = OPTION_CUSTOM, .parse = function

static bool parse_json(struct settings *settings, const char *value)
{
	(void)value;
	settings->format = "json";
	return true;
}

static bool parse_weight(struct settings *settings, const char *value)
{
	settings->view.query.weighs_samples = same_string(value, "samples");
	settings->view.query.weight_field =
		settings->view.query.weighs_samples || same_string(value, "period") ? NULL : value;
	return *value;
}

static bool parse_time(struct settings *settings, const char *value)
{
	settings->time = value;
	return time_range_parse(value, &settings->time_range);
}

static bool parse_shard(struct settings *settings, const char *value)
{
	struct batch_options *batch = &settings->batch;
	struct bytes rest = bytes_of(value), first = take_until(&rest, '/');

	if (!take_decimal(&first, &batch->shard) || !take_decimal(&rest, &batch->shards) ||
	    first.size || rest.size)
		return false;
	/* So that counting from 0 covers every part too. */
	batch->shard = batch->shard ? batch->shard : batch->shards;
	return batch->shards && batch->shard <= batch->shards;
}

static bool parse_all(struct settings *settings, const char *value)
{
	(void)value;
	settings->marks = (struct marks){true, true, true};
	return true;
}

static bool parse_hidden_kinds(struct settings *settings, const char *value)
{
	struct bytes rest = bytes_of(value);

	do {
		/* In the order of enum hidden_kind. */
		int kind = choice_index("kernel|library|inlined|jit", take_until(&rest, ','));

		if (kind < 0)
			return false;
		settings->hidden_kinds |= 1U << kind;
	} while (rest.size);
	return true;
}

static bool parse_strict(struct settings *settings, const char *value)
{
	settings->strict = DEFAULT_STRICT_PERCENT;
	return !value || (parse_number(value, &settings->strict) && settings->strict <= 100);
}

static bool parse_min_width(struct settings *settings, const char *value)
{
	settings->graph.min_width.is_percent = ends_with(value, "%");
	return parse_number(value, &settings->graph.min_width.value);
}

static bool parse_scale(struct settings *settings, const char *value)
{
	int named = choice_index("steady|share|time|none", bytes_of(value));
	char *colon;
	double before = strtod(value, &colon), after;

	settings->comparison.scaling = named >= 0 ? (enum scaling)named : SCALE_RATIO;
	if (named >= 0 || *colon != ':' || !parse_number(colon + 1, &after))
		return named >= 0;
	settings->comparison.work[BEFORE] = before;
	settings->comparison.work[AFTER] = after;
	return before > 0 && after / before > 1e-12 && after / before < 1e12;
}

/* clang-format off */
const struct option_spec option_specs[] = {
	{"output", 'o', OPTIONS_OUTPUT, "FILE", "write to FILE instead of standard output", AT(STRING, output)},
	{"format", 0, OPTIONS_OUTPUT | OPTIONS_BATCH, "FORMAT", "what to write", AT(STRING, format)},
	{"json", 0, OPTIONS_OUTPUT, NULL, "short for --format json", BY(parse_json)},

	{"out-dir", 0, OPTIONS_BATCH, "DIR", "where the results go", AT(STRING, batch.out_dir)},
	{"files-from", 0, OPTIONS_BATCH, "FILE", "more inputs, one to a line or separated by NULs", AT(STRING, batch.files_from)},
	{"timeout", 0, OPTIONS_BATCH | OPTIONS_FLEET, "SECONDS", "the longest that one input may take (default: 3600)", AT(NUMBER, batch.timeout), 1e-3, 1e9},
	{"memory", 0, OPTIONS_BATCH, "BYTES", "the budget for loaded symbols (default: half of the machine's)", AT(COUNT, batch.memory), 1, 0x1p62},
	{"force", 0, OPTIONS_BATCH, NULL, "convert what is up to date too", AT(FLAG, batch.force)},
	{"shard", 0, OPTIONS_BATCH, "I/N", "do part I of N", BY(parse_shard)},
	{"join", 0, OPTIONS_BATCH, NULL, "only join the manifests of the shards", AT(FLAG, batch.join)},
	{"merge", 0, OPTIONS_BATCH, "FILE", "also merge all inputs: .cfp, .pb.gz, .svg, .html or .folded", AT(STRING, batch.merge)},

	{"title", 0, OPTIONS_GRAPH, "TEXT", "the heading (default: the input's name)", AT(STRING, graph.title)},
	{"subtitle", 0, OPTIONS_GRAPH, "TEXT", "a line under the heading", AT(STRING, graph.subtitle)},
	{"width", 0, OPTIONS_GRAPH, "PIXELS", "of the picture without script (default: 1200)", AT(NUMBER, graph.width), 100, 100000},
	{"height", 0, OPTIONS_GRAPH, "PIXELS", "of each row (default: 17, or what the font needs)", AT(NUMBER, graph.row_height), 2, 1000},
	{"minwidth", 0, OPTIONS_GRAPH, "PIXELS|PERCENT%", "thinner frames appear only on zooming (default: 0.5)", BY(parse_min_width)},
	{"fontsize", 0, OPTIONS_GRAPH, "PIXELS", "of the labels (default: 12)", AT(NUMBER, graph.font_size), 1, 1000},
	{"countname", 0, OPTIONS_GRAPH, "TEXT", "what the weights count", AT(STRING, graph.count_name)},
	{"colors", 0, OPTIONS_GRAPH, "kind|module|hot", "what colour means", AT(CHOICE, graph.palette)},
	{"reverse", 0, OPTIONS_GRAPH | OPTIONS_TOP, NULL, "merge stacks from their leaves", AT(FLAG, graph.reverse)},
	{"flame", 0, OPTIONS_GRAPH, NULL, "grow upward", AT(FLAG, graph.grows_up)},
	{"inverted", 0, OPTIONS_GRAPH, NULL, "grow downward, which is the default", AT(FLAG_OFF, graph.grows_up)},
	{"flamechart", 0, OPTIONS_CHART, NULL, "order each thread's frames by time", AT(FLAG, graph.chronological)},

	{"before", 0, OPTIONS_DIFF, "INPUT", "one run of BEFORE, or a folder of them; repeatable", AT(LIST, side_inputs[BEFORE])},
	{"after", 0, OPTIONS_DIFF, "INPUT", "the same for AFTER", AT(LIST, side_inputs[AFTER])},
	{"scale", 0, OPTIONS_DIFF, "steady|share|time|none|A:B", "how BEFORE is lined up with AFTER; A:B is the requests in a run of each", BY(parse_scale)},
	{"min-change", 0, OPTIONS_DIFF | OPTIONS_FLEET, "PERCENT", "of the total; smaller changes are not listed (default: 1)", AT(NUMBER, comparison.min_change), 0, 100},
	{"fail-on-regression", 0, OPTIONS_DIFF, "PERCENT", "exit 3 if a cause is new, or it or the cost per request grew by that much", AT(NUMBER, failing_regression), 0, 1e9},
	{"before-symbols", 0, OPTIONS_DIFF, "PATH", "like --symbols, for BEFORE alone", AT(LIST, side_symbols[BEFORE])},
	{"after-symbols", 0, OPTIONS_DIFF, "PATH", "like --symbols, for AFTER alone", AT(LIST, side_symbols[AFTER])},

	{"step", 0, OPTIONS_FLEET, "RE", "its first group in a path is the step (default: the date there, else the recorded day)", AT(STRING, step_pattern)},
	{"host", 0, OPTIONS_FLEET, "RE", "likewise, the host (default: the recorded one)", AT(STRING, host_pattern)},
	{"function", 0, OPTIONS_FLEET, "RE", "also give the matching functions' shares by step and host", AT(STRING, function_pattern)},

	{"tree", 0, OPTIONS_TOP, NULL, "print the call tree instead of a list", AT(FLAG, as_tree)},
	{"sort", 0, OPTIONS_TOP, "self|total", "the share that orders the list (default: self; total for callers and callees)", AT(CHOICE, order)},
	{"percent-limit", 0, OPTIONS_TOP, "PERCENT", "leave out narrower rows (default: 1 in a tree's text, else 0)", AT(NUMBER, percent_limit), 0, 100},
	{"callers", 0, OPTIONS_TOP, "RE", "list what calls the matching functions", AT(STRING, callers)},
	{"callees", 0, OPTIONS_TOP, "RE", "list what the matching functions call", AT(STRING, callees)},
	{"limit", 'n', OPTIONS_TOP, "N", "rows to list, or 0 for all (default: 20 in a list's text, else all)", AT(COUNT, limit), 0, 1e12},

	{"source", 0, OPTIONS_PAGE, NULL, "put the text of the sampled source lines into the HTML page", AT(FLAG, embeds_source)},
	{"source-dir", 0, OPTIONS_ANNOTATE | OPTIONS_PAGE, "DIR", "look for sources under DIR too; repeatable", AT(LIST, source_folders)},

	{"symbols", 's', OPTIONS_SYMBOLS, "PATH", "a cache, folder, archive or file of symbols, or MODULE=FILE; repeatable", AT(LIST, symbols.paths)},
	{"buildid-dir", 0, OPTIONS_SYMBOLS | OPTIONS_CACHE, "DIR", "the build-id cache to use instead of ~/.debug", AT(STRING, symbols.buildid_dir)},
	{"symfs", 0, OPTIONS_SYMBOLS, "DIR", "look for recorded paths under DIR, and trust what is there", AT(STRING, symbols.symfs)},
	{"kallsyms", 0, OPTIONS_SYMBOLS, "FILE", "a copy of the recording machine's /proc/kallsyms", AT(STRING, symbols.kallsyms)},
	{"guest-kallsyms", 0, OPTIONS_SYMBOLS, "FILE", "a copy of a guest machine's /proc/kallsyms", AT(STRING, symbols.guest_kallsyms)},
	{"vmlinux", 0, OPTIONS_SYMBOLS, "FILE", "the recorded kernel's image", AT(STRING, symbols.vmlinux)},
	{"debuginfod", 0, OPTIONS_SYMBOLS, NULL, "ask the servers in DEBUGINFOD_URLS for missing files", AT(FLAG, symbols.use_debuginfod)},
	{"no-host-symbols", 0, OPTIONS_SYMBOLS, NULL, "use only what the options name and what lies beside the capture", AT(FLAG_OFF, symbols.use_host)},

	{"event", 'e', OPTIONS_EVENT, "NAME", "the event to show, or several by * and commas (default: the first with samples)", AT(STRING, view.query.event)},
	{"with", 0, OPTIONS_RATIO, "EVENT", "show another event beside it, and their ratio; repeatable", AT(LIST, view.query.other_events)},
	{"weight", 0, OPTIONS_EVENT, "period|samples|FIELD", "what a sample weighs (default: period)", BY(parse_weight)},
	{"off-cpu", 0, OPTIONS_EVENT, NULL, "weigh each stack by the time until its thread ran again", AT(FLAG, off_cpu)},
	{"wall", 0, OPTIONS_EVENT, NULL, "join the time on a CPU and the time off it", AT(FLAG, wall)},
	{"wakers", 0, OPTIONS_EVENT, NULL, "continue each wait with the stack that ended it; implies --off-cpu", AT(FLAG, view.query.by_waker)},
	{"latency", 0, OPTIONS_EVENT, NULL, "divide each sample by the number of threads that were running", AT(FLAG, view.query.weighs_latency)},
	{"field", 0, OPTIONS_EVENT, "NAME", "add a field as a leaf: a tracepoint's, or a memory access's level; repeatable", AT(LIST, view.query.leaf_fields)},
	{"where", 0, OPTIONS_EVENT, "EXPR", "filter a tracepoint, in the kernel's syntax", AT(STRING, view.query.condition)},

	{"time", 0, OPTIONS_SAMPLES, "FROM,TO", "such as 2,2.3 or 300ms, or 10%,50% or @638.09,@639 or 14:02:10,14:03", BY(parse_time)},
	{"comms", 0, OPTIONS_SAMPLES, "LIST", "only threads with these names or patterns", AT(STRING, trait_lists[TRAIT_COMM])},
	{"pids", 0, OPTIONS_SAMPLES, "LIST", "only these processes", AT(STRING, trait_lists[TRAIT_PID])},
	{"tids", 0, OPTIONS_SAMPLES, "LIST", "only these threads", AT(STRING, trait_lists[TRAIT_TID])},
	{"cpus", 0, OPTIONS_SAMPLES, "LIST", "only these CPUs, such as 0,4-7", AT(STRING, trait_lists[TRAIT_CPU])},
	{"cgroups", 0, OPTIONS_SAMPLES, "LIST", "only these cgroups and those below them", AT(STRING, trait_lists[TRAIT_CGROUP])},
	{"focus", 0, OPTIONS_SAMPLES, "RE", "only stacks with a matching frame; repeatable", AT(LIST, rules[RULE_FOCUS])},
	{"ignore", 0, OPTIONS_SAMPLES, "RE", "no stacks with a matching frame; repeatable", AT(LIST, rules[RULE_IGNORE])},
	{"no-idle", 0, OPTIONS_SAMPLES, NULL, "leave out the idle task", AT(FLAG, no_idle)},

	{"by", 0, OPTIONS_FRAMES, "function|module|line|address|thread|package", "what a frame is", AT(CHOICE, view.detail)},
	{"no-inline", 0, OPTIONS_FRAMES, NULL, "leave out inlined frames", AT(FLAG, view.hides_inlined)},
	{"full-names", 0, OPTIONS_FRAMES, NULL, "keep return types, parameters and Rust hashes", AT(FLAG, view.full_names)},
	{"short-names", 0, OPTIONS_FRAMES, NULL, "drop template arguments, namespaces and folders, and merge equal names", AT(FLAG, short_names)},
	{"split-unnamed", 0, OPTIONS_FRAMES, NULL, "tell a stripped binary's functions apart by their unwind ranges", AT(FLAG, view.splits_unnamed)},
	{"merge-tiers", 0, OPTIONS_FRAMES, NULL, "show a function that a JIT compiled in several tiers as one", AT(FLAG, merge_tiers)},
	{"hide", 0, OPTIONS_FRAMES, "RE", "take matching frames out of their stacks; repeatable", AT(LIST, rules[RULE_HIDE])},
	{"hide-module", 0, OPTIONS_FRAMES, "RE", "likewise, the frames of matching modules", AT(LIST, rules[RULE_HIDE_MODULE])},
	{"hide-kind", 0, OPTIONS_FRAMES, "kernel|library|inlined|jit", "likewise, the frames of these kinds, separated by commas", BY(parse_hidden_kinds)},
	{"rename", 0, OPTIONS_FRAMES, "RE=TEXT", "replace the matches in names; repeatable", AT(LIST, rules[RULE_RENAME])},
	{"collapse-recursion", 0, OPTIONS_FRAMES, NULL, "show a function that calls itself once", AT(FLAG, collapse_recursion)},
	{"root", 0, OPTIONS_FRAMES, "thread|process|cpu|cgroup|host|event|none", "what the first frame is", AT(CHOICE, view.root)},
	{"pid", 0, OPTIONS_FRAMES, NULL, "add the process id to the root frame", AT(FLAG, view.with_pid)},
	{"tid", 0, OPTIONS_FRAMES, NULL, "add the process and thread ids to the root frame", AT(FLAG, view.with_tid)},
	{"kernel", 0, OPTIONS_FRAMES, NULL, "in folded text, mark kernel frames with _[k]", AT(FLAG, marks.kernel)},
	{"jit", 0, OPTIONS_FRAMES, NULL, "in folded text, mark JIT frames with _[j]", AT(FLAG, marks.jit)},
	{"all", 0, OPTIONS_FRAMES, NULL, "both of those, and mark inlined frames with _[i]", BY(parse_all)},
	{"addrs", 0, OPTIONS_FRAMES, NULL, "add the address to frames that have no name", AT(FLAG, view.with_addresses)},

	{"jobs", 'j', OPTIONS_RUN, "N", "threads to use (default: the usable cores, up to 16)", AT(COUNT, jobs), 1, 1024},
	{"strict", 0, OPTIONS_RUN, "[=PERCENT]", "exit 3 if the file was recovered, or over 5% is unresolved, cut or lost", BY(parse_strict)},
	{"no-join", 0, OPTIONS_RUN, NULL, "do not complete cut stacks from others of their thread", AT(FLAG, no_join)},
	{"perf-compat", 0, OPTIONS_RUN, NULL, "give the frames of perf script --no-inline", AT(FLAG, perf_compat)},
	{"max-spool", 0, OPTIONS_RUN, "BYTES", "the largest temporary copy of an input (default: 256G)", AT(COUNT, spool_limit), 1, 0x1p62},
	{"quiet", 'q', OPTIONS_RUN | OPTIONS_CACHE, NULL, "print no warnings or progress", AT(FLAG, quiet)},
	{"verbose", 'v', OPTIONS_RUN, NULL, "list every symbol file tried, and why it was turned down", AT(FLAG, verbose)},
	{"help", 'h', OPTIONS_RUN | OPTIONS_CACHE, NULL, "show this help", AT(FLAG, wants_help)},
	{0},
};
/* clang-format on */
