#include "symbols/symbolizer.h"

#include "names/tidy.h"
#include "objfile/plt.h"

typedef void name_decoder(struct bytes raw, enum name_style style, struct text *name);

void symbolizer_start_unlocked(struct symbolizer *symbolizer, const struct binding *binding,
                               struct symbolizer_options options)
{
	*symbolizer =
		(struct symbolizer){.binding = binding,
	                            .options = options,
	                            .has_generated_names = is_injected_code(binding->module) &&
	                                                   options.style != NAMES_PERF};
}

void symbolizer_start(struct symbolizer *symbolizer, const struct binding *binding,
                      struct symbolizer_options options)
{
	const struct candidate *files = binding->chosen;

	symbolizer_start_unlocked(symbolizer, binding, options);
	if (symbolizer_needs_debug_info(binding, options))
		symbolizer->debug_info = symbol_file_lock_debug_info(
			files->debug,
			(struct debug_source){
				.supplement = files->supplement ? &files->supplement->elf : NULL,
				.with_lines = options.with_lines});
}

void symbolizer_release(struct symbolizer *symbolizer)
{
	if (symbolizer->debug_info)
		symbol_file_unlock_debug_info(symbolizer->binding->chosen->debug);
	symbolizer->debug_info = NULL;
	interner_release(&symbolizer->names);
	numbering_release(&symbolizer->raw_names);
	vec_free(&symbolizer->name_of_raw);
	vec_free(&symbolizer->source_frames);
	vec_free(&symbolizer->frames);
	text_release(&symbolizer->scratch);
}

static u32 decode(struct symbolizer *symbolizer, struct bytes raw, name_decoder *decoder)
{
	u32 number = numbering_add(&symbolizer->raw_names, (uintptr_t)raw.data);

	if (number == symbolizer->name_of_raw.count) {
		symbolizer->scratch.count = 0;
		decoder(raw, symbolizer->options.style, &symbolizer->scratch);
		vec_push(&symbolizer->name_of_raw,
		         raw.size ? intern(&symbolizer->names, text_bytes(&symbolizer->scratch))
		                  : NO_ID);
	}
	return symbolizer->name_of_raw.items[number];
}

static u32 generated_function(const struct candidate *files, u64 address, u32 version)
{
	return version ? version - 1 : jit_find(&files->table->jit, address, UINT64_MAX);
}

u64 generated_function_start(const struct candidate *files, u64 address, u32 version)
{
	const struct jit_code *code = &files->table->jit;
	u32 function = generated_function(files, address, version);

	return function < code->functions.count ? code->functions.items[function].start : 0;
}

/* Sets the frames. perf shows a chain of inlined methods as one. */
static void name_methods(struct symbolizer *symbolizer, struct bytes readable)
{
	if (symbolizer->options.style == NAMES_PERF || !is_inline_chain(readable)) {
		symbolizer->frames.items[0].name = decode(symbolizer, readable, tidy_name);
		return;
	}
	symbolizer->frames.count = 0;
	do {
		u32 name = decode(symbolizer, take_outermost_method(&readable), tidy_name);

		vec_push(&symbolizer->frames, (struct named_frame){.name = name});
	} while (readable.size && symbolizer->options.with_inlines);
}

static void name_generated_code(struct symbolizer *symbolizer, u64 address, u32 version)
{
	const struct jit_code *code = &symbolizer->binding->chosen->table->jit;
	u32 function = generated_function(symbolizer->binding->chosen, address, version);

	if (function < code->functions.count)
		name_methods(symbolizer, code->functions.items[function].name);
}

static u32 name_stub(struct symbolizer *symbolizer, u64 address)
{
	const struct candidate *files = symbolizer->binding->chosen;
	struct plt_target target;

	if (!files->code || !plt_target_at(&files->code->elf, address, &target))
		return NO_ID;
	const struct symbol *resolver =
		target.name ? NULL : candidate_symbol(files, target.resolver);

	if (!target.name && (!resolver || resolver->start != target.resolver))
		return NO_ID;
	symbolizer->scratch.count = 0;
	demangle(target.name ? bytes_of(target.name) : symbol_name(resolver),
	         symbolizer->options.style, &symbolizer->scratch);
	text_add(&symbolizer->scratch, "@plt");
	return intern(&symbolizer->names, text_bytes(&symbolizer->scratch));
}

static void find_sources_at(struct symbolizer *symbolizer, u64 address)
{
	debug_info_lookup(symbolizer->debug_info, symbolizer->binding->chosen->split, address,
	                  &symbolizer->source_frames);
}

void symbolizer_find_sources(struct symbolizer *symbolizer, u64 offset)
{
	const struct binding *binding = symbolizer->binding;
	u64 address;

	symbolizer->source_frames.count = 0;
	if (symbolizer->debug_info &&
	    candidate_address(binding->chosen, binding->module, offset, &address))
		find_sources_at(symbolizer, address);
}

