/* The searches for the kernel and its modules. */
#include <inttypes.h>

#include "symbols/evidence.h"
#include "symbols/host.h"
#include "symbols/search.h"

#define PAGE_MASK (~(u64)4095)
#define KASLR_STEP (2 * MIB)

/*
 * perf inject -B does not say which symbol the kernel's start is the address of. perf takes _text
 * if kallsyms has it and else _stext, and KASLR moves a kernel in large steps.
 */
static const char *guess_reference_symbol(const struct symtab *symbols, u64 start)
{
	const struct symbol *text = symtab_find_name(symbols, "_text");
	const struct symbol *stext = symtab_find_name(symbols, "_stext");

	if (!stext || (text && (start - text->start) % KASLR_STEP == 0))
		return "_text";
	return !text || (start - stext->start) % KASLR_STEP == 0 ? "_stext" : "_text";
}

/* KASLR moves the whole kernel, so one symbol's recorded address places all the others. */
static bool place(const struct search *search, const struct symtab *symbols,
                  struct candidate *candidate)
{
	const struct module *module = search->binding->module;
	const char *name = *module->reference_symbol
	                           ? module->reference_symbol
	                           : guess_reference_symbol(symbols, module->offset);
	const struct symbol *reference = symtab_find_name(symbols, name);

	if (!reference) {
		binding_reject(search->binding, candidate_location(candidate),
		               "it has no symbol %s", name);
		return false;
	}
	candidate->shift = reference->start - module->offset;
	return true;
}

static void add_kallsyms(const struct search *search, file_vec *files, enum provenance provenance)
{
	const struct module *module = search->binding->module;

	vec_each(entry, files) {
		struct symbol_file *file = *entry;
		struct candidate candidate = {.provenance = provenance,
		                              .table = file,
		                              .kernel_symbols = &file->kallsyms.core};

		if (module->id.size && file->filed_under.size &&
		    !build_id_matches(&module->id, &file->filed_under))
			binding_reject(search->binding, file->location, "another build (%s)",
			               build_id_text(&file->filed_under).hex);
		else if (!search_open(search, file, KIND_KALLSYMS) ||
		         !place(search, &file->kallsyms.core, &candidate))
			continue;
		else if (provenance != FOUND_BY_ID && candidate.shift)
			binding_reject(search->binding, file->location,
			               "another kernel or boot: it starts at %" PRIx64
			               ", the recorded one at %" PRIx64,
			               module->offset + candidate.shift, module->offset);
		else
			search_add(search, candidate);
		if (provenance == FOUND_BY_ID && search->binding->candidates.count)
			break;
	}
	files->count = 0;
}

static void add_image(const struct search *search, struct candidate candidate)
{
	const struct elf_file *elf = candidate_elf(&candidate);

	if (!arch_can_run(search->scope->capture->arch, elf->arch))
		binding_reject(search->binding, candidate_location(&candidate),
		               "it is for another architecture");
	else if (place(search, &candidate_elf_symbols(&candidate, NULL)->table, &candidate))
		search_add(search, candidate);
}

static void find_image(const struct search *search)
{
	const struct module *module = search->binding->module;
	const char *release = search->scope->capture->kernel;
	SCOPED(vec) file_vec files = {0};
	struct candidate candidate;

	search_pinned(search, "vmlinux", KIND_ELF, &files);
	if (!module->id.size) {
		vec_each(file, &files)
			if (search_complete(search, *file, FOUND_BY_PIN, &candidate))
				add_image(search, candidate);
		/* Only a pack files an image under the kernel's name, having chosen it for this
		 * capture. */
		files.count = 0;
		search_named(search, bytes_of(KERNEL_PATH), (struct bytes){0}, KIND_ELF, &files);
		vec_each(file, &files)
			if (search_complete(search, *file, FOUND_BY_PATH, &candidate))
				add_image(search, candidate);
		return;
	}
	if (release) {
		struct symbol_file *installed = search_in_root(
			search, search_root(search), "/usr/lib/debug/boot/vmlinux-%s", release);

		if (installed)
			vec_push(&files, installed);
	}
	if (search_gather_build(search, &module->id, &files, &candidate))
		add_image(search, candidate);
}

static void find_all_supplied_kallsyms(const struct search *search, file_vec *files)
{
	const struct input *input = search->scope->capture->input;

	vec_each(collection, &search->scope->collections)
		vec_each(listing, &(*collection)->listings)
			if (listing->kind == KIND_KALLSYMS &&
			    !starts_with(path_base(listing->path), GUEST_KALLSYMS_NAME))
				vec_push(files, listing->file);
	if (input->capture_directory)
		search_beside(search, input->capture_directory, "kcore_dir/kallsyms", files);
	search_beside(search, input->folder, "kallsyms", files);
}

