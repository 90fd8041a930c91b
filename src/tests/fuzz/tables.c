/* kallsyms, perf maps and jitdumps, and the names in them. */
#include "input/kind.h"
#include "names/tidy.h"
#include "objfile/jit.h"
#include "objfile/kallsyms.h"
#include "tests/fuzz/harness.h"
#include "unwind/eh_frame.h"

#define LOOKUPS 32

static void read_generated_code(struct bytes bytes)
{
	SCOPED(jit_code) struct jit_code code;
	SCOPED(text) struct text name = {0};
	struct error error;

	if (!(kind_of(bytes) == KIND_JITDUMP ? jit_parse_dump : jit_parse_map)(bytes, &code,
	                                                                       &error))
		return;
	for (size_t i = 0; i < MIN(code.functions.count, LOOKUPS); i++) {
		const struct jit_function *function = &code.functions.items[i];

		if (jit_find(&code, function->start, function->time) == NO_ID)
			abort();
		tidy_name(function->name, (enum name_style)(i % 3), &name);
	}
	for (size_t i = 0; code.eh_frames.count && i < LOOKUPS; i++) {
		struct bytes frame = code.eh_frames.items[i % code.eh_frames.count];
		struct rule rule;

		eh_frame_rule_of_function(cursor_over(frame, code.swap), arch_by_uname("x86_64"), i,
		                          &rule);
	}
}

static void read_kallsyms(struct bytes bytes)
{
	SCOPED(kallsyms) struct kallsyms kallsyms;
	struct error error;

	if (!kallsyms_parse(bytes, &kallsyms, &error))
		return;
	for (size_t i = 0; i < MIN(kallsyms.core.symbols.count, LOOKUPS); i++)
		symtab_find(&kallsyms.core, kallsyms.core.symbols.items[i].start + i);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	read_generated_code((struct bytes){data, size});
	read_kallsyms((struct bytes){data, size});
	return 0;
}