static void add_source_frames(struct symbolizer *symbolizer)
{
	const source_frame_vec *found = &symbolizer->source_frames;

	if (symbolizer->frames.items[0].name == NO_ID && found->items[0].name)
		symbolizer->frames.items[0].name =
			decode(symbolizer, bytes_of(found->items[0].name), demangle);
	symbolizer->frames.items[0].file = found->items[0].file;
	symbolizer->frames.items[0].line = found->items[0].line;
	for (size_t i = 1; symbolizer->options.with_inlines && i < found->count; i++) {
		const struct source_frame *frame = &found->items[i];
		u32 name =
			frame->name ? decode(symbolizer, bytes_of(frame->name), demangle) : NO_ID;

		if (name != NO_ID)
			vec_push(&symbolizer->frames,
			         (struct named_frame){name, frame->file, frame->line});
	}
}

static u32 name_address(struct symbolizer *symbolizer, u64 address, u64 *into)
{
	const struct symbol *symbol = candidate_symbol(symbolizer->binding->chosen, address);

	*into = symbol ? address - symbol->start : 0;
	if (!symbol)
		return name_stub(symbolizer, address);
	return decode(symbolizer, symbol_name(symbol),
	              symbolizer->has_generated_names ? tidy_name : demangle);
}

const char *symbolizer_function_at(struct symbolizer *symbolizer, u64 address, u64 *into)
{
	u32 name = name_address(symbolizer, address, into);

	return name == NO_ID ? NULL : interned(&symbolizer->names, name);
}

void symbolizer_lookup_address(struct symbolizer *symbolizer, u64 address)
{
	const struct symbol *generated =
		symbolizer->has_generated_names
			? candidate_symbol(symbolizer->binding->chosen, address)
			: NULL;
	u64 into;

	symbolizer->frames.count = 0;
	vec_push(&symbolizer->frames, (struct named_frame){.name = NO_ID});
	if (generated)
		name_methods(symbolizer, symbol_name(generated));
	else
		symbolizer->frames.items[0].name = name_address(symbolizer, address, &into);
	if (symbolizer->debug_info)
		find_sources_at(symbolizer, address);
	if (symbolizer->source_frames.count)
		add_source_frames(symbolizer);
}

void symbolizer_lookup(struct symbolizer *symbolizer, u64 offset, u32 version)
{
	const struct module *module = symbolizer->binding->module;
	const struct candidate *files = symbolizer->binding->chosen;
	u64 address;

	symbolizer->frames.count = 0;
	vec_push(&symbolizer->frames, (struct named_frame){.name = NO_ID});
	u32 *name = &symbolizer->frames.items[0].name;

	if (module->kind == MODULE_KSYMBOL) {
		*name = decode(symbolizer, bytes_of(module->path), demangle);
	} else if (files && module->kind == MODULE_JIT) {
		name_generated_code(symbolizer, offset, version);
	} else if (files && candidate_address(files, module, offset, &address)) {
		symbolizer_lookup_address(symbolizer, address);
	}
}

bool symbolizer_signature(const struct binding *binding, bool with_inlines, u64 offset, u32 version,
                          source_frame_vec *scratch, u64 *signature)
{
	const struct candidate *files = binding->chosen;
	u64 address;

	if (files && binding->module->kind == MODULE_JIT) {
		*signature =
			extend_fingerprint(*signature, generated_function(files, offset, version));
		return true;
	}
	if (!files || !candidate_address(files, binding->module, offset, &address))
		return true;
	u64 region = symtab_region(candidate_symtab(files), address);

	*signature = extend_fingerprint(*signature, region);
	if (!region && files->code && elf_plt_at(&files->code->elf, address))
		*signature = extend_fingerprint(*signature, address);
	if (!with_inlines || !candidate_has_debug_info(files))
		return true;
	/* As for one frame without a name, but the threads do not contend for the lock. */
	if (debug_info_is_known_to_lack(files->debug->debug_info, address)) {
		*signature = extend_fingerprint(*signature, 0);
		return true;
	}
	struct debug_info *info = symbol_file_try_debug_info(files->debug);

	if (!info)
		return false;
	debug_info_lookup(info, files->split, address, scratch);
	symbol_file_unlock_debug_info(files->debug);
	vec_each(frame, scratch)
		*signature = extend_fingerprint(*signature, (uintptr_t)frame->name);
	return true;
}

const struct split_source *symbolizer_split_file(struct symbolizer *symbolizer, u64 offset)
{
	const struct candidate *files = symbolizer->binding->chosen;
	u64 address;

	if (!symbolizer->debug_info || !files->split ||
	    !candidate_address(files, symbolizer->binding->module, offset, &address))
		return NULL;
	const struct skeleton *skeleton = debug_info_skeleton(symbolizer->debug_info, address);

	return skeleton ? split_dwarf_file(files->split, skeleton) : NULL;
}

void symbolizer_report_damage(const struct binding *binding, struct notes *warnings)
{
	const struct candidate *files = binding->chosen;
	const char *location;
	const struct elf_symbols *symbols = files ? candidate_elf_symbols(files, &location) : NULL;

	if (symbols && symbols->damage.message[0])
		notes_add(warnings, "%s: %s; some names are missing", location,
		          symbols->damage.message);
	if (files && files->split)
		split_dwarf_report(files->split, binding->module->path, warnings);
	if (candidate_has_debug_info(files) && files->debug->debug_info &&
	    debug_info_damage(files->debug->debug_info))
		notes_add(
			warnings,
			"%s: bad debug information (%s); some inlined frames and lines are missing",
			files->debug->location, debug_info_damage(files->debug->debug_info));
}
