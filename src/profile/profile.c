#include "profile/profile.h"

#include "base/limits.h"
#include "base/merge.h"

void profile_init(struct profile *profile)
{
	*profile = (struct profile){.counts_samples = true};
	tree_init(&profile->tree);
	intern(&profile->strings, bytes_of(""));
}

void profile_release(struct profile *profile)
{
	vec_each(source, &profile->sources)
		source_release(source);
	vec_free(&profile->sources);
	vec_free(&profile->frames);
	vec_free(&profile->moments);
	index_release(&profile->frame_index);
	tree_release(&profile->tree);
	interner_release(&profile->strings);
}

u32 profile_string(struct profile *profile, struct bytes string)
{
	u32 known = intern_find(&profile->strings, string);
	SCOPED(text) struct text printable = {0};

	if (known != NO_ID)
		return known;
	text_add_printable(&printable, bytes_slice(string, 0, LIMIT_NAME_BYTES));
	if (string.size > LIMIT_NAME_BYTES)
		text_add(&printable, "...");
	return intern(&profile->strings, text_bytes(&printable));
}

const char *profile_copy(struct profile *profile, const char *string)
{
	return string ? interned(&profile->strings, profile_string(profile, bytes_of(string)))
	              : NULL;
}

bool is_perf_map(const char *module)
{
	return starts_with(module, "perf-") && ends_with(module, ".map");
}

u32 profile_frame(struct profile *profile, struct frame frame)
{
	if (frame.kind == CODE_JIT && !frame.nameless && !frame.location &&
	    is_perf_map(interned(&profile->strings, frame.module)))
		frame.module = profile_string(profile, bytes_of(EVERY_PERF_MAP));
	struct probe probe =
		index_probe(&profile->frame_index, hash_pair(pack_pair(frame.location, frame.name),
	                                                     pack_pair(frame.line, frame.module)));

	for (u32 id; index_next(&profile->frame_index, &probe, &id);) {
		const struct frame *known = &profile->frames.items[id];

		if (known->name == frame.name && known->module == frame.module &&
		    known->kind == frame.kind && known->location == frame.location &&
		    known->file == frame.file && known->line == frame.line &&
		    known->inlined == frame.inlined && known->nameless == frame.nameless)
			return id;
	}
	index_insert(&profile->frame_index, &probe, profile->frames.count);
	vec_push(&profile->frames, frame);
	return (u32)profile->frames.count - 1;
}

u32 profile_plain_frame(struct profile *profile, struct bytes name, enum frame_kind kind)
{
	return profile_frame(
		profile, (struct frame){.name = profile_string(profile, name), .kind = (u8)kind});
}

bool profile_accept_event(struct profile *profile, const char *event, enum unit unit,
                          struct error *error)
{
	bool is_first = profile->sources.count <= 1;

	if (profile->event && event && !event_names_match(profile->event, event))
		return FAIL(error,
		            "its event is %s, which cannot be added to %s; choose one with -e",
		            event, profile->event);
	if (!is_first && unit != profile->unit && unit != UNIT_UNKNOWN &&
	    profile->unit != UNIT_UNKNOWN)
		return FAIL(error, "it counts %s, which cannot be added to %s", unit_name(unit),
		            unit_name(profile->unit));
	if (!profile->event)
		profile->event = profile_copy(profile, event);
	profile->unit = is_first || unit == profile->unit ? unit : UNIT_UNKNOWN;
	return true;
}

struct source *profile_add_source(struct profile *profile, const char *name)
{
	vec_push(&profile->sources, (struct source){.name = profile_copy(profile, name)});
	return &vec_last(&profile->sources);
}

struct amount profile_total(const struct profile *profile)
{
	struct amount total = {0};

	vec_each(amount, &profile->tree.own)
		amount_add(&total, *amount);
	return total;
}

struct health profile_health(const struct profile *profile)
{
	struct health health = {0};

	vec_each(source, &profile->sources) {
		health_add(&health, &source->health);
		health.recovered |= source->damage.count > 0;
	}
	return health;
}

void profile_sort_moments(struct profile *profile)
{
	vec_merge_runs(&profile->moments);
}

double profile_seconds(const struct profile *profile)
{
	double seconds = 0;

	vec_each(source, &profile->sources)
		seconds += source_seconds(source);
	return seconds;
}

