#include "analysis/uneven_names.h"

#include "analysis/diagnosis.h"

/* A quarter of the least change that is reported by default, so that no finding loses its name. */
#define MOST_SELF_SHARE 0.0025

struct module_samples samples_in_module(const struct module_report *module)
{
	return (struct module_samples){module->mapping->name, module->samples, module->self_samples,
	                               module->mapping->status > SYMBOLS_MISMATCH};
}

void module_counts_add(struct module_counts *counts, struct module_samples use)
{
	u32 id = intern_printable(&counts->names, bytes_of(use.name));

	vec_extend_to(&counts->sums, (size_t)id + 1);
	struct module_sums *sums = &counts->sums.items[id];

	sums->self_samples += use.self_samples;
	if (use.has_names)
		sums->named_samples += use.samples;
	else
		sums->nameless_samples += use.samples;
}

void module_counts_add_view(struct module_counts *counts, const struct view *view)
{
	vec_each(source, &view->sources) {
		counts->samples += source->health.samples;
		vec_each(module, &source->modules)
			module_counts_add(counts, samples_in_module(module));
	}
}

void module_counts_release(struct module_counts *counts)
{
	interner_release(&counts->names);
	vec_free(&counts->sums);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

string_vec unevenly_named_callers(const struct module_counts *counts)
{
	string_vec found = {0};

	for (u32 id = 0; id < counts->sums.count; id++) {
		const struct module_sums *sums = &counts->sums.items[id];
		u64 fewer = MIN(sums->named_samples, sums->nameless_samples);

		if (share_of(fewer, counts->samples) > WARNING_SHARE &&
		    share_of(sums->self_samples, counts->samples) <= MOST_SELF_SHARE)
			vec_push(&found, interned(&counts->names, id));
	}
	vec_sort(&found, compare_names);
	return found;
}
