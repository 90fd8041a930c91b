#include "objfile/kallsyms.h"

#include "base/lines.h"

#define PAGE ((u64)4096)
/* No function is this long; it keeps a symbol from claiming the hole that follows it. */
#define LONGEST_FUNCTION MIB
#define TYPICAL_LINE_BYTES 36

static struct symtab *table_for(struct kallsyms *kallsyms, struct bytes bracketed)
{
	if (!bracketed.size)
		return &kallsyms->core;
	u32 module = intern(&kallsyms->module_names, bytes_slice(bracketed, 1, bracketed.size - 2));

	vec_extend_to(&kallsyms->modules, (size_t)module + 1);
	return &kallsyms->modules.items[module];
}

static bool is_label(struct bytes name)
{
	return name.data[0] == '$' || bytes_start_with(name, ".L") || bytes_start_with(name, "L0");
}

static bool parse_line(struct kallsyms *kallsyms, struct bytes line)
{
	u64 address;

	if (!take_hex(&line, &address) || line.size < 4 || line.data[0] != ' ' ||
	    line.data[2] != ' ')
		return false;
	u8 type = line.data[1] | 0x20;
	struct bytes name = bytes_from(line, 3);
	struct bytes module = bytes_end_with(name, "]") ? take_last_word(&name) : (struct bytes){0};

	if (!name.size || name.size > UINT16_MAX || module.size == 1)
		return false;
	/* Data symbols end the code before them. */
	if (!address || is_label(name) ||
	    !(type == 't' || type == 'w' || (!module.size && (type == 'd' || type == 'b'))))
		return true;
	struct symtab *table = table_for(kallsyms, module);

	vec_push(&table->symbols,
	         (struct symbol){address, saturating_add(address, LONGEST_FUNCTION), name.data,
	                         (u32)name.size, .is_unsized = true});
	return true;
}

static void finish(struct symtab *table)
{
	symtab_finish(table);
	if (!table->by_start.count)
		return;
	struct symbol *last = &table->symbols.items[vec_last(&table->by_start).value];

	last->end = saturating_add(last->start & ~(PAGE - 1), 2 * PAGE);
}

bool kallsyms_parse(struct bytes text, struct kallsyms *kallsyms, struct error *error)
{
	*kallsyms = (struct kallsyms){0};
	vec_reserve(&kallsyms->core.symbols, text.size / TYPICAL_LINE_BYTES);
	/* A missing line would hand its function's samples to the one before, so none may be. */
	for (size_t number = 1; text.size; number++) {
		struct bytes line = take_line(&text);

		if (line.size && !parse_line(kallsyms, line))
			return FAIL(error, "line %zu is corrupt", number);
	}
	if (!kallsyms->core.symbols.count)
		return FAIL(error, "all its addresses are zero; copy /proc/kallsyms as root");
	finish(&kallsyms->core);
	vec_each(module, &kallsyms->modules)
		finish(module);
	return true;
}

void kallsyms_release(struct kallsyms *kallsyms)
{
	symtab_release(&kallsyms->core);
	vec_each(module, &kallsyms->modules)
		symtab_release(module);
	vec_free(&kallsyms->modules);
	interner_release(&kallsyms->module_names);
}

const struct symtab *kallsyms_module(const struct kallsyms *kallsyms, struct bytes name)
{
	u32 module = intern_find(&kallsyms->module_names, name);

	return module == NO_ID ? NULL : &kallsyms->modules.items[module];
}
