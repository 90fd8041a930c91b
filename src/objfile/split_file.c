#include "objfile/split_file.h"

#include <dwarf.h>

#include "base/cursor.h"

/* The columns of a package's index. GNU's version 2 has macros in the last one. */
enum {
	COLUMN_INFO = 1,
	COLUMN_ABBREVIATIONS = 3,
	COLUMN_STRING_OFFSETS = 6,
	COLUMN_RANGE_LISTS = 8,
};

#define MOST_COLUMNS 16

static struct bytes contents_of(struct split_file *file, const struct section *section)
{
	if (!section || !(section->flags & SHF_COMPRESSED))
		return section ? section->bytes : (struct bytes){0};
	size_t size = 0;
	u8 *inflated = dwarf_section_inflate(file->elf, section, &size);

	file->damaged |= !inflated;
	vec_push(&file->inflated, inflated);
	return (struct bytes){inflated, inflated ? size : 0};
}

static void add_unit(struct split_file *file, u64 id, struct split_sections sections)
{
	if (numbering_add(&file->ids, id) == file->units.count)
		vec_push(&file->units, sections);
}

static bool open_sections(const struct split_file *file, const struct split_sections *sections,
                          struct dwarf_file *dwarf)
{
	const struct dwarf_section parts[] = {{".debug_info.dwo", sections->info},
	                                      {".debug_abbrev.dwo", sections->abbreviations},
	                                      {".debug_str.dwo", sections->strings},
	                                      {".debug_str_offsets.dwo", sections->string_offsets}};

	return dwarf_file_from_sections(parts, COUNT_OF(parts), file->elf->swap, dwarf);
}

/* Steps to the next split unit. `unit` starts as null. */
static bool next_unit(Dwarf *dwarf, Dwarf_CU **unit, Dwarf_Die *root, u64 *id)
{
	u8 type;

	while (dwarf_get_units(dwarf, *unit, unit, NULL, &type, root, NULL) == 0)
		if (type == DW_UT_split_compile &&
		    dwarf_cu_info(*unit, NULL, NULL, NULL, NULL, id, NULL, NULL) == 0)
			return true;
	return false;
}

static void list_units(struct split_file *file, struct split_sections sections)
{
	SCOPED(dwarf_file) struct dwarf_file dwarf;
	Dwarf_CU *unit = NULL;
	Dwarf_Die root;
	u64 id;

	if (!open_sections(file, &sections, &dwarf))
		return;
	while (next_unit(dwarf.dwarf, &unit, &root, &id))
		add_unit(file, id, sections);
}

static u32 u32_at(struct bytes table, size_t index, bool swap)
{
	struct cursor cursor = cursor_over(bytes_from(table, index * sizeof(u32)), swap);

	return cursor_u32(&cursor);
}

static struct bytes *section_in_column(struct split_sections *sections, u32 column, bool is_dwarf_5)
{
	switch (column) {
	case COLUMN_INFO:
		return &sections->info;
	case COLUMN_ABBREVIATIONS:
		return &sections->abbreviations;
	case COLUMN_STRING_OFFSETS:
		return &sections->string_offsets;
	case COLUMN_RANGE_LISTS:
		return is_dwarf_5 ? &sections->range_lists : NULL;
	default:
		return NULL;
	}
}

/* The layout: a hash table of ids and rows, column headings, rows of offsets, rows of sizes. */
static bool read_index(struct split_file *file, struct bytes index, struct split_sections whole)
{
	bool swap = file->elf->swap;
	struct cursor cursor = cursor_over(index, swap), short_version = cursor;
	bool is_dwarf_5 = cursor_u16(&short_version) == 5;
	u32 version = cursor_u32(&cursor), columns = cursor_u32(&cursor),
	    rows = cursor_u32(&cursor), slots = cursor_u32(&cursor);
	struct cursor ids = cursor_over(cursor_take_array(&cursor, slots, sizeof(u64)), swap);
	struct bytes row_numbers = cursor_take_array(&cursor, slots, sizeof(u32));
	struct bytes headings = cursor_take_array(&cursor, columns, sizeof(u32));
	struct bytes offsets = cursor_take_array(&cursor, rows, headings.size);
	struct bytes sizes = cursor_take_array(&cursor, rows, headings.size);

	if (cursor.overrun || (!is_dwarf_5 && version != 2) || columns > MOST_COLUMNS)
		return false;
	for (size_t slot = 0; slot < slots; slot++) {
		u64 id = cursor_u64(&ids);
		size_t row = u32_at(row_numbers, slot, swap);
		struct split_sections unit = {.strings = whole.strings};

		if (row > rows)
			return false;
		if (!row)
			continue;
		for (size_t column = 0; column < columns; column++) {
			u32 heading = u32_at(headings, column, swap);
			struct bytes *part = section_in_column(&unit, heading, is_dwarf_5);
			size_t cell = (row - 1) * columns + column;

			if (part)
				*part = bytes_slice(*section_in_column(&whole, heading, is_dwarf_5),
				                    u32_at(offsets, cell, swap),
				                    u32_at(sizes, cell, swap));
		}
		add_unit(file, id, unit);
	}
	return true;
}

void split_file_read(const struct elf_file *elf, struct split_file *file)
{
	const struct section *index = elf_section(elf, ".debug_cu_index");

	*file = (struct split_file){.elf = elf};
	struct split_sections whole = {
		.abbreviations = contents_of(file, elf_section(elf, ".debug_abbrev.dwo")),
		.strings = contents_of(file, elf_section(elf, ".debug_str.dwo")),
		.string_offsets = contents_of(file, elf_section(elf, ".debug_str_offsets.dwo")),
		.range_lists = contents_of(file, elf_section(elf, ".debug_rnglists.dwo"))};

	/* libdw before 0.189 reads past the end of a string that has none. */
	if (whole.strings.size && whole.strings.data[whole.strings.size - 1]) {
		file->damaged = true;
		return;
	}
	if (index) {
		whole.info = contents_of(file, elf_section(elf, ".debug_info.dwo"));
		file->damaged |= !read_index(file, contents_of(file, index), whole);
		return;
	}
	/* gcc gives each type unit a section of this name too. */
	vec_each(section, &elf->sections) {
		if (same_string(section->name, ".debug_info.dwo")) {
			whole.info = contents_of(file, section);
			list_units(file, whole);
		}
	}
}

void split_file_release(struct split_file *file)
{
	vec_each(inflated, &file->inflated)
		free(*inflated);
	vec_free(&file->inflated);
	vec_free(&file->units);
	numbering_release(&file->ids);
}

const struct split_sections *split_file_unit(const struct split_file *file, u64 id)
{
	u32 number = numbering_find(&file->ids, id);

	return number == NO_ID ? NULL : &file->units.items[number];
}

bool split_file_open_unit(const struct split_file *file, u64 id, struct dwarf_file *dwarf,
                          Dwarf_Die *root)
{
	const struct split_sections *sections = split_file_unit(file, id);
	Dwarf_CU *unit = NULL;
	u64 own_id;

	*dwarf = (struct dwarf_file){0};
	if (!sections || !open_sections(file, sections, dwarf))
		return false;
	while (next_unit(dwarf->dwarf, &unit, root, &own_id))
		if (own_id == id)
			return true;
	return false;
}
