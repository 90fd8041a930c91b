#include "unwind/eh_frame.h"

#include <dwarf.h>

#include "base/cursor.h"

#define RELATIVE_TO_PLACE (DW_EH_PE_pcrel | DW_EH_PE_sdata4)
#define RELATIVE_TO_INDEX (DW_EH_PE_datarel | DW_EH_PE_sdata4)
#define INDEX_ENTRY_BYTES 8
#define MOST_REMEMBERED 4
#define OPERAND_MASK 0x3f
/* For a register that is not simply saved on the stack. No plain rule has room for it. */
#define ELSEWHERE ((u64)INT64_MAX)

/* An offset is 0 while its register is not saved. */
struct row {
	u64 cfa_register, cfa_offset, return_offset, frame_offset;
};

struct program {
	u8 return_column, frame_column; /* DWARF numbers */
	u64 code_factor, data_factor;
	u64 distance; /* from the current row's start to the address */
	u64 after;    /* the bytes of that row beyond the address, at most */
	struct row row, initial, remembered[MOST_REMEMBERED];
	size_t remembered_count;
};

static u64 relative(u64 base, u32 distance)
{
	return base + (u64)(i64)(i32)distance;
}

/* The address of the last description that starts no later than the address, or 0. */
static u64 search_index(const struct elf_file *elf, u64 address)
{
	static const u8 usual_header[] = {1, RELATIVE_TO_PLACE, DW_EH_PE_udata4, RELATIVE_TO_INDEX};
	struct cursor index = cursor_over(elf_bytes_at(elf, elf->unwind_index), elf->swap);
	struct bytes header = cursor_take(&index, sizeof(usual_header));

	cursor_u32(&index); /* where .eh_frame starts */
	struct bytes table = cursor_take_array(&index, cursor_u32(&index), INDEX_ENTRY_BYTES);
	const u8 *low = table.data;

	if (!elf->unwind_index || !table.size ||
	    !bytes_equal(header, (struct bytes){usual_header, sizeof(usual_header)}))
		return 0;
	for (size_t count = table.size / INDEX_ENTRY_BYTES; count > 1; count -= count / 2) {
		const u8 *middle = low + count / 2 * INDEX_ENTRY_BYTES;

		prefetch(low + count / 4 * INDEX_ENTRY_BYTES);
		prefetch(middle + count / 4 * INDEX_ENTRY_BYTES);
		low = relative(elf->unwind_index, load_u32(middle, elf->swap)) <= address ? middle
		                                                                          : low;
	}
	return relative(elf->unwind_index, load_u32(low + 4, elf->swap));
}

/* What follows its length. */
static struct cursor entry_at(const struct elf_file *elf, u64 address)
{
	struct cursor rest = cursor_over(elf_bytes_at(elf, address), elf->swap);

	return cursor_over(cursor_take(&rest, cursor_u32(&rest)), elf->swap);
}

/* Leaves the cursor at the initial instructions. A signal frame's letter is one that it refuses. */
static bool read_common_entry(struct cursor *entry, struct program *program)
{
	bool is_usual = cursor_u32(entry) == 0;
	u8 version = cursor_u8(entry);
	struct bytes letters = cursor_string(entry);

	program->code_factor = cursor_leb128(entry, false);
	program->data_factor = cursor_leb128(entry, true);
	/* Version 3 has a LEB128 here, which is the same byte for every return column. */
	is_usual &= version == 1 || version == 3;
	is_usual &= cursor_u8(entry) == program->return_column;
	struct bytes data = cursor_take(entry, cursor_leb128(entry, false));

	return is_usual && !entry->overrun && program->code_factor <= UINT8_MAX && data.size &&
	       (bytes_equal(letters, bytes_of("zR")) || bytes_equal(letters, bytes_of("zLR")) ||
	        bytes_equal(letters, bytes_of("zPLR"))) &&
	       data.data[data.size - 1] == RELATIVE_TO_PLACE;
}

static void save(struct program *program, u64 number, u64 offset)
{
	if (number == program->return_column)
		program->row.return_offset = offset ? offset : ELSEWHERE;
	else if (number == program->frame_column)
		program->row.frame_offset = offset ? offset : ELSEWHERE;
}

static void forget(struct program *program, u64 number)
{
	if (number == program->return_column)
		program->row.return_offset = 0;
	else if (number == program->frame_column)
		program->row.frame_offset = 0;
}

static void restore(struct program *program, u64 number)
{
	if (number == program->return_column)
		program->row.return_offset = program->initial.return_offset;
	else if (number == program->frame_column)
		program->row.frame_offset = program->initial.frame_offset;
}

