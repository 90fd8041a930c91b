#include "ingest/locator.h"

#include "ingest/false_returns.h"
#include "ingest/jit_time.h"

void locator_init(struct locator *locator, const struct capture *capture,
                  struct preloader *preloader, const struct ingest_options *options)
{
	locator->capture = capture;
	locator->preloader = preloader;
	locator->merges = !options->request->lines && !options->request->addresses &&
	                  !options->perf.looks_up_return_addresses;
	locator->keeps_unwind_ranges = options->request->unwind_ranges;
}

void locator_finish(struct locator *locator)
{
	index_release(&locator->table.index);
	fingerprint_cache_release(&locator->known);
	vec_free(&locator->modules);
	vec_free(&locator->requests);
	vec_free(&locator->answers);
	vec_free(&locator->undecided);
	numbering_release(&locator->signatures);
	vec_free(&locator->location_of_signature);
	vec_free(&locator->source_frames);
}

static void add_module(struct locator *locator, const struct sample_context *context,
                       const struct module *module)
{
	vec_extend_to(&locator->modules, (size_t)module->index + 1);
	struct module_use *use = &locator->modules.items[module->index];

	use->preload = preloader_ask(locator->preloader, module, context->kernel_image);
	if (module->kind != MODULE_JIT)
		return;
	const struct candidate *files =
		resolver_bind(locator->preloader->resolver, module, context->kernel_image)->chosen;
	const struct jit_code *code = files ? &files->table->jit : NULL;

	if (code && jit_shares_clock(code, sample_clock_of(locator->capture, context->event)))
		use->timed_code = code;
}

/* As in struct code_address. */
static inline u32 version_at(struct locator *locator, const struct sample_context *context,
                             const struct module *module, u64 address)
{
	if (!module)
		return 0;
	if (module->index >= locator->modules.count ||
	    !locator->modules.items[module->index].preload)
		add_module(locator, context, module);
	const struct jit_code *code = locator->modules.items[module->index].timed_code;

	return code ? jit_version_at(locator->capture, code, address, context->sample->time) : 0;
}

u32 locator_code_hash(struct locator *locator, const struct sample_context *context, u64 address,
                      u8 flags)
{
	struct code_place place = locator_place(locator, context, address, flags);

	return address_hash(place.module ? place.module->index : NO_ID, place.offset,
	                    version_at(locator, context, place.module, address), flags);
}

struct chain_facts locator_request(struct locator *locator, const struct sample_context *context,
                                   const u64 *addresses, const u8 *flags, u32 count)
{
	struct chain_facts facts = {NO_ID, NO_ID};
	u32 first = (u32)locator->answers.count;

	vec_reserve(&locator->answers, count);
	vec_reserve(&locator->requests, count);
	struct address_request *requests = locator->requests.items + first;

	locator->requests.count = locator->answers.count += count;
	for (u32 i = 0; i < count; i++) {
		struct code_place place = locator_place(locator, context, addresses[i], flags[i]);
		bool is_credible = facts.first_unmapped == NO_ID;
		u64 key = key_of_place(place, flags[i], is_credible);
		u32 version = version_at(locator, context, place.module, addresses[i]);

		fingerprint_cache_prefetch(&locator->known, key);
		requests[i] = (struct address_request){
			key,        place.offset, place.module ? place.module->index : NO_ID,
			version,    first + i,    flags[i],
			is_credible};
		if (!place.module && is_credible && !(flags[i] & FRAME_IN_KERNEL))
			facts.first_unmapped = i;
		if (version)
			facts.last_timed = i;
	}
	return facts;
}

/*
 * False if the location stands for itself, at least for now. A module's only file may still be
 * refuted, but its locations then all get the same frame. With several files, another might tell
 * apart what this one does not.
 */
