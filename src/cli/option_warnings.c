#include "cli/option_warnings.h"

#include "base/lines.h"
#include "cli/options.h"

#define GRAPH_OPTIONS                                                                              \
	"title|subtitle|width|height|minwidth|fontsize|countname|colors|flame|inverted|flamechart"
#define MARK_OPTIONS "kernel|jit|all"

static bool is_one_of(const struct option_spec *spec, const char *names)
{
	return choice_index(names, bytes_of(spec->name)) >= 0;
}

/* Whether any result has one of the formats, which are separated by '|'. */
static bool writes_any(const struct settings *settings, const char *formats)
{
	const struct batch_options *batch = &settings->batch;

	if (batch->merge && choice_index(formats, bytes_of(merge_format(batch->merge))) >= 0)
		return true;
	for (struct bytes rest = chosen_format(settings); rest.size && !batch->join;)
		if (choice_index(formats, take_until(&rest, ',')) >= 0)
			return true;
	return false;
}

static bool selects_by_frame(const struct settings *settings)
{
	return settings->rules[RULE_FOCUS].count || settings->rules[RULE_IGNORE].count;
}

/* Each of these functions gives the words that follow "has no effect", or null. */

static const char *no_effect_in_cfp(const struct settings *settings, const struct option_spec *spec)
{
	const struct query *query = &settings->view.query;
	/* Some options change what the filters match. */
	bool labels_frames =
		is_one_of(spec, "by|no-inline|full-names|root|pid|tid|addrs|field|split-unnamed");
	bool chooses_event = is_one_of(spec, "off-cpu|wall|wakers");

	const char *merged = settings->batch.merge;
	bool merges_cfp = merged && same_string(merge_format(merged), "cfp");
	bool is_for_reader = is_one_of(spec, "weight|latency|collapse-recursion|merge-tiers") ||
	                     (labels_frames && !selects_by_frame(settings)) ||
	                     (chooses_event && !query->event && !query->condition);
	bool writes_only_cfp = writes_any(settings, "cfp") &&
	                       !writes_any(settings, "svg|html|folded|top|info|timeline|pprof|"
	                                             "speedscope|script|cpuprofile");

	if (is_for_reader && (writes_only_cfp || merges_cfp))
		return "on what cfp stores; give it to the command that reads the file";
	return NULL;
}

static const char *no_effect_in_format(const struct settings *settings,
                                       const struct option_spec *spec)
{
	bool shapes_graph = is_one_of(spec, GRAPH_OPTIONS) ||
	                    (is_one_of(spec, "reverse") && settings->command != &command_diff &&
	                     settings->command != &command_top);

	if (is_one_of(spec, MARK_OPTIONS) && !writes_any(settings, "folded"))
		return "except on folded text";
	if (shapes_graph && !writes_any(settings, "svg|html"))
		return "except on the formats svg and html";
	if (spec->groups & OPTIONS_PAGE && settings->command != &command_annotate) {
		if (!writes_any(settings, "html"))
			return "except on the format html";
		return settings->embeds_source ? NULL : "without --source";
	}
	if (is_one_of(spec, "split-unnamed") &&
	    bytes_equal(chosen_format(settings), bytes_of("script")) && !selects_by_frame(settings))
		return "on script text, which has the address of every frame";
	if (is_one_of(spec, "source-dir") && !writes_any(settings, "text"))
		return "except on text";
	return no_effect_in_cfp(settings, spec);
}

static const char *no_effect_in_diff(const struct settings *settings,
                                     const struct option_spec *spec)
{
	if (is_one_of(spec, "colors"))
		return "on diff, where colour shows the change";
	if (spec->groups & OPTIONS_PAGE)
		return "on diff, which compares functions and has no lines; make a page of each "
		       "side with svg --format html";
	if (is_one_of(spec, "before-symbols|after-symbols") && settings->arguments.count == 1)
		return "with one input; use --symbols";
	if (is_one_of(spec, "min-change") && writes_any(settings, "folded") &&
	    settings->failing_regression < 0)
		return "on folded text";
	return NULL;
}

