#include "graph/viewer_data.h"

#include <math.h>

#include "analysis/ranking.h"
#include "base/json.h"
#include "graph/embedding.h"
#include "graph/facts.h"
#include "graph/ratio_colors.h"
#include "graph/viewer_nodes.h"
#include "view/other_events.h"
#include "view/quantity.h"
#include "view/reshape.h"

/* Past these the lightest calls are merged, so that the file stays small enough to mail. */
#define MOST_BYTES (2000 * KIB)
#define MOST_NODES 1500000
/* So many fit whatever their weight. */
#define ALWAYS_LISTED_FUNCTIONS 10000
#define LONGEST_VARINT 10
#define HEAD_BYTES_PER_PIECE (128 * KIB)
#define NODES_PER_PIECE 16384
#define NODES_AHEAD 16

/* The viewer's first frames, which the profile does not have. */
enum special_frame { SPECIAL_ROOT, SPECIAL_OWN_TIME, SPECIAL_OMITTED, SPECIAL_COUNT };

/* What a function comes to in the whole tree. */
struct function_amounts {
	struct amount self[SIDES], total[SIDES];
};

/* A part of the data that one thread encodes and deflates: of the head, or else some nodes. */
struct piece {
	struct bytes of_head;
	size_t first_node, end_of_nodes;
	size_t deflated_size;
	struct text base64;
};

struct encoding {
	const struct graph *graph;
	double lightest;                          /* width of the nodes that are kept */
	const struct function_amounts *functions; /* by frame; null if every node is kept */
	u64 divisor;
	struct viewer_nodes nodes;
	struct text names, frames, head;
	u32 *number_of_frame; /* 0 until it is used */
	u32 frame_count;
	struct numbering modules;
	json_t *module_names;
	bool lacks_functions;
	VEC(struct piece) pieces;
};

static inline void add_varint(struct text *out, u64 value)
{
	vec_reserve(out, LONGEST_VARINT);
	char *at = out->items + out->count;

	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	out->count = (size_t)(at - out->items);
}

static void add_amounts(const struct encoding *encoding, const struct amount *amounts,
                        struct text *out)
{
	add_varint(out, amounts[AFTER].weight / encoding->divisor);
	add_varint(out, amounts[AFTER].samples);
	if (encoding->graph->comparison || encoding->graph->other) {
		add_varint(out, amounts[BEFORE].weight / encoding->divisor);
		add_varint(out, amounts[BEFORE].samples);
	}
}

/* In ten-thousandths, and only of what has changed. */
static void add_margin(struct text *out, const struct difference *difference)
{
	if (difference->verdict == VERDICT_CHANGED)
		add_varint(out, rounded_weight(1e4 * (double)difference->margin));
}

/* Numbered in order of use, which does not depend on scheduling and compresses well. */
static void add_frame(struct encoding *encoding, u32 id)
{
	const struct view *view = encoding->graph->view;
	const struct frame *frame = &view->frames.items[id];

	if (encoding->number_of_frame[id])
		return;
	u32 module = numbering_add(&encoding->modules, frame->module);

	if (module == json_array_size(encoding->module_names))
		json_array_append_new(encoding->module_names, json_string(frame_module(view, id)));
	text_add(&encoding->names, frame_name(view, id));
	text_add_char(&encoding->names, '\n');
	add_varint(&encoding->frames, module);
	add_varint(&encoding->frames, frame->kind);
	add_varint(&encoding->frames, frame->inlined);
	add_varint(&encoding->frames, encoding->graph->frame_colors[id]);
	if (encoding->graph->comparison) {
		add_varint(&encoding->frames, encoding->graph->comparison->functions[id].verdict);
		add_margin(&encoding->frames, &encoding->graph->comparison->functions[id]);
	}
	if (encoding->functions) {
		add_amounts(encoding, encoding->functions[id].self, &encoding->frames);
		add_amounts(encoding, encoding->functions[id].total, &encoding->frames);
	}
	encoding->number_of_frame[id] = encoding->frame_count++;
}

static void add_run(const struct encoding *encoding, const struct omitted_run *run,
                    struct text *out)
{
	const struct graph *graph = encoding->graph;

	add_varint(out, SPECIAL_OMITTED);
	add_varint(out, 0);
	add_amounts(encoding, run->amounts, out);
	if (graph->joined.count)
		add_varint(out, run->joined / encoding->divisor);
	if (graph->layout.colors)
		add_varint(out, COLOR_THIN);
	if (graph->comparison)
		add_varint(out, 0);
}

static u32 frame_number_of(const struct encoding *encoding, u32 node)
{
	u32 item = encoding->graph->layout.tree->nodes.items[node].item;

	if (node == ROOT)
		return SPECIAL_ROOT;
	return item == OWN_TIME ? SPECIAL_OWN_TIME : encoding->number_of_frame[item];
}

