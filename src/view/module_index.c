#include "view/module_index.h"

static void index_module(struct module_index *index, const char *name,
                         const struct source_mapping *module, bool is_other)
{
	u32 id = intern(&index->names, bytes_of(name));

	vec_extend_to(&index->entries, (size_t)id + 1);
	struct indexed_module *entry = &index->entries.items[id];
	const struct source_mapping *known = entry->module;

	entry->is_ambiguous |= is_other || (known && known->id.size && module->id.size &&
	                                    !build_id_matches(&known->id, &module->id));
	if (!known || !known->id.size)
		entry->module = module;
}

struct module_index module_index_of(const struct view *view)
{
	struct module_index index = {0};
	const char *first_map = NULL;

	vec_each(source, &view->sources) {
		vec_each(report, &source->modules) {
			const struct source_mapping *module = report->mapping;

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

const struct source_mapping *module_index_find(const struct module_index *index, const char *name)
{
	u32 id = intern_find(&index->names, bytes_of(name));

	if (id == NO_ID || index->entries.items[id].is_ambiguous)
		return NULL;
	return index->entries.items[id].module;
}
