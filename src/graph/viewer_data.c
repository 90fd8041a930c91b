#include "graph/viewer_data.h"

#include <libdeflate.h>
#include <math.h>

#include "base/json.h"
#include "view/quantity.h"
#include "view/reshape.h"

/* Past these the lightest calls are merged, so that the file stays small enough to mail. */
#define MOST_BYTES (2000 * KIB)
#define MOST_NODES 1500000
#define DEFLATE_LEVEL 1
#define LONGEST_VARINT 10

/* The viewer's first frames, which the profile does not have. */
enum special_frame { SPECIAL_ROOT, SPECIAL_OWN_TIME, SPECIAL_OMITTED, SPECIAL_COUNT };

struct encoding {
	const struct graph *graph;
	double lightest; /* width of the nodes that are kept */
	u64 divisor;
	struct text names, frames, nodes;
	u32 *number_of_frame; /* 0 until it is used */
	u32 frame_count;
	struct numbering modules;
	json_t *module_names;
	size_t node_count;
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
	add_varint(&encoding->frames, color_class_of(frame));
	add_varint(&encoding->frames, encoding->graph->frame_colors[id]);
	return encoding->number_of_frame[id] = encoding->frame_count++;
}

static void add_amount(struct encoding *encoding, struct amount amount)
{
	add_varint(&encoding->nodes, amount.weight / encoding->divisor);
	add_varint(&encoding->nodes, amount.samples);
}

