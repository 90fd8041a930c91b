#include "formats/pprof_writer.h"

#include <libdeflate.h>

#include "formats/pprof.pb-c.h"
#include "formats/pprof_names.h"
#include "view/module_index.h"

#define DEFLATE_LEVEL 3

/* Everything is numbered in the order of a sorted walk, so that the bytes do not depend on
 * scheduling. */
struct pprof_writer {
	const struct view *view;
	struct module_index modules;
	bool has_one_perf_map; /* which its own name and EVERY_PERF_MAP then both mean */
	bool labels_hosts;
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
#define MAKE(pprof, Type, init)                                                                    \
	((Type *)memcpy(arena_alloc(&(pprof)->arena, sizeof(Type)), &(Type)init, sizeof(Type)))
// NOLINTEND(bugprone-macro-parentheses)
#define MAKE_ARRAY(pprof, Type, count)                                                             \
	((Type *)arena_alloc(&(pprof)->arena, (count) * sizeof(Type)))

static i64 string_index(struct pprof_writer *pprof, const char *text)
{
	return intern(&pprof->strings, bytes_of(text));
}

static u64 mapping_of(struct pprof_writer *pprof, u32 frame)
{
	const char *name = frame_module(pprof->view, frame);

	if (!*name)
		return 0;
	bool is_the_perf_map = pprof->has_one_perf_map && is_perf_map(name);
	u32 key = is_the_perf_map ? NO_ID : pprof->view->frames.items[frame].module;
	u32 number = numbering_add(&pprof->mapping_keys, key);

	if (number == pprof->mappings.count) {
		const struct source_mapping *module = module_index_find(&pprof->modules, name);
		Pprof__Mapping *mapping = MAKE(pprof, Pprof__Mapping, PPROF__MAPPING__INIT);

		mapping->id = number + 1;
		mapping->path = string_index(pprof, module ? module->path : name);
		mapping->build_id =
			module ? string_index(pprof, build_id_text(&module->id).hex) : 0;
		/* So that pprof does not look for names of its own. */
		mapping->has_functions = mapping->has_files = mapping->has_lines =
			mapping->has_inlines = true;
		vec_push(&pprof->mappings, mapping);
	}
	return number + 1;
}

struct program_function {
	u32 frame;
	u64 self, total;
};

static bool is_heavier(const struct view *view, struct program_function a,
                       struct program_function b)
{
	if (a.self != b.self)
		return a.self > b.self;
	if (a.total != b.total)
		return a.total > b.total;
	return compare_frames(view, a.frame, b.frame) < 0;
}

/* pprof takes the first mapping for the program, so that of the heaviest function comes first. */
static void add_main_mapping(struct pprof_writer *pprof)
{
	const struct view *view = pprof->view;
	SCOPED(memory) struct amount *totals = tree_totals(&view->tree);
	SCOPED(numbering) struct numbering keys = {0};
	SCOPED(vec) VEC(struct program_function) functions = {0};
	const struct program_function *heaviest = NULL;

	for (size_t node = 1; node < view->tree.nodes.count; node++) {
		u32 id = view->tree.nodes.items[node].item;
		const struct frame *frame = &view->frames.items[id];

		if (frame->kind != CODE_PROGRAM || !frame->module || amount_is_empty(totals[node]))
			continue;
		u32 number = numbering_add(&keys, pack_pair(frame->name, frame->module));

		vec_extend_to(&functions, (size_t)number + 1);
		struct program_function *function = &functions.items[number];

		function->frame = id;
		function->self = saturating_add(function->self, view->tree.own.items[node].weight);
		function->total = saturating_add(function->total, totals[node].weight);
	}
	vec_each(function, &functions)
		if (!heaviest || is_heavier(view, *function, *heaviest))
			heaviest = function;
	if (heaviest)
		mapping_of(pprof, heaviest->frame);
}

static Pprof__Line *line_of(struct pprof_writer *pprof, u32 id)
{
	const struct frame *frame = &pprof->view->frames.items[id];
	u32 number = numbering_add(&pprof->function_keys, pack_pair(frame->name, frame->file));
	Pprof__Line *line = MAKE(pprof, Pprof__Line, PPROF__LINE__INIT);

	if (number == pprof->functions.count) {
		Pprof__Function *function = MAKE(pprof, Pprof__Function, PPROF__FUNCTION__INIT);

		function->id = number + 1;
		function->name = string_index(pprof, frame_name(pprof->view, id));
		function->file = string_index(pprof, interned(&pprof->view->strings, frame->file));
		vec_push(&pprof->functions, function);
	}
	line->function = number + 1;
	line->number = frame->line;
	return line;
}

static u64 location_of(struct pprof_writer *pprof, u32 chain)
{
	const struct node *links = pprof->chains.nodes.items;

	vec_extend_to(&pprof->location_of_chain, (size_t)chain + 1);
	if (pprof->location_of_chain.items[chain])
		return pprof->location_of_chain.items[chain];
	Pprof__Location *location = MAKE(pprof, Pprof__Location, PPROF__LOCATION__INIT);
	size_t count = 0;

	for (u32 at = chain; at != ROOT; at = links[at].parent)
		count++;
	location->lines = MAKE_ARRAY(pprof, Pprof__Line *, count);
	for (u32 at = chain; at != ROOT; at = links[at].parent)
		location->lines[location->n_lines++] = line_of(pprof, links[at].item);
	location->mapping = mapping_of(pprof, links[chain].item);
	vec_push(&pprof->locations, location);
	location->id = pprof->locations.count;
	pprof->location_of_chain.items[chain] = (u32)location->id;
	return location->id;
}

static bool has_weight_column(const struct view *view)
{
	return !view->counts_samples || view->unit != UNIT_SAMPLES;
}

static void add_label(struct pprof_writer *pprof, Pprof__Sample *sample, const char *key,
                      const char *text)
{
	Pprof__Label *label = MAKE(pprof, Pprof__Label, PPROF__LABEL__INIT);

	label->key = string_index(pprof, key);
	label->text = string_index(pprof, text);
	sample->labels[sample->n_labels++] = label;
}

/* `chains` has one for each node of the path, and ROOT for a root frame that becomes a label. */
static void add_sample(struct pprof_writer *pprof, const struct traversal *traversal,
                       const u32 *chains, const struct host_amount *part)
{
	const struct view *view = pprof->view;
	Pprof__Sample *sample = MAKE(pprof, Pprof__Sample, PPROF__SAMPLE__INIT);
	size_t depth = traversal_depth(traversal);

	sample->locations = MAKE_ARRAY(pprof, u64, depth);
	for (size_t level = depth; level; level--) {
		bool goes_on = level < depth &&
		               pprof->chains.nodes.items[chains[level + 1]].parent != ROOT;

		if (chains[level] != ROOT && !goes_on)
			sample->locations[sample->n_locations++] =
				location_of(pprof, chains[level]);
	}
	sample->labels = MAKE_ARRAY(pprof, Pprof__Label *, 2);
	if (chains[1] == ROOT)
		add_label(pprof, sample, PPROF_ROOT_LABEL,
		          frame_name(view,
		                     view->tree.nodes.items[traversal->path.items[1].node].item));
	if (pprof->labels_hosts && part->host)
		add_label(pprof, sample, PPROF_HOST_LABEL, interned(&view->strings, part->host));
	sample->values = MAKE_ARRAY(pprof, i64, 2);
	if (view->counts_samples)
		sample->values[sample->n_values++] = (i64)part->amount.samples;
	if (has_weight_column(view))
		sample->values[sample->n_values++] = (i64)part->amount.weight;
	vec_push(&pprof->samples, sample);
}

static int compare_hosts(const void *left, const void *right, void *strings)
{
	const struct host_amount *a = left, *b = right;

	return strcmp(interned(strings, a->host), interned(strings, b->host));
}

/* One for each host on which the stack was seen. `parts` may have a host several times. */
static void add_stack_samples(struct pprof_writer *pprof, const struct traversal *traversal,
                              const u32 *chains, struct host_amount *parts, size_t count)
{
	qsort_r(parts, count, sizeof(*parts), compare_hosts, (void *)&pprof->view->strings);
	for (size_t i = 0; i < count; i++) {
		if (i + 1 < count && parts[i + 1].host == parts[i].host)
			amount_add(&parts[i + 1].amount, parts[i].amount);
		else if (!amount_is_empty(parts[i].amount))
			add_sample(pprof, traversal, chains, &parts[i]);
	}
}

/* Those of node N are from starts[N] up to starts[N + 1]. `starts` has two more than there are
 * nodes, all 0. */
static struct host_amount *host_amounts_by_node(const struct view *view, u32 *starts)
{
	struct host_amount *parts = NEW_ARRAY(struct host_amount, view->host_amounts.count);

