#include "cli/products.h"

#include "cli/output.h"
#include "formats/pprof.h"
#include "formats/timed.h"
#include "report/info.h"
#include "report/timeline.h"
#include "report/top.h"
#include "view/reshape.h"

static bool write_graph(struct session *session, const struct profile *profile, bool as_html,
                        struct writer *writer)
{
	SCOPED(graph) struct graph graph;

	graph_of_profile(&graph, profile, &session->settings->graph);
	write_svg(&graph, as_html, session->resources.pool, writer);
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

static bool timeline(struct session *session, const struct profile *profile, struct writer *writer)
{
	SCOPED(timeline) struct timeline found;
	SCOPED(text) struct text arguments = {0};

	if (!timeline_build(&found, profile, &session->error))
		return false;
	add_burst_arguments(session->settings, &profile->sources.items->name, 1, &arguments);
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

const struct product products[] = {
	{"pprof", ".pb.gz", pprof, .needs_lines = true},
	{"folded", ".folded", folded, .suits_terminal = true},
	{"top", ".top.json", top},
	{"info", ".info.json", info},
	{"timeline", ".timeline.svg", timeline, .needs_moments = true},
	{"speedscope", ".speedscope.json", speedscope, .needs_moments = true,
         .suits_terminal = true},
	{"script", ".script", script, .needs_moments = true, .suits_terminal = true},
	{"svg", ".svg", svg, .is_graph = true},
	{"html", ".html", html, .is_graph = true},
	{0},
};

const struct product *find_product(struct bytes name)
{
	for (const struct product *product = products; product->name; product++)
		if (bytes_equal(name, bytes_of(product->name)))
			return product;
	return NULL;
}

void product_prepare(const struct product *product, struct settings *settings)
{
	settings->profile.keep_moments |= product->needs_moments || settings->graph.chronological;
	settings->profile.keep_lines |=
		product->needs_lines && settings->profile.detail == BY_FUNCTION;
	settings->profile.count_processes |= product->write == info;
}

static bool write_and_commit(const struct product *product, struct session *session,
                             struct profile *profile, struct output *output)
{
	const struct settings *settings = session->settings;

	if (settings->profile.keep_lines && !product->needs_lines)
		profile_drop_lines(profile);
	/* Any other graph is reversed as it is drawn. */
	if (product->is_graph && settings->graph.chronological && settings->graph.reverse &&
	    !profile->is_reversed)
		profile_reverse(profile);
	return product->write(session, profile, &output->writer) && output_commit(session, output);
}

bool product_save(const struct product *product, struct session *session, struct profile *profile,
                  const char *path)
{
	SCOPED(output) struct output output = {0};

	return make_parent_folders(path, &session->error) &&
	       output_open_path(session, path, &output) &&
	       write_and_commit(product, session, profile, &output);
}

enum exit_status product_run(const char *name, struct session *session)
{
	const struct product *product = find_product(bytes_of(name));
	SCOPED(profile) struct profile profile;
	SCOPED(output) struct output output = {0};

	product_prepare(product, session->settings);
	profile_init(&profile);
	if (!session_load_arguments(session, &profile) ||
	    !output_open(session, product->suits_terminal ? NULL : product->suffix, &output) ||
	    !write_and_commit(product, session, &profile, &output))
		return session_fail(session);
	return session_conclude(session, &profile);
}
