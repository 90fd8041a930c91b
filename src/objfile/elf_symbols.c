#include "objfile/elf_symbols.h"

#include "input/unwrap.h"
#include "objfile/gopclntab.h"

static u8 rank_of(const GElf_Sym *raw)
{
	unsigned binding = GELF_ST_BIND(raw->st_info);
	unsigned rank = RANK_GLOBAL;

	if (binding == STB_WEAK)
		rank = RANK_WEAK;
	else if (binding == STB_LOCAL)
		rank = RANK_LOCAL;
	return (u8)(rank + (GELF_ST_TYPE(raw->st_info) == STT_NOTYPE ? 0 : RANK_TYPED));
}

static bool names_code(const struct elf_file *elf, const GElf_Sym *raw, const u8 *name,
                       bool is_dynamic)
{
	unsigned type = GELF_ST_TYPE(raw->st_info), visibility = GELF_ST_VISIBILITY(raw->st_other);

	if (raw->st_shndx >= MIN(elf->sections.count, SHN_LORESERVE) || !*name)
		return false;
	const struct section *section = &elf->sections.items[raw->st_shndx];

	/* Only the start of a kernel module's .text is recorded. */
	if (!(section->flags & SHF_EXECINSTR) ||
	    (elf->type == ET_REL && !same_string(section->name, ".text")))
		return false;
	if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT)
		return true;
	/* An exported label without a size would stretch over the unnamed functions after it.
	 * $x and the like mark modes. */
	return type == STT_NOTYPE && (!is_dynamic || raw->st_size) && visibility != STV_HIDDEN &&
	       visibility != STV_INTERNAL && *name != '$' && !starts_with((const char *)name, ".L");
}

static void add_symbol(const struct elf_file *elf, const GElf_Sym *raw, const u8 *name,
                       struct symtab *table)
{
	const struct section *section = &elf->sections.items[raw->st_shndx];
	u64 mode_bit = GELF_ST_TYPE(raw->st_info) == STT_NOTYPE ? 0 : elf->arch->mode_bit;
	u64 start = raw->st_value & ~mode_bit;
	u64 end = raw->st_size ? saturating_add(start, raw->st_size)
	                       : saturating_add(section->address, section->size);

	/* mold names its stubs itself, in a way of its own. */
	if (!section->is_plt)
		vec_push(&table->symbols, (struct symbol){start, end, name, 0, rank_of(raw),
		                                          !raw->st_size, start != raw->st_value});
}

static bool add_section(const struct elf_file *elf, Elf *handle, size_t number,
                        struct symtab *table)
{
	const struct section *section = &elf->sections.items[number];
	Elf_Data *data = section->bytes.size ? elf_getdata(elf_getscn(handle, number), NULL) : NULL;

	if (!data || section->link >= elf->sections.count)
		return false;
	struct bytes strings = elf->sections.items[section->link].bytes;
	size_t count = data->d_size / (elf->is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
	bool whole = true;

	if (!strings.size || strings.data[strings.size - 1] || count > INT32_MAX)
		return false;
	vec_reserve(&table->symbols, count);
	for (size_t i = 0; i < count; i++) {
		GElf_Sym raw;

		if (!gelf_getsym(data, (int)i, &raw) || raw.st_name >= strings.size)
			whole = false;
		else if (names_code(elf, &raw, strings.data + raw.st_name,
		                    section->type == SHT_DYNSYM))
			add_symbol(elf, &raw, strings.data + raw.st_name, table);
	}
	return whole;
}

static void add_tables(const struct elf_file *elf, u32 type, struct elf_symbols *symbols)
{
	for (size_t i = 0; i < elf->sections.count; i++) {
		if (elf->sections.items[i].type != type)
			continue;
		Elf *handle = elf_handle(elf->bytes);

		if (!handle || !add_section(elf, handle, i, &symbols->table))
			error_set(&symbols->damage, "its symbol table is corrupt");
		elf_end(handle);
		symbols->complete |= type == SHT_SYMTAB;
		return;
	}
}

/* .gnu_debugdata is an xz-packed ELF file with the symbols that .dynsym lacks. */
static void add_mini_debug_info(struct bytes packed, const struct spool_options *spooling,
                                struct elf_symbols *symbols)
{
	struct spool_options quiet = {.limit = spooling->limit};
	struct elf_file inner = {0};
	enum wrapping_state state;
	struct error error;

	if (kind_of(packed) == KIND_XZ &&
	    unwrap(packed, &quiet, &symbols->mini_debug_info, &state, &error) &&
	    state == WRAPPING_WHOLE &&
	    elf_file_parse(symbols->mini_debug_info.bytes, &inner, &error))
		add_tables(&inner, SHT_SYMTAB, symbols);
	else
		error_set(&symbols->damage, "its .gnu_debugdata cannot be read");
	elf_file_release(&inner);
}

void elf_symbols_load(const struct elf_file *elf, const struct spool_options *spooling,
                      struct elf_symbols *symbols)
{
	const struct section *packed = elf_section(elf, ".gnu_debugdata");

	*symbols = (struct elf_symbols){0};
	add_tables(elf, SHT_SYMTAB, symbols);
	if (!symbols->complete && packed)
		add_mini_debug_info(packed->bytes, spooling, symbols);
	if (!symbols->complete)
		symbols->complete = gopclntab_add(elf, &symbols->table, &symbols->damage);
	/* A .symtab repeats the exported names, and a table twice the size is slower to sort. */
	if (!elf->has_symtab || symbols->damage.message[0])
		add_tables(elf, SHT_DYNSYM, symbols);
	symtab_finish(&symbols->table);
}

void elf_symbols_release(struct elf_symbols *symbols)
{
	symtab_release(&symbols->table);
	blob_release(&symbols->mini_debug_info);
}