/* With an image the kernel needs no kallsyms, but its modules may. */
static void find_kallsyms(const struct search *search)
{
	const struct module *module = search->binding->module;
	bool use_host = search->scope->store->options->use_host &&
	                host_runs_kernel(search->scope->capture, module);
	size_t before = search->binding->candidates.count;
	SCOPED(vec) file_vec files = {0};

	search_pinned(search, "kallsyms", KIND_KALLSYMS, &files);
	add_kallsyms(search, &files, FOUND_BY_PIN);
	if (search->binding->candidates.count > before)
		return;
	search_by_id(search, &module->id, KIND_KALLSYMS, &files);
	add_kallsyms(search, &files, FOUND_BY_ID);
	if (search->binding->candidates.count > before)
		return;
	find_all_supplied_kallsyms(search, &files);
	add_kallsyms(search, &files, FOUND_BY_PATH);
	if (search->binding->candidates.count == before && use_host) {
		search_beside(search, "/proc", "kallsyms", &files);
		add_kallsyms(search, &files, module->id.size ? FOUND_BY_ID : FOUND_BY_INODE);
	}
}

/* Nothing recorded tells which kernel a guest ran, so only a file that is meant for it serves. */
static void find_guest_kallsyms(const struct search *search)
{
	SCOPED(vec) file_vec files = {0};

	search_pinned(search, GUEST_KALLSYMS_NAME, KIND_KALLSYMS, &files);
	if (!files.count)
		search_named(search, bytes_of(GUEST_KALLSYMS_NAME), (struct bytes){0},
		             KIND_KALLSYMS, &files);
	vec_each(file, &files)
		if (search_open(search, *file, KIND_KALLSYMS))
			search_add(search,
			           (struct candidate){.provenance = FOUND_BY_PIN,
			                              .table = *file,
			                              .kernel_symbols = &(*file)->kallsyms.core});
}

void search_kernel(const struct search *search)
{
	if (module_is_guest_kernel(search->binding->module)) {
		find_guest_kallsyms(search);
		return;
	}
	if (!search->binding->module->offset) {
		search->binding->reason =
			string_format("kernel.kptr_restrict hid its address from perf");
		return;
	}
	find_image(search);
	find_kallsyms(search);
}

/* Modules move with each boot, so a kallsyms serves only if it has this one where it was. */
static void add_from_kallsyms(const struct search *search, const struct candidate *kernel,
                              struct bytes name)
{
	const struct module *module = search->binding->module;
	const struct symtab *symbols = kallsyms_module(&kernel->table->kallsyms, name);
	u64 lowest = symbols && symbols->by_start.count ? symbols->by_start.items[0].key : 0;

	if (kernel->shift || (lowest & PAGE_MASK) != (module->start & PAGE_MASK)) {
		notes_add(&search->binding->trace,
		          "%s: it does not have the module at the recorded address",
		          kernel->table->location);
		return;
	}
	search_add(search, (struct candidate){.provenance = kernel->provenance,
	                                      .table = kernel->table,
	                                      .kernel_symbols = symbols,
	                                      .shift = module->start});
}

/* The kernel writes _ where the file's name may have -. */
static void find_by_module_name(const struct search *search, const char *name, file_vec *files)
{
	SCOPED(text) struct text own = {0};

	vec_each(collection, &search->scope->collections) {
		vec_each(listing, &(*collection)->listings) {
			if (listing->kind != KIND_ELF || !ends_with(listing->path, ".ko"))
				continue;
			own.count = 0;
			kernel_module_name(bytes_of(listing->path), &own);
			if (same_string(text_string(&own), name))
				vec_push(files, listing->file);
		}
	}
}

static void find_module_files(const struct search *search, const char *name, file_vec *files)
{
	const struct symbol_options *options = search->scope->store->options;
	const struct module *module = search->binding->module;
	SCOPED(memory) char *file_name = string_format("%s.ko", name);
	struct bytes recorded_name = without_compression_suffix(bytes_of(path_base(module->path)));
	/* This machine's module could be of any build, unless an id tells. */
	const char *root = module->id.size ? search_root(search) : options->symfs;
	struct symbol_file *installed =
		*module->path == '/' ? search_in_root(search, root, "%s", module->path) : NULL;

	search_pinned(search, file_name, KIND_ELF, files);
	if (files->count)
		return;
	search_named(search, recorded_name, (struct bytes){0}, KIND_ELF, files);
	if (!files->count)
		find_by_module_name(search, name, files);
	if (installed)
		vec_push(files, installed);
}

void search_kernel_module(const struct search *search, const struct binding *kernel)
{
	const struct module *module = search->binding->module;
	SCOPED(text) struct text name = {0};
	SCOPED(vec) file_vec files = {0};
	struct candidate candidate;

	kernel_module_name(bytes_of(module->path), &name);
	if (kernel) {
		vec_each(found, &kernel->candidates)
			if (found->table)
				add_from_kallsyms(search, found, text_bytes(&name));
	}
	if (search->binding->candidates.count)
		return;
	find_module_files(search, text_string(&name), &files);
	if (module->id.size && search_gather_build(search, &module->id, &files, &candidate))
		search_add(search, candidate);
	for (size_t i = 0; !module->id.size && i < files.count; i++)
		if (search_complete(search, files.items[i], FOUND_BY_NAME, &candidate) &&
		    candidate_elf(&candidate)->type == ET_REL &&
		    arch_can_run(search->scope->capture->arch, candidate_elf(&candidate)->arch))
			search_add(search, candidate);
}
