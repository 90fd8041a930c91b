#include "symbols/gopclntab.h"

#include "base/cursor.h"

#define MAGIC_GO_1_2 0xfffffffb
#define MAGIC_GO_1_16 0xfffffffa
#define MAGIC_GO_1_18 0xfffffff0
#define MAGIC_GO_1_20 0xfffffff1

/* The index holds (entry, offset of the function's record) pairs and then the end of the last. */
struct layout {
	u64 count, base;
	size_t field_size;
	struct bytes index, records, names;
};

static bool read_layout(struct bytes section, bool swap, u64 text, struct layout *layout)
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
		u64 stated = cursor_sized(&cursor, word);

		layout->base = stated ? stated : text;
	}
	layout->names = bytes_from(section, cursor_sized(&cursor, word));
	cursor_take(&cursor, 3 * word); /* units, files, pc tables */
	layout->index = layout->records = bytes_from(section, cursor_sized(&cursor, word));
	return !cursor.overrun;
}

/* `text` is the address of the first function, for a table that leaves it to the loader. */
static bool gopclntab_parse(struct bytes section, bool swap, u64 text, struct symtab *table)
{
	struct layout layout;
	size_t count_before = table->symbols.count;

	if (!read_layout(section, swap, text, &layout))
		return false;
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

bool gopclntab_add(const struct elf_file *elf, struct symtab *table, struct error *damage)
{
	const struct section *section = elf_section(elf, ".gopclntab");
	const struct section *text = elf_section(elf, ".text");

	if (!section)
		section = elf_section(elf, ".data.rel.ro.gopclntab");
	if (!section || !text || !section->bytes.size)
		return false;
	return gopclntab_parse(section->bytes, elf->swap, text->address, table) ||
	       FAIL(damage, "its .gopclntab is corrupt, or from a Go that is too new");
}
