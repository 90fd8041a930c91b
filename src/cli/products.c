#include "cli/products.h"

#include "analysis/diagnosis.h"
#include "cli/output.h"
#include "cli/page.h"
#include "formats/registry.h"
#include "graph/heat_map.h"
#include "report/info.h"
#include "report/top.h"
#include "view/other_events.h"
#include "view/reshape.h"

static bool svg(struct session *session, const struct view *view, struct writer *writer)
{
	SCOPED(graph) struct graph graph;

	graph_of_view(&graph, view, &session->settings->graph, session->resources.pool);
	write_svg(&graph, false, session->resources.pool, writer);
	return true;
}

static bool top(struct session *session, const struct view *view, struct writer *writer)
{
	rank_vec (*rank)(const struct view *) =
		session->options.detail == BY_THREAD ? rank_roots : rank_functions;
	SCOPED(top) struct top table = {view, rank(view)};

	vec_each(other, &view->others) {
		struct view borrowed = view_of_other_event(view, other);

		vec_push(&table.others,
		         other_ranks_join(view, other, rank(&borrowed), &table.ranks));
	}
	table.shown = table.ranks.count;
	write_top_json(&table, writer);
	return true;
}

static bool info(struct session *session, const struct view *view, struct writer *writer)
{
	(void)session;
	write_info_json(view, writer);
	return true;
}

void add_burst_arguments(const struct settings *settings, const char *const *paths, size_t count,
                         struct text *arguments)
{
	SCOPED(text) struct text words = {0};

	text_add_bytes(&words, text_bytes(&settings->reading_words));
	for (size_t i = 0; i < count; i++) {
		text_add(&words, paths[i][0] == '-' && paths[i][1] ? " ./" : " ");
		text_add_shell_word(&words, paths[i]);
	}
	text_add_printable(arguments, bytes_from(text_bytes(&words), 1));
}

struct timeline_report timeline_report_of(const struct view *view, const struct timeline *timeline,
                                          struct text *arguments)
{
	return (struct timeline_report){view, timeline, text_string(arguments), "--time"};
}

static bool timeline(struct session *session, const struct view *view, struct writer *writer)
{
	SCOPED(timeline) struct timeline found;
	SCOPED(text) struct text arguments = {0};

	if (!timeline_build(&found, view, &session->error))
		return false;
	const char *input = source_file(view->sources.items->source);

	add_burst_arguments(session->settings, &input, 1, &arguments);
	struct timeline_report report = timeline_report_of(view, &found, &arguments);

	write_timeline_svg(&report, writer);
	return true;
}

const struct product products[] = {
	{"pprof", ".pb.gz"},
	{"cfp", ".cfp", .needs.unlike_sources = true, .is_stored = true},
	{"folded", ".folded", .suits_terminal = true},
	{"top", ".top.json", top},
	{"info", ".info.json", info, {.processes = true, .unlike_sources = true}},
	{"timeline", ".timeline.svg", timeline, TIMELINE_NEEDS},
	{"speedscope", ".speedscope.json", .suits_terminal = true},
	{"cpuprofile", ".cpuprofile", .suits_terminal = true},
	{"script", ".script", .suits_terminal = true},
	{"svg", ".svg", svg, .is_graph = true},
	{"html", ".html", .needs = TIMELINE_NEEDS, .is_graph = true, .is_page = true},
	{0},
};

const struct product *find_product(struct bytes name)
{
	for (const struct product *product = products; product->name; product++)
		if (bytes_equal(name, bytes_of(product->name)))
			return product;
	return NULL;
}

struct view_needs product_needs(const struct product *product, const struct settings *settings)
{
	if (product->is_stored)
		return product->needs;
	struct view_needs needs = product->write || product->is_page
	                                  ? product->needs
	                                  : find_output_format(product->name)->needs;

	needs.lines &= settings->view.detail == BY_FUNCTION;
	needs.other_events = settings->view.query.other_events.count &&
	                     (product->is_graph || product->write == top);
	if (product->is_graph && settings->graph.chronological)
		needs.samples = needs.threads = true;
	return needs;
}

static bool write_product(const struct product *product, struct session *session,
                          const struct view *view, struct writer *writer)
{
	SCOPED(text) struct text health = {0};

	if (product->write)
		return product->write(session, view, writer);
	summarize_health(view, &health);
	if (view->filters)
		text_format(&health, "%sfiltered by %s", health.count ? "; " : "", view->filters);
	struct write_options options = {session->settings->marks, text_string(&health)};

	return find_output_format(product->name)->write(view, &options, writer, &session->error);
}

static bool write_and_commit(const struct product *product, struct session *session,
                             const struct collector *collector, struct view *view,
                             struct output *output)
{
	const struct settings *settings = session->settings;

	/* Any other graph is reversed as it is drawn. */
	if (product->is_graph && settings->graph.chronological && settings->graph.reverse &&
	    !view->is_reversed)
		view_reverse(view);
	bool is_written = product->is_page ? write_page(session, collector, view, output->path,
	                                                &output->writer)
	                                   : write_product(product, session, view, &output->writer);

	return is_written && output_commit(session, output);
}

bool product_save(const struct product *product, struct session *session,
                  const struct collector *collector, struct view *view, const char *path)
{
	SCOPED(output) struct output output = {0};

	return make_parent_folders(path, &session->error) &&
	       output_open_path(session, path, &output) &&
	       write_and_commit(product, session, collector, view, &output);
}

enum exit_status product_run(const char *name, struct session *session)
{
	const struct product *product = find_product(bytes_of(name));
	const string_vec *paths = &session->settings->arguments;
	SCOPED(loaded_view) struct loaded_view loaded = {0};
	SCOPED(output) struct output output = {0};

	loaded_view_start(&loaded, session, &session->options,
	                  product_needs(product, session->settings));
	if (product->is_page)
		prepare_for_page(&loaded.collector);
	if (!session_load(session, paths->items, paths->count, &loaded.collector) ||
	    !output_open(session, product->suits_terminal ? NULL : product->suffix, &output) ||
	    !write_and_commit(product, session, &loaded.collector, &loaded.view, &output))
		return session_fail(session);
	return session_conclude(session, &loaded.view);
}
