#include "graph/page_data.h"

#include "base/weight.h"
#include "graph/embedding.h"
#include "graph/facts.h"
#include "graph/page_times.h"
#include "graph/page_tree.h"
#include "names/stable_name.h"

struct page_encoding {
	const struct page *page;
	struct page_tree tree;
	struct text columns;
	/* A site is a frame with its file and line. All three are numbered in order of use. */
	struct numbering sites, functions, files;
	json_t *function_list, *file_list, *line_texts;
};

static void page_encoding_release(struct page_encoding *encoding)
{
	page_tree_release(&encoding->tree);
	text_release(&encoding->columns);
	numbering_release(&encoding->sites);
	numbering_release(&encoding->functions);
	numbering_release(&encoding->files);
}

static void add_varint(struct text *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		text_add_char(out, (char)(value | 0x80));
	text_add_char(out, (char)value);
}

/* Each node is its site, and how many nodes before it its parent is. */
static void add_nodes(struct page_encoding *encoding)
{
	const struct page_tree *tree = &encoding->tree;
	const struct node *nodes = tree->common.tree.nodes.items;

	for (size_t i = 1; i < tree->nodes.count; i++)
		add_varint(&encoding->columns,
		           numbering_add(&encoding->sites, nodes[tree->nodes.items[i]].item));
	for (size_t i = 1; i < tree->nodes.count; i++)
		add_varint(&encoding->columns,
		           i - tree->places[nodes[tree->nodes.items[i]].parent]);
	vec_each(place, &tree->stacks)
		add_varint(&encoding->columns, *place);
}

static u32 function_number(struct page_encoding *encoding, struct frame frame)
{
	struct view *common = &encoding->tree.common;
	SCOPED(text) struct text stable = {0};

	frame.file = frame.line = 0;
	u32 id = view_frame(common, frame), number = numbering_add(&encoding->functions, id);

	if (number < json_array_size(encoding->function_list))
		return number;
	json_t *function =
		json_pack("[ss ibb i]", frame_name(common, id), frame_module(common, id),
	                  frame.kind, frame_is_library(&frame), frame.inlined,
	                  (int)frame_color(common, id, encoding->page->graph->options->palette));

	/* A comparison goes by this name. */
	stable_name(bytes_of(frame_name(common, id)), &stable);
	if (!same_string(text_string(&stable), frame_name(common, id)))
		json_array_append_new(function, json_text(text_string(&stable)));
	json_array_append_new(encoding->function_list, function);
	return number;
}

static void add_line_text(struct page_encoding *encoding, struct frame frame, size_t site)
{
	const struct interner *strings = &encoding->tree.common.strings;
	struct source_text *source = encoding->page->source_text;
	SCOPED(text) struct text printable = {0};

	if (!source || !frame.file)
		return;
	text_add_printable(&printable, source->line(source, interned(strings, frame.module),
	                                            interned(strings, frame.file), frame.line));
	if (printable.count)
		json_array_append_new(encoding->line_texts,
		                      json_pack("[Is]", (json_int_t)site, text_string(&printable)));
}

/* Each site is its function, file and line. */
static void add_sites(struct page_encoding *encoding)
{
	const struct view *common = &encoding->tree.common;

	for (size_t site = 0; site < encoding->sites.keys.count; site++) {
		struct frame frame = common->frames.items[encoding->sites.keys.items[site]];
		u32 file = numbering_add(&encoding->files, frame.file);

		if (file == json_array_size(encoding->file_list))
			json_array_append_new(encoding->file_list,
			                      json_string(interned(&common->strings, frame.file)));
		add_varint(&encoding->columns, function_number(encoding, frame));
		add_varint(&encoding->columns, file);
		add_varint(&encoding->columns, frame.line);
		add_line_text(encoding, frame, site);
	}
}

static u64 common_divisor(const page_row_vec *rows)
{
	u64 divisor = 0;

	for (size_t i = 0; i < rows->count && divisor != 1; i++)
		divisor = greatest_common_divisor(divisor, rows->items[i].amount.weight);
	return MAX(divisor, 1);
}

