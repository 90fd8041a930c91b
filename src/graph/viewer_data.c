#include "graph/viewer_data.h"

#include <libdeflate.h>
#include <math.h>

#include "analysis/ranking.h"
#include "base/json.h"
#include "graph/facts.h"
#include "graph/ratio_colors.h"
#include "view/other_events.h"
#include "view/quantity.h"
#include "view/reshape.h"

/* Past these the lightest calls are merged, so that the file stays small enough to mail. */
#define MOST_BYTES (2000 * KIB)
#define MOST_NODES 1500000
/* So many fit whatever their weight. */
#define ALWAYS_LISTED_FUNCTIONS 10000
#define DEFLATE_LEVEL 1
#define LONGEST_VARINT 10
#define BYTES_PER_BASE64_LINE 720

/* The viewer's first frames, which the profile does not have. */
enum special_frame { SPECIAL_ROOT, SPECIAL_OWN_TIME, SPECIAL_OMITTED, SPECIAL_COUNT };

/* A graph that is coloured by a ratio is no differential, so the other event has that side. */
#define OTHER_EVENT BEFORE

/* What a function comes to in the whole tree. */
struct function_amounts {
	struct amount self[SIDES], total[SIDES];
};

struct encoding {
	const struct graph *graph;
	double lightest;                          /* width of the nodes that are kept */
	const struct function_amounts *functions; /* by frame; null if every node is kept */
	u64 divisor;
	struct text names, frames, nodes;
	u32 *number_of_frame; /* 0 until it is used */
	u32 frame_count;
	struct numbering modules;
	json_t *module_names;
	size_t node_count;
	bool lacks_functions;
};

static void add_varint(struct text *out, u64 value)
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
static u32 frame_number(struct encoding *encoding, u32 id)
{
	const struct view *view = encoding->graph->view;
	const struct frame *frame = &view->frames.items[id];

	if (encoding->number_of_frame[id])
		return encoding->number_of_frame[id];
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
	return encoding->number_of_frame[id] = encoding->frame_count++;
}

/* `node` is NO_ID for what was left out. */
static void add_node(struct encoding *encoding, u32 frame, u32 children,
                     const struct amount *amounts, u64 joined, u32 node)
{
	const struct graph *graph = encoding->graph;

	add_varint(&encoding->nodes, frame);
	add_varint(&encoding->nodes, children);
	add_amounts(encoding, amounts, &encoding->nodes);
	if (graph->joined.count)
		add_varint(&encoding->nodes, joined / encoding->divisor);
	if (graph->layout.colors)
		add_varint(&encoding->nodes,
		           node == NO_ID ? COLOR_THIN : graph->layout.colors[node]);
	if (graph->comparison) {
		add_varint(&encoding->nodes,
		           node == NO_ID ? 0
		                         : graph->comparison->totals[node].verdict +
		                                   4 * graph->comparison->selves[node].verdict);
	}
	if (graph->comparison && node != NO_ID) {
		add_margin(&encoding->nodes, &graph->comparison->totals[node]);
		add_margin(&encoding->nodes, &graph->comparison->selves[node]);
	}
	encoding->node_count++;
}

static void amounts_of(const struct graph *graph, u32 node, bool total, struct amount *amounts)
{
	if (graph->comparison)
		memcpy(amounts,
		       (total ? graph->comparison->totals : graph->comparison->selves)[node]
		               .amounts,
		       SIDES * sizeof(*amounts));
	else
		amounts[AFTER] =
			total ? graph->layout.totals[node] : graph->layout.tree->own.items[node];
	if (graph->other)
		amounts[OTHER_EVENT] =
			total ? graph->layout.other_totals[node] : graph->other->own.items[node];
}

/* A stack that only the other event has counts in the ratios of its functions. */
static bool has_weight(const struct layout *layout, u32 node)
{
	return layout->widths[node] > 0 ||
	       (layout->other_totals && layout->other_totals[node].weight);
}

static bool is_kept(const struct encoding *encoding, u32 node)
{
	return has_weight(&encoding->graph->layout, node) &&
	       encoding->graph->layout.widths[node] >= encoding->lightest;
}

static bool is_omitted(const struct encoding *encoding, u32 node)
{
	return has_weight(&encoding->graph->layout, node) && !is_kept(encoding, node);
}

static void enter(struct encoding *encoding, u32 node)
{
	const struct layout *layout = &encoding->graph->layout;
	u32 item = layout->tree->nodes.items[node].item, children = 0;
	struct amount amounts[SIDES] = {0};
	u64 joined = node_weight(&encoding->graph->joined, node);
	bool in_run = false;

	for (u32 i = layout->children.starts[node]; i < layout->children.starts[node + 1]; i++) {
		u32 child = layout->children.ids[i];

		__builtin_prefetch(&layout->tree->nodes.items[child]);
		__builtin_prefetch(&layout->tree->own.items[child]);
		__builtin_prefetch(&layout->children.starts[child]);
		children += is_kept(encoding, child) || (is_omitted(encoding, child) && !in_run);
		in_run = !is_kept(encoding, child) && (in_run || is_omitted(encoding, child));
	}
	amounts_of(encoding->graph, node, false, amounts);
	if (node == ROOT)
		add_node(encoding, SPECIAL_ROOT, children, amounts, joined, node);
	else if (item == OWN_TIME)
		add_node(encoding, SPECIAL_OWN_TIME, children, amounts, joined, node);
	else
		add_node(encoding, frame_number(encoding, item), children, amounts, joined, node);
}

