#include "objfile/plt.h"

#include "base/cursor.h"

struct relocation {
	u64 slot, symbol, addend;
};

static size_t word_size(const struct elf_file *elf)
{
	return elf->is_64_bit ? 8 : 4;
}

static bool next_relocation(const struct elf_file *elf, const struct section *section,
                            struct cursor *cursor, struct relocation *relocation)
{
	unsigned type_bits = elf->is_64_bit ? 32 : 8;

	relocation->slot = cursor_sized(cursor, word_size(elf));
	u64 info = cursor_sized(cursor, word_size(elf));

	relocation->symbol = info >> type_bits;
	relocation->addend = section->type == SHT_RELA ? cursor_sized(cursor, word_size(elf)) : 0;
	return !cursor->overrun;
}

static bool target_of(const struct elf_file *elf, const struct section *relocations,
                      const struct relocation *relocation, struct plt_target *target)
{
	*target = (struct plt_target){.resolver = relocation->addend};
	if (!relocation->symbol)
		return relocation->addend;
	if (relocations->link >= elf->sections.count)
		return false;
	const struct section *symbols = &elf->sections.items[relocations->link];
	size_t symbol_size = elf->is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
	struct cursor symbol = cursor_over(
		bytes_from(symbols->bytes, relocation->symbol * symbol_size), elf->swap);

	if (symbols->link >= elf->sections.count)
		return false;
	struct cursor strings = cursor_over(
		bytes_from(elf->sections.items[symbols->link].bytes, cursor_u32(&symbol)), false);
	struct bytes name = cursor_string(&strings);

	target->name = (const char *)name.data;
	return name.size && !strings.overrun;
}

static bool target_in_slot(const struct elf_file *elf, u64 slot, struct plt_target *target)
{
	struct relocation relocation;

	/* The stubs' own relocations come last and are few. */
	for (size_t i = elf->sections.count; i--;) {
		const struct section *section = &elf->sections.items[i];
		struct cursor cursor = cursor_over(section->bytes, elf->swap);

		if ((section->type != SHT_RELA && section->type != SHT_REL) ||
		    !(section->flags & SHF_ALLOC))
			continue;
		while (next_relocation(elf, section, &cursor, &relocation))
			if (relocation.slot == slot)
				return target_of(elf, section, &relocation, target);
	}
	return false;
}

static bool decoded_target(const struct elf_file *elf, u64 address, struct plt_target *target)
{
	struct code_site site = elf_code_site(elf, address);
	u64 slots[MOST_GOT_SLOTS];
	size_t count = elf->arch->find_got_slots(&site, slots);

	for (size_t i = 0; i < count; i++)
		if (target_in_slot(elf, slots[i], target))
			return true;
	return false;
}

/* Stubs follow a header in the order of their relocations. The layout is the one whose sizes add
 * up. */
static bool counted_target(const struct elf_file *elf, const struct section *plt, u64 address,
                           struct plt_target *target)
{
	const struct section *relocations = elf_section(elf, elf->arch->plt_relocations);
	struct relocation relocation;

	if (!relocations || !relocations->entry_size || !same_string(plt->name, ".plt"))
		return false;
	u64 count = relocations->size / relocations->entry_size, offset = address - plt->address;

	for (size_t i = 0; i < COUNT_OF(elf->arch->plt_layouts); i++) {
		struct plt_layout layout = elf->arch->plt_layouts[i];

		if (!layout.stub_bytes || offset < layout.header_bytes ||
		    plt->size != layout.header_bytes + count * layout.stub_bytes)
			continue;
		u64 number = (offset - layout.header_bytes) / layout.stub_bytes;
		struct cursor cursor = cursor_over(
			bytes_from(relocations->bytes, number * relocations->entry_size),
			elf->swap);

		return next_relocation(elf, relocations, &cursor, &relocation) &&
		       target_of(elf, relocations, &relocation, target);
	}
	return false;
}

bool plt_target_at(const struct elf_file *elf, u64 address, struct plt_target *target)
{
	const struct section *plt = elf_plt_at(elf, address);

	if (!plt)
		return false;
	if (elf->arch->find_got_slots)
		return decoded_target(elf, address, target);
	return elf->arch->plt_relocations && counted_target(elf, plt, address, target);
}