static void add_node(const struct encoding *encoding, struct viewer_node listed, struct text *out)
{
	const struct graph *graph = encoding->graph;
	struct amount amounts[SIDES] = {0};
	u32 node = listed.node;

	if (node == NO_ID) {
		add_run(encoding, &encoding->nodes.runs.items[listed.run], out);
		return;
	}
	node_amounts(graph, node, false, amounts);
	add_varint(out, frame_number_of(encoding, node));
	add_varint(out, listed.children);
	add_amounts(encoding, amounts, out);
	if (graph->joined.count)
		add_varint(out, node_weight(&graph->joined, node) / encoding->divisor);
	if (graph->layout.colors)
		add_varint(out, graph->layout.colors[node]);
	if (graph->comparison) {
		add_varint(out, graph->comparison->totals[node].verdict +
		                        4 * graph->comparison->selves[node].verdict);
		add_margin(out, &graph->comparison->totals[node]);
		add_margin(out, &graph->comparison->selves[node]);
	}
}

/* A function can be heavy although each of its calls is too light to keep. */
static void add_scattered_functions(struct encoding *encoding)
{
	const struct view *view = encoding->graph->view;
	SCOPED(vec) id_vec heavy = {0};

	vec_reserve(&heavy, 1);
	for (u32 id = 0; id < view->frames.count; id++) {
		const struct amount *total = encoding->functions[id].total;
		u64 weight = MAX(total[BEFORE].weight, total[AFTER].weight);

		if (!weight || encoding->number_of_frame[id])
			continue;
		if (view->frames.count <= ALWAYS_LISTED_FUNCTIONS ||
		    (double)weight >= encoding->lightest)
			vec_push(&heavy, id);
		else
			encoding->lacks_functions = true;
	}
	qsort_r(heavy.items, heavy.count, sizeof(u32), compare_frame_ids, (void *)view);
	vec_each(id, &heavy)
		add_frame(encoding, *id);
}

static void add_side(const struct view *view, int side, struct function_amounts *functions)
{
	SCOPED(vec) rank_vec ranks = rank_functions(view);
	SCOPED(numbering) struct numbering rank_of_function = {0};
	const struct frame *frames = view->frames.items;

	vec_each(rank, &ranks)
		numbering_add(&rank_of_function,
		              pack_pair(frames[rank->frame].name, frames[rank->frame].module));
	for (u32 id = 0; id < view->frames.count; id++) {
		u32 rank = numbering_add(&rank_of_function,
		                         pack_pair(frames[id].name, frames[id].module));

		if (rank < ranks.count && frame_is_code(&frames[id])) {
			functions[id].self[side] = ranks.items[rank].self;
			functions[id].total[side] = ranks.items[rank].total;
		}
	}
}

/* By frame. The caller frees the array. */
static struct function_amounts *measure_functions(const struct graph *graph)
{
	struct function_amounts *functions =
		NEW_ARRAY(struct function_amounts, graph->view->frames.count);

	if (graph->other) {
		struct view borrowed = view_of_other_event(graph->view, graph->other);

		add_side(&borrowed, OTHER_EVENT, functions);
	}
	if (!graph->comparison) {
		add_side(graph->view, AFTER, functions);
		return functions;
	}
	/* It borrows everything from the common view but the amounts. */
	struct view one_side = *graph->view;
	SCOPED(memory) struct amount *own = NEW_ARRAY(struct amount, one_side.tree.nodes.count);

	one_side.tree.own.items = own;
	for (int side = 0; side < SIDES; side++) {
		for (size_t node = 0; node < one_side.tree.nodes.count; node++)
			own[node] = graph->comparison->selves[node].amounts[side];
		add_side(&one_side, side, functions);
	}
	return functions;
}

static json_t *describe(struct encoding *encoding)
{
	const struct graph *graph = encoding->graph;
	const struct graph_options *options = graph->options;
	bool is_fixed = options->chronological || (graph->comparison && options->reverse);
	json_t *facts = describe_graph(graph);

	json_object_set_new(facts, "reverse", json_boolean(options->reverse && !is_fixed));
	json_object_update_new(facts,
	                       json_pack("{sO sI sI sI so}", "modules", encoding->module_names,
	                                 "nameBytes", (json_int_t)encoding->names.count,
	                                 "frameCount", (json_int_t)encoding->frame_count,
	                                 "nodeCount", (json_int_t)encoding->nodes.list.count,
	                                 "quantity", describe_quantity(graph, encoding->divisor)));
	json_object_update_new(
		facts,
		json_pack("{sb sb sb sb sb sb}", "hasNodeColors", graph->layout.colors != NULL,
	                  "isWall",
	                  graph->layout.colors && same_string(graph->view->event, WALL_TIME_NAME),
	                  "isChronological", options->chronological, "isReversed",
	                  options->reverse && is_fixed, "isPruned", encoding->functions != NULL,
	                  "lacksFunctions", encoding->lacks_functions));
	if (graph->joined.count)
		json_object_set_new(facts, "hasJoined", json_true());
	if (graph->comparison)
		json_object_set_new(facts, "diff",
		                    json_pack("{sf sb}", "scale", graph->comparison->scale,
		                              "judgesNoise", graph->comparison->judges_noise));
	return facts;
}