/* `node` is NO_ID for what was left out. */
static void add_node(struct encoding *encoding, u32 frame, u32 children,
                     const struct amount *amounts, u32 node)
{
	const struct graph *graph = encoding->graph;

	add_varint(&encoding->nodes, frame);
	add_varint(&encoding->nodes, children);
	add_amount(encoding, amounts[AFTER]);
	if (graph->layout.colors)
		add_varint(&encoding->nodes,
		           node == NO_ID ? COLOR_THIN : graph->layout.colors[node]);
	if (graph->comparison) {
		add_amount(encoding, amounts[BEFORE]);
		add_varint(&encoding->nodes,
		           node == NO_ID ? 0
		                         : graph->comparison->totals[node].verdict +
		                                   4 * graph->comparison->selves[node].verdict);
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
}

static bool is_kept(const struct encoding *encoding, u32 node)
{
	return encoding->graph->layout.widths[node] > 0 &&
	       encoding->graph->layout.widths[node] >= encoding->lightest;
}

static bool is_omitted(const struct encoding *encoding, u32 node)
{
	return encoding->graph->layout.widths[node] > 0 && !is_kept(encoding, node);
}

static void enter(struct encoding *encoding, u32 node)
{
	const struct layout *layout = &encoding->graph->layout;
	u32 item = layout->tree->nodes.items[node].item, children = 0;
	struct amount amounts[SIDES] = {0};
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
		add_node(encoding, SPECIAL_ROOT, children, amounts, node);
	else if (item == OWN_TIME)
		add_node(encoding, SPECIAL_OWN_TIME, children, amounts, node);
	else
		add_node(encoding, frame_number(encoding, item), children, amounts, node);
}

static void encode_nodes(struct encoding *encoding)
{
	SCOPED(traversal)
	struct traversal traversal = traversal_start(&encoding->graph->layout.children);
	struct amount omitted[SIDES] = {0},
		      amounts[SIDES] = {0}; /* a run of neighbours that are left out */
	bool more = true;

	enter(encoding, ROOT);
	for (u32 node = ROOT; more;) {
		more = traversal_next(&traversal, &node);
		if (!more || is_kept(encoding, node)) {
			if (omitted[BEFORE].weight || omitted[AFTER].weight)
				add_node(encoding, SPECIAL_OMITTED, 0, omitted, NO_ID);
			memset(omitted, 0, sizeof(omitted));
			if (!traversal.leaving)
				enter(encoding, node);
		} else if (!traversal.leaving) {
			amounts_of(encoding->graph, node, true, amounts);
			for (int side = 0; side < SIDES && is_omitted(encoding, node); side++)
				amount_add(&omitted[side], amounts[side]);
			traversal_skip(&traversal);
		}
	}
}

static json_t *describe(struct encoding *encoding)
{
	const struct graph *graph = encoding->graph;
	const struct graph_options *options = graph->options;
	const struct view *view = graph->view;
	json_t *legend = json_array(), *looks = json_array();

	vec_each(entry, &graph->legend)
		json_array_append_new(legend, json_pack("[s i]", entry->label, (int)entry->color));
	for (enum color_class color_class = 0; color_class < CLASS_COUNT; color_class++)
		json_array_append_new(looks, json_string(color_class_name(color_class)));
	json_t *facts = json_pack(
		"{ss% so ss% sb so ss so sO sI sI sI}", "title",
		graph->title.items ? graph->title.items : "", graph->title.count, "lines",
		json_notes(&graph->lines), "health", graph->health.items, graph->health.count,
		"isHealthy", graph->is_healthy, "legend", legend, "howToRead", graph->how_to_read,
		"looks", looks, "modules", encoding->module_names, "nameBytes",
		(json_int_t)encoding->names.count, "frameCount", (json_int_t)encoding->frame_count,
		"nodeCount", (json_int_t)encoding->node_count);
	const char *noun = options->count_name ? options->count_name : weight_noun(view);
	bool is_time = view->unit == UNIT_NANOSECONDS && !options->count_name;
	bool is_fixed = options->chronological || (graph->comparison && options->reverse);

	json_object_update_new(
		facts,
		json_pack("{sf so sb sb si sb sb sb sb sf sf si si si}", "unit",
	                  (double)encoding->divisor / pow(10, view->decimals), "noun",
	                  is_time ? json_null() : json_text(noun), "countsSamples",
	                  view->counts_samples, "weighsSamples", view->unit == UNIT_SAMPLES,
	                  "fewSamples", FEW_SAMPLES, "hasNodeColors", graph->layout.colors != NULL,
	                  "canReverse", !is_fixed, "reverse", options->reverse && !is_fixed,
	                  "growsUp", options->grows_up, "rowHeight", options->row_height,
	                  "fontSize", options->font_size, "rootColor", COLOR_ROOT, "thinColor",
	                  COLOR_THIN, "neutralColor", COLOR_UNCHANGED));
	if (graph->comparison)
		json_object_set_new(facts, "diff",
		                    json_pack("{sf sb}", "scale", graph->comparison->scale,
		                              "judgesNoise",
		                              graph->comparison->alignment.counts_samples));
	return facts;
}

static void encode(const struct graph *graph, double lightest, struct text *plain,
                   size_t *node_count)
{
	struct encoding encoding = {graph,
	                            lightest,
	                            graph->comparison ? 1 : tree_common_divisor(graph->layout.tree),
	                            .number_of_frame = NEW_ARRAY(u32, graph->view->frames.count),
	                            .frame_count = SPECIAL_COUNT,
	                            .module_names = json_array()};

	encode_nodes(&encoding);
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

void add_base64(struct text *out, struct bytes bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	vec_reserve(out, 2 * bytes.size + 4);
	char *to = out->items + out->count;

	for (size_t at = 0; at < bytes.size; at += 3) {
		size_t size = MIN(3, bytes.size - at);
		u32 group = 0;

		for (size_t i = 0; i < size; i++)
			group |= (u32)bytes.data[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			*to++ = (char)(i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
		/* Mail and version control dislike very long lines. */
		if (at % 720 == 717)
			*to++ = '\n';
	}
	out->count = (size_t)(to - out->items);
}

void add_viewer_data(const struct graph *graph, struct text *out)
{
	struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(DEFLATE_LEVEL);
	SCOPED(memory) u8 *packed = alloc_resize(NULL, 1, 1);
	SCOPED(text) struct text plain = {0};
	double total = graph->layout.widths[ROOT];
	size_t size, nodes;

	if (!deflater)
		out_of_memory();
	for (double lightest = 0;; lightest = MAX(1.5 * lightest, total / MOST_NODES * 4)) {
		encode(graph, lightest, &plain, &nodes);
		size_t room = libdeflate_zlib_compress_bound(deflater, plain.count);

		packed = alloc_resize(packed, room, 1);
		size = libdeflate_zlib_compress(deflater, plain.items, plain.count, packed, room);
		if ((size <= MOST_BYTES && nodes <= MOST_NODES) || lightest > total / 1000)
			break;
	}
	add_base64(out, (struct bytes){packed, size});
	libdeflate_free_compressor(deflater);
}