static bool compute_signature(struct locator *locator, u32 id, u64 *signature)
{
	struct code_address *location = &locator->table.locations.items[id];
	bool may_merge = locator->merges && location->module != NO_ID;
	const struct preload *preload =
		may_merge ? locator->modules.items[location->module].preload : NULL;

	if (preload && !preload->is_ready)
		return false;
	const struct binding *binding = preload ? preload->binding : NULL;

	if (!binding || binding->candidates.count > 1 || may_be_false_return(binding, location)) {
		location->representative = id;
		return false;
	}
	*signature = start_fingerprint(
		pack_pair(location->module, (location->flags & FRAME_IS_CALLER) |
	                                            is_beyond_kernel(binding->module, location)));
	if (locator->keeps_unwind_ranges)
		*signature = extend_fingerprint(*signature,
		                                binding_unwind_start(binding, location->offset));
	return symbolizer_signature(binding, locator->preloader->naming.with_inlines,
	                            location->offset, location->version, &locator->source_frames,
	                            signature);
}

static void prefetch_symbols(const struct locator *locator, const struct keyed *entries,
                             size_t count)
{
	struct symtab_query queries[SYMTAB_MOST_QUERIES], *query = queries;

	for (size_t i = 0; i < count && locator->merges; i++) {
		const struct code_address *location =
			&locator->table.locations.items[locator->answers.items[entries[i].value]];
		const struct preload *preload =
			location->module == NO_ID
				? NULL
				: locator->modules.items[location->module].preload;
		const struct candidate *files =
			preload && preload->is_ready ? preload->binding->chosen : NULL;

		if (files && candidate_address(files, preload->binding->module, location->offset,
		                               &query->address))
			query++->table = candidate_symtab(files);
	}
	symtab_prefetch(queries, (size_t)(query - queries));
}

static void choose_representatives(struct locator *locator)
{
	struct code_address *locations = locator->table.locations.items;
	u32 *answers = locator->answers.items;
	size_t count = 0;

	vec_each(entry, &locator->undecided) {
		size_t done = (size_t)(entry - locator->undecided.items);

		if (done % SYMTAB_MOST_QUERIES == 0)
			prefetch_symbols(locator, entry,
			                 MIN(locator->undecided.count - done, SYMTAB_MOST_QUERIES));
		if (compute_signature(locator, answers[entry->value], &entry->key)) {
			numbering_prefetch(&locator->signatures, entry->key);
			locator->undecided.items[count++] = *entry;
		} else {
			locations[answers[entry->value]].is_in_tree = true;
		}
	}
	locator->undecided.count = count;
	vec_each(entry, &locator->undecided) {
		u32 id = answers[entry->value],
		    number = numbering_add(&locator->signatures, entry->key);

		if (number == locator->location_of_signature.count) {
			vec_push(&locator->location_of_signature, id);
			locations[id].is_in_tree = true;
		}
		answers[entry->value] = locations[id].representative =
			locator->location_of_signature.items[number];
	}
}

static void answer(struct locator *locator, const struct address_request *request)
{
	u32 id = address_table_add(&locator->table, request->module, request->offset,
	                           request->version, request->flags);
	struct code_address *location = &locator->table.locations.items[id];

	location->is_credible |= request->is_credible;
	locator->answers.items[request->answer] =
		location->representative == NO_ID ? id : location->representative;
	if (location->representative == NO_ID)
		vec_push(&locator->undecided, (struct keyed){.value = request->answer});
	else if (!request->version)
		fingerprint_cache_store(&locator->known, request->key, location->representative);
}

static u32 hash_of_request(const struct address_request *request)
{
	return address_hash(request->module, request->offset, request->version, request->flags);
}

/* Leaves the other requests. */
static void answer_known(struct locator *locator)
{
	size_t left = 0;

	vec_each(request, &locator->requests) {
		u32 known = fingerprint_cache_find(&locator->known, request->key);

		locator->answers.items[request->answer] = known;
		if (known != NO_ID && !request->version)
			continue;
		index_prefetch(&locator->table.index, hash_of_request(request));
		locator->requests.items[left++] = *request;
	}
	locator->requests.count = left;
}

const u32 *locator_answer(struct locator *locator)
{
	struct address_table *table = &locator->table;

	answer_known(locator);
	vec_each(request, &locator->requests) {
		u32 id = index_guess(&table->index, hash_of_request(request));

		if (id != NO_ID) {
			prefetch(&table->locations.items[id].offset);
			prefetch(&table->locations.items[id].representative);
		}
	}
	vec_each(request, &locator->requests)
		answer(locator, request);
	choose_representatives(locator);
	locator->requests.count = locator->answers.count = locator->undecided.count = 0;
	return locator->answers.items;
}
