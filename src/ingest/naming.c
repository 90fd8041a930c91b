#include "ingest/naming.h"

/* A large module is named by several workers, unless they would queue for its debug information. */
#define ADDRESSES_PER_PART 8192

/* The frames of some addresses in one style of names. */
struct named_frames {
	struct symbolizer symbolizer; /* has the names */
	VEC(struct named_frame) frames;
	id_vec ends; /* of each address's frames */
};

/* A run of one module's addresses. */
struct part {
	const struct binding *binding;
	u32 first, count;
	struct named_frames named;
	struct named_frames full; /* only if both short and full names are wanted */
};

struct naming {
	const struct location_index *index;
	const struct ingest_options *options;
	VEC(struct part) parts;
	struct profile *profile;
	u32 *locations;
	VEC(struct line) lines;
};

static const struct code_address *address_at(const struct location_index *index, u32 place)
{
	return &index->table.locations.items[index->order.items[place]];
}

static void look_up_part(const struct naming *naming, const struct part *part,
                         struct symbolizer_options options, struct named_frames *named)
{
	symbolizer_start(&named->symbolizer, part->binding, options);
	for (u32 i = part->first; i < part->first + part->count; i++) {
		const struct code_address *address = address_at(naming->index, i);
		/* perf looks a return address up as it is, unless it unwound the frame itself. */
		bool as_recorded =
			naming->options->perf.looks_up_return_addresses &&
			(address->flags & (FRAME_IS_CALLER | FRAME_UNWOUND)) == FRAME_IS_CALLER;

		if (address->is_in_tree) {
			symbolizer_lookup(&named->symbolizer, address->offset + as_recorded,
			                  address->version);
			vec_append(&named->frames, &named->symbolizer.frames);
		}
		vec_push(&named->ends, (u32)named->frames.count);
	}
	symbolizer_stop(&named->symbolizer);
}

static void name_part(void *context, size_t number)
{
	const struct naming *naming = context;
	const struct request *request = naming->options->request;
	struct symbolizer_options options = symbolizer_options_for(naming->options);
	struct part *part = &naming->parts.items[number];

	look_up_part(naming, part, options, &part->named);
	options.style = NAMES_FULL;
	if (request->short_names && request->full_names)
		look_up_part(naming, part, options, &part->full);
}

static void named_frames_release(struct named_frames *named)
{
	symbolizer_release(&named->symbolizer);
	vec_free(&named->frames);
	vec_free(&named->ends);
}

static struct location describe_address(const struct code_address *address,
                                        const struct binding *binding, bool finds_function)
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

/* The functions of one part, by the ids of their names in its symbolizers. */
struct part_functions {
	struct numbering names;
	u32 first; /* in the profile */
};

static u32 function_of(struct naming *naming, const struct part *part,
                       struct part_functions *functions, u32 name, u32 full_name)
{
	if (name == NO_ID)
		return NO_ID;
	u32 id = functions->first + numbering_add(&functions->names, pack_pair(name, full_name));
	struct bytes text = part->named.symbolizer.names.strings.items[name], full_text = text;

	if (full_name != NO_ID)
		full_text = part->full.symbolizer.names.strings.items[full_name];
	if (id == naming->profile->functions.count)
		profile_add_function(naming->profile, text, full_text);
	return id;
}

static u32 first_frame(const struct named_frames *named, u32 place)
{
	return place ? named->ends.items[place - 1] : 0;
}

static void find_lines(struct naming *naming, const struct part *part,
                       struct part_functions *functions, u32 place)
{
	u32 first = first_frame(&part->named, place), count = part->named.ends.items[place] - first;
	const struct named_frame *full = NULL;

	if (part->full.ends.count &&
	    part->full.ends.items[place] - first_frame(&part->full, place) == count)
		full = part->full.frames.items + first_frame(&part->full, place);
	naming->lines.count = 0;
	for (u32 level = 0; level < count; level++) {
		const struct named_frame *frame = &part->named.frames.items[first + level];
		struct line line = {function_of(naming, part, functions, frame->name,
		                                full ? full[level].name : NO_ID),
		                    .is_inlined = level > 0,
		                    .is_nameless = frame->name == NO_ID && !level};

		if (frame->file && naming->options->request->lines) {
			line.file = intern(&naming->profile->strings, bytes_of(frame->file));
			line.number = frame->line;
		}
		vec_push(&naming->lines, line);
	}
}

static enum frame_kind kind_of_mapping(const struct source_mapping *mapping)
{
	if (mapping_is_in_kernel(mapping))
		return CODE_KERNEL;
	return mapping->kind == MAPPING_JIT ? CODE_JIT
	                                    : kind_of_user_module(bytes_of(mapping->name));
}

static void add_part_locations(struct naming *naming, const struct part *part, u32 mapping)
{
	struct profile *profile = naming->profile;
	struct part_functions functions = {.first = (u32)profile->functions.count};
	enum frame_kind kind = kind_of_mapping(&profile->source.mappings.items[mapping]);

	for (u32 i = 0; i < part->count; i++) {
		const struct code_address *address = address_at(naming->index, part->first + i);

		if (!address->is_in_tree)
			continue;
		struct location location = describe_address(address, part->binding,
		                                            naming->options->request->addresses);

		if (naming->options->request->unwind_ranges)
			location.unwind_start =
				binding_unwind_start(part->binding, address->offset);
		location.mapping = mapping;
		location.kind = (u8)kind;
		find_lines(naming, part, &functions, i);
		naming->locations[naming->index->order.items[part->first + i]] =
			profile_add_location(profile, location, naming->lines.items,
		                             naming->lines.count);
	}
	numbering_release(&functions.names);
}

static void add_unmapped_locations(struct naming *naming)
{
	const struct line nameless = {NO_ID, .is_nameless = true};

	for (size_t i = 0; i < naming->index->table.locations.count; i++) {
		const struct code_address *address = &naming->index->table.locations.items[i];

		if (address->module == NO_ID && address->is_in_tree)
			naming->locations[i] = profile_add_location(
				naming->profile, describe_address(address, NULL, false), &nameless,
				1);
	}
}

static void add_parts(struct naming *naming, bool with_debug_info)
{
	vec_each(module, &naming->index->modules) {
		if (!module->count ||
		    candidate_has_debug_info(module->binding->chosen) != with_debug_info)
			continue;
		u32 step = with_debug_info ? module->count : ADDRESSES_PER_PART;

		for (u32 done = 0; done < module->count; done += step)
			vec_push(&naming->parts,
			         (struct part){.binding = module->binding,
			                       .first = module->first + done,
			                       .count = MIN(step, module->count - done)});
	}
}

u32 *name_addresses(const struct location_index *index, const u32 *mappings,
                    const struct ingest_options *options, struct pool *pool,
                    struct profile *profile)
{
	struct naming naming = {index, options, .profile = profile,
	                        .locations = NEW_ARRAY(u32, index->table.locations.count)};

	/* The slow ones first, so that the others fill the gaps. */
	add_parts(&naming, true);
	add_parts(&naming, false);
	pool_for_each(pool, naming.parts.count, name_part, &naming);
	vec_each(part, &naming.parts) {
		add_part_locations(&naming, part, mappings[part->binding->module->index]);
		named_frames_release(&part->named);
		named_frames_release(&part->full);
	}
	add_unmapped_locations(&naming);
	vec_free(&naming.parts);
	vec_free(&naming.lines);
	return naming.locations;
}
