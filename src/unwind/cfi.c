#include "unwind/cfi.h"

#include <dwarf.h>

#include "arch/signal_frame.h"
#include "base/intern.h"
#include "objfile/dwarf_file.h"
#include "unwind/eh_frame.h"

/* The code at a file's entry point calls one function and has no caller. */
#define ENTRY_STUB_BYTES 128
/* Rows found are filed under each block of code that they were asked about in. */
#define BLOCK_BITS 8

struct row {
	u64 start, end;
	const struct rule *rule;
};

struct cfi_table {
	struct attachment attachment;
	const struct elf_file *elf;
	const struct arch *arch;
	pthread_mutex_t lock;
	Elf *handle;
	Dwarf_CFI *eh_frame, *debug_frame;
	struct dwarf_file dwarf;
	bool tried_debug_frame;
	struct interner rules;
	VEC(struct row) rows;
	struct index rows_by_block;
};

static const struct rule unknown_rule = {.kind = RULE_UNKNOWN};
static const struct rule outermost_rule = {.kind = RULE_OUTERMOST};
static const struct rule no_file_rule = {.kind = RULE_NO_FILE};

static void destroy_table(struct attachment *attachment)
{
	struct cfi_table *table = (struct cfi_table *)attachment;

	dwarf_cfi_end(table->eh_frame);
	elf_end(table->handle);
	dwarf_file_release(&table->dwarf);
	interner_release(&table->rules);
	vec_free(&table->rows);
	index_release(&table->rows_by_block);
	free(table);
}

static struct attachment *create_table(const struct symbol_file *file)
{
	struct cfi_table *table = NEW(struct cfi_table);

	table->attachment.destroy = destroy_table;
	table->elf = &file->elf;
	table->arch = file->elf.arch;
	/* It is held for less time than it takes to sleep and be woken. */
	table->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	if (file->elf.has_code)
		table->handle = elf_handle(file->elf.bytes);
	if (table->handle)
		table->eh_frame = dwarf_getcfi_elf(table->handle);
	return &table->attachment;
}

static Dwarf_CFI *debug_frame_of(struct cfi_table *table)
{
	struct error ignored;

	if (!table->tried_debug_frame &&
	    (elf_section(table->elf, ".debug_frame") || elf_section(table->elf, ".zdebug_frame")) &&
	    dwarf_file_open(table->elf, DWARF_FOR_UNWINDING, &table->dwarf, &ignored))
		table->debug_frame = dwarf_getcfi(table->dwarf.dwarf);
	table->tried_debug_frame = true;
	return table->debug_frame;
}

static bool fits_offset(u64 number)
{
	return (i64)number == (i32)number;
}

/* libdw states even the simple cases as expressions, and keeps those in the caller's memory. */
static bool reduce(const struct arch *arch, const Dwarf_Op *operations, size_t count,
                   bool is_temporary, struct recipe *recipe)
{
	const Dwarf_Op *first = operations;

	if (!is_temporary) {
		*recipe = (struct recipe){.how = RECOVER_BY_EXPRESSION,
		                          .offset = (i32)count,
		                          .operations = operations};
		return count <= INT16_MAX;
	}
	if (first->atom == DW_OP_regx || first->atom == DW_OP_bregx) {
		u64 offset = first->atom == DW_OP_bregx ? first->number2 : 0;
		unsigned source = arch_register_index(arch, first->number);

		*recipe = register_plus(source, (i32)offset);
		return source != NO_REGISTER && fits_offset(offset);
	}
	u64 offset =
		count > 1 && operations[1].atom == DW_OP_plus_uconst ? operations[1].number : 0;

	*recipe = (struct recipe){.how = operations[count - 1].atom == DW_OP_stack_value
	                                         ? RECOVER_FROM_CFA
	                                         : RECOVER_FROM_STACK,
	                          .offset = (i32)offset};
	return first->atom == DW_OP_call_frame_cfa && fits_offset(offset);
}

static bool reduce_frame(const struct arch *arch, Dwarf_Frame *frame, struct row *row,
                         struct rule *rule)
{
	Dwarf_Op room[3], *operations;
	size_t count;
	bool is_signal_frame;
	int return_column = dwarf_frame_info(frame, &row->start, &row->end, &is_signal_frame);
	unsigned return_register = arch_register_index(arch, (u64)return_column);

	if (return_register == NO_REGISTER || dwarf_frame_cfa(frame, &operations, &count) || !count)
		return false;
	*rule = (struct rule){.return_register = (u8)return_register,
	                      .is_signal_frame = is_signal_frame};
	if (!reduce(arch, operations, count, count == 1 && operations->atom == DW_OP_bregx,
	            &rule->cfa))
		return false;
	for (unsigned number = 0; number < MAX(arch->register_count, return_register + 1);
	     number++) {
		struct recipe recipe;

		if (dwarf_frame_register(frame, (int)arch_dwarf_number(arch, number), room,
		                         &operations, &count))
			return false;
		/* Undefined, which libdw also reports for some unchanged registers. */
		if (!count && operations && number == return_register)
			rule->kind = RULE_OUTERMOST;
		if (!count)
			continue;
		if (!reduce(arch, operations, count, operations == room, &recipe))
			return false;
		recipe.target = (u8)number;
		/* Prefer the CFA: a saved copy may be in a register that the sample lacks. */
		if (number != arch->stack_pointer || is_signal_frame)
			rule_add(rule, recipe);
	}
	return true;
}

