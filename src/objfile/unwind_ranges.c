#include "objfile/unwind_ranges.h"

#include <dwarf.h>

#include "base/cursor.h"

/* What follows the length of the entry at that offset. */
static struct cursor entry_at(struct bytes section, u64 offset, bool swap)
{
	struct cursor rest = cursor_over(bytes_from(section, offset), swap);

	return cursor_over(cursor_take(&rest, cursor_u32(&rest)), swap);
}

/* Whether a common entry says that addresses are 32-bit distances from where they stand. */
static bool has_relative_addresses(struct cursor common)
{
	bool is_usual = cursor_u32(&common) == 0 && cursor_u8(&common) == 1;
	struct bytes letters = cursor_string(&common);

	cursor_leb128(&common, false); /* the factor of code */
	cursor_leb128(&common, true);  /* and of data */
	cursor_u8(&common);            /* the return address's register */
	struct bytes data = cursor_take(&common, cursor_leb128(&common, false));

	/* The letters for signal frames, signing keys and tagged stacks have no data. */
	while (letters.size && strchr("SBG", letters.data[letters.size - 1]))
		letters.size--;
	return is_usual && !common.overrun && bytes_start_with(letters, "z") &&
	       bytes_end_with(letters, "R") && data.size &&
	       data.data[data.size - 1] == (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

keyed_vec read_unwind_ranges(const struct elf_file *elf)
{
	const struct section *section = elf_section(elf, ".eh_frame");
	keyed_vec ranges = {0};

	/* A kernel module's would need relocating first. */
	if (!section || elf->type == ET_REL)
		return ranges;
	for (u64 offset = 0; offset < section->bytes.size;) {
		struct cursor entry = entry_at(section->bytes, offset, elf->swap);
		u64 size = entry.left, to_common = cursor_u32(&entry);
		u64 start = section->address + offset + 8 + (u64)(i64)(i32)cursor_u32(&entry);
		u32 length = cursor_u32(&entry);

		if (!size)
			break;
		if (to_common && length && !entry.overrun &&
		    has_relative_addresses(
			    entry_at(section->bytes, offset + 4 - to_common, elf->swap)))
			vec_push(&ranges, (struct keyed){start, length});
		offset += 4 + size;
	}
	keyed_sort(ranges.items, ranges.count);
	return ranges;
}

u64 unwind_range_start(const keyed_vec *ranges, u64 address)
{
	size_t low = keyed_count_up_to(ranges->items, ranges->count, address);

	if (!low || address - ranges->items[low - 1].key >= ranges->items[low - 1].value)
		return 0;
	return ranges->items[low - 1].key;
}
