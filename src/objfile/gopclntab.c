#include "objfile/gopclntab.h"

#include "base/cursor.h"

#define MAGIC_GO_1_2 0xfffffffb
#define MAGIC_GO_1_16 0xfffffffa
#define MAGIC_GO_1_18 0xfffffff0
#define MAGIC_GO_1_20 0xfffffff1

/* Fields of runtime.moduledata since Go 1.16, in words from its start. */
#define MODULE_MIN_PC 20
#define MODULE_MAX_PC 21
#define MODULE_TEXT 22

#define MOST_FALSE_HEADERS 8

/* The index holds (entry, offset of the function's record) pairs and then the end of the last. */
struct layout {
	u64 count;
	u64 base; /* what entries are relative to */
	bool lacks_base;
	size_t field_size;
	struct bytes index, records, names;
};

static bool read_layout(struct bytes section, bool swap, struct layout *layout)
{
	struct cursor cursor = cursor_over(section, swap);
	u32 magic = cursor_u32(&cursor);

	cursor_take(&cursor, 3); /* padding, smallest instruction */
	size_t word = cursor_u8(&cursor);
	bool relative = magic == MAGIC_GO_1_18 || magic == MAGIC_GO_1_20;

	if ((word != 4 && word != 8) ||
	    (!relative && magic != MAGIC_GO_1_16 && magic != MAGIC_GO_1_2))
		return false;
	*layout = (struct layout){.count = cursor_sized(&cursor, word),
	                          .field_size = relative ? 4 : word,
	                          .records = section,
	                          .names = section};
	layout->index = bytes_from(section, 8 + word);
	if (magic == MAGIC_GO_1_2)
		return !cursor.overrun;
	cursor_sized(&cursor, word); /* files */
	if (relative) {
		layout->base = cursor_sized(&cursor, word);
		layout->lacks_base = !layout->base;
	}
	layout->names = bytes_from(section, cursor_sized(&cursor, word));
	cursor_take(&cursor, 3 * word); /* units, files, pc tables */
	layout->index = layout->records = bytes_from(section, cursor_sized(&cursor, word));
	return !cursor.overrun;
}

static size_t word_size(const struct elf_file *elf)
{
	return elf->is_64_bit ? 8 : 4;
}

/* The pointers that the loader fills in, by their places. Some linkers leave zeros there. */
static void read_relocated_pointers(const struct elf_file *elf, keyed_vec *pointers)
{
	size_t word = word_size(elf);

	vec_each(section, &elf->sections) {
		struct cursor cursor = cursor_over(section->bytes, elf->swap);

		while (section->type == SHT_RELA && cursor.left >= 3 * word &&
		       pointers->count < elf->bytes.size / word) {
			u64 place = cursor_sized(&cursor, word);
			u64 symbol = cursor_sized(&cursor, word) >> (elf->is_64_bit ? 32 : 8);
			u64 addend = cursor_sized(&cursor, word);

			if (!symbol)
				vec_push(pointers, (struct keyed){place, addend});
		}
	}
	keyed_sort(pointers->items, pointers->count);
}

static u64 pointer_at(const struct elf_file *elf, const keyed_vec *relocated, u64 place)
{
	size_t count = keyed_count_up_to(relocated->items, relocated->count, place);
	struct cursor cursor = cursor_over(elf_bytes_at(elf, place), elf->swap);

	if (relocated->items && count && relocated->items[count - 1].key == place)
		return relocated->items[count - 1].value;
	return cursor_sized(&cursor, word_size(elf));
}

/* Takes the base from the runtime's moduledata, if one at `place` agrees with the table. */
static bool take_base(const struct elf_file *elf, const keyed_vec *relocated, u64 place,
                      struct layout *layout)
{
	size_t word = word_size(elf);
	struct cursor first = cursor_over(layout->index, elf->swap);
	struct cursor last =
		cursor_over(bytes_from(layout->index, 2 * sizeof(u32) * layout->count), elf->swap);
	u64 text = pointer_at(elf, relocated, place + MODULE_TEXT * word);