	vec_each(part, &view->host_amounts)
		starts[part->node + 2]++;
	for (size_t node = 0; node < view->tree.nodes.count; node++)
		starts[node + 2] += starts[node + 1];
	vec_each(part, &view->host_amounts)
		parts[starts[part->node + 1]++] = *part;
	return parts;
}

static void add_samples(struct pprof_writer *pprof)
{
	const struct view *view = pprof->view;
	SCOPED(memory) u32 *starts = NEW_ARRAY(u32, view->tree.nodes.count + 2);
	SCOPED(memory) struct host_amount *parts = host_amounts_by_node(view, starts);
	SCOPED(children) struct children children = children_by_name(view, &view->tree);
	SCOPED(traversal) struct traversal traversal = traversal_start(&children);
	SCOPED(vec) id_vec chains = {0};

	for (u32 node; traversal_next(&traversal, &node);) {
		size_t depth = traversal_depth(&traversal);
		u32 frame = view->tree.nodes.items[node].item;

		if (traversal.leaving)
			continue;
		vec_extend_to(&chains, depth + 1);
		if (depth == 1 && view->frames.items[frame].kind == FRAME_GROUP)
			chains.items[depth] = ROOT;
		else if (view->frames.items[frame].inlined)
			chains.items[depth] =
				tree_child(&pprof->chains, chains.items[depth - 1], frame);
		else
			chains.items[depth] = tree_child(&pprof->chains, ROOT, frame);
		if (!amount_is_empty(view->tree.own.items[node]))
			add_stack_samples(pprof, &traversal, chains.items, parts + starts[node],
			                  starts[node + 1] - starts[node]);
	}
}

static void add_type(struct pprof_writer *pprof, Pprof__Profile *message, const char *name,
                     const char *unit)
{
	Pprof__ValueType *type = MAKE(pprof, Pprof__ValueType, PPROF__VALUE_TYPE__INIT);

	type->name = string_index(pprof, name);
	message->default_sample_type = type->name;
	type->unit = string_index(pprof, unit);
	message->sample_types[message->n_sample_types++] = type;
}

static const char *weight_type(const struct view *view)
{
	if (view->weight_name)
		return view->weight_name;
	return view->event ? view->event : "count";
}

static const char *weight_unit(const struct view *view)
{
	if (view->unit_name)
		return view->unit_name;
	return view->unit == UNIT_NANOSECONDS ? "nanoseconds" : "count";
}

/* Null unless every source names the same one. */
static const char *common_host(const struct view *view)
{
	const char *host = NULL;

	vec_each(added, &view->sources) {
		if (!added->source->host || (host && !same_string(host, added->source->host)))
			return NULL;
		host = added->source->host;
	}
	return host;
}

static void describe(struct pprof_writer *pprof, const char *comment, Pprof__Profile *message)
{
	const struct view *view = pprof->view;
	const char *host = common_host(view);

	message->sample_types = MAKE_ARRAY(pprof, Pprof__ValueType *, 2);
	if (view->counts_samples)
		add_type(pprof, message, "samples", "count");
	if (has_weight_column(view))
		add_type(pprof, message, weight_type(view), weight_unit(view));
	message->start_time = (i64)view_wall_clock(view);
	message->duration = (i64)MIN(view_seconds(view) * NS_PER_SECOND, 0x1p62);
	message->comments = MAKE_ARRAY(pprof, i64, 2);
	if (comment && *comment)
		message->comments[message->n_comments++] = string_index(pprof, comment);
	if (host) {
		SCOPED(memory) char *host_comment = string_format(PPROF_HOST_COMMENT "%s", host);

		message->comments[message->n_comments++] = string_index(pprof, host_comment);
	}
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

static void pprof_writer_release(struct pprof_writer *pprof)
{
	vec_free(&pprof->samples);
	vec_free(&pprof->mappings);
	vec_free(&pprof->locations);
	vec_free(&pprof->functions);
	vec_free(&pprof->location_of_chain);
	tree_release(&pprof->chains);
	numbering_release(&pprof->mapping_keys);
	numbering_release(&pprof->function_keys);
	interner_release(&pprof->strings);
	arena_release(&pprof->arena);
	module_index_release(&pprof->modules);
}

bool write_pprof(const struct view *view, const struct write_options *options,
                 struct writer *writer, struct error *error)
{
	SCOPED(pprof_writer) struct pprof_writer pprof = {.view = view};
	Pprof__Profile message = PPROF__PROFILE__INIT;

	if (view->decimals || view_total(view).weight > INT64_MAX) {
		error_set(error, "pprof holds only whole weights of up to 63 bits");
		return fail_about_view(view, error);
	}
	pprof.labels_hosts = view->sources.count > 1 || view_has(view, HAS_SAMPLE_HOSTS);
	pprof.modules = module_index_of(view);
	pprof.has_one_perf_map = module_index_find(&pprof.modules, EVERY_PERF_MAP);
	tree_init(&pprof.chains);
	string_index(&pprof, "");
	describe(&pprof, options->comment, &message);
	add_main_mapping(&pprof);
	add_samples(&pprof);
	message.strings = MAKE_ARRAY(&pprof, ProtobufCBinaryData, pprof.strings.strings.count);
	vec_each(text, &pprof.strings.strings)
		message.strings[message.n_strings++] =
			(ProtobufCBinaryData){text->size, (u8 *)text->data};
	message.samples = pprof.samples.items;
	message.n_samples = pprof.samples.count;
	message.mappings = pprof.mappings.items;
	message.n_mappings = pprof.mappings.count;
	message.locations = pprof.locations.items;
	message.n_locations = pprof.locations.count;
	message.functions = pprof.functions.items;
	message.n_functions = pprof.functions.count;
	add_gzipped(&message, &writer->text);
	return true;
}
