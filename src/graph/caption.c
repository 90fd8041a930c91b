#include "graph/caption.h"

#include "analysis/comparison_text.h"
#include "analysis/diagnosis.h"
#include "analysis/ranking.h"
#include "graph/legend.h"
#include "names/short_name.h"
#include "view/quantity.h"

#define SEPARATOR " · "
#define NAMES_LISTED 3
#define LONGEST_LISTED_NAME 48
/* Less than this many CPUs busy on average, and the time went elsewhere. */
#define MOSTLY_WAITING 0.5

static void add_line(struct graph *graph, struct text *line)
{
	if (line->count)
		notes_add(&graph->lines, "%s", text_string(line));
	line->count = 0;
}

static void start(struct graph *graph, const char *title)
{
	const struct graph_options *options = graph->options;
	SCOPED(text) struct text subtitle = {0};

	text_add_printable(&graph->title, bytes_of(options->title ? options->title : title));
	text_add_printable(&subtitle, bytes_of(options->subtitle ? options->subtitle : ""));
	add_line(graph, &subtitle);
}

static void add_facts(const struct view *view, const char *count_name, struct text *line)
{
	const char *host = view_host(view);

	add_total(line, view, count_name);
	if (view_seconds(view) > 0) {
		text_add(line, SEPARATOR "over ");
		add_duration(line, view_seconds(view) * NS_PER_SECOND);
	}
	if (host)
		text_format(line, SEPARATOR "on %s", host);
	if (view_wall_clock(view)) {
		text_add(line, SEPARATOR);
		add_date(line, view_wall_clock(view));
	}
	if (view->filters)
		text_format(line, SEPARATOR "with %s", view->filters);
}

/* Null unless every source sampled its event at one rate. */
static const struct source_event *common_event(const struct view *view)
{
	const struct source_event *first = view->sources.items->event;

	vec_each(source, &view->sources)
		if (!first || !source->event || source->event->period != first->period ||
		    source->event->by_frequency != first->by_frequency)
			return NULL;
	return first;
}

static void add_load(const struct graph *graph, struct text *line)
{
	const struct view *view = graph->view;
	bool is_clock = view->event && (event_names_match(view->event, "cpu-clock") ||
	                                event_names_match(view->event, "task-clock"));
	const struct source_event *event = common_event(view);
	double seconds = view_seconds(view), busy = 0;

	/* Cycles that are sampled at a frequency tick like a clock while a CPU is busy. */
	bool ticks = event && event->by_frequency && event->period &&
	             event_names_match(event->name, "cycles");

	if (seconds <= 0 || !(ticks || (is_clock && view->unit == UNIT_NANOSECONDS)))
		return;
	SCOPED(memory)
	struct amount *own_totals = graph->options->chronological ? tree_totals(&view->tree) : NULL;
	const struct amount *totals = own_totals ? own_totals : graph->layout.totals;

	for (u32 node = 1; node < view->tree.nodes.count; node++)
		if (view->tree.nodes.items[node].parent == ROOT &&
		    !starts_with(frame_name(view, view->tree.nodes.items[node].item), "swapper"))
			busy += (ticks ? (double)totals[node].samples / (double)event->period
			               : (double)totals[node].weight / NS_PER_SECOND) /
			        seconds;
	text_format(line, SEPARATOR "%.2f CPUs busy on average", busy);
	if (busy < MOSTLY_WAITING && !view->filters)
		text_format(line, ": it mostly waited, which only %s shows",
		            graph->options->advice.how_to_see_waits);
}

static void add_widest(const struct view *view, struct text *line)
{
	SCOPED(vec) rank_vec ranks = rank_widest(view, NAMES_LISTED);
	u64 total = view_total(view).weight;

	for (size_t i = 0; i < MIN(ranks.count, NAMES_LISTED) && ranks.items[i].self.weight; i++) {
		text_add(line, i ? SEPARATOR : "Widest by self: ");
		add_fitted_name(line, frame_name(view, ranks.items[i].frame), LONGEST_LISTED_NAME);
		text_format(line, " %.1f%%", 100 * share_of(ranks.items[i].self.weight, total));
	}
}

static void add_health(struct graph *graph, const char *label, const struct view *view)
{
	struct health health = view_health(view);
	struct text *text = &graph->health;
	SCOPED(text) struct text fix = {0};

	text_format(text, "%s%s: ", text->count ? SEPARATOR : "", label);
	size_t before = text->count;

	summarize_health(view, text);
	graph->is_healthy &= is_healthy(&health);
	if (text->count == before)
		text_add(text, view_has(view, HAS_RECORDS) ? "nothing unnamed, cut, short or lost"
		                                           : "known only of a capture");
	graph->options->advice.add_fix(view, &fix);
	if (fix.count)
		text_format(text, ". %s", text_string(&fix));
}

void caption_view(struct graph *graph)
{
	const struct view *view = graph->view;
	SCOPED(text) struct text line = {0};

	add_view_name(view, false, &line);
	start(graph, text_string(&line));
	line.count = 0;
	add_facts(view, graph->options->count_name, &line);
	add_load(graph, &line);
	add_line(graph, &line);
	if (graph->other)
		add_ratio_summary(&line, view, graph->other);
	add_line(graph, &line);
	add_widest(view, &line);
	add_line(graph, &line);
	if (graph->slice_weight) {
		text_add(&line, "The samples are too many to draw one by one: within each ");
		add_quantity(&line, view, graph->slice_weight, graph->options->count_name);
		text_add(&line, " of a thread, stacks are merged and in the order of their names.");
		add_line(graph, &line);
	}
	graph->is_healthy = true;
	add_health(graph, "Health", view);
	add_view_legend(graph);
	graph->how_to_read = graph->options->chronological
	                             ? "Width is share of the total. Within each thread, order is "
	                               "by time; idle time is left out."
	                             : "Width is share of the total. Order is by name, not time.";
}