static const char *no_effect_in_batch(const struct settings *settings,
                                      const struct option_spec *spec)
{
	bool is_for_joining =
		spec->groups & (OPTIONS_GRAPH | OPTIONS_CHART) ||
		is_one_of(spec, MARK_OPTIONS "|join|out-dir|merge|quiet|max-spool|files-from");

	if (settings->batch.join && !is_for_joining)
		return "with --join, which converts nothing";
	return is_one_of(spec, "verbose") ? "on batch; use info -v on one input" : NULL;
}

static const char *no_effect_in_cache(const struct settings *settings,
                                      const struct option_spec *spec)
{
	if (same_string(settings->arguments.items[0], "add"))
		return spec->groups & OPTIONS_OUTPUT ? "on cache add" : NULL;
	if (is_one_of(spec, "buildid-dir") && settings->arguments.count > 1)
		return "when cache list is given a folder";
	return NULL;
}

static const char *no_effect_in_annotate(const struct settings *settings,
                                         const struct option_spec *spec)
{
	if (is_one_of(spec, "by|collapse-recursion") ||
	    (is_one_of(spec, "root|pid|tid|addrs|split-unnamed") && !selects_by_frame(settings)))
		return "on annotate";
	return NULL;
}

static const char *no_effect_in_top(const struct settings *settings, const struct option_spec *spec)
{
	if (is_one_of(spec, "reverse") && !settings->as_tree)
		return "without --tree";
	if (is_one_of(spec, "reverse") && (settings->callers || settings->callees))
		return "with --callers or --callees, which give the tree its direction";
	if (is_one_of(spec, "sort") && settings->as_tree)
		return "on a tree, whose branches are in the order of their totals";
	return NULL;
}

static const char *no_effect_in_command(const struct settings *settings,
                                        const struct option_spec *spec)
{
	const struct command *command = settings->command;

	if (command == &command_diff)
		return no_effect_in_diff(settings, spec);
	if (command == &command_top)
		return no_effect_in_top(settings, spec);
	if (command == &command_batch)
		return no_effect_in_batch(settings, spec);
	if (command == &command_fleet && is_one_of(spec, "verbose"))
		return "on fleet; use info -v on one input";
	if (command == &command_timeline && is_one_of(spec, "latency") &&
	    !writes_any(settings, "html"))
		return "on the bars and bursts of timeline, which count samples";
	if (command == &command_cache)
		return no_effect_in_cache(settings, spec);
	if (command == &command_annotate)
		return no_effect_in_annotate(settings, spec);
	if (command == &command_info &&
	    (spec->groups & OPTIONS_FRAMES || is_one_of(spec, "focus|ignore")))
		return "on info, which lists no frames";
	if (command == &command_pack && is_one_of(spec, "perf-compat|no-join"))
		return "on pack; give it to the command that reads the pack";
	return NULL;
}

static const char *no_effect_beside_others(const struct settings *settings,
                                           const struct option_spec *spec)
{
	const struct view_options *view = &settings->view;
	bool names_functions = settings->command == &command_annotate ||
	                       selects_by_frame(settings) ||
	                       (view->detail != BY_MODULE && view->detail != BY_THREAD);

	if (is_one_of(spec, "no-inline|full-names|addrs|split-unnamed") && !names_functions)
		return "with --by module or --by thread";
	if (is_one_of(spec, "short-names|merge-tiers") && settings->command != &command_annotate &&
	    (view->detail == BY_MODULE || view->detail == BY_THREAD))
		return "with --by module or --by thread";
	if (view->detail == BY_PACKAGE &&
	    (is_one_of(spec, "short-names") ||
	     (is_one_of(spec, "addrs|split-unnamed") && !selects_by_frame(settings))))
		return "with --by package";
	if (is_one_of(spec, "hide-kind") && view->detail == BY_THREAD &&
	    settings->command != &command_annotate)
		return "with --by thread";
	if (is_one_of(spec, "hide-kind") && settings->hidden_kinds == HIDE_INLINED &&
	    view->detail == BY_MODULE && settings->command != &command_annotate)
		return "on inlined frames with --by module, which shows none";
	if (is_one_of(spec, "addrs") && view->detail == BY_ADDRESS)
		return "with --by address";
	if (is_one_of(spec, "pid|tid") && view->root != ROOT_THREAD && view->root != ROOT_PROCESS)
		return "unless --root is thread or process";
	if (is_one_of(spec, "off-cpu") && settings->wall)
		return "with --wall, which includes it";
	return NULL;
}

