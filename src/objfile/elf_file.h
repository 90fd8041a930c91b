/*
 * The outline of an ELF file: its identity, segments and sections. It is read once through libelf
 * and then constant, so any thread may use it. libelf's own handles are not thread-safe: whoever
 * needs one opens their own with elf_handle().
 */
#pragma once

#include <gelf.h>

#include "arch/arch.h"
#include "base/build_id.h"
#include "base/error.h"

struct segment {
	u64 address, offset, size, alignment;
	bool executable;
};

struct section {
	const char *name;
	u32 type, link;
	u64 flags, address, size, entry_size;
	struct bytes bytes; /* empty if the file does not hold them */
	bool is_plt;
};

struct elf_file {
	struct bytes bytes;
	struct build_id id;
	const struct arch *arch;
	u16 type, machine;
	bool is_64_bit, swap;
	u64 entry;
	u64 unwind_index;   /* the address of .eh_frame_hdr, or 0 */
	u32 kernel_version; /* from a vdso's note, else 0 */
	bool has_code;      /* false for a separate debug file */
	bool has_symtab, has_dwarf;
	VEC(struct segment) segments;
	VEC(struct section) sections;
};

/* Needs elf_file_release() even if it fails. */
bool elf_file_parse(struct bytes bytes, struct elf_file *elf, struct error *error);
void elf_file_release(struct elf_file *elf);

/* Null on failure. Close it with elf_end(). */
Elf *elf_handle(struct bytes bytes);

/* Takes the build id and the kernel version from a run of notes. */
void elf_read_notes(struct elf_file *elf, struct bytes notes, u64 alignment);

const struct section *elf_section(const struct elf_file *elf, const char *name);
/* The name of its debug file, or nothing. `checksum`, if not null, gets that file's CRC. */
struct bytes elf_debug_link(const struct elf_file *elf, u32 *checksum);
/* False unless the offset lies in an executable segment. */
bool elf_address_of(const struct elf_file *elf, u64 offset, u64 *address);
/* From the address to the end of its segment; empty if the file does not hold it. */
struct bytes elf_bytes_at(const struct elf_file *elf, u64 address);
/* The section of PLT stubs that holds the address, or null. */
const struct section *elf_plt_at(const struct elf_file *elf, u64 address);

/* For the functions of its architecture. Both borrow the file. */
struct code_image elf_code_image(const struct elf_file *elf);
struct code_site elf_code_site(const struct elf_file *elf, u64 address);
