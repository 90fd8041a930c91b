#include "cli/page.h"

#include "cli/options.h"
#include "cli/output.h"
#include "cli/page_source.h"

/* With more nodes than this in its tree, a page would be slow to open. */
#define MOST_NODES_WITH_LINES 1500000

void prepare_for_page(struct collector *collector)
{
	const struct request page = {
		.context = KEEP_PID | KEEP_TID | KEEP_PROCESS_NAME, .lines = true, .samples = true};
	const struct query *query = &collector->builders.items->options->query;

	request_add(&collector->request, &page);
	/* No reader is to apply the query, so the views need what its filters look at. */
	collector->request.query = NULL;
	if (query->threads)
		collector->request.context = KEEP_ALL_CONTEXT;
	collector->keeps_tables = true;
}

/* As it is if JSON can hold it, since a shell must get the same bytes. */
static void add_word(json_t *words, const char *word)
{
	json_t *exact = json_string(word);

	json_array_append_new(words, exact ? exact : json_text(word));
}

static void add_option(json_t *words, const char *name, const char *value)
{
	json_array_append_new(words, json_sprintf("--%s", name));
	if (value)
		add_word(words, value);
}

static json_t *words_of_event(const struct query *query)
{
	json_t *words = json_array();

	if (query->event)
		add_option(words, "event", query->event);
	vec_each(other, &query->other_events)
		add_option(words, "with", *other);
	if (query->measure != MEASURE_EVENT)
		add_option(words, query->measure == MEASURE_WALL ? "wall" : "off-cpu", NULL);
	if (query->by_waker)
		add_option(words, "wakers", NULL);
	if (query->weighs_latency)
		add_option(words, "latency", NULL);
	return words;
}

static json_t *words_of_inputs(const struct settings *settings, const struct collector *collector)
{
	const char *converted = source_file(&collector->profiles.items[0]->source);
	const string_vec one = {&converted, 1};
	json_t *words = json_array();

	vec_each(path, settings->command == &command_batch ? &one : &settings->arguments) {
		bool is_like_option = **path == '-' && (*path)[1];
		SCOPED(memory)
		char *word = string_format("%s%s", is_like_option ? "./" : "", *path);

		add_word(words, word);
	}
	return words;
}

/* The page replaces the options for the event, the time and the threads, so those stand apart. */
static json_t *describe_command(const struct session *session, const struct collector *collector,
                                const struct event_views *views)
{
	const struct settings *settings = session->settings;
	json_t *options = json_array(), *events = json_array();

	vec_each(option, &settings->given)
		if (bears_on_reading(option->spec) &&
		    choice_index("event|off-cpu|wall|wakers|latency|tids",
		                 bytes_of(option->spec->name)) < 0)
			add_option(options, option->spec->name, option->value);
	vec_each(event, &views->list)
		json_array_append_new(events, words_of_event(&(*event)->options.query));
	/* The parts of a batch's merge have their options applied, and are not for the user. */
	bool is_merge = collector->builders.items->options != &session->options;

	return json_pack("{so so so so so}", "options", options, "events", events, "time",
	                 json_text(settings->time), "tids",
	                 json_text(settings->trait_lists[TRAIT_TID]), "inputs",
	                 is_merge ? json_null() : words_of_inputs(settings, collector));
}

static size_t count_nodes(const struct event_views *views)
{
	size_t count = 0;

	vec_each(event, &views->list)
		count += (*event)->view.tree.nodes.count;
	return count;
}

static bool build_views(struct event_views *views, const struct collector *collector,
                        struct notes *notes, struct error *error)
{
	const struct view_options *options = collector->builders.items->options;
	struct profile *const *profiles = collector->profiles.items;
	size_t count = collector->profiles.count;
	bool has_lines = options->detail == BY_FUNCTION;

	if (!event_views_build(views, profiles, count, options,
	                       page_needs(&options->query, has_lines), error))
		return false;
	if (!has_lines || count_nodes(views) <= MOST_NODES_WITH_LINES)
		return true;
	notes_add(notes, "To keep the page small, source lines are left out.");
	event_views_release(views);
	return event_views_build(views, profiles, count, options,
	                         page_needs(&options->query, false), error);
}

static bool offers_waits(const struct event_views *views)
{
	vec_each(event, &views->list)
		if ((*event)->options.query.measure == MEASURE_WALL)
			return true;
	return false;
}

bool write_page(struct session *session, const struct collector *collector, const struct view *view,
                const char *path, struct writer *writer)
{
	const struct settings *settings = session->settings;
	struct graph_options options = settings->graph;
	SCOPED(event_views) struct event_views views = {0};
	SCOPED(page_source) struct page_source source = page_source_start(settings, collector);
	SCOPED(graph) struct graph graph = {0};
	SCOPED(text) struct text data = {0};
	SCOPED(notes) struct notes notes = {0};

	if (!build_views(&views, collector, &notes, &session->error))
		return fail_about_view(view, &session->error);
	notes_append(&notes, NULL, &views.left_out);
	if (offers_waits(&views))
		options.advice.how_to_see_waits = "off-CPU or wall time, in the menu of events,";
	graph_of_view(&graph, view, &options, session->resources.pool);
	const struct page page = {&graph,
	                          &views,
	                          collector->profiles.items,
	                          collector->profiles.count,
	                          settings->embeds_source ? &source.text : NULL,
	                          describe_command(session, collector, &views),
	                          &notes,
	                          session->resources.pool};

	add_page_data(&page, &data);
	json_decref(page.command);
	graph.page_data = text_bytes(&data);
	write_svg(&graph, true, session->resources.pool, writer);
	if (!settings->embeds_source)
		return true;
	page_source_conclude(&source, session, &collector->profiles.items[0]->source.unmet_options);
	return output_is_safe(session, path);
}