int compare_frames(const struct profile *profile, u32 a, u32 b)
{
	const struct frame *first = &profile->frames.items[a], *second = &profile->frames.items[b];

	if (first->name != second->name)
		return strcmp(frame_name(profile, a), frame_name(profile, b));
	if (first->module != second->module)
		return strcmp(frame_module(profile, a), frame_module(profile, b));
	if (first->file != second->file)
		return strcmp(interned(&profile->strings, first->file),
		              interned(&profile->strings, second->file));
	if (first->line != second->line)
		return COMPARE(first->line, second->line);
	return COMPARE(4 * first->kind + 2 * first->inlined + first->nameless,
	               4 * second->kind + 2 * second->inlined + second->nameless);
}

static int compare_frame_ids(const void *left, const void *right, void *profile)
{
	return compare_frames(profile, *(const u32 *)left, *(const u32 *)right);
}

struct children children_by_name(const struct profile *profile, const struct tree *tree)
{
	struct children children = tree_children(tree);
	size_t count = profile->frames.count;
	SCOPED(memory) u32 *order = NEW_ARRAY(u32, count), *ranks = NEW_ARRAY(u32, count);
	SCOPED(vec) keyed_vec keys = {0};

	for (u32 i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), compare_frame_ids, (void *)profile);
	for (u32 i = 0; i < count; i++)
		ranks[order[i]] = i;
	for (size_t node = 0; node < tree->nodes.count; node++) {
		u32 *ids = children.ids + children.starts[node];
		size_t size = children.starts[node + 1] - children.starts[node];

		keys.count = 0;
		for (size_t i = 0; i < size && size > 1; i++)
			vec_push(&keys,
			         (struct keyed){ranks[tree->nodes.items[ids[i]].item], ids[i]});
		keyed_sort(keys.items, keys.count);
		vec_each(key, &keys)
			*ids++ = (u32)key->value;
	}
	return children;
}

void profile_path(const struct profile *profile, u32 node, id_vec *frames)
{
	vec_reserve(frames, 1);
	for (frames->count = 0; node != ROOT; node = profile->tree.nodes.items[node].parent)
		vec_push(frames, profile->tree.nodes.items[node].item);
}

static void index_module(struct module_index *index, const char *name,
                         const struct module_report *module, bool is_other)
{
	u32 id = intern(&index->names, bytes_of(name));

	vec_extend_to(&index->entries, (size_t)id + 1);
	struct indexed_module *entry = &index->entries.items[id];
	const struct module_report *known = entry->module;

	entry->is_ambiguous |= is_other || (known && known->id.size && module->id.size &&
	                                    !build_id_matches(&known->id, &module->id));
	if (!known || !known->id.size)
		entry->module = module;
}

struct module_index module_index_of(const struct profile *profile)
{
	struct module_index index = {0};
	const char *first_map = NULL;

	vec_each(source, &profile->sources) {
		vec_each(module, &source->modules) {
			index_module(&index, module->name, module, false);
			if (!is_perf_map(module->name))
				continue;
			if (!first_map)
				first_map = module->name;
			index_module(&index, EVERY_PERF_MAP, module,
			             !same_string(first_map, module->name));
		}
	}
	return index;
}

void module_index_release(struct module_index *index)
{
	interner_release(&index->names);
	vec_free(&index->entries);
}

const struct module_report *module_index_find(const struct module_index *index, const char *name)
{
	u32 id = intern_find(&index->names, bytes_of(name));

	if (id == NO_ID || index->entries.items[id].is_ambiguous)
		return NULL;
	return index->entries.items[id].module;
}

keyed_vec moments_by_thread(const struct profile *profile)
{
	keyed_vec by_thread = {0};

	for (size_t i = 0; i < profile->moments.count; i++)
		vec_push(&by_thread, (struct keyed){profile->moments.items[i].tid, i});
	keyed_sort(by_thread.items, by_thread.count);
	return by_thread;
}

enum frame_kind kind_of_user_module(struct bytes name)
{
	bool is_library = bytes_end_with(name, ".so") ||
	                  (name.size && memmem(name.data, name.size, ".so.", 4)) ||
	                  bytes_equal(name, bytes_of("vdso"));

	return bytes_start_with(name, "jitted-") ? CODE_JIT
	       : is_library                      ? CODE_LIBRARY
	                                         : CODE_PROGRAM;
}
