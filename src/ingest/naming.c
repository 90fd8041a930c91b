#include "ingest/naming.h"

#include "ingest/named_part.h"

#define ADDRESSES_PER_PART 2048

struct naming {
	const struct location_index *index;
	const struct ingest_options *options;
	struct profile *profile;
	u32 *locations;
	struct module_sources *sources; /* by the module's index */
	id_vec with_sources;            /* the modules that need theirs */
	struct numbering distinct;      /* as in a part */
	VEC(struct named_part) parts;
	size_t plain_count; /* the parts that need no sources come first */
};

static void find_sources_or_fill_plain_part(void *context, size_t i)
{
	const struct naming *naming = context;

	if (i >= naming->with_sources.count) {
		named_part_fill(&naming->parts.items[i - naming->with_sources.count]);
		return;
	}
	u32 module = naming->with_sources.items[i];

	module_sources_find(&naming->sources[module], naming->index,
	                    &naming->index->modules.items[module], naming->options);
}

static void fill_part_with_sources(void *context, size_t i)
{
	const struct naming *naming = context;

	named_part_fill(&naming->parts.items[naming->plain_count + i]);
}

static enum frame_kind kind_of_mapping(const struct source_mapping *mapping)
{
	if (mapping_is_in_kernel(mapping))
		return CODE_KERNEL;
	return mapping->kind == MAPPING_JIT ? CODE_JIT
	                                    : kind_of_user_module(bytes_of(mapping->name));
}

static void add_functions(const struct named_part *part, struct profile *profile)
{
	vec_each(pair, &part->functions.keys) {
		struct bytes name = part->names.names.strings.items[*pair >> 32], full_name = name;

		if ((u32)*pair != NO_ID)
			full_name = part->full_names.names.strings.items[(u32)*pair];
		profile_add_function(profile, name, full_name);
	}
}

static void add_locations(struct naming *naming, const struct named_part *part, u32 mapping)
{
	struct profile *profile = naming->profile;
	enum frame_kind kind = kind_of_mapping(&profile->source.mappings.items[mapping]);
	const u32 *addresses = naming->index->order.items + part->module->first + part->first;
	u32 first_distinct = (u32)(profile->locations.count - naming->distinct.keys.count);
	SCOPED(memory) u32 *ids = NEW_ARRAY(u32, part->locations.count);

	for (size_t i = 0; i < part->locations.count; i++) {
		struct location location = part->locations.items[i];

		ids[i] = (u32)profile->locations.count;
		if (naming->index->merges)
			ids[i] = first_distinct +
			         numbering_add(&naming->distinct, part->distinct.keys.items[i]);
		location.mapping = mapping;
		location.kind = (u8)kind;
		location.first_line += (u32)profile->lines.count;
		if (ids[i] == profile->locations.count)
			vec_push(&profile->locations, location);
	}
	for (u32 i = 0; i < part->count; i++)
		if (part->location_of_address.items[i] != NO_ID)
			naming->locations[addresses[i]] = ids[part->location_of_address.items[i]];
}

static void add_lines(const struct named_part *part, struct profile *profile)
{
	vec_each(own, &part->lines) {
		struct line line = own->line;

		if (line.function != NO_ID)
			line.function += (u32)profile->functions.count;
		if (own->file)
			line.file = intern(&profile->strings, bytes_of(own->file));
		vec_push(&profile->lines, line);
	}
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

static void plan_parts(struct naming *naming, bool with_sources)
{
	struct symbolizer_options options = symbolizer_options_for(naming->options);

	for (u32 i = 0; i < naming->index->modules.count; i++) {
		const struct visited_module *module = &naming->index->modules.items[i];

		if (!module->count ||
		    symbolizer_needs_debug_info(module->binding, options) != with_sources)
			continue;
		if (with_sources)
			vec_push(&naming->with_sources, i);
		for (u32 done = 0; done < module->count; done += ADDRESSES_PER_PART)
			vec_push(
				&naming->parts,
				(struct named_part){naming->index, naming->options, module,
			                            with_sources ? &naming->sources[i] : NULL, done,
			                            MIN(ADDRESSES_PER_PART, module->count - done)});
	}
}

u32 *name_addresses(const struct location_index *index, const u32 *mappings,
                    const struct ingest_options *options, struct pool *pool,
                    struct profile *profile)
{
	struct naming naming = {index, options, profile,
	                        NEW_ARRAY(u32, index->table.locations.count),
	                        NEW_ARRAY(struct module_sources, index->modules.count)};

	plan_parts(&naming, false);
	naming.plain_count = naming.parts.count;
	plan_parts(&naming, true);
	vec_each(module, &naming.with_sources)
		module_sources_prepare(index, &index->modules.items[*module], options, pool);
	pool_for_each(pool, naming.with_sources.count + naming.plain_count,
	              find_sources_or_fill_plain_part, &naming);
	pool_for_each(pool, naming.parts.count - naming.plain_count, fill_part_with_sources,
	              &naming);
	vec_each(module, &naming.with_sources)
		module_sources_release(&naming.sources[*module]);
	vec_each(part, &naming.parts) {
		/* Each numbers what the next adds, so they keep this order. */
		add_locations(&naming, part, mappings[part->module->binding->module->index]);
		add_lines(part, profile);
		add_functions(part, profile);
		named_part_release(part);
	}
	add_unmapped_locations(&naming);
	free(naming.sources);
	numbering_release(&naming.distinct);
	vec_free(&naming.with_sources);
	vec_free(&naming.parts);
	return naming.locations;
}
