/* The symbols that simpleperf wrote into the capture. */
#include "symbols/search.h"

#define LOCATION "the capture"
/* Android's dynamic linker has this before every name, which keeps it from being demangled. */
#define LINKER_PREFIX "__dl_"

/* Either may have the names of a kernel module: its own entry, or else the kernel's. */
static const struct carried_file *file_for(const struct simpleperf *simpleperf,
                                           const struct module *module)
{
	const struct carried_file *file = simpleperf_file(simpleperf, bytes_of(module->path));

	if (module->kind == MODULE_KERNEL_MODULE && !(file && file->symbols.count))
		file = simpleperf_file(simpleperf, bytes_of(KERNEL_PATH));
	return file && file->symbols.count ? file : NULL;
}

/* From an offset into the module to an address as the file's symbols have it. */
static u64 shift_for(const struct carried_file *file, const struct module *module)
{
	if (file->type == CARRIED_KERNEL)
		return module->kind == MODULE_KERNEL_MODULE ? module->start : 0;
	if (file->type == CARRIED_KERNEL_MODULE)
		return file->code_address - (file->has_code_offset ? file->code_offset : 0);
	/* Bytecode is named by its offset, and generated code by its address. */
	if (file->type != CARRIED_ELF || module->offset == module->start)
		return 0;
	return file->code_address - (file->has_code_offset ? file->code_offset : module->offset);
}

static struct symbol_file *table_of(const struct carried_file *file)
{
	struct symbol_file *table = symbol_file_create(LOCATION, bytes_of(""), NULL);
	struct symtab *symbols = &table->kallsyms.core;

	table->kind = KIND_KALLSYMS;
	table->opened = table->usable = true;
	vec_each(symbol, &file->symbols) {
		struct bytes name = symbol->name;

		if (bytes_start_with(name, LINKER_PREFIX))
			name = bytes_from(name, strlen(LINKER_PREFIX));
		if (name.size)
			vec_push(&symbols->symbols,
			         (struct symbol){symbol->start,
			                         saturating_add(symbol->start, symbol->size),
			                         name.data, (u32)name.size});
	}
	symtab_finish(symbols);
	return table;
}

static bool unwinds_stacks(const struct capture *capture)
{
	vec_each(event, &capture->events)
		if (event_stack_method(event) == STACKS_DWARF)
			return true;
	return false;
}

/* The device's own binary has the recorded id too, but often fewer names than the capture. */
static void drop_stripped_binaries(const struct search *search)
{
	if (search->binding->module->kind != MODULE_FILE || unwinds_stacks(search->scope->capture))
		return;
	vec_each(candidate, &search->binding->candidates)
		if (candidate->provenance == FOUND_BY_ID &&
		    !candidate_elf_symbols(candidate, NULL)->complete)
			candidate->refuted = true;
}

void search_carried(const struct search *search)
{
	const struct simpleperf *simpleperf = &search->scope->capture->simpleperf;
	struct binding *binding = search->binding;
	const struct module *module = binding->module;

	if (!simpleperf->is_recorder || module->kind == MODULE_JIT ||
	    module_is_guest_kernel(module))
		return;
	const struct carried_file *file = file_for(simpleperf, module);

	if (module->kind == MODULE_KERNEL && !file && simpleperf->kallsyms.count) {
		binding->carried = symbol_file_create(LOCATION, text_bytes(&simpleperf->kallsyms),
		                                      &search->scope->store->spooling);
		if (!symbol_file_open(binding->carried, KIND_KALLSYMS)) {
			notes_add(&binding->trace, "the capture's kallsyms: %s",
			          binding->carried->problem.message);
			return;
		}
	} else if (file) {
		binding->carried = table_of(file);
		drop_stripped_binaries(search);
	} else {
		return;
	}
	vec_push(&binding->candidates,
	         (struct candidate){.provenance = FOUND_IN_CAPTURE,
	                            .table = binding->carried,
	                            .kernel_symbols = &binding->carried->kallsyms.core,
	                            .shift = file ? shift_for(file, module) : 0});
}
