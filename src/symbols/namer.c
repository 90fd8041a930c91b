#include "symbols/namer.h"

#include "symbols/plt.h"
#include "symbols/tidy.h"

typedef void name_decoder(struct bytes raw, enum name_style style, struct text *name);

void namer_start(struct namer *namer, const struct binding *binding, struct namer_options options)
{
	const struct candidate *files = binding->chosen;

	*namer = (struct namer){.binding = binding,
	                        .options = options,
	                        .has_generated_names = is_injected_code(binding->module) &&
	                                               options.style != NAMES_PERF};
	if (namer_needs_debug_info(binding, options))
		namer->debug_info = symbol_file_lock_debug_info(
			files->debug,
			(struct debug_source){
				.supplement = files->supplement ? &files->supplement->elf : NULL,
				.with_lines = options.with_lines});
}

void namer_stop(struct namer *namer)
{
	if (namer->debug_info)
		symbol_file_unlock_debug_info(namer->binding->chosen->debug);
	namer->debug_info = NULL;
}

void namer_release(struct namer *namer)
{
	namer_stop(namer);
	interner_release(&namer->names);
	numbering_release(&namer->raw_names);
	vec_free(&namer->name_of_raw);
	vec_free(&namer->source_frames);
	vec_free(&namer->frames);
	text_release(&namer->scratch);
}

static u32 decode(struct namer *namer, struct bytes raw, name_decoder *decoder)
{
	u32 number = numbering_add(&namer->raw_names, (uintptr_t)raw.data);

	if (number == namer->name_of_raw.count) {
		namer->scratch.count = 0;
		decoder(raw, namer->options.style, &namer->scratch);
		vec_push(&namer->name_of_raw,
		         raw.size ? intern(&namer->names, text_bytes(&namer->scratch)) : NO_ID);
	}
	return namer->name_of_raw.items[number];
}

static u32 generated_function(const struct candidate *files, u64 address, u32 version)
{
	return version ? version - 1 : jit_find(&files->table->jit, address, UINT64_MAX);
}

/* Sets the frames. perf shows a chain of inlined methods as one. */
static void name_methods(struct namer *namer, struct bytes readable)
{
	if (namer->options.style == NAMES_PERF || !is_inline_chain(readable)) {
		namer->frames.items[0].name = decode(namer, readable, tidy_name);
		return;
	}
	namer->frames.count = 0;
	do {
		u32 name = decode(namer, take_outermost_method(&readable), tidy_name);

		vec_push(&namer->frames, (struct named_frame){.name = name});
	} while (readable.size && namer->options.with_inlines);
}

static void name_generated_code(struct namer *namer, u64 address, u32 version)
{
	const struct jit_code *code = &namer->binding->chosen->table->jit;
	u32 function = generated_function(namer->binding->chosen, address, version);

	if (function < code->functions.count)
		name_methods(namer, code->functions.items[function].name);
}

static u32 name_stub(struct namer *namer, u64 address)
{
	const struct candidate *files = namer->binding->chosen;
	struct plt_target target;

	if (!files->code || !plt_target_at(&files->code->elf, address, &target))
		return NO_ID;
	const struct symbol *resolver =
		target.name ? NULL : candidate_symbol(files, target.resolver);

	if (!target.name && (!resolver || resolver->start != target.resolver))
		return NO_ID;
	namer->scratch.count = 0;
	demangle(target.name ? bytes_of(target.name) : symbol_name(resolver), namer->options.style,
	         &namer->scratch);
	text_add(&namer->scratch, "@plt");
	return intern(&namer->names, text_bytes(&namer->scratch));
}

static void add_source_frames(struct namer *namer, u64 address)
{
	source_frame_vec *found = &namer->source_frames;

	debug_info_lookup(namer->debug_info, namer->binding->chosen->split, address, found);
	if (namer->frames.items[0].name == NO_ID && found->items[0].name)
		namer->frames.items[0].name =
			decode(namer, bytes_of(found->items[0].name), demangle);
	namer->frames.items[0].file = found->items[0].file;
	namer->frames.items[0].line = found->items[0].line;
	for (size_t i = 1; namer->options.with_inlines && i < found->count; i++) {
		const struct source_frame *frame = &found->items[i];
		u32 name = frame->name ? decode(namer, bytes_of(frame->name), demangle) : NO_ID;

		if (name != NO_ID)
			vec_push(&namer->frames,
			         (struct named_frame){name, frame->file, frame->line});
	}
}

static u32 name_address(struct namer *namer, u64 address, u64 *into)
{
	const struct symbol *symbol = candidate_symbol(namer->binding->chosen, address);

	*into = symbol ? address - symbol->start : 0;
	if (!symbol)
		return name_stub(namer, address);
	return decode(namer, symbol_name(symbol),
	              namer->has_generated_names ? tidy_name : demangle);
}

const char *namer_function_at(struct namer *namer, u64 address, u64 *into)
{
	u32 name = name_address(namer, address, into);

	return name == NO_ID ? NULL : interned(&namer->names, name);
}

void namer_lookup_address(struct namer *namer, u64 address)
{
	const struct symbol *generated = namer->has_generated_names
	                                         ? candidate_symbol(namer->binding->chosen, address)
	                                         : NULL;
	u64 into;

	namer->frames.count = 0;
	vec_push(&namer->frames, (struct named_frame){.name = NO_ID});
	if (generated)
		name_methods(namer, symbol_name(generated));
	else
		namer->frames.items[0].name = name_address(namer, address, &into);
	if (namer->debug_info)
		add_source_frames(namer, address);
}

void namer_lookup(struct namer *namer, u64 offset, u32 version)
{
	const struct module *module = namer->binding->module;
	const struct candidate *files = namer->binding->chosen;
	u64 address;

	namer->frames.count = 0;
	vec_push(&namer->frames, (struct named_frame){.name = NO_ID});
	u32 *name = &namer->frames.items[0].name;

	if (module->kind == MODULE_KSYMBOL) {
		*name = decode(namer, bytes_of(module->path), demangle);
	} else if (files && module->kind == MODULE_JIT) {
		name_generated_code(namer, offset, version);
	} else if (files && candidate_address(files, module, offset, &address)) {
		namer_lookup_address(namer, address);
	}
}

bool namer_signature(const struct binding *binding, bool with_inlines, u64 offset, u32 version,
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
	struct debug_info *info = symbol_file_try_debug_info(files->debug);

	if (!info)
		return false;
	debug_info_lookup(info, files->split, address, scratch);
	symbol_file_unlock_debug_info(files->debug);
	vec_each(frame, scratch)
		*signature = extend_fingerprint(*signature, (uintptr_t)frame->name);
	return true;
}

const struct split_source *namer_split_file(struct namer *namer, u64 offset)
{
	const struct candidate *files = namer->binding->chosen;
	u64 address;

	if (!namer->debug_info || !files->split ||
	    !candidate_address(files, namer->binding->module, offset, &address))
		return NULL;
	const struct skeleton *skeleton = debug_info_skeleton(namer->debug_info, address);

	return skeleton ? split_dwarf_file(files->split, skeleton) : NULL;
}

void namer_report_damage(const struct binding *binding, struct notes *warnings)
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