static const char *no_effect_with_ratio(const struct settings *settings,
                                        const struct option_spec *spec)
{
	const string_vec *events = &settings->view.query.other_events;
	bool writes_table = settings->command != &command_svg;

	if (is_one_of(spec, "colors") && events->count)
		return "with --with, where colour shows the ratio";
	if (!is_one_of(spec, "with"))
		return NULL;
	if (settings->command == &command_batch) {
		const char *merged = settings->batch.merge;

		writes_table = writes_any(settings, "top");
		if (!writes_table && !writes_any(settings, "svg|html"))
			return "except on the formats svg, html and top";
		if (merged)
			return "on what --merge writes; merge into a .cfp, and give it to the "
			       "command that reads the file";
	}
	if (events->count > 1 && !writes_table)
		return "beyond its first event, by which a graph is coloured";
	return NULL;
}

static const char *why_no_effect(const struct settings *settings, const struct option_spec *spec)
{
	const char *reason = no_effect_in_command(settings, spec);

	if (!reason)
		reason = no_effect_in_format(settings, spec);
	if (!reason)
		reason = no_effect_with_ratio(settings, spec);
	return reason ? reason : no_effect_beside_others(settings, spec);
}

static bool set_the_same(const struct option_spec *a, const struct option_spec *b)
{
	if (a == b || (is_one_of(a, "format|json") && is_one_of(b, "format|json")))
		return true;
	return a->type != OPTION_CUSTOM && b->type != OPTION_CUSTOM && a->offset == b->offset;
}

/* "--event cycles" */
static char *spell(const struct given_option *option)
{
	if (same_string(option->spec->name, "json"))
		return string_format("--format json");
	if (!option->value)
		return string_format("--%s", option->spec->name);
	return string_format("--%s %s", option->spec->name, option->value);
}

static void warn_if_overridden(const struct settings *settings, const struct given_option *option,
                               struct notes *warnings)
{
	const struct given_option *last = &vec_last(&settings->given);

	if (option->spec->type == OPTION_LIST || is_one_of(option->spec, "hide-kind"))
		return;
	while (!set_the_same(last->spec, option->spec))
		last--;
	SCOPED(memory) char *earlier = spell(option), *later = spell(last);

	if (!same_string(earlier, later))
		notes_add(warnings, "%s has no effect, since %s comes after it%s", earlier, later,
		          same_string(option->spec->argument, "LIST")
		                  ? "; join the two with a comma"
		                  : "");
}

static void warn_of_suffix(const char *path, struct bytes format, struct notes *warnings)
{
	const char *suffix = misleading_suffix(path, format);

	if (suffix)
		notes_add(warnings, "%s: the format is %.*s, although the name ends in %s", path,
		          (int)format.size, format.data, suffix);
}

void warn_of_options(const struct settings *settings, struct notes *warnings)
{
	bool writes_output = true;

	vec_each(option, &settings->given) {
		const char *reason = why_no_effect(settings, option->spec);

		if (reason)
			notes_add(warnings, "--%s has no effect %s", option->spec->name, reason);
		else
			warn_if_overridden(settings, option, warnings);
		writes_output &= !(reason && is_one_of(option->spec, "output"));
	}
	if (writes_output)
		warn_of_suffix(settings->output, chosen_format(settings), warnings);
	if (settings->batch.merge)
		warn_of_suffix(settings->batch.merge, bytes_of(merge_format(settings->batch.merge)),
		               warnings);
}