static void encode_nodes(struct encoding *encoding)
{
	SCOPED(traversal)
	struct traversal traversal = traversal_start(&encoding->graph->layout.children);
	struct amount omitted[SIDES] = {0},
		      amounts[SIDES] = {0}; /* a run of neighbours that are left out */
	u64 omitted_joined = 0;
	bool more = true;

	enter(encoding, ROOT);
	for (u32 node = ROOT; more;) {
		more = traversal_next(&traversal, &node);
		if (!more || is_kept(encoding, node)) {
			if (omitted[BEFORE].weight || omitted[AFTER].weight)
				add_node(encoding, SPECIAL_OMITTED, 0, omitted, omitted_joined,
				         NO_ID);
			omitted_joined = 0;
			memset(omitted, 0, sizeof(omitted));
			if (!traversal.leaving)
				enter(encoding, node);
		} else if (!traversal.leaving) {
			amounts_of(encoding->graph, node, true, amounts);
			for (int side = 0; side < SIDES && is_omitted(encoding, node); side++)
				amount_add(&omitted[side], amounts[side]);
			omitted_joined += node_weight(&encoding->graph->layout.joined_totals, node);
			traversal_skip(&traversal);
		}
	}
}

static int compare_frame_ids(const void *left, const void *right, void *view)
{
	return compare_frames(view, *(const u32 *)left, *(const u32 *)right);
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
		frame_number(encoding, *id);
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
	                                 "nodeCount", (json_int_t)encoding->node_count, "quantity",
	                                 describe_quantity(graph, encoding->divisor)));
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

static void encode(const struct graph *graph, double lightest,
                   const struct function_amounts *functions, struct text *plain, size_t *node_count)
{
	struct encoding encoding = {graph,
	                            lightest,
	                            functions,
	                            common_divisor(graph),
	                            .number_of_frame = NEW_ARRAY(u32, graph->view->frames.count),
	                            .frame_count = SPECIAL_COUNT,
	                            .module_names = json_array()};

	encode_nodes(&encoding);
	if (functions)
		add_scattered_functions(&encoding);
	json_t *facts = describe(&encoding);
	SCOPED(memory) char *line = json_dumps(facts, JSON_COMPACT);

	if (!line)
		out_of_memory();
	plain->count = 0;
	text_format(plain, "%s\n", line);
	text_add_bytes(plain, text_bytes(&encoding.names));
	text_add_bytes(plain, text_bytes(&encoding.frames));
	text_add_bytes(plain, text_bytes(&encoding.nodes));
	*node_count = encoding.node_count;
	json_decref(facts);
	json_decref(encoding.module_names);
	text_release(&encoding.names);
	text_release(&encoding.frames);
	text_release(&encoding.nodes);
	numbering_release(&encoding.modules);
	free(encoding.number_of_frame);
}

static char *put_base64_group(char *to, const u8 *three_bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	u32 group = (u32)three_bytes[0] << 16 | (u32)three_bytes[1] << 8 | three_bytes[2];

	to[0] = digits[group >> 18];
	to[1] = digits[group >> 12 & 63];
	to[2] = digits[group >> 6 & 63];
	to[3] = digits[group & 63];
	return to + 4;
}

void add_base64(struct text *out, struct bytes bytes)
{
	vec_reserve(out, 2 * bytes.size + 4);
	char *to = out->items + out->count;

	/* Mail and version control dislike very long lines. */
	for (; bytes.size; bytes = bytes_from(bytes, BYTES_PER_BASE64_LINE)) {
		size_t size = MIN(bytes.size, BYTES_PER_BASE64_LINE), rest = size % 3;

		for (size_t at = 0; at < size - rest; at += 3)
			to = put_base64_group(to, bytes.data + at);
		if (rest) {
			u8 padded[3] = {0};

			memcpy(padded, bytes.data + size - rest, rest);
			to = put_base64_group(to, padded);
			memset(to - (3 - rest), '=', 3 - rest);
		}
		if (size > BYTES_PER_BASE64_LINE - 3)
			*to++ = '\n';
	}
	out->count = (size_t)(to - out->items);
}

void add_viewer_data(const struct graph *graph, struct text *out)
{
	struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(DEFLATE_LEVEL);
	SCOPED(memory) u8 *packed = alloc_resize(NULL, 1, 1);
	SCOPED(text) struct text plain = {0};
	SCOPED(memory) struct function_amounts *functions = NULL;
	double total = graph->layout.widths[ROOT];
	size_t size, nodes;

	if (!deflater)
		out_of_memory();
	for (double lightest = 0;; lightest = MAX(1.5 * lightest, total / MOST_NODES * 4)) {
		if (lightest > 0 && !functions)
			functions = measure_functions(graph);
		encode(graph, lightest, functions, &plain, &nodes);
		size_t room = libdeflate_zlib_compress_bound(deflater, plain.count);

		packed = alloc_resize(packed, room, 1);
		size = libdeflate_zlib_compress(deflater, plain.items, plain.count, packed, room);
		if ((size <= MOST_BYTES && nodes <= MOST_NODES) || lightest > total / 1000)
			break;
	}
	add_base64(out, (struct bytes){packed, size});
	libdeflate_free_compressor(deflater);
}