static u64 common_divisor(const struct graph *graph)
{
	if (graph->comparison || graph->other)
		return 1;
	u64 divisor = tree_common_divisor(graph->layout.tree);

	vec_each(weight, &graph->joined)
		if (*weight % divisor)
			return 1;
	return divisor;
}

/* What comes before the nodes: a line of JSON, the names and the frames. */
static void encode_head(struct encoding *encoding)
{
	const struct node *nodes = encoding->graph->layout.tree->nodes.items;

	vec_each(listed, &encoding->nodes.list)
		if (listed->node != NO_ID && listed->node != ROOT &&
		    nodes[listed->node].item != OWN_TIME)
			add_frame(encoding, nodes[listed->node].item);
	if (encoding->functions)
		add_scattered_functions(encoding);
	json_t *facts = describe(encoding);
	SCOPED(memory) char *line = json_dumps(facts, JSON_COMPACT);

	if (!line)
		out_of_memory();
	json_decref(facts);
	text_format(&encoding->head, "%s\n", line);
	text_add_bytes(&encoding->head, text_bytes(&encoding->names));
	text_add_bytes(&encoding->head, text_bytes(&encoding->frames));
}

static void prefetch_node(const struct tree *tree, u32 node)
{
	if (node == NO_ID)
		return;
	prefetch(&tree->nodes.items[node]);
	prefetch(&tree->own.items[node]);
}

static void make_piece(void *context, size_t i)
{
	const struct encoding *encoding = context;
	const struct viewer_node *list = encoding->nodes.list.items;
	struct piece *piece = &encoding->pieces.items[i];
	SCOPED(text) struct text nodes = {0}, deflated = {0};
	struct text base64 = {0};

	for (size_t at = piece->first_node; at < piece->end_of_nodes; at++) {
		if (at + NODES_AHEAD < piece->end_of_nodes)
			prefetch_node(encoding->graph->layout.tree, list[at + NODES_AHEAD].node);
		add_node(encoding, list[at], &nodes);
	}
	add_deflated(&deflated, nodes.count ? text_bytes(&nodes) : piece->of_head);
	add_base64(&base64, text_bytes(&deflated));
	piece->deflated_size = deflated.count;
	piece->base64 = base64;
}

/* Returns their size once deflated. */
static size_t make_pieces(struct encoding *encoding, struct pool *pool)
{
	size_t node_count = encoding->nodes.list.count, size = 0;

	encode_head(encoding);
	for (struct bytes rest = text_bytes(&encoding->head); rest.size;
	     rest = bytes_from(rest, HEAD_BYTES_PER_PIECE))
		vec_push(&encoding->pieces,
		         (struct piece){{rest.data, MIN(rest.size, HEAD_BYTES_PER_PIECE)}});
	for (size_t first = 0; first < node_count; first += NODES_PER_PIECE)
		vec_push(&encoding->pieces,
		         (struct piece){.first_node = first,
		                        .end_of_nodes = MIN(first + NODES_PER_PIECE, node_count)});
	pool_for_each(pool, encoding->pieces.count, make_piece, encoding);
	vec_each(piece, &encoding->pieces)
		size += piece->deflated_size;
	return size;
}

static void encoding_release(struct encoding *encoding)
{
	viewer_nodes_release(&encoding->nodes);
	json_decref(encoding->module_names);
	text_release(&encoding->names);
	text_release(&encoding->frames);
	text_release(&encoding->head);
	numbering_release(&encoding->modules);
	free(encoding->number_of_frame);
	vec_each(piece, &encoding->pieces)
		text_release(&piece->base64);
	vec_free(&encoding->pieces);
}

/* Adds nothing and returns false if it is too large, unless no more may be left out. */
static bool add_if_small(const struct graph *graph, double lightest,
                         const struct function_amounts *functions, struct pool *pool,
                         struct text *out)
{
	SCOPED(encoding)
	struct encoding encoding = {graph,
	                            lightest,
	                            functions,
	                            common_divisor(graph),
	                            viewer_nodes_of(graph, lightest),
	                            .number_of_frame = NEW_ARRAY(u32, graph->view->frames.count),
	                            .frame_count = SPECIAL_COUNT,
	                            .module_names = json_array()};
	bool can_prune = lightest < graph->layout.widths[ROOT] / 1000;

	if (can_prune && encoding.nodes.list.count > MOST_NODES)
		return false;
	if (make_pieces(&encoding, pool) > MOST_BYTES && can_prune)
		return false;
	vec_each(piece, &encoding.pieces) {
		text_add(out, piece == encoding.pieces.items ? "" : ",\n");
		text_add_bytes(out, text_bytes(&piece->base64));
	}
	return true;
}

void add_viewer_data(const struct graph *graph, struct pool *pool, struct text *out)
{
	if (add_if_small(graph, 0, NULL, pool, out))
		return;
	SCOPED(memory) struct function_amounts *functions = measure_functions(graph);
	double lightest = graph->layout.widths[ROOT] / MOST_NODES * 4;

	while (!add_if_small(graph, lightest, functions, pool, out))
		lightest *= 1.5;
}