/* Whether any row is of joined stacks; and only then, whether each is. */
static void add_joined_column(const page_row_vec *rows, struct text *out)
{
	bool any = false;

	vec_each(row, rows)
		any |= row->is_joined;
	add_varint(out, any);
	for (size_t i = 0; any && i < rows->count; i++)
		add_varint(out, rows->items[i].is_joined);
}

/* Column by column, which compresses best. */
static void add_rows(struct page_encoding *encoding, size_t event, const page_row_vec *rows)
{
	struct text *out = &encoding->columns;
	u64 divisor = common_divisor(rows), previous = 0;

	add_varint(out, rows->count);
	add_varint(out, divisor);
	vec_each(row, rows) {
		add_varint(out, row->start - previous);
		previous = row->start;
	}
	vec_each(row, rows)
		add_varint(out, page_stack_number(&encoding->tree, event, row->node));
	vec_each(row, rows)
		add_varint(out, row->thread);
	vec_each(row, rows)
		add_varint(out, row->amount.weight / divisor);
	vec_each(row, rows)
		add_varint(out, row->amount.samples);
	vec_each(row, rows)
		add_varint(out, row->is_wait + row->crossed);
	vec_each(row, rows)
		if (row->crossed)
			add_varint(out, row->head);
	add_joined_column(rows, out);
}

static json_t *describe_event(const struct page *page, const struct event_view *event)
{
	const struct view *view = &event->view;
	struct graph_options options = *page->graph->options;
	SCOPED(graph) struct graph own = {0};
	const struct graph *graph = page->graph;

	/* The page draws its own chart in time order. */
	if (event != page->events->list.items[0] || options.chronological) {
		options.chronological = false;
		if (event != page->events->list.items[0])
			options.count_name = NULL;
		graph_of_view(&own, view, &options, page->pool);
		graph = &own;
	}
	return json_pack("{so so so so sb}", "name", json_text(event_view_name(event)), "facts",
	                 describe_graph(graph), "quantity", describe_quantity(graph, 1), "span",
	                 describe_event_span(view), "isWall",
	                 event->options.query.measure == MEASURE_WALL &&
	                         options.palette == PALETTE_KIND);
}

void add_page_data(const struct page *page, struct text *out)
{
	const struct event_views *views = page->events;
	SCOPED(page_threads) struct page_threads threads = page_threads_of(views);
	SCOPED(page_rows)
	struct page_rows rows =
		page_rows_of(views, &threads, page_can_have_times(views, page->notes));
	SCOPED(page_encoding)
	struct page_encoding encoding = {page, .function_list = json_array(),
	                                 .file_list = json_array(), .line_texts = json_array()};
	SCOPED(text) struct text plain = {0};
	json_t *events = json_array();
	json_t *times = describe_page_times(views, &rows, page->graph->view, page->notes);

	page_tree_build(&encoding.tree, views, &rows);
	add_nodes(&encoding);
	add_sites(&encoding);
	for (size_t i = 0; i < views->list.count; i++) {
		add_rows(&encoding, i, &rows.events.items[i].timed);
		add_rows(&encoding, i, &rows.events.items[i].untimed);
		json_array_append_new(events, describe_event(page, views->list.items[i]));
	}
	json_t *header = json_pack(
		"{so so so so so so so sO sb sI sI sI}", "events", events, "times", times,
		"threads", describe_page_threads(&threads, page->profiles, page->profile_count),
		"functions", encoding.function_list, "files", encoding.file_list, "lineTexts",
		encoding.line_texts, "notes", json_notes(page->notes), "command", page->command,
		"chart", page->graph->options->chronological, "nodeCount",
		(json_int_t)encoding.tree.nodes.count, "stackCount",
		(json_int_t)encoding.tree.stacks.count, "siteCount",
		(json_int_t)encoding.sites.keys.count);

	if (views->has_other_event)
		json_object_set_new(header, "otherEvent", json_integer(1));
	SCOPED(memory) char *line = json_dumps(header, JSON_COMPACT);

	if (!line)
		out_of_memory();
	json_decref(header);
	text_format(&plain, "%s\n", line);
	text_add_bytes(&plain, text_bytes(&encoding.columns));
	add_deflated(out, text_bytes(&plain));
}
