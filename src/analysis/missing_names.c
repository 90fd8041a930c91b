#include "analysis/missing_names.h"

bool is_injected_file(const struct source_mapping *module)
{
	return starts_with(module->name, "jitted-");
}

static const char *family_of(const struct source_mapping *module)
{
	if (module->kind == MAPPING_JIT)
		return EVERY_PERF_MAP;
	return is_injected_file(module) ? EVERY_INJECTED_FILE : NULL;
}

static int compare_missing(const void *left, const void *right)
{
	const struct missing_names *a = left, *b = right;

	if (a->as_leaf != b->as_leaf)
		return COMPARE(b->as_leaf, a->as_leaf);
	if (a->as_caller != b->as_caller)
		return COMPARE(b->as_caller, a->as_caller);
	return strcmp(a->module->path, b->module->path);
}

static struct missing_names *entry_for(struct missing_list *list, struct interner *keys,
                                       const struct source_mapping *module)
{
	const char *family = family_of(module);
	SCOPED(memory)
	char *key =
		string_format("%d %s", mapping_has_file(module), family ? family : module->path);
	u32 id = intern(keys, bytes_of(key));

	vec_extend_to(&list->items, (size_t)id + 1);
	struct missing_names *entry = &list->items.items[id];

	if (!entry->files)
		entry->module = module;
	if (!entry->files || family)
		entry->files++;
	if (entry->files > 1)
		entry->family = family;
	return entry;
}

struct missing_list missing_list_of(const struct view_source *sources, size_t count)
{
	struct missing_list list = {.source = sources->source};
	SCOPED(interner) struct interner keys = {0};
	struct health all = {0};
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		health_add(&all, &sources[i].health);
	for (size_t i = 0; i < count; i++) {
		/* No symbol file can add a name to text. */
		if (!source_has(sources[i].source, HAS_RECORDS))
			continue;
		vec_each(module, &sources[i].modules) {
			if (!module->unresolved && !module->unnamed)
				continue;
			struct missing_names *entry = entry_for(&list, &keys, module->mapping);

			entry->as_leaf += share_of(module->unnamed, all.weight);
			if (!mapping_has_file(module->mapping))
				entry->as_caller += share_of(module->samples - module->self_samples,
				                             all.samples);
		}
	}
	vec_each(entry, &list.items)
		if (MAX(entry->as_leaf, entry->as_caller) >= NEGLIGIBLE_SHARE)
			list.items.items[kept++] = *entry;
	list.items.count = kept;
	vec_sort(&list.items, compare_missing);
	return list;
}

void missing_list_release(struct missing_list *list)
{
	vec_free(&list->items);
}

void add_missing_name(const struct missing_names *missing, bool as_path, struct text *text)
{
	if (missing->family)
		text_format(text, "%s (%zu files)", missing->family, missing->files);
	else
		text_add(text, as_path ? missing->module->path : missing->module->name);
}

void add_missing_part(const struct missing_names *missing, struct text *text)
{
	bool is_leaf = missing->as_leaf >= NEGLIGIBLE_SHARE;

	if (is_leaf)
		text_format(text, "leaf of %.1f%%", 100 * missing->as_leaf);
	if (missing->as_caller < NEGLIGIBLE_SHARE)
		return;
	text_add(text, is_leaf ? ", caller in " : "caller in ");
	/* One stack can pass through several files of a family, and is then counted for each. */
	text_format(text, "%s%.1f%%", missing->family ? "up to " : "",
	            100 * MIN(missing->as_caller, 1));
}
