/*
 * libdw inflates every compressed section when it opens a file, with zlib, and before elfutils
 * 0.189 not zstd at all. For libc's debug file that takes longer than reading a small capture. So
 * libdw gets a copy with only the sections in use, inflated by faster means.
 */
#include "objfile/dwarf_file.h"

#include <libdeflate.h>
#include <zstd.h>

#include "base/cursor.h"

#define COMPRESSED_WITH_ZSTD 2

/* After the null section and the one with the names. */
#define FIRST_BORROWED_SECTION 2
#define MOST_BORROWED_SECTIONS 4
#define LONGEST_SECTION_NAME 32

struct packed {
	u32 method;
	u64 size;
	struct bytes bytes;
};

static bool is_used(const char *name, enum dwarf_use use)
{
	static const char *const for_inlines[] = {"info",        "abbrev", "str",    "line_str",
	                                          "str_offsets", "addr",   "ranges", "rnglists",
	                                          "types",       "aranges"};

	if (!starts_with(name, ".debug_"))
		return false;
	name += strlen(".debug_");
	if (use == DWARF_FOR_UNWINDING)
		return same_string(name, "frame");
	for (size_t i = 0; i < COUNT_OF(for_inlines); i++)
		if (same_string(name, for_inlines[i]))
			return true;
	return use == DWARF_FOR_LINES && same_string(name, "line");
}

static bool is_compressed(const struct section *section)
{
	return section->flags & SHF_COMPRESSED || starts_with(section->name, ".zdebug");
}

static struct packed read_packed(const struct elf_file *elf, const struct section *section)
{
	struct cursor cursor = cursor_over(section->bytes, elf->swap);
	size_t word = elf->is_64_bit ? 8 : 4;
	struct packed packed = {.method = cursor_u32(&cursor)};

	cursor_take(&cursor, word - 4);
	packed.size = cursor_sized(&cursor, word);
	cursor_sized(&cursor, word); /* alignment */
	packed.bytes = cursor_take(&cursor, cursor.left);
	return packed;
}