	if (!text ||
	    pointer_at(elf, relocated, place + MODULE_MIN_PC * word) != text + cursor_u32(&first) ||
	    pointer_at(elf, relocated, place + MODULE_MAX_PC * word) != text + cursor_u32(&last) ||
	    last.overrun)
		return false;
	layout->base = text;
	return true;
}

/*
 * Since Go 1.26 the table does not say where Go's text starts, and an external linker puts C code
 * before it. The moduledata says so, and begins with the address of the table.
 */
static bool find_base(const struct elf_file *elf, u64 table_address, struct layout *layout)
{
	SCOPED(vec) keyed_vec relocated = {0};
	size_t word = word_size(elf);

	read_relocated_pointers(elf, &relocated);
	vec_each(pointer, &relocated)
		if (pointer->value == table_address &&
		    take_base(elf, &relocated, pointer->key, layout))
			return true;
	vec_each(segment, &elf->segments) {
		struct bytes data = segment->executable ? (struct bytes){0}
		                                        : elf_bytes_at(elf, segment->address);

		for (u64 at = -segment->address % word; data.data && at + word <= data.size;
		     at += word)
			if (load_sized(data.data + at, word, elf->swap) == table_address &&
			    take_base(elf, &relocated, segment->address + at, layout))
				return true;
	}
	return false;
}

static bool add_functions(struct layout layout, bool swap, struct symtab *table)
{
	size_t count_before = table->symbols.count;
	struct cursor index = cursor_over(layout.index, swap);
	u64 start = cursor_sized(&index, layout.field_size);

	for (u64 i = 0; i < layout.count; i++) {
		struct cursor record = cursor_over(
			bytes_from(layout.records, cursor_sized(&index, layout.field_size)), swap);
		u64 end = cursor_sized(&index, layout.field_size);
		u64 entry = cursor_sized(&record, layout.field_size);
		struct bytes name =
			bytes_until_nul(bytes_slice(layout.names, cursor_u32(&record), UINT16_MAX));

		if (index.overrun || record.overrun || entry != start || end < start) {
			table->symbols.count = count_before;
			return false;
		}
		if (name.size)
			vec_push(&table->symbols,
			         (struct symbol){layout.base + start, layout.base + end, name.data,
			                         (u32)name.size, RANK_TYPED + RANK_GLOBAL, false});
		start = end;
	}
	return true;
}

/* An external linker merges the table of a position-independent program into another section. */
static bool find_merged_table(const struct elf_file *elf, struct symtab *table)
{
	const struct section *section = elf_section(elf, ".data.rel.ro");
	unsigned tries = 0;

	if (!section || !section->bytes.data || !elf_section(elf, ".go.buildinfo"))
		return false;
	for (u64 at = 0; at + sizeof(u32) <= section->bytes.size && tries < MOST_FALSE_HEADERS;
	     at += word_size(elf)) {
		u32 magic = load_u32(section->bytes.data + at, elf->swap);
		struct layout layout;

		if ((magic != MAGIC_GO_1_18 && magic != MAGIC_GO_1_20) ||
		    !read_layout(bytes_from(section->bytes, at), elf->swap, &layout))
			continue;
		if (find_base(elf, section->address + at, &layout))
			return add_functions(layout, elf->swap, table);
		tries++;
	}
	return false;
}

bool gopclntab_add(const struct elf_file *elf, struct symtab *table, struct error *damage)
{
	const struct section *section = elf_section(elf, ".gopclntab");
	struct layout layout;

	if (!section)
		section = elf_section(elf, ".data.rel.ro.gopclntab");
	if (!section)
		return find_merged_table(elf, table);
	if (!section->bytes.size)
		return false;
	if (!read_layout(section->bytes, elf->swap, &layout))
		return FAIL(damage, "its .gopclntab is corrupt, or from a Go that is too new");
	if (layout.lacks_base && !find_base(elf, section->address, &layout))
		return FAIL(damage, "nothing shows where the functions of its .gopclntab start");
	return add_functions(layout, elf->swap, table) || FAIL(damage, "its .gopclntab is corrupt");
}
