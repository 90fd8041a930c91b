#include "ingest/named_part.h"

#include "symbols/fingerprint.h"

static const struct code_address *address_at(const struct location_index *index,
                                             const struct visited_module *module, u32 place)
{
	return &index->table.locations.items[index->order.items[module->first + place]];
}

/* perf looks a return address up as it is, unless it unwound the frame itself. */
static u64 offset_to_name(const struct code_address *address, const struct ingest_options *options)
{
	return address->offset +
	       (options->perf.looks_up_return_addresses &&
	        (address->flags & (FRAME_IS_CALLER | FRAME_UNWOUND)) == FRAME_IS_CALLER);
}

void module_sources_prepare(const struct location_index *index, const struct visited_module *module,
                            const struct ingest_options *options, struct pool *pool)
{
	const struct binding *binding = module->binding;

	if (pool_size(pool) == 1 || !debug_info_is_large(&binding->chosen->debug->elf))
		return;
	SCOPED(vec) u64_vec addresses = {0};
	SCOPED(symbolizer) struct symbolizer symbolizer;

	for (u32 place = 0; place < module->count; place++) {
		const struct code_address *address = address_at(index, module, place);
		u64 in_file;

		if (address->is_in_tree &&
		    candidate_address(binding->chosen, binding->module,
		                      offset_to_name(address, options), &in_file))
			vec_push(&addresses, in_file);
	}
	symbolizer_start(&symbolizer, binding, symbolizer_options_for(options));
	debug_info_read_units(symbolizer.debug_info, &addresses, pool);
}

void module_sources_find(struct module_sources *sources, const struct location_index *index,
                         const struct visited_module *module, const struct ingest_options *options)
{
	SCOPED(symbolizer) struct symbolizer symbolizer;

	symbolizer_start(&symbolizer, module->binding, symbolizer_options_for(options));
	vec_push(&sources->starts, 0);
	for (u32 place = 0; place < module->count; place++) {
		const struct code_address *address = address_at(index, module, place);

		if (address->is_in_tree) {
			symbolizer_find_sources(&symbolizer, offset_to_name(address, options));
			vec_append(&sources->frames, &symbolizer.source_frames);
		}
		vec_push(&sources->starts, (u32)sources->frames.count);
	}
}

void module_sources_release(struct module_sources *sources)
{
	vec_free(&sources->frames);
	vec_free(&sources->starts);
}

struct location describe_address(const struct code_address *address, const struct binding *binding,
                                 bool finds_function)
{
	struct location location = {address->offset,
	                            address->offset,
	                            .mapping = NO_ID,
	                            .is_caller = address->flags & FRAME_IS_CALLER,
	                            .is_in_kernel = address->flags & FRAME_IN_KERNEL,
	                            .is_unwound = address->flags & FRAME_UNWOUND};
	u64 in_file;

	if (binding && binding->chosen &&
	    candidate_address(binding->chosen, binding->module, address->offset, &in_file)) {
		const struct symbol *symbol =
			finds_function ? candidate_symbol(binding->chosen, in_file) : NULL;

		location.address = in_file;
		location.has_symbol = symbol != NULL;
		location.function_start = symbol ? symbol->start : 0;
		if (finds_function && binding->module->kind == MODULE_JIT && binding->chosen->table)
			location.function_start = generated_function_start(
				binding->chosen, address->offset, address->version);
	}
	location.address += location.is_caller;
	location.is_doubtful = binding && location.is_caller && !is_credible_call(address);
	location.is_outside_mapping = binding && is_beyond_kernel(binding->module, address);
	return location;
}

static void look_up(const struct named_part *part, struct symbolizer *symbolizer, u32 place)
{
	const struct code_address *address = address_at(part->index, part->module, place);
	const struct module_sources *sources = part->sources;

	symbolizer->source_frames.count = 0;
	if (sources)
		for (u32 i = sources->starts.items[place]; i < sources->starts.items[place + 1];
		     i++)
			vec_push(&symbolizer->source_frames, sources->frames.items[i]);
	symbolizer_lookup(symbolizer, offset_to_name(address, part->options), address->version);
}

