#include "cli/missing_symbols.h"

#include "analysis/diagnosis.h"
#include "input/kind.h"
#include "machine/module.h"
#include "symbols/debuginfod.h"

/* With more modules than this to supply, advice for each would be no help. */
#define MOST_FILES_NAMED 3

static void add_pin(const struct source_mapping *module, struct text *text)
{
	struct bytes name = bytes_of(path_base(module->path));

	if (bytes_end_with(name, " (deleted)"))
		name.size -= strlen(" (deleted)");
	SCOPED(memory) char *pin = string_format("%.*s=FILE", (int)name.size, name.data);

	text_add_shell_word(text, pin);
}

static void add_jit_fix(const struct source *source, const struct missing_names *missing,
                        struct text *text)
{
	if (mapping_has_file(missing->module)) {
		text_add(text, "its map does not cover these addresses; copy the map or jitdump "
		               "again once the recording has ended");
	} else if (source->is_stored) {
		text_add(text, "add -s with the folder of the perf maps or jitdumps that the "
		               "runtime wrote");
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
		count += entry->module->kind == MAPPING_FILE && !mapping_has_file(entry->module) &&
		         !entry->module->id.size;
	return count;
}

void add_missing_fix(const struct missing_list *list, const struct missing_names *missing,
                     struct text *text)
{
	const struct source_mapping *module = missing->module;

	if (module->kind == MAPPING_JIT) {
		add_jit_fix(list->source, missing, text);
	} else if (is_injected_file(module)) {
		text_add(
			text,
			"add -s with the folder in which perf inject wrote the " EVERY_INJECTED_FILE
			" files");
	} else if (same_string(module->path, GUEST_KERNEL_PATH)) {
		text_add(text,
		         "copy /proc/kallsyms from the guest (as root, before it reboots) and add "
		         "--guest-kallsyms FILE");
	} else if (module->kind == MAPPING_KERNEL || module->kind == MAPPING_KERNEL_MODULE) {
		text_add(text, "copy /proc/kallsyms from the recording machine (as root, before it "
		               "reboots) and add --kallsyms FILE");
	} else if (module->kind == MAPPING_OTHER) {
		text_add(text, "none, since no file holds this code");
	} else if (mapping_has_file(module) && module->kind == MAPPING_VDSO) {
		text_add(text, "only its entry points have names; add -s with the kernel's vdso "
		               "debug file");
	} else if (mapping_has_file(module)) {
		text_add(text, "add -s DEBUG-FILE (from its -dbg or -dbgsym package)");
		if (debuginfod_is_built_in())
			text_add(text, ", or --debuginfod");
	} else if (module->id.size) {
		text_add(text,
		         "add -s with a file or folder that has that build, or run perf archive ");
		add_capture_name(list->source, text);
		text_add(text, " on the recording machine and add -s with its .tar.bz2");
	} else if (module->kind == MAPPING_VDSO && list->source->is_stored) {
		text_add(text, "add -s '[vdso]=FILE' with a copy of the recorded kernel's vdso");
	} else if (module->kind == MAPPING_VDSO) {
		text_add(text, "run coldflame pack on the recording machine, and open the pack");
	} else if (count_files_without_id(list) > MOST_FILES_NAMED) {
		text_add(text, "add --symfs with a copy of the recording machine's files");
		if (!list->source->is_stored)
			text_add(text, ", or run coldflame pack on that machine and open the pack");
	} else {
		text_add(text, "name the file that ran with -s ");
		add_pin(module, text);
	}
}

void summarize_fix(const struct view *view, struct text *fix)
{
	SCOPED(missing_list)
	struct missing_list list = missing_list_of(view->sources.items, view->sources.count);
	struct health health = view_health(view);

	if (!list.items.count || share_of(health.unresolved, health.samples) <= WARNING_SHARE)
		return;
	text_add(fix, "To name ");
	add_missing_name(list.items.items, false, fix);
	text_add(fix, ": ");
	add_missing_fix(&list, list.items.items, fix);
}
