#include "cli/fleet_differential.h"

#include <math.h>

#include "cli/advice.h"
#include "cli/uneven_callers.h"
#include "graph/graph.h"

/* A finding of less than this share could fall below diff's own least change. */
#define SAFELY_SHOWN 0.02

double min_change_to_show(const struct fleet_finding *finding)
{
	return fabs(finding->added) < SAFELY_SHOWN ? 100 * fabs(finding->added) / 3 : 0;
}

static bool load_side(const struct fleet_differentials *differentials, const id_vec *captures,
                      bool has_runs, struct loaded_view *side)
{
	struct session *session = differentials->session;
	SCOPED(vec) string_vec paths = {0};

	vec_each(index, captures) {
		const struct fleet_capture *capture = &differentials->fleet->captures.items[*index];

		vec_push(&paths, capture->origin ? capture->origin : capture->path);
	}
	loaded_view_start(side, session, &session->options,
	                  (struct view_needs){.slices = !has_runs, .runs = has_runs});
	return session_load(session, paths.items, paths.count, &side->collector);
}

/* The inputs' names are alike on both sides, so they would tell nothing. */
static void add_title(struct text *title, const struct fleet *fleet,
                      const struct fleet_finding *finding)
{
	if (finding->kind == FINDING_ODD_HOST)
		text_format(title, "Other hosts → %s", fleet->hosts.items[finding->host]);
	else
		text_format(title, "Before → %s %s",
		            finding->kind == FINDING_TRANSIENT ? "at" : "from",
		            fleet->steps.items[finding->at]);
}

static bool add_graph(const struct fleet_differentials *differentials,
                      const struct fleet_finding *finding, struct text *svg)
{
	struct session *session = differentials->session;
	struct comparison_options options = session->settings->comparison;
	struct graph_options drawing = session->settings->graph;
	bool has_runs = finding->before_captures.count + finding->after_captures.count > SIDES;
	SCOPED(loaded_view) struct loaded_view before = {0}, after = {0};
	SCOPED(comparison) struct comparison comparison = {0};
	SCOPED(text) struct text title = {0}, subtitle = {0};
	SCOPED(graph) struct graph graph = {0};

	if (min_change_to_show(finding) > 0)
		options.min_change = min_change_to_show(finding);
	if (!load_side(differentials, &finding->before_captures, has_runs, &before) ||
	    !load_side(differentials, &finding->after_captures, has_runs, &after) ||
	    !hide_uneven_callers(&before.view, &after.view, finding->shares.name, &subtitle,
	                         &session->error) ||
	    !compare(&comparison, &before.view, &after.view, options, &session->error))
		return false;
	add_title(&title, differentials->fleet, finding);
	drawing.title = text_string(&title);
	drawing.subtitle = text_string(&subtitle);
	graph_of_comparison(&graph, &comparison, &drawing);
	add_inline_svg(&graph, session->resources.pool, svg);
	return true;
}

static void draw(void *context, const struct fleet_finding *finding, struct text *svg,
                 struct text *note)
{
	const struct fleet_differentials *differentials = context;
	struct error *error = &differentials->session->error;

	if (!finding->command) {
		text_add(note, "There is no differential, since its captures cannot be read again "
		               "one by one.");
	} else if (!add_graph(differentials, finding, svg)) {
		spell_out_advice(error);
		text_add(note, "There is no differential: ");
		text_add_printable(note, bytes_of(error->message));
	}
}

struct differential_source differential_source_of(struct fleet_differentials *differentials)
{
	return (struct differential_source){draw, differentials};
}