static bool unpack(struct packed packed, u8 *to)
{
	if (packed.method == COMPRESSED_WITH_ZSTD)
		return ZSTD_decompress(to, packed.size, packed.bytes.data, packed.bytes.size) ==
		       packed.size;
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();

	if (!inflater)
		out_of_memory();
	bool ok = packed.method == ELFCOMPRESS_ZLIB && packed.bytes.size &&
	          libdeflate_zlib_decompress(inflater, packed.bytes.data, packed.bytes.size, to,
	                                     packed.size, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return ok;
}

/* Debug information shrinks to a tenth at best. */
static bool is_impossible_size(const struct elf_file *elf, u64 inflated_size)
{
	return inflated_size / 64 > elf->bytes.size + MIB;
}

u8 *dwarf_section_inflate(const struct elf_file *elf, const struct section *section, size_t *size)
{
	struct packed packed = read_packed(elf, section);

	if (is_impossible_size(elf, packed.size))
		return NULL;
	u8 *inflated = alloc_resize(NULL, packed.size + 1, 1);

	if (!unpack(packed, inflated)) {
		free(inflated);
		return NULL;
	}
	*size = packed.size;
	return inflated;
}

static u64 aligned(u64 size)
{
	return (size + 15) & ~(u64)15;
}

static void store(const struct elf_file *elf, u8 *to, size_t size, u64 value)
{
	bool big_endian = elf->bytes.data[EI_DATA] == ELFDATA2MSB;

	for (size_t i = 0; i < size; i++)
		to[big_endian ? size - 1 - i : i] = (u8)(value >> 8 * i);
}

/* An inflated section's size is only claimed, so it is capped to keep sums from wrapping. */
static u64 size_in_copy(const struct elf_file *elf, const struct section *section,
                        enum dwarf_use use)
{
	bool holds_names =
		(uintptr_t)section->name - (uintptr_t)section->bytes.data < section->bytes.size;

	if (section->flags & SHF_COMPRESSED)
		return is_used(section->name, use)
		               ? MIN(read_packed(elf, section).size, UINT64_MAX / 2)
		               : 0;
	return holds_names || is_used(section->name, use) ||
	                       starts_with(section->name, ".zdebug") ||
	                       same_string(section->name, ".gnu_debugaltlink")
	               ? section->bytes.size
	               : 0;
}

/*
 * Rewrites a section's header before libelf sees it. After gelf_update_shdr(), newer versions of
 * libelf free a pointer to where the section was.
 */
static void redirect_section(const struct elf_file *elf, const struct section *section, u8 *header,
                             u64 offset, u64 size)
{
	size_t word = elf->is_64_bit ? 8 : 4;
	/* The name and the type have four bytes; flags, address, offset and size a word each. */
	u8 *type = header + 4, *flags = type + 4;

	store(elf, type, 4, size ? section->type : SHT_NOBITS);
	store(elf, flags, word, section->flags & ~(u64)SHF_COMPRESSED);
	store(elf, flags + 2 * word, word, offset);
	store(elf, flags + 3 * word, word, size);
}

#define HEADER_FIELD(elf, name)                                                                    \
	((elf)->is_64_bit ? offsetof(Elf64_Ehdr, name) : offsetof(Elf32_Ehdr, name))

/* The copy has the file's header, then the table of sections, then those that are used. */
static bool open_inflated_copy(const struct elf_file *elf, enum dwarf_use use,
                               struct dwarf_file *file, struct error *error)
{
	size_t word = elf->is_64_bit ? 8 : 4, start = sizeof(Elf64_Ehdr);
	size_t entry_size = elf->is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
	struct cursor field =
		cursor_over(bytes_from(elf->bytes, HEADER_FIELD(elf, e_shoff)), elf->swap);
	struct bytes table = bytes_slice(elf->bytes, cursor_sized(&field, word),
	                                 elf->sections.count * entry_size);
	u64 offset = aligned(start + table.size), total = offset;

	if (elf->bytes.size < start || table.size < elf->sections.count * entry_size)
		return FAIL(error, "its section table is corrupt");
	vec_each(section, &elf->sections)
		total = saturating_add(total, aligned(size_in_copy(elf, section, use)));
	if (is_impossible_size(elf, total))
		return FAIL(error, "a compressed section claims an impossible size");
	u8 *image = file->image = alloc_resize(NULL, total, 1);

	memcpy(image, elf->bytes.data, start);
	memcpy(image + start, table.data, table.size);
	store(elf, image + HEADER_FIELD(elf, e_shoff), word, start);
	store(elf, image + HEADER_FIELD(elf, e_phnum), sizeof(u16), 0);
	for (size_t i = 1; i < elf->sections.count; i++) {
		const struct section *section = &elf->sections.items[i];
		u64 size = size_in_copy(elf, section, use);

		file->has_zdebug |= starts_with(section->name, ".zdebug");
		if (size && !(section->flags & SHF_COMPRESSED))
			memcpy(image + offset, section->bytes.data, size);
		else if (size && !unpack(read_packed(elf, section), image + offset))
			return FAIL(error, "its section %s is corrupt", section->name);
		redirect_section(elf, section, image + start + i * entry_size, offset, size);
		offset += aligned(size);
	}
	file->handle = elf_handle((struct bytes){image, total});
	return true;
}

static bool begin(struct dwarf_file *file, struct error *error)
{
	file->dwarf = dwarf_begin_elf(file->handle, DWARF_C_READ, NULL);
	return file->dwarf || FAIL(error, "%s", dwarf_errmsg(-1));
}

bool dwarf_file_open_copy(const struct elf_file *elf, enum dwarf_use use, struct dwarf_file *file,
                          struct error *error)
{
	*file = (struct dwarf_file){0};
	return open_inflated_copy(elf, use, file, error) && begin(file, error);
}

bool dwarf_file_open(const struct elf_file *elf, enum dwarf_use use, struct dwarf_file *file,
                     struct error *error)
{
	vec_each(section, &elf->sections)
		if (is_compressed(section))
			return dwarf_file_open_copy(elf, use, file, error);
	*file = (struct dwarf_file){.handle = elf_handle(elf->bytes)};
	return begin(file, error);
}

bool dwarf_file_open_again(const struct dwarf_file *first, struct dwarf_file *file)
{
	struct bytes bytes = {0};
	struct error ignored;

	*file = (struct dwarf_file){0};
	bytes.data = (const u8 *)elf_rawfile(first->handle, &bytes.size);
	if (!bytes.data || first->has_zdebug)
		return false;
	file->handle = elf_handle(bytes);
	return begin(file, &ignored);
}

/* An ELF file that has nothing but the names of its sections. */
struct empty_elf {
	Elf64_Ehdr header;
	Elf64_Shdr sections[FIRST_BORROWED_SECTION + MOST_BORROWED_SECTIONS];
	char names[1 + MOST_BORROWED_SECTIONS][LONGEST_SECTION_NAME];
};

static void write_empty_elf(const struct dwarf_section *sections, size_t count, bool swap,
                            struct empty_elf *image)
{
	u8 order = HOST_IS_BIG_ENDIAN != swap ? ELFDATA2MSB : ELFDATA2LSB;
	Elf_Data header = {.d_buf = &image->header,
	                   .d_type = ELF_T_EHDR,
	                   .d_version = EV_CURRENT,
	                   .d_size = sizeof(image->header)};
	Elf_Data table = {.d_buf = image->sections,
	                  .d_type = ELF_T_SHDR,
	                  .d_version = EV_CURRENT,
	                  .d_size = sizeof(image->sections)};

	image->header = (Elf64_Ehdr){
		.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, order, EV_CURRENT},
		.e_type = ET_REL,
		.e_version = EV_CURRENT,
		.e_shoff = offsetof(struct empty_elf, sections),
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = (u16)(FIRST_BORROWED_SECTION + count),
		.e_shstrndx = 1};
	image->sections[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
	                                  .sh_offset = offsetof(struct empty_elf, names),
	                                  .sh_size = sizeof(image->names)};
	for (size_t i = 0; i < count; i++) {
		strncpy(image->names[i + 1], sections[i].name, LONGEST_SECTION_NAME - 1);
		image->sections[FIRST_BORROWED_SECTION + i] =
			(Elf64_Shdr){.sh_name = (u32)(i + 1) * LONGEST_SECTION_NAME,
		                     .sh_type = SHT_PROGBITS,
		                     .sh_size = 1};
	}
	elf64_xlatetof(&header, &header, order);
	elf64_xlatetof(&table, &table, order);
}

/* libelf lets its user replace a section's data, so none is copied. */
bool dwarf_file_from_sections(const struct dwarf_section *sections, size_t count, bool swap,
                              struct dwarf_file *file)
{
	struct empty_elf *image = NEW(struct empty_elf);
	struct error ignored;

	write_empty_elf(sections, count, swap, image);
	*file = (struct dwarf_file){.image = (u8 *)image};
	file->handle = elf_handle((struct bytes){file->image, sizeof(*image)});
	for (size_t i = 0; i < count; i++) {
		Elf_Data *data =
			elf_getdata(elf_getscn(file->handle, FIRST_BORROWED_SECTION + i), NULL);

		if (!data)
			return false;
		data->d_buf = (void *)sections[i].bytes.data;
		data->d_size = sections[i].bytes.size;
	}
	return begin(file, &ignored);
}

void dwarf_file_release(struct dwarf_file *file)
{
	dwarf_end(file->dwarf);
	elf_end(file->handle);
	free(file->image);
	*file = (struct dwarf_file){0};
}
