#include "analysis/missing_names.h"

#include "input/kind.h"

#define EVERY_INJECTED_FILE "jitted-*.so"
/* With more modules than this to supply, advice for each would be no help. */
#define MOST_FILES_NAMED 3

/* perf inject --jit writes one such file for each generated function. */
static bool is_injected(const struct module_report *module)
{
	return starts_with(module->name, "jitted-");
}

static const char *family_of(const struct module_report *module)
{
	if (module->kind == MODULE_JIT)
		return EVERY_PERF_MAP;
	return is_injected(module) ? EVERY_INJECTED_FILE : NULL;
}

static bool has_file(const struct module_report *module)
{
	return module->status > STATUS_MISMATCH;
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
                                       const struct module_report *module)
{
	const char *family = family_of(module);
	SCOPED(memory)
	char *key = string_format("%d %s", has_file(module), family ? family : module->path);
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

struct missing_list missing_list_of(const struct source *sources, size_t count)
{
	struct missing_list list = {.source = sources};
	SCOPED(interner) struct interner keys = {0};
	struct health all = {0};
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		health_add(&all, &sources[i].health);
	for (size_t i = 0; i < count; i++) {
		vec_each(module, &sources[i].modules) {
			if (!module->unresolved && !module->unnamed)
				continue;
			struct missing_names *entry = entry_for(&list, &keys, module);

			entry->as_leaf += share_of(module->unnamed, all.weight);
			if (!has_file(module))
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
	/* One stack can pass through several files of a family, and is then counted for each. */
	if (missing->as_caller >= NEGLIGIBLE_SHARE)
		text_format(text, "%scaller in %s%.1f%%", is_leaf ? ", " : "",
		            missing->family ? "up to " : "", 100 * MIN(missing->as_caller, 1));
}

static void add_pin(const struct module_report *module, struct text *text)
{
	struct bytes name = bytes_of(path_base(module->path));

	if (bytes_end_with(name, " (deleted)"))
		name.size -= strlen(" (deleted)");
	SCOPED(memory) char *pin = string_format("%.*s=FILE", (int)name.size, name.data);

	text_add_shell_word(text, pin);
}

static void add_jit_fix(const struct missing_names *missing, struct text *text)
{
	if (has_file(missing->module)) {
		text_add(text, "its map does not cover these addresses; copy the map or jitdump "
		               "again once the recording has ended");
	} else if (missing->family) {
		text_add(text, "have the runtime write perf maps or jitdumps, and put them beside "
		               "the capture, or add -s with their folder");
	} else {
		text_add(text, "have the runtime write a perf map or jitdump, and put it beside "
		               "the capture, or add -s ");
		add_pin(missing->module, text);
	}
}

/* perf archive reads neither compressed files nor packs. */
static void add_capture_name(const struct source *source, struct text *text)
{
	struct bytes name = without_compression_suffix(bytes_of(path_base(source->name)));
	SCOPED(memory) char *plain = string_copy(name);
	bool is_named_file = source->file_time && !ends_with(plain, "/");

	text_add_shell_word(text, is_named_file ? plain : "perf.data");
}

static size_t count_files_without_id(const struct missing_list *list)
{
	size_t count = 0;

	vec_each(entry, &list->items)
		count += entry->module->kind == MODULE_FILE && !has_file(entry->module) &&
		         !entry->module->id.size;
	return count;
}

void add_missing_fix(const struct missing_list *list, const struct missing_names *missing,
                     struct text *text)
{
	const struct module_report *module = missing->module;

	if (module->kind == MODULE_JIT) {
		add_jit_fix(missing, text);
	} else if (is_injected(module)) {
		text_add(
			text,
			"add -s with the folder in which perf inject wrote the " EVERY_INJECTED_FILE
			" files");
	} else if (module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_MODULE) {
		text_add(text, "copy /proc/kallsyms from the recording machine (as root, before it "
		               "reboots) and add --kallsyms FILE");
	} else if (module->kind == MODULE_OTHER) {
		text_add(text, "none, since no file holds this code");
	} else if (has_file(module) && module->kind == MODULE_VDSO) {
		text_add(text, "only its entry points have names; add -s with the kernel's vdso "
		               "debug file");
	} else if (has_file(module)) {
		text_add(text,
		         "add -s DEBUG-FILE (from its -dbg or -dbgsym package), or --debuginfod");
	} else if (module->id.size) {
		text_add(text,
		         "add -s with a file or folder that has that build, or run perf archive ");
		add_capture_name(list->source, text);
		text_add(text, " on the recording machine and add -s with its .tar.bz2");
	} else if (module->kind == MODULE_VDSO) {
		text_add(text, "run coldflame pack on the recording machine, and open the pack");
	} else if (count_files_without_id(list) > MOST_FILES_NAMED) {
		text_add(text, "add --symfs with a copy of the recording machine's files, or run "
		               "coldflame pack on that machine and open the pack");
	} else {
		text_add(text, "name the file that ran with -s ");
		add_pin(module, text);
	}
}