/* False for an instruction that is left to libdw. */
static bool change_row(struct program *program, u8 opcode, struct cursor *code)
{
	struct row *row = &program->row;

	switch (opcode > OPERAND_MASK ? opcode & ~OPERAND_MASK : opcode) {
	case DW_CFA_offset:
		save(program, opcode & OPERAND_MASK,
		     cursor_leb128(code, false) * program->data_factor);
		return true;
	case DW_CFA_offset_extended_sf: {
		u64 number = cursor_leb128(code, false);

		save(program, number, cursor_leb128(code, true) * program->data_factor);
		return true;
	}
	case DW_CFA_same_value:
		forget(program, cursor_leb128(code, false));
		return true;
	case DW_CFA_restore:
		restore(program, opcode & OPERAND_MASK);
		return true;
	case DW_CFA_def_cfa:
		row->cfa_register = cursor_leb128(code, false);
		row->cfa_offset = cursor_leb128(code, false);
		return true;
	case DW_CFA_def_cfa_register:
		row->cfa_register = cursor_leb128(code, false);
		return true;
	case DW_CFA_def_cfa_offset:
		row->cfa_offset = cursor_leb128(code, false);
		return true;
	case DW_CFA_remember_state:
		if (program->remembered_count == MOST_REMEMBERED)
			return false;
		program->remembered[program->remembered_count++] = *row;
		return true;
	case DW_CFA_restore_state:
		if (!program->remembered_count)
			return false;
		*row = program->remembered[--program->remembered_count];
		return true;
	case DW_CFA_GNU_args_size:
		cursor_leb128(code, false);
		return true;
	default:
		return opcode == DW_CFA_nop;
	}
}

static bool run(struct program *program, struct cursor code)
{
	while (code.left) {
		u8 opcode = cursor_u8(&code);
		u64 advance = 0;

		if ((opcode & ~OPERAND_MASK) == DW_CFA_advance_loc)
			advance = opcode & OPERAND_MASK;
		else if (opcode >= DW_CFA_advance_loc1 && opcode <= DW_CFA_advance_loc4)
			advance = cursor_sized(&code, (size_t)1 << (opcode - DW_CFA_advance_loc1));
		else if (!change_row(program, opcode, &code))
			return false;
		if (advance * program->code_factor > program->distance) {
			program->after = advance * program->code_factor - program->distance - 1;
			break;
		}
		program->distance -= advance * program->code_factor;
	}
	return !code.overrun;
}

/* Runs a description, which is read up to its size, as far as `distance` into its function. */
static bool find_row(const struct arch *arch, struct cursor common, struct cursor entry,
                     u64 distance, struct program *program)
{
	u64 size = cursor_u32(&entry);

	*program = (struct program){
		.return_column = (u8)arch_dwarf_number(arch, arch->return_register),
		.frame_column = (u8)arch_dwarf_number(arch, arch->frame_pointer),
		.row.cfa_register = ELSEWHERE};
	cursor_take(&entry, cursor_leb128(&entry, false));
	if (entry.overrun || distance >= size || !read_common_entry(&common, program) ||
	    !run(program, common))
		return false;
	program->initial = program->row;
	program->distance = distance;
	program->after = UINT64_MAX;
	if (!run(program, entry))
		return false;
	program->after = MIN(program->after, size - distance - 1);
	return true;
}

struct plain_row eh_frame_row(const struct elf_file *elf, const struct arch *arch, u64 address)
{
	u64 place = search_index(elf, address);
	struct cursor entry = entry_at(elf, place);
	struct cursor common = entry_at(elf, place + 4 - cursor_u32(&entry));
	u64 distance = address - relative(place + 8, cursor_u32(&entry));
	struct program program;

	if (!place || !find_row(arch, common, entry, distance, &program))
		return (struct plain_row){0};
	struct plain_rule rule = plain_rule_from(
		arch, arch_register_index(arch, program.row.cfa_register), program.row.cfa_offset,
		program.row.return_offset, program.row.frame_offset);

	return (struct plain_row){rule, program.distance, program.after};
}

static bool fits_recipe(u64 offset)
{
	return (i64)offset == (i32)offset;
}

bool eh_frame_rule_of_function(struct cursor frame, const struct arch *arch, u64 distance,
                               struct rule *rule)
{
	struct cursor common = cursor_over(cursor_take(&frame, cursor_u32(&frame)), frame.swap);
	struct cursor entry = cursor_over(cursor_take(&frame, cursor_u32(&frame)), frame.swap);
	bool describes_more = cursor_u32(&frame) != 0;
	struct program program;
	const struct row *row = &program.row;

	/* Where its common entry and its function start, both of which are known. */
	cursor_take(&entry, 2 * sizeof(u32));
	if (describes_more || !find_row(arch, common, entry, distance, &program))
		return false;
	unsigned base = arch_register_index(arch, row->cfa_register);

	if (base == NO_REGISTER || !fits_recipe(row->cfa_offset) ||
	    !fits_recipe(row->return_offset) || !fits_recipe(row->frame_offset) ||
	    (!row->return_offset && !arch->has_link_register))
		return false;
	*rule = (struct rule){.return_register = arch->return_register,
	                      .cfa = register_plus(base, (i32)row->cfa_offset)};
	if (row->frame_offset)
		rule_save_at(rule, arch->frame_pointer, (i32)row->frame_offset);
	if (row->return_offset)
		rule_save_at(rule, arch->return_register, (i32)row->return_offset);
	return true;
}