/* A function that is on one side only has no ratio, so it gets its share of that side. */
static void add_size_of_change(const struct comparison *comparison,
                               const struct difference *function, struct text *line)
{
	const struct amount *own = function->amounts, *all = comparison->totals[ROOT].amounts;

	add_change(line, relative_change(comparison, function));
	if (!own[BEFORE].weight)
		text_format(line, " (%.1f%% of after)",
		            100 * share_of(own[AFTER].weight, all[AFTER].weight));
	else if (!own[AFTER].weight)
		text_format(line, " (%.1f%% of before)",
		            100 * share_of(own[BEFORE].weight, all[BEFORE].weight));
}

static void add_largest_causes(const struct comparison *comparison, const char *label,
                               enum cause_kind kind, struct text *line)
{
	size_t count = 0;

	vec_each(cause, &comparison->causes.list) {
		if (cause->kind != kind || ++count > NAMES_LISTED)
			continue;
		if (count > 1)
			text_add(line, ", ");
		else
			text_format(line, "%s%s: ", line->count ? SEPARATOR : "", label);
		add_fitted_name(line, cause->name, LONGEST_LISTED_NAME);
		text_add_char(line, ' ');
		add_size_of_change(comparison, &cause->difference, line);
	}
	if (count > NAMES_LISTED)
		text_format(line, " and %zu more", count - NAMES_LISTED);
}

/* How many bytes of folders both paths start with. */
static size_t shared_folders(const char *a, const char *b)
{
	size_t shared = 0;

	for (size_t i = 0; a[i] && a[i] == b[i]; i++)
		if (a[i] == '/' && a[i + 1] && b[i + 1])
			shared = i + 1;
	return shared;
}

static void add_other_sources(const struct view *view, struct text *title)
{
	if (view->sources.count > 1)
		text_format(title, " and %zu more", view->sources.count - 1);
}

/* With no more of their paths than it takes to tell the sides apart. */
static void add_side_names(const struct side *sides, struct text *title)
{
	const struct view *before = sides[BEFORE].view, *after = sides[AFTER].view;
	const struct source *first_before = before->sources.items->source;
	const struct source *first_after = after->sources.items->source;
	const char *old = first_before->name, *new = first_after->name;

	/* Two stored profiles often hold captures of one name. */
	if (same_string(old, new) &&
	    !same_string(source_file(first_before), source_file(first_after))) {
		old = source_file(first_before);
		new = source_file(first_after);
	}
	if (same_string(path_base(old), path_base(new))) {
		size_t shared = shared_folders(old, new);

		old += shared;
		new += shared;
	} else {
		old = path_base(old);
		new = path_base(new);
	}
	text_add(title, old);
	add_other_sources(before, title);
	if (same_string(old, new) && before->sources.count == after->sources.count)
		return;
	text_format(title, " → %s", new);
	add_other_sources(after, title);
}

void caption_comparison(struct graph *graph)
{
	static const struct {
		const char *label;
		double change;
	} steps[] = {{"gone, or halved", -1},
	             {"-15%", -0.15},
	             {"+15%", 0.15},
	             {"+50%", 0.5},
	             {"new, or doubled", 1}};
	const struct comparison *comparison = graph->comparison;
	const struct side *sides = comparison->alignment.sides;
	SCOPED(text) struct text line = {0};

	add_side_names(sides, &line);
	start(graph, text_string(&line));
	line.count = 0;
	graph->is_healthy = !comparison->warnings.count;
	for (int i = 0; i < SIDES; i++) {
		text_add(&line, i == BEFORE ? "Before: " : "After: ");
		add_facts(sides[i].view, graph->options->count_name, &line);
		add_line(graph, &line);
		add_health(graph, i == BEFORE ? "Health before" : "after", sides[i].view);
	}
	vec_each(warning, &comparison->warnings)
		text_format(&graph->health, SEPARATOR "%s", warning->text);
	describe_scaling(comparison, &line);
	add_line(graph, &line);
	describe_cost_per_request(comparison, &line);
	add_line(graph, &line);
	add_largest_causes(comparison, "Worse", CAUSE_WORSE, &line);
	add_largest_causes(comparison, "Better", CAUSE_BETTER, &line);
	add_largest_causes(comparison, "Moved", CAUSE_MOVED, &line);
	add_line(graph, &line);
	describe_runs(comparison, &line);
	add_line(graph, &line);
	describe_what_is_left(comparison, &line);
	add_line(graph, &line);
	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		if (i == 2)
			vec_push(&graph->legend,
			         (struct legend_entry){comparison->judges_noise
			                                       ? "no significant change"
			                                       : "small change",
			                               COLOR_UNCHANGED});
		vec_push(&graph->legend,
		         (struct legend_entry){steps[i].label, change_color(steps[i].change)});
	}
	graph->how_to_read =
		"Width is share; a dashed frame is on one side only. Order is by name, not time.";
}
