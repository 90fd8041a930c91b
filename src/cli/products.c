#include "cli/products.h"

#include "formats/info.h"
#include "formats/pprof.h"
#include "formats/timed.h"
#include "formats/timeline.h"
#include "formats/top.h"

static bool write_graph(struct session *session, const struct profile *profile, bool as_html,
                        struct writer *writer)
{
	SCOPED(graph) struct graph graph;

	graph_of_profile(&graph, profile, &session->settings->graph);
	write_svg(&graph, as_html, writer);
	return true;
}

static bool svg(struct session *session, const struct profile *profile, struct writer *writer)
{
	return write_graph(session, profile, false, writer);
}

static bool html(struct session *session, const struct profile *profile, struct writer *writer)
{
	return write_graph(session, profile, true, writer);
}

static bool folded(struct session *session, const struct profile *profile, struct writer *writer)
{
	write_folded(profile, session->settings->marks, writer);
	return true;
}

static bool top(struct session *session, const struct profile *profile, struct writer *writer)
{
	SCOPED(vec)
	rank_vec ranks = session->settings->profile.detail == BY_THREAD ? rank_roots(profile)
	                                                                : rank_functions(profile);

	write_top_json(&(struct top){profile, ranks, ranks.count}, writer);
	return true;
}

static bool info(struct session *session, const struct profile *profile, struct writer *writer)
{
	(void)session;
	write_info_json(profile, writer);
	return true;
}

static bool timeline(struct session *session, const struct profile *profile, struct writer *writer)
{
	SCOPED(timeline) struct timeline found;
	SCOPED(text) struct text arguments = {0};

	if (!timeline_build(&found, profile, &session->error))
		return false;
	text_add_shell_word(&arguments, profile->sources.items->name);
	write_timeline_svg(&(struct timeline_view){profile, &found, text_string(&arguments)},
	                   writer);
	return true;
}

static bool pprof(struct session *session, const struct profile *profile, struct writer *writer)
{
	return write_pprof(profile, writer, &session->error);
}

static bool speedscope(struct session *session, const struct profile *profile,
                       struct writer *writer)
{
	(void)session;
	write_speedscope(profile, writer);
	return true;
}

static bool script(struct session *session, const struct profile *profile, struct writer *writer)
{
	return write_script(profile, writer, &session->error);
}

const struct product *find_product(struct bytes name)
{
	static const struct product products[] = {
		{"svg", ".svg", svg},
		{"html", ".html", html},
		{"folded", ".folded", folded},
		{"top", ".top.json", top},
		{"info", ".info.json", info},
		{"timeline", ".timeline.svg", timeline, .needs_moments = true},
		{"pprof", ".pb.gz", pprof, .needs_lines = true},
		{"speedscope", ".speedscope.json", speedscope, .needs_moments = true},
		{"script", ".script", script, .needs_moments = true},
	};

	for (size_t i = 0; i < COUNT_OF(products); i++)
		if (bytes_equal(name, bytes_of(products[i].name)))
			return &products[i];
	return NULL;
}

void product_prepare(const struct product *product, struct settings *settings)
{
	settings->profile.keep_moments |= product->needs_moments || settings->graph.chronological;
	settings->profile.keep_lines |=
		product->needs_lines && settings->profile.detail == BY_FUNCTION;
	settings->profile.count_processes |= product->write == info;
}
