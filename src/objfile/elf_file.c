#include "objfile/elf_file.h"

#include "base/cursor.h"

#define MOST_SEGMENTS 1024

Elf *elf_handle(struct bytes bytes)
{
	return elf_memory((char *)bytes.data, bytes.size);
}

void elf_read_notes(struct elf_file *elf, struct bytes notes, u64 alignment)
{
	struct cursor cursor = cursor_over(notes, elf->swap);
	u64 padding = alignment == 8 ? 7 : 3;

	while (cursor.left) {
		u32 name_size = cursor_u32(&cursor), size = cursor_u32(&cursor),
		    type = cursor_u32(&cursor);
		struct bytes name = bytes_until_nul(cursor_take(&cursor, name_size));

		cursor_take(&cursor, (cursor.left - notes.size) & padding);
		struct bytes value = cursor_take(&cursor, size);

		if (cursor.overrun)
			return;
		if (type == NT_GNU_BUILD_ID && bytes_equal(name, bytes_of("GNU")) && !elf->id.size)
			elf->id = build_id_of(value);
		if (type == 0 && size == 4 && bytes_equal(name, bytes_of("Linux")))
			elf->kernel_version = load_u32(value.data, elf->swap);
		cursor_take(&cursor, (cursor.left - notes.size) & padding);
	}
}

static bool read_sections(struct elf_file *elf, Elf *handle, const GElf_Ehdr *header,
                          struct error *error)
{
	size_t count, names;

	if (elf_getshdrnum(handle, &count) || elf_getshdrstrndx(handle, &names) ||
	    (header->e_shoff && !count))
		return FAIL(error, "it is cut short, or its section table is corrupt");
	for (size_t i = 0; i < count; i++) {
		GElf_Shdr raw;

		if (!gelf_getshdr(elf_getscn(handle, i), &raw))
			return FAIL(error, "its section table is corrupt");
		struct section section = {"",          raw.sh_type, raw.sh_link,    raw.sh_flags,
		                          raw.sh_addr, raw.sh_size, raw.sh_entsize, {0}};
		GElf_Shdr table;

		if (raw.sh_type != SHT_NOBITS && bytes_hold(elf->bytes, raw.sh_offset, raw.sh_size))
			section.bytes = bytes_slice(elf->bytes, raw.sh_offset, raw.sh_size);
		if (gelf_getshdr(elf_getscn(handle, names), &table)) {
			struct bytes strings =
				bytes_slice(elf->bytes, table.sh_offset, table.sh_size);

			if (raw.sh_name < strings.size && !strings.data[strings.size - 1])
				section.name = (const char *)strings.data + raw.sh_name;
		}
		section.is_plt =
			section.flags & SHF_EXECINSTR &&
			(starts_with(section.name, ".plt") || same_string(section.name, ".iplt"));
		if (raw.sh_type == SHT_NOTE)
			elf_read_notes(elf, section.bytes, raw.sh_addralign);
		vec_push(&elf->sections, section);
	}
	return true;
}

static bool read_segments(struct elf_file *elf, Elf *handle, struct error *error)
{
	size_t count;

	if (elf_getphdrnum(handle, &count) || count > MOST_SEGMENTS)
		return FAIL(error, "its segment table is corrupt");
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr raw;

		if (!gelf_getphdr(handle, (int)i, &raw))
			return FAIL(error, "its segment table is corrupt");
		if (raw.p_type == PT_NOTE && elf->has_code)
			elf_read_notes(elf, bytes_slice(elf->bytes, raw.p_offset, raw.p_filesz),
			               raw.p_align);
		if (raw.p_type == PT_GNU_EH_FRAME)
			elf->unwind_index = raw.p_vaddr;
		if (raw.p_type == PT_LOAD)
			vec_push(&elf->segments,
			         (struct segment){raw.p_vaddr, raw.p_offset,
			                          elf->has_code ? raw.p_filesz : raw.p_memsz,
			                          raw.p_align, raw.p_flags & PF_X});
	}
	return true;
}

/* A debug file keeps addresses but not offsets. Linkers pack segments as tightly as alignment
 * allows. */
static void restore_offsets(struct elf_file *elf)
{
	u64 end = 0;

	vec_each(segment, &elf->segments) {
		segment->offset =
			end + ((segment->address - end) & (MAX(segment->alignment, 1) - 1));
		end = segment->offset + segment->size;
	}
}

static bool is_in_a_segment(const struct elf_file *elf, u64 address, u64 size)
{
	vec_each(segment, &elf->segments)
		if (size <= segment->size && address - segment->address <= segment->size - size)
			return true;
	return false;
}

