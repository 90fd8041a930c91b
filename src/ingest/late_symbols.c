#include "ingest/late_symbols.h"

#include "ingest/description.h"
#include "ingest/interrupts.h"
#include "ingest/late_jit.h"
#include "ingest/naming.h"
#include "ingest/possible_callers.h"

/* What the files that were found make of one mapping's locations. */
struct comparison {
	bool contradicts; /* they place some function elsewhere than is stored */
	bool adds, lacks; /* a name, a line or an inlined call */
};

static void recall_addresses(const struct profile *profile, struct address_table *table)
{
	vec_each(location, &profile->locations) {
		struct code_address address = {location->offset, location->mapping,
		                               .is_in_tree = location->mapping != NO_ID,
		                               .is_credible = !location->is_doubtful};

		if (location->is_in_kernel)
			address.flags |= FRAME_IN_KERNEL;
		if (location->is_caller)
			address.flags |= FRAME_IS_CALLER;
		if (location->is_unwound)
			address.flags |= FRAME_UNWOUND;
		vec_push(&table->locations, address);
	}
}

/* Whether `a` tells something that `b` does not. */
static bool tells_more(const struct profile *profile, const struct location *a,
                       const struct location *b)
{
	const struct line *ours = location_lines(profile, a), *theirs = location_lines(profile, b);

	return (!ours->is_nameless && theirs->is_nameless) || (ours->file && !theirs->file) ||
	       a->line_count > b->line_count;
}

/* Aliases differ between symbol tables, and so functions are compared by where they start. */
static bool contradicts(const struct location *found, const struct location *stored)
{
	return stored->has_symbol && found->has_symbol &&
	       found->address - found->function_start != stored->address - stored->function_start;
}

static void compare_locations(const struct profile *profile, const u32 *found_ids, size_t count,
                              struct comparison *comparisons)
{
	for (size_t i = 0; i < count; i++) {
		const struct location *stored = &profile->locations.items[i];

		if (stored->mapping == NO_ID)
			continue;
		const struct location *found = &profile->locations.items[found_ids[i]];
		struct comparison *comparison = &comparisons[stored->mapping];

		comparison->contradicts |= contradicts(found, stored);
		comparison->adds |= tells_more(profile, found, stored);
		comparison->lacks |= tells_more(profile, stored, found);
	}
}

/* Updates what the source says of the mapping. True if its locations may be replaced. */
static bool accept_files(const struct capture *capture, const struct binding *binding,
                         struct comparison comparison, struct source *source)
{
	struct source_mapping *stored = &source->mappings.items[binding->module->index];
	struct source_mapping found = describe_mapping(capture, binding, source);

	if (found.status < stored->status)
		return false;
	if (found.status == SYMBOLS_UNVERIFIED && comparison.contradicts) {
		notes_add(&source->warnings,
		          "%s is not used: it disagrees with the names that are stored for %s",
		          found.file, stored->path);
		return false;
	}
	if (found.status > stored->status || comparison.adds || !comparison.lacks)
		*stored = found;
	return binding->chosen;
}

static void replace_locations(struct profile *profile, const u32 *found_ids, size_t count,
                              const struct binding *const *accepted)
{
	for (size_t i = 0; i < count; i++) {
		struct location *stored = &profile->locations.items[i];

		if (stored->mapping == NO_ID || !accepted[stored->mapping])
			continue;
		struct location found = profile->locations.items[found_ids[i]];
		/* A stored name may have been found by its time, which a perf map cannot do. */
		bool is_settled =
			profile->source.mappings.items[stored->mapping].kind == MAPPING_JIT &&
			!location_lines(profile, stored)->is_nameless;

		if (is_settled || tells_more(profile, stored, &found)) {
			found.first_line = stored->first_line;
			found.line_count = stored->line_count;
		}
		/* A debug file has no unwind ranges. */
		if (!found.has_symbol && !found.unwind_start)
			found.unwind_start = stored->unwind_start;
		found.has_possible_caller = stored->has_possible_caller;
		found.possible_caller = stored->possible_caller;
		if (found.has_symbol || !stored->has_symbol)
			*stored = found;
	}
	profile->locations.count = count;
}

static size_t count_mappings_with_files(const struct source *source)
{
	size_t count = 0;

	vec_each(mapping, &source->mappings)
		count += mapping_has_file(mapping);
	return count;
}

/* The stacks were walked long ago, and the interrupted address is not stored. */
static void warn_of_skid(struct source *source)
{
	vec_each(event, &source->events)
		if (event->is_precise && event->call_graph != CALL_GRAPH_NONE && !event->warning)
			event->warning = "the skid of this precise event was corrected without "
					 "some files that "
					 "are at hand now, so a leaf may have the wrong caller; "
					 "only the capture can put that right";
}

static void name_locations(struct late_symbols *late, struct profile *profile,
                           const struct ingest_options *options, struct pool *pool)
{
	struct source *source = &profile->source;
	size_t count = profile->locations.count;
	SCOPED(memory) u32 *mappings = NEW_ARRAY(u32, source->mappings.count);
	SCOPED(memory)
	struct comparison *comparisons = NEW_ARRAY(struct comparison, source->mappings.count);

	for (u32 i = 0; i < source->mappings.count; i++)
		mappings[i] = i;
	SCOPED(memory)
	u32 *found_ids = name_addresses(&late->index, mappings, options, pool, profile);

	compare_locations(profile, found_ids, count, comparisons);
	for (size_t i = 0; i < source->mappings.count; i++) {
		const struct binding *binding = late->index.modules.items[i].binding;

		if (binding &&
		    accept_files(&late->recalled.capture, binding, comparisons[i], source))
			late->accepted[i] = binding;
	}
	replace_locations(profile, found_ids, count, late->accepted);
}

void late_symbols_add(struct late_symbols *late, const struct input *input, struct profile *profile,
                      struct perf_switches perf, const struct resources *resources)
{
	const struct request everything = request_everything();
	const struct ingest_options options = {&everything, perf};
	struct recalled_capture *recalled = &late->recalled;
	struct source *source = &profile->source;
	size_t had_files = count_mappings_with_files(source);

	*late = (struct late_symbols){
		.accepted = NEW_ARRAY(const struct binding *, source->mappings.count)};
	recall_capture(recalled, input, source);
	late->resolver = resolver_create(resources->symbols, &recalled->capture);
	recall_addresses(profile, &late->index.table);
	split_generated_code(recalled, late->resolver, &late->index.table, profile);
	location_index_bind(&late->index, &recalled->modules, late->resolver,
	                    recalled->kernel_image);
	location_index_check_files(&late->index, resources->pool, false);
	correct_interrupted_locations(&late->index, profile);
	name_locations(late, profile, &options, resources->pool);
	settle_possible_callers(late->accepted, profile);
	for (size_t i = 0; i < source->mappings.count; i++)
		describe_source_access(late->resolver, &recalled->capture, late->accepted[i],
		                       &source->mappings.items[i]);
	notes_release(&source->trace);
	describe_symbol_search(&late->index, late->resolver, source);
	if (count_mappings_with_files(source) > had_files && !perf.walks_without_repairs)
		warn_of_skid(source);
}

const struct binding *late_symbols_binding(const struct late_symbols *late, u32 mapping)
{
	return late->accepted ? late->accepted[mapping] : NULL;
}

void late_symbols_release(struct late_symbols *late)
{
	free(late->accepted);
	location_index_release(&late->index);
	resolver_destroy(late->resolver);
	recalled_capture_release(&late->recalled);
}
