#include "ingest/disassembly.h"

#include <capstone.h>
#include <inttypes.h>

#include "objfile/disassembler.h"

#define MOST_INSTRUCTIONS 1000000
#define LONGEST_SOURCE_LINE (4 * KIB)

/* Empties the text. Null if there was none. */
static const char *take_text(struct instruction_list *list, struct text *text)
{
	struct bytes bytes = text_bytes(text);

	text->count = 0;
	return bytes.size ? interned(&list->strings, intern_printable(&list->strings, bytes))
	                  : NULL;
}

static struct listed_instruction describe(struct symbolizer *symbolizer,
                                          const struct instruction *instruction,
                                          struct instruction_list *list)
{
	struct listed_instruction row = {instruction->address};
	SCOPED(text) struct text text = {0};
	const char *target = NULL;
	u64 into = 0;

	if (*instruction->operands)
		text_format(&text, "%-7s %s", instruction->mnemonic, instruction->operands);
	else
		text_add(&text, instruction->mnemonic);
	row.text = take_text(list, &text);
	if (instruction->target)
		target = symbolizer_function_at(symbolizer, instruction->target, &into);
	if (target)
		text_format(&text, into ? "%s+0x%" PRIx64 : "%s", target, into);
	row.target = take_text(list, &text);
	symbolizer_lookup_address(symbolizer, instruction->address);
	for (size_t i = 1; i < symbolizer->frames.count; i++)
		text_format(&text, "%s%s", i > 1 ? " > " : "",
		            interned(&symbolizer->names, symbolizer->frames.items[i].name));
	row.inlined = take_text(list, &text);
	if (vec_last(&symbolizer->frames).file)
		text_add(&text, vec_last(&symbolizer->frames).file);
	row.file = take_text(list, &text);
	row.line = vec_last(&symbolizer->frames).line;
	return row;
}

void add_source_text(struct source_files *sources, struct instruction_list *list)
{
	SCOPED(text) struct text code = {0};

	vec_each(row, &list->rows) {
		if (!row->file)
			continue;
		struct bytes line = source_files_line(sources, row->file, row->line);

		text_add_bytes(&code, trim(bytes_slice(line, 0, LONGEST_SOURCE_LINE)));
		text_replace(&code, 0, '\t', ' ');
		row->source_text = take_text(list, &code);
	}
	list->lacks_source = sources->files.count && !sources->found_count;
}

static bool refuse(const struct source_mapping *mapping, bool has_binary, const char *name,
                   struct error *error)
{
	const char *problem = "the instructions of %s are not to be had%s";

	if (mapping_is_in_kernel(mapping))
		return FAIL_WITH(error, ADVICE_ADD_VMLINUX, problem, name, "");
	if (mapping->kind == MAPPING_JIT)
		return FAIL(error, problem, name, ": it is generated code");
	if (has_binary)
		return FAIL(error, problem, name, ": it has no symbol");
	return FAIL_WITH(error, ADVICE_GIVE_BINARY, problem, name, "");
}

/* Null for a stored profile that was given no files for the mapping. */
static const struct binding *binding_of(const struct open_capture *capture, u32 mapping)
{
	const struct ingestion *ingestion = &capture->ingestion;
	size_t module = 0;

	if (capture->input.kind == KIND_CFP)
		return late_symbols_binding(&capture->late, mapping);
	while (ingestion->mappings[module] != mapping)
		module++;
	return ingestion->index.modules.items[module].binding;
}

static struct source_access access_to_sources(const struct open_capture *capture,
                                              const struct binding *binding)
{
	if (capture->input.kind == KIND_CFP)
		return source_access_for(resolver_options(capture->late.resolver),
		                         &capture->late.recalled.capture, binding);
	return source_access_for(resolver_options(capture->ingestion.resolver),
	                         &capture->ingestion.capture, binding);
}

bool disassemble_function(const struct open_capture *capture, struct profile *profile,
                          const struct location *location, const char *name,
                          struct source_files *sources, struct instruction_list *list,
                          struct error *error)
{
	const struct binding *binding = binding_of(capture, location->mapping);
	const struct candidate *files = binding ? binding->chosen : NULL;
	bool has_binary = files && files->code;
	const struct symbol *symbol =
		has_binary && location->has_symbol
			? candidate_symbol(files, location->address - location->is_caller)
			: NULL;
	struct disassembler *disassembler = symbol ? disassembler_create(&files->code->elf) : NULL;
	struct instruction instruction;
	struct symbolizer symbolizer;

	if (symbol && !disassembler)
		return FAIL(
			error,
			"the instructions of %s are not to be had: this build, with capstone %d, "
			"cannot decode its architecture",
			name, CS_API_MAJOR);
	if (!disassembler)
		return refuse(&profile->source.mappings.items[location->mapping], has_binary, name,
		              error);
	symbolizer_start(&symbolizer, binding,
	                 (struct symbolizer_options){NAMES_SHORT, true, true});
	for (u64 address = symbol->start;
	     candidate_symbol(files, address) == symbol && list->rows.count < MOST_INSTRUCTIONS &&
	     disassembler_decode(disassembler, address, symbol->is_thumb, &instruction);
	     address += instruction.size)
		vec_push(&list->rows, describe(&symbolizer, &instruction, list));
	symbolizer_release(&symbolizer);
	symbolizer_report_damage(binding, &profile->source.warnings);
	disassembler_destroy(disassembler);
	if (sources) {
		sources->access = access_to_sources(capture, binding);
		add_source_text(sources, list);
	}
	return list->rows.count ||
	       FAIL(error, "the binary does not hold the instructions of %s", name);
}
