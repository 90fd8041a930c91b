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

/* Every x86 linker lays stubs out its own way, but each stub jumps through its slot of the GOT. */
static bool x86_target(const struct elf_file *elf, const struct section *plt, u64 address,
                       struct plt_target *target)
{
	const struct section *got = elf_section(elf, ".got.plt");
	bool is_short = same_string(plt->name, ".plt.got") && bytes_start_with(plt->bytes, "\xff");
	u64 stub_size = is_short || plt->entry_size == 8 ? 8 : 16;
	u64 start = (address - plt->address) / stub_size * stub_size;
	struct bytes stub = bytes_slice(plt->bytes, start, stub_size);

	got = got ? got : elf_section(elf, ".got");
	for (size_t at = 0; at + 6 <= stub.size; at++) {
		u64 operand = (u64)(i64)(i32)load_u32(stub.data + at + 2, elf->swap);
		bool direct = stub.data[at + 1] == 0x25,
		     through_ebx = stub.data[at + 1] == 0xa3 && got;

		if (stub.data[at] != 0xff || (!direct && !through_ebx))
			continue;
		if (elf->machine == EM_X86_64)
			operand += plt->address + start + at + 6;
		else
			operand = (u32)(operand + (through_ebx ? got->address : 0));
		if (target_in_slot(elf, operand, target))
			return true;
	}
	return false;
}

/* Elsewhere stubs follow a header in the order of their relocations; the sizes must add up. */
static bool ordered_target(const struct elf_file *elf, const struct section *plt, u64 address,
                           struct plt_target *target)
{
	static const struct {
		u16 machine;
		u64 header, stub;
	} layouts[] = {{EM_AARCH64, 32, 16}, {EM_AARCH64, 32, 24}, {EM_ARM, 20, 12},
	               {EM_ARM, 32, 16},     {EM_S390, 32, 32},    {EM_RISCV, 32, 16}};
	const struct section *relocations =
		elf_section(elf, elf->machine == EM_ARM ? ".rel.plt" : ".rela.plt");
	struct relocation relocation;

	if (!relocations || !relocations->entry_size || !same_string(plt->name, ".plt"))
		return false;
	for (size_t i = 0; i < COUNT_OF(layouts); i++) {
		u64 count = relocations->size / relocations->entry_size,
		    offset = address - plt->address;

		if (layouts[i].machine != elf->machine || offset < layouts[i].header ||
		    plt->size != layouts[i].header + count * layouts[i].stub)
			continue;
		u64 number = (offset - layouts[i].header) / layouts[i].stub;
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
	if (elf->machine == EM_X86_64 || elf->machine == EM_386)
		return x86_target(elf, plt, address, target);
	return ordered_target(elf, plt, address, target);
}
