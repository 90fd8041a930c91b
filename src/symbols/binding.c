#include "symbols/binding.h"

bool candidate_address(const struct candidate *candidate, const struct module *module, u64 offset,
                       u64 *address)
{
	*address = offset + candidate->shift;
	if (candidate->table || (module->kind != MODULE_FILE && module->kind != MODULE_VDSO))
		return true;
	return elf_address_of(candidate_elf(candidate), offset, address);
}

/* The debug file, unless it has no symbol table. */
static struct symbol_file *file_with_names(const struct candidate *candidate)
{
	return candidate->debug && (candidate->debug->elf.has_symtab || !candidate->code)
	               ? candidate->debug
	               : candidate->code;
}

const struct symtab *candidate_symtab(const struct candidate *candidate)
{
	static const struct symtab empty;

	if (candidate->table)
		return candidate->kernel_symbols ? candidate->kernel_symbols : &empty;
	return &symbol_file_symbols(file_with_names(candidate))->table;
}

const struct symbol *candidate_symbol(const struct candidate *candidate, u64 address)
{
	return symtab_find(candidate_symtab(candidate), address);
}

u64 binding_unwind_start(const struct binding *binding, u64 offset)
{
	const struct candidate *files = binding->chosen;
	u64 address;

	if (!files || !files->code ||
	    !candidate_address(files, binding->module, offset, &address) ||
	    candidate_symbol(files, address))
		return 0;
	return unwind_range_start(symbol_file_unwind_ranges(files->code), address);
}

const struct elf_symbols *candidate_elf_symbols(const struct candidate *candidate,
                                                const char **location)
{
	if (candidate->table)
		return NULL;
	if (location)
		*location = file_with_names(candidate)->location;
	return symbol_file_symbols(file_with_names(candidate));
}

void binding_choose(struct binding *binding)
{
	binding->chosen = NULL;
	vec_each(candidate, &binding->candidates)
		if (!candidate->refuted &&
		    (!binding->chosen || candidate->provenance < binding->chosen->provenance))
			binding->chosen = candidate;
}

void binding_reject(struct binding *binding, const char *location, const char *format, ...)
{
	struct text reason = {0};
	va_list arguments;

	text_format(&reason, "%s: ", location);
	va_start(arguments, format);
	text_vformat(&reason, format, arguments);
	va_end(arguments);
	notes_add(&binding->trace, "%s", text_string(&reason));
	free(binding->reason);
	binding->reason = text_string(&reason);
	binding->has_mismatch = true;
}

static bool is_same_file(const struct symbol_file *a, const struct symbol_file *b)
{
	return a == b || (a && b && bytes_equal(a->bytes, b->bytes));
}

static bool is_same_candidate(const struct candidate *a, const struct candidate *b)
{
	/* Split DWARF, which needs this section, is looked for beside the debug file. */
	if (a->debug && a->debug != b->debug && elf_section(&a->debug->elf, ".debug_addr"))
		return false;
	return a->shift == b->shift && is_same_file(a->code, b->code) &&
	       is_same_file(a->debug, b->debug) && is_same_file(a->supplement, b->supplement) &&
	       is_same_file(a->table, b->table);
}

bool binding_has_same_files(const struct binding *a, const struct binding *b)
{
	if (a->candidates.count != b->candidates.count)
		return false;
	for (size_t i = 0; i < a->candidates.count; i++) {
		const struct candidate *first = &a->candidates.items[i],
				       *second = &b->candidates.items[i];

		if (!is_same_candidate(first, second) ||
		    (a->chosen == first) != (b->chosen == second))
			return false;
	}
	return true;
}

enum module_status binding_status(const struct binding *binding)
{
	const struct module *module = binding->module;
	const struct candidate *chosen = binding->chosen;

	if (module->kind == MODULE_KSYMBOL || module->kind == MODULE_OTHER)
		return STATUS_VERIFIED;
	if (!chosen)
		return binding->has_mismatch ? STATUS_MISMATCH : STATUS_MISSING;
	if (chosen->provenance == FOUND_IN_CAPTURE)
		return STATUS_VERIFIED;
	if (chosen->provenance != FOUND_BY_ID || module->remapped)
		return STATUS_UNVERIFIED;
	return module->kind == MODULE_FILE && !candidate_elf_symbols(chosen, NULL)->complete
	               ? STATUS_STRIPPED
	               : STATUS_VERIFIED;
}

const char *module_status_name(enum module_status status)
{
	static const char *const names[] = {"missing", "mismatch", "unverified", "stripped",
	                                    "verified"};

	return names[status];
}

void binding_release(struct binding *binding)
{
	vec_each(candidate, &binding->candidates)
		split_dwarf_destroy(candidate->split);
	vec_free(&binding->candidates);
	symbol_file_destroy(binding->carried);
	notes_release(&binding->trace);
	notes_release(&binding->warnings);
	free(binding->reason);
}
