/*
 * libdw inflates every compressed section when it opens a file, with zlib, and before elfutils
 * 0.189 not zstd at all. For libc's debug file that takes longer than reading a small capture. So
 * libdw gets a copy of the file in which only the sections in use are inflated, by faster means.
 */
#include "symbols/dwarf_file.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <unistd.h>
#include <zstd.h>

#include "base/cursor.h"

#define COMPRESSED_WITH_ZSTD 2

struct packed {
	u32 method;
	u64 size;
	struct bytes bytes;
};

static bool is_used(const char *name, enum dwarf_use use)
{
	static const char *const for_inlines[] = {"info",     "abbrev",      "str",
	                                          "line_str", "str_offsets", "addr",
	                                          "ranges",   "rnglists",    "types"};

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

/*
 * Rewrites a section's header in the copy, before libelf sees it. After gelf_update_shdr(), newer
 * versions of libelf free a pointer to where the section was.
 */
static bool redirect_section(const struct elf_file *elf, u8 *image, size_t number, u64 offset,
                             u64 size)
{
	size_t word = elf->is_64_bit ? 8 : 4;
	size_t header_size = elf->is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
	struct cursor cursor = cursor_over(elf->bytes, elf->swap);

	cursor_take(&cursor,
	            elf->is_64_bit ? offsetof(Elf64_Ehdr, e_shoff) : offsetof(Elf32_Ehdr, e_shoff));
	u64 start = saturating_add(cursor_sized(&cursor, word), number * header_size);

	if (saturating_add(start, header_size) > elf->bytes.size)
		return false;
	/* The name and the type have four bytes; flags, address, offset and size a word each. */
	u8 *type = image + start + 4, *flags = type + 4;

	store(elf, type, 4, size ? SHT_PROGBITS : SHT_NOBITS);
	store(elf, flags, word, elf->sections.items[number].flags & ~(u64)SHF_COMPRESSED);
	store(elf, flags + 2 * word, word, offset);
	store(elf, flags + 3 * word, word, size);
	return true;
}

static bool open_inflated_copy(const struct elf_file *elf, enum dwarf_use use,
                               struct dwarf_file *file, struct error *error)
{
	u64 offset = aligned(elf->bytes.size), total = offset;

	vec_each(section, &elf->sections) {
		if (section->flags & SHF_COMPRESSED && is_used(section->name, use))
			total = saturating_add(total, aligned(MIN(read_packed(elf, section).size,
			                                          UINT64_MAX / 2)));
	}
	/* Debug information shrinks to a tenth at best. */
	if (total / 64 > elf->bytes.size + MIB)
		return FAIL(error, "a compressed section claims an impossible size");
	file->image = alloc_resize(NULL, total, 1);
	memcpy(file->image, elf->bytes.data, elf->bytes.size);
	for (size_t i = 0; i < elf->sections.count; i++) {
		const struct section *section = &elf->sections.items[i];
		struct packed packed = is_used(section->name, use) ? read_packed(elf, section)
		                                                   : (struct packed){0};

		if (!(section->flags & SHF_COMPRESSED))
			continue;
		if ((packed.size && !unpack(packed, file->image + offset)) ||
		    !redirect_section(elf, file->image, i, offset, packed.size))
			return FAIL(error, "its section %s is corrupt", section->name);
		offset += aligned(packed.size);
	}
	file->handle = elf_handle((struct bytes){file->image, total});
	return true;
}

bool dwarf_file_open(const struct elf_file *elf, const char *path, enum dwarf_use use,
                     struct dwarf_file *file, struct error *error)
{
	bool has_compressed = false;

	*file = (struct dwarf_file){.fd = -1};
	vec_each(section, &elf->sections)
		has_compressed |= is_compressed(section);
	if (has_compressed) {
		if (!open_inflated_copy(elf, use, file, error))
			return false;
	} else if (path && elf_section(elf, ".debug_addr") &&
	           (file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) >= 0) {
		file->handle = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
	} else {
		file->handle = elf_handle(elf->bytes);
	}
	file->dwarf = dwarf_begin_elf(file->handle, DWARF_C_READ, NULL);
	return file->dwarf || FAIL(error, "%s", dwarf_errmsg(-1));
}

void dwarf_file_release(struct dwarf_file *file)
{
	dwarf_end(file->dwarf);
	elf_end(file->handle);
	free(file->image);
	if (file->fd >= 0)
		close(file->fd);
	*file = (struct dwarf_file){.fd = -1};
}
