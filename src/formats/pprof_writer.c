#include <libdeflate.h>

#include "analysis/diagnosis.h"
#include "analysis/ranking.h"
#include "formats/pprof.h"
#include "formats/pprof.pb-c.h"
#include "view/module_index.h"

#define DEFLATE_LEVEL 3

/* Everything is numbered in the order of a sorted walk, so that the bytes do not depend on
 * scheduling. */
struct export
{
	const struct view *view;
	struct module_index modules;
	bool has_one_perf_map; /* which its own name and EVERY_PERF_MAP then both mean */
	struct arena arena;
	struct interner strings;
	struct numbering mapping_keys, function_keys;
	struct tree chains; /* each a physical frame and those inlined into it */
	id_vec location_of_chain;
	VEC(Pprof__Mapping *) mappings;
	VEC(Pprof__Function *) functions;
	VEC(Pprof__Location *) locations;
	VEC(Pprof__Sample *) samples;
};

// NOLINTBEGIN(bugprone-macro-parentheses): `init` is a list in braces.
#define MAKE(export, Type, init)                                                                   \
	((Type *)memcpy(arena_alloc(&(export)->arena, sizeof(Type)), &(Type)init, sizeof(Type)))
// NOLINTEND(bugprone-macro-parentheses)
#define MAKE_ARRAY(export, Type, count)                                                            \
	((Type *)arena_alloc(&(export)->arena, (count) * sizeof(Type)))

static i64 string(struct export *export, const char *text)
{
	return intern(&export->strings, bytes_of(text));
}

static u64 mapping_of(struct export *export, u32 frame)
{
	const char *name = frame_module(export->view, frame);

	if (!*name)
		return 0;
	u32 key = export->has_one_perf_map && is_perf_map(name)
	                  ? NO_ID
	                  : export->view->frames.items[frame].module;
	u32 number = numbering_add(&export->mapping_keys, key);

	if (number == export->mappings.count) {
		const struct source_mapping *module = module_index_find(&export->modules, name);
		Pprof__Mapping *mapping = MAKE(export, Pprof__Mapping, PPROF__MAPPING__INIT);

		mapping->id = number + 1;
		mapping->path = string(export, module ? module->path : name);
		mapping->build_id = module ? string(export, build_id_text(&module->id).hex) : 0;
		/* So that pprof does not look for names of its own. */
		mapping->has_functions = mapping->has_files = mapping->has_lines =
			mapping->has_inlines = true;
		vec_push(&export->mappings, mapping);
	}
	return number + 1;
}

/* pprof takes the first mapping for the program. */
static void add_main_mapping(struct export *export)
{
	SCOPED(vec) rank_vec ranks = rank_functions(export->view);

	vec_each(rank, &ranks)
		if (export->view->frames.items[rank->frame].kind == CODE_PROGRAM &&
		    mapping_of(export, rank->frame))
			return;
}

static Pprof__Line *line_of(struct export *export, u32 id)
{
	const struct frame *frame = &export->view->frames.items[id];
	u32 number = numbering_add(&export->function_keys, pack_pair(frame->name, frame->file));
	Pprof__Line *line = MAKE(export, Pprof__Line, PPROF__LINE__INIT);

	if (number == export->functions.count) {
		Pprof__Function *function = MAKE(export, Pprof__Function, PPROF__FUNCTION__INIT);

		function->id = number + 1;
		function->name = string(export, frame_name(export->view, id));
		function->file = string(export, interned(&export->view->strings, frame->file));
		vec_push(&export->functions, function);
	}
	line->function = number + 1;
	line->number = frame->line;
	return line;
}

static u64 location_of(struct export *export, u32 chain)
{
	const struct node *links = export->chains.nodes.items;

	vec_extend_to(&export->location_of_chain, (size_t)chain + 1);
	if (export->location_of_chain.items[chain])
		return export->location_of_chain.items[chain];
	Pprof__Location *location = MAKE(export, Pprof__Location, PPROF__LOCATION__INIT);
	size_t count = 0;

	for (u32 at = chain; at != ROOT; at = links[at].parent)
		count++;
	location->lines = MAKE_ARRAY(export, Pprof__Line *, count);
	for (u32 at = chain; at != ROOT; at = links[at].parent)
		location->lines[location->n_lines++] = line_of(export, links[at].item);
	location->mapping = mapping_of(export, links[chain].item);
	vec_push(&export->locations, location);
	return location->id = export->location_of_chain.items[chain] =
	               (u32) export->locations.count;
}

/* `chains` has one for each node of the path, and ROOT for a root frame that becomes a label. */
static void add_sample(struct export *export, const struct traversal *traversal, const u32 *chains,
                       struct amount amount)
{
	const struct view *view = export->view;
	Pprof__Sample *sample = MAKE(export, Pprof__Sample, PPROF__SAMPLE__INIT);
	size_t depth = traversal_depth(traversal);

	sample->locations = MAKE_ARRAY(export, u64, depth);
	for (size_t level = depth; level; level--) {
		bool goes_on = level < depth &&
		               export->chains.nodes.items[chains[level + 1]].parent != ROOT;

		if (chains[level] != ROOT && !goes_on)
			sample->locations[sample->n_locations++] =
				location_of(export, chains[level]);
	}
	if (chains[1] == ROOT) {
		sample->labels = MAKE_ARRAY(export, Pprof__Label *, sample->n_labels = 1);
		sample->labels[0] = MAKE(export, Pprof__Label, PPROF__LABEL__INIT);
		sample->labels[0]->key = string(export, PPROF_ROOT_LABEL);
		sample->labels[0]->text = string(
			export,
			frame_name(view,
		                   view->tree.nodes.items[traversal->path.items[1].node].item));
	}
	sample->values = MAKE_ARRAY(export, i64, 2);
	if (view->counts_samples)
		sample->values[sample->n_values++] = (i64)amount.samples;
	if (!view->counts_samples || view->unit != UNIT_SAMPLES)
		sample->values[sample->n_values++] = (i64)amount.weight;
	vec_push(&export->samples, sample);
}

