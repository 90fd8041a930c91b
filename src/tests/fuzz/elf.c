/* ELF files: symbols, PLTs, Go's table, debug information and unwind rules. */
#include "symbols/evidence.h"
#include "symbols/symbolizer.h"
#include "tests/fuzz/harness.h"
#include "unwind/cfi.h"

#define PLACES 48

static void visit_code(struct binding *binding, const struct segment *segment)
{
	const struct arch *arch = candidate_elf(binding->chosen)->arch;
	struct sampled_offset offsets[PLACES];
	struct symbolizer symbolizer;

	symbolizer_start(&symbolizer, binding,
	                 (struct symbolizer_options){.with_inlines = true, .with_lines = true});
	for (size_t i = 0; i < PLACES; i++) {
		offsets[i] =
			(struct sampled_offset){segment->offset + segment->size / PLACES * i, true};
		cfi_rule(binding, offsets[i].offset);
		if (arch_has_frame_records(arch))
			cfi_plain_row(binding, arch, offsets[i].offset);
		binding_unwind_start(binding, offsets[i].offset);
		symbolizer_lookup(&symbolizer, offsets[i].offset, 0);
	}
	symbolizer_release(&symbolizer);
	evidence_check(binding, offsets, PLACES);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const struct module module = {.kind = MODULE_FILE, .path = "fuzz"};
	struct spool_options spooling = {FUZZ_SPOOL_LIMIT, NULL};
	SCOPED(binding) struct binding binding = {.module = &module};
	struct symbol_file *file = symbol_file_create(
		"fuzz", (struct bytes){size ? data : (const u8 *)"", size}, &spooling);

	elf_version(EV_CURRENT);
	if (symbol_file_open(file, KIND_ELF)) {
		vec_push(&binding.candidates,
		         (struct candidate){FOUND_BY_NAME, file->elf.has_code ? file : NULL, file});
		binding_choose(&binding);
		vec_each(segment, &file->elf.segments)
			if (segment->executable && binding.chosen)
				visit_code(&binding, segment);
	}
	symbol_file_destroy(file);
	return 0;
}
