#include "analysis/uneven_names.h"

#include "analysis/diagnosis.h"

struct module_use {
	const char *name;
	u64 self_samples, named_samples, nameless_samples;
};

typedef VEC(struct module_use) module_use_vec;

static void count_use(struct interner *names, module_use_vec *uses,
                      const struct module_report *module)
{
	u32 id = intern(names, bytes_of(module->mapping->name));

	vec_extend_to(uses, (size_t)id + 1);
	struct module_use *use = &uses->items[id];

	use->name = module->mapping->name;
	use->self_samples += module->self_samples;
	if (module->mapping->status <= SYMBOLS_MISMATCH)
		use->nameless_samples += module->samples;
	else
		use->named_samples += module->samples;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

string_vec unevenly_named_callers(const struct view *const views[SIDES])
{
	SCOPED(interner) struct interner names = {0};
	SCOPED(vec) module_use_vec uses = {0};
	string_vec found = {0};
	u64 samples = 0;

	for (int side = 0; side < SIDES; side++) {
		vec_each(source, &views[side]->sources) {
			samples += source->health.samples;
			vec_each(module, &source->modules)
				count_use(&names, &uses, module);
		}
	}
	vec_each(use, &uses)
		if (share_of(MIN(use->named_samples, use->nameless_samples), samples) >
		            WARNING_SHARE &&
		    share_of(use->self_samples, samples) <= WARNING_SHARE)
			vec_push(&found, use->name);
	if (found.count)
		qsort(found.items, found.count, sizeof(*found.items), compare_names);
	return found;
}