/* perf inject --jit wrote no segment before version 6.0, and in 6.3 one that ends too soon. */
static void cover_code_sections(struct elf_file *elf)
{
	vec_each(section, &elf->sections)
		if (section->flags & SHF_EXECINSTR && section->bytes.size &&
		    elf->segments.count < MOST_SEGMENTS &&
		    !is_in_a_segment(elf, section->address, section->bytes.size))
			vec_push(&elf->segments,
			         (struct segment){section->address,
			                          (u64)(section->bytes.data - elf->bytes.data),
			                          section->bytes.size, 1, true});
}

static void classify(struct elf_file *elf)
{
	elf->has_code = true;
	vec_each(section, &elf->sections) {
		if (section->flags & SHF_EXECINSTR && section->type == SHT_NOBITS &&
		    same_string(section->name, ".text"))
			elf->has_code = false;
		elf->has_symtab |= section->type == SHT_SYMTAB;
		elf->has_dwarf |=
			section->bytes.size && (same_string(section->name, ".debug_info") ||
		                                same_string(section->name, ".zdebug_info"));
	}
}

static bool read_outline(struct elf_file *elf, Elf *handle, struct error *error)
{
	GElf_Ehdr header;

	if (!handle || !gelf_getehdr(handle, &header))
		return FAIL(error, "it is not an ELF file, or its header is corrupt");
	elf->type = header.e_type;
	elf->machine = header.e_machine;
	elf->arch = arch_by_elf_machine(header.e_machine);
	elf->entry = header.e_entry;
	elf->is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
	elf->swap = (header.e_ident[EI_DATA] == ELFDATA2MSB) != HOST_IS_BIG_ENDIAN;
	if (!read_sections(elf, handle, &header, error))
		return false;
	classify(elf);
	if (!read_segments(elf, handle, error))
		return false;
	if (!elf->has_code)
		restore_offsets(elf);
	else if (elf->segments.count <= 1 && elf->type == ET_DYN)
		cover_code_sections(elf);
	return true;
}

bool elf_file_parse(struct bytes bytes, struct elf_file *elf, struct error *error)
{
	Elf *handle = bytes_start_with(bytes, ELFMAG) ? elf_handle(bytes) : NULL;

	*elf = (struct elf_file){.bytes = bytes, .arch = &arch_unknown};
	bool ok = read_outline(elf, handle, error);

	elf_end(handle);
	return ok;
}

void elf_file_release(struct elf_file *elf)
{
	vec_free(&elf->segments);
	vec_free(&elf->sections);
}

const struct section *elf_section(const struct elf_file *elf, const char *name)
{
	vec_each(section, &elf->sections)
		if (same_string(section->name, name))
			return section;
	return NULL;
}

struct bytes elf_debug_link(const struct elf_file *elf, u32 *checksum)
{
	const struct section *link = elf_section(elf, ".gnu_debuglink");
	struct bytes name = link ? bytes_until_nul(link->bytes) : (struct bytes){0};

	if (!name.size || name.size + 1 + sizeof(u32) > link->bytes.size ||
	    memchr(name.data, '/', name.size))
		return (struct bytes){0};
	if (checksum)
		*checksum = load_u32(link->bytes.data + link->bytes.size - sizeof(u32), elf->swap);
	return name;
}

bool elf_address_of(const struct elf_file *elf, u64 offset, u64 *address)
{
	vec_each(segment, &elf->segments) {
		if (segment->executable && offset - segment->offset < segment->size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

struct bytes elf_bytes_at(const struct elf_file *elf, u64 address)
{
	vec_each(segment, &elf->segments)
		if (elf->has_code && address - segment->address < segment->size)
			return bytes_from(bytes_slice(elf->bytes, segment->offset, segment->size),
			                  address - segment->address);
	return (struct bytes){0};
}

const struct section *elf_plt_at(const struct elf_file *elf, u64 address)
{
	vec_each(section, &elf->sections)
		if (address - section->address < section->size && section->is_plt)
			return section;
	return NULL;
}

/* `section` may be null. */
static struct code_section as_code_section(const struct section *section)
{
	if (!section)
		return (struct code_section){0};
	return (struct code_section){section->name, section->address, section->entry_size,
	                             section->bytes};
}

static struct code_section find_code_section(const void *elf, const char *name)
{
	return as_code_section(elf_section(elf, name));
}

static struct bytes find_code_bytes(const void *elf, u64 address)
{
	return elf_bytes_at(elf, address);
}

struct code_image elf_code_image(const struct elf_file *elf)
{
	return (struct code_image){elf, elf->swap, find_code_bytes, find_code_section};
}

struct code_site elf_code_site(const struct elf_file *elf, u64 address)
{
	return (struct code_site){.image = elf_code_image(elf),
	                          .address = address,
	                          .plt = as_code_section(elf_plt_at(elf, address))};
}