static u32 function_of(struct named_part *part, u32 name, u32 full_name)
{
	u32 function = numbering_add(&part->functions, pack_pair(name, full_name));

	if (function < part->name_fingerprints.count)
		return function;
	/* From 1, since 0 stands for no function. */
	u64 fingerprint = fingerprint_bytes(1, part->names.names.strings.items[name]);

	if (full_name != NO_ID)
		fingerprint = fingerprint_bytes(fingerprint,
		                                part->full_names.names.strings.items[full_name]);
	vec_push(&part->name_fingerprints, fingerprint);
	return function;
}

/* Of the address that was last looked up. */
static void add_lines(struct named_part *part)
{
	bool has_full_names = part->full_names.frames.count == part->names.frames.count;

	for (size_t level = 0; level < part->names.frames.count; level++) {
		const struct named_frame *frame = &part->names.frames.items[level];
		u32 full_name = has_full_names ? part->full_names.frames.items[level].name : NO_ID;
		struct part_line added = {{NO_ID, .is_inlined = level > 0,
		                           .is_nameless = frame->name == NO_ID && !level}};

		if (frame->name != NO_ID)
			added.line.function = function_of(part, frame->name, full_name);
		if (frame->file && part->options->request->lines) {
			added.file = frame->file;
			added.line.number = frame->line;
		}
		vec_push(&part->lines, added);
	}
}

/* Of all that a view can show of it, if neither lines nor addresses were asked for. */
static u64 fingerprint_of_location(const struct named_part *part, const struct location *location,
                                   u8 flags)
{
	u32 shown = flags & (FRAME_IN_KERNEL | FRAME_IS_CALLER | FRAME_POSSIBLE);
	u64 fingerprint = start_fingerprint(pack_pair(part->module->binding->module->index,
	                                              shown << 1 | location->is_outside_mapping));

	fingerprint = extend_fingerprint(fingerprint, location->unwind_start);
	for (size_t i = location->first_line; i < part->lines.count; i++) {
		u32 function = part->lines.items[i].line.function;

		fingerprint = extend_fingerprint(
			fingerprint,
			function == NO_ID ? 0 : part->name_fingerprints.items[function]);
	}
	return fingerprint;
}

/* For the address that was last looked up, unless an equal one can stand for it. */
static u32 add_location(struct named_part *part, const struct code_address *address)
{
	const struct request *request = part->options->request;
	const struct binding *binding = part->module->binding;
	struct location location = describe_address(address, binding, request->addresses);
	u32 id = (u32)part->locations.count;

	if (request->unwind_ranges)
		location.unwind_start = binding_unwind_start(binding, address->offset);
	location.first_line = (u32)part->lines.count;
	location.line_count = (u32)part->names.frames.count;
	add_lines(part);
	if (part->index->merges)
		id = numbering_add(&part->distinct,
		                   fingerprint_of_location(part, &location, address->flags));
	if (id == part->locations.count)
		vec_push(&part->locations, location);
	else
		part->lines.count = location.first_line;
	return id;
}

void named_part_fill(struct named_part *part)
{
	const struct request *request = part->options->request;
	struct symbolizer_options options = symbolizer_options_for(part->options);

	symbolizer_start_unlocked(&part->names, part->module->binding, options);
	options.style = NAMES_FULL;
	symbolizer_start_unlocked(&part->full_names, part->module->binding, options);
	for (u32 place = part->first; place < part->first + part->count; place++) {
		const struct code_address *address = address_at(part->index, part->module, place);
		u32 location = NO_ID;

		if (address->is_in_tree) {
			look_up(part, &part->names, place);
			if (request->short_names && request->full_names)
				look_up(part, &part->full_names, place);
			location = add_location(part, address);
		}
		vec_push(&part->location_of_address, location);
	}
}

void named_part_release(struct named_part *part)
{
	symbolizer_release(&part->names);
	symbolizer_release(&part->full_names);
	numbering_release(&part->functions);
	numbering_release(&part->distinct);
	vec_free(&part->name_fingerprints);
	vec_free(&part->lines);
	vec_free(&part->locations);
	vec_free(&part->location_of_address);
}