static void add_samples(struct export *export)
{
	const struct view *view = export->view;
	SCOPED(children) struct children children = children_by_name(view, &view->tree);
	SCOPED(traversal) struct traversal traversal = traversal_start(&children);
	SCOPED(vec) id_vec chains = {0};

	for (u32 node; traversal_next(&traversal, &node);) {
		size_t depth = traversal_depth(&traversal);
		u32 frame = view->tree.nodes.items[node].item;

		if (traversal.leaving)
			continue;
		vec_extend_to(&chains, depth + 1);
		bool is_label = depth == 1 && view->frames.items[frame].kind == FRAME_GROUP;

		chains.items[depth] = is_label ? ROOT
		                               : tree_child(&export->chains,
		                                            view->frames.items[frame].inlined
		                                                    ? chains.items[depth - 1]
		                                                    : ROOT,
		                                            frame);
		if (!amount_is_empty(view->tree.own.items[node]))
			add_sample(export, &traversal, chains.items, view->tree.own.items[node]);
	}
}

static void add_type(struct export *export, Pprof__Profile *message, const char *name,
                     const char *unit)
{
	Pprof__ValueType *type = MAKE(export, Pprof__ValueType, PPROF__VALUE_TYPE__INIT);

	message->default_sample_type = type->name = string(export, name);
	type->unit = string(export, unit);
	message->sample_types[message->n_sample_types++] = type;
}

static void describe(struct export *export, Pprof__Profile *message)
{
	const struct view *view = export->view;
	const struct source *source = view->sources.items->source;
	SCOPED(text) struct text comment = {0};

	message->sample_types = MAKE_ARRAY(export, Pprof__ValueType *, 2);
	if (view->counts_samples)
		add_type(export, message, "samples", "count");
	if (!view->counts_samples || view->unit != UNIT_SAMPLES)
		add_type(export, message,
		         view->weight_name ? view->weight_name
		         : view->event     ? view->event
		                           : "count",
		         view->unit == UNIT_NANOSECONDS ? "nanoseconds" : "count");
	message->start_time = (i64)view_wall_clock(view);
	message->duration = (i64)MIN(view_seconds(view) * NS_PER_SECOND, 0x1p62);
	message->comments = MAKE_ARRAY(export, i64, 2);
	summarize_health(view, &comment);
	if (comment.count)
		message->comments[message->n_comments++] = string(export, text_string(&comment));
	comment.count = 0;
	text_format(&comment, PPROF_HOST_COMMENT "%s", source->host ? source->host : "");
	if (source->host && view->sources.count == 1)
		message->comments[message->n_comments++] = string(export, text_string(&comment));
}

static void add_gzipped(const Pprof__Profile *message, struct text *out)
{
	struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(DEFLATE_LEVEL);
	SCOPED(memory) u8 *plain = alloc_resize(NULL, pprof__profile__get_packed_size(message), 1);
	size_t size = pprof__profile__pack(message, plain);

	if (!deflater)
		out_of_memory();
	vec_reserve(out, libdeflate_gzip_compress_bound(deflater, size));
	out->count += libdeflate_gzip_compress(deflater, plain, size, out->items + out->count,
	                                       out->capacity - out->count);
	libdeflate_free_compressor(deflater);
}

bool write_pprof(const struct view *view, struct writer *writer, struct error *error)
{
	struct export export = {.view = view};
	Pprof__Profile message = PPROF__PROFILE__INIT;

	if (view->decimals || view_total(view).weight > INT64_MAX)
		return FAIL(error, "%s: pprof holds only whole weights of up to 63 bits",
		            view->sources.items->source->name);
	export.modules = module_index_of(view);
	export.has_one_perf_map = module_index_find(&export.modules, EVERY_PERF_MAP);
	tree_init(&export.chains);
	string(&export, "");
	describe(&export, &message);
	add_main_mapping(&export);
	add_samples(&export);
	message.strings = MAKE_ARRAY(&export, ProtobufCBinaryData, export.strings.strings.count);
	vec_each(text, &export.strings.strings)
		message.strings[message.n_strings++] =
			(ProtobufCBinaryData){text->size, (u8 *)text->data};
	message.samples = export.samples.items, message.n_samples = export.samples.count;
	message.mappings = export.mappings.items, message.n_mappings = export.mappings.count;
	message.locations = export.locations.items, message.n_locations = export.locations.count;
	message.functions = export.functions.items, message.n_functions = export.functions.count;
	add_gzipped(&message, &writer->text);

	vec_free(&export.samples);
	vec_free(&export.mappings);
	vec_free(&export.locations);
	vec_free(&export.functions);
	vec_free(&export.location_of_chain);
	tree_release(&export.chains);
	numbering_release(&export.mapping_keys);
	numbering_release(&export.function_keys);
	interner_release(&export.strings);
	arena_release(&export.arena);
	module_index_release(&export.modules);
	return true;
}