static bool rule_from(const struct cfi_table *table, Dwarf_CFI *cfi, u64 address, struct row *row,
                      struct rule *rule)
{
	Dwarf_Frame *frame = NULL;
	bool found = cfi && dwarf_cfi_addrframe(cfi, address, &frame) == 0 &&
	             reduce_frame(table->arch, frame, row, rule);

	free(frame);
	/* Some libdw start a row too early after DW_CFA_restore_state; its end can be relied on. */
	if (found)
		row->start = address;
	return found;
}

/* A few hundred rules serve the largest program. */
static const struct rule *store(struct cfi_table *table, const struct rule *rule)
{
	struct bytes bytes = {(const u8 *)rule, sizeof(*rule)};

	return (const struct rule *)(const void *)intern_string(&table->rules, bytes);
}

static const struct rule *rule_in(struct symbol_file *file, u64 address)
{
	struct cfi_table *table = (struct cfi_table *)symbol_file_attachment(file, create_table);
	struct row row = {address, address + 1, NULL};
	struct rule rule;

	if (!arch_can_unwind(table->arch))
		return NULL;
	pthread_mutex_lock(&table->lock);
	struct probe probe =
		index_probe(&table->rows_by_block, hash_pair(address >> BLOCK_BITS, 0));

	for (u32 id; !row.rule && index_next(&table->rows_by_block, &probe, &id);)
		if (address >= table->rows.items[id].start && address < table->rows.items[id].end)
			row.rule = table->rows.items[id].rule;
	if (!row.rule && (rule_from(table, table->eh_frame, address, &row, &rule) ||
	                  rule_from(table, debug_frame_of(table), address, &row, &rule))) {
		row.rule = store(table, &rule);
		index_insert(&table->rows_by_block, &probe, table->rows.count);
		vec_push(&table->rows, row);
	}
	pthread_mutex_unlock(&table->lock);
	return row.rule;
}

static const struct rule *trampoline_rule(struct symbol_file *file, u64 address)
{
	struct code_image image = elf_code_image(&file->elf);
	struct rule rule;

	if (!signal_frame_rule(file->elf.arch, &image, address, &rule))
		return NULL;
	struct cfi_table *table = (struct cfi_table *)symbol_file_attachment(file, create_table);

	pthread_mutex_lock(&table->lock);
	const struct rule *stored = store(table, &rule);

	pthread_mutex_unlock(&table->lock);
	return stored;
}

static const struct rule *rule_without_cfi(const struct candidate *files, u64 address,
                                           bool has_entry)
{
	struct cfi_table *table =
		(struct cfi_table *)symbol_file_attachment(files->code, create_table);
	const struct symbol *symbol = candidate_symbol(files, address);
	struct code_site site = elf_code_site(table->elf, address);
	u64 entry = has_entry ? table->elf->entry & ~table->arch->mode_bit : 0;
	struct rule rule;

	site.function_start = symbol ? symbol->start : 0;
	if (entry && address - entry < ENTRY_STUB_BYTES &&
	    (!symbol || symbol->start == entry ||
	     bytes_equal(symbol_name(symbol), bytes_of("_dl_start_user"))))
		return &outermost_rule;
	if (!table->arch->rule_without_cfi || !table->arch->rule_without_cfi(&site, &rule))
		return NULL;
	pthread_mutex_lock(&table->lock);
	const struct rule *stored = store(table, &rule);

	pthread_mutex_unlock(&table->lock);
	return stored;
}

const struct rule *cfi_rule(const struct binding *binding, u64 offset)
{
	const struct candidate *files = binding->chosen;
	enum module_kind kind = binding->module->kind;
	const struct rule *rule = NULL;
	u64 address;

	if (kind != MODULE_FILE && kind != MODULE_VDSO)
		return &unknown_rule;
	if (files && candidate_address(files, binding->module, offset, &address)) {
		if (files->code)
			rule = trampoline_rule(files->code, address);
		if (!rule && files->code)
			rule = rule_in(files->code, address);
		if (!rule && files->debug && files->debug != files->code)
			rule = rule_in(files->debug, address);
		/* During the system call, the pc is just past the trampoline. */
		if (!rule && files->code)
			rule = trampoline_rule(files->code, address - 1);
		if (!rule && files->code)
			rule = rule_without_cfi(files, address, kind == MODULE_FILE);
	}
	if (rule)
		return rule;
	/* A vdso is built with frame pointers, so a guess will do where it is missing. */
	return (files && files->code) || kind == MODULE_VDSO ? &unknown_rule : &no_file_rule;
}

struct plain_row cfi_plain_row(const struct binding *binding, const struct arch *arch, u64 offset)
{
	const struct candidate *files = binding->chosen;
	enum module_kind kind = binding->module->kind;
	u64 address;

	if ((kind != MODULE_FILE && kind != MODULE_VDSO) || !files || !files->code ||
	    files->code->elf.arch != arch ||
	    !candidate_address(files, binding->module, offset, &address))
		return (struct plain_row){0};
	return eh_frame_row(&files->code->elf, arch, address);
}
