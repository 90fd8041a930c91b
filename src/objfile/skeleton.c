#include "objfile/skeleton.h"

#include <dwarf.h>
#include <gelf.h>

#include "base/cursor.h"

/* libdw has inflated those that it uses. */
static struct bytes section_bytes(Elf *handle, const char *name)
{
	size_t names;

	if (elf_getshdrstrndx(handle, &names))
		return (struct bytes){0};
	for (Elf_Scn *section = NULL; (section = elf_nextscn(handle, section));) {
		GElf_Shdr header;
		const char *own = gelf_getshdr(section, &header)
		                          ? elf_strptr(handle, names, header.sh_name)
		                          : NULL;

		if (!own || *own != '.' || !same_string(own + (own[1] == 'z' ? 2 : 1), name))
			continue;
		const Elf_Data *data = elf_getdata(section, NULL);

		if (data && data->d_buf)
			return (struct bytes){data->d_buf, data->d_size};
	}
	return (struct bytes){0};
}

/* Under its name in DWARF 5, or in GNU's extension of DWARF 4. */
static Dwarf_Attribute *either(Dwarf_Die *die, unsigned name, unsigned gnu_name,
                               Dwarf_Attribute *attribute)
{
	return dwarf_attr(die, name, attribute) ? attribute : dwarf_attr(die, gnu_name, attribute);
}

/* An offset at or past the end of its section, which libdw refuses, leaves nothing. */
static struct bytes from_base(struct bytes section, Dwarf_Attribute *base)
{
	Dwarf_Word offset = 0;

	return base && dwarf_formudata(base, &offset) ? (struct bytes){0}
	                                              : bytes_from(section, offset);
}

bool skeleton_read(Dwarf_Die *root, struct skeleton *skeleton)
{
	Dwarf_Attribute attribute;
	Elf *handle = dwarf_getelf(dwarf_cu_getdwarf(root->cu));
	const char *identity = elf_getident(handle, NULL);
	Dwarf_Addr base = 0;

	*skeleton =
		(struct skeleton){.name = dwarf_formstring(either(root, DW_AT_dwo_name,
	                                                          DW_AT_GNU_dwo_name, &attribute))};
	/* Asked for the split unit too, libdw would open whatever the name leads to. */
	if (!skeleton->name || !identity ||
	    dwarf_cu_info(root->cu, NULL, NULL, NULL, NULL, &skeleton->id, &skeleton->address_size,
	                  NULL) ||
	    (skeleton->address_size != 4 && skeleton->address_size != 8))
		return false;
	skeleton->folder = dwarf_formstring(dwarf_attr(root, DW_AT_comp_dir, &attribute));
	skeleton->base_address = dwarf_lowpc(root, &base) ? 0 : base;
	skeleton->swap = (identity[EI_DATA] == ELFDATA2MSB) != HOST_IS_BIG_ENDIAN;
	skeleton->addresses =
		from_base(section_bytes(handle, "debug_addr"),
	                  either(root, DW_AT_addr_base, DW_AT_GNU_addr_base, &attribute));
	skeleton->ranges = from_base(section_bytes(handle, "debug_ranges"),
	                             dwarf_attr(root, DW_AT_GNU_ranges_base, &attribute));
	return true;
}

/* Reads an index into .debug_addr, in LEB128 if its size is 0. One that is too large counts as an
 * overrun. */
static u64 take_indexed_address(const struct skeleton *skeleton, struct cursor *cursor,
                                size_t index_size)
{
	struct cursor table = cursor_over(skeleton->addresses, skeleton->swap);

	cursor_take_array(&table,
	                  index_size ? cursor_sized(cursor, index_size)
	                             : cursor_leb128(cursor, false),
	                  skeleton->address_size);
	u64 address = cursor_sized(&table, skeleton->address_size);

	cursor->overrun |= table.overrun;
	return address;
}

static struct cursor value_of(const struct skeleton *skeleton, const Dwarf_Attribute *attribute)
{
	return cursor_over(bytes_from(skeleton->entries, (uintptr_t)attribute->valp -
	                                                         (uintptr_t)skeleton->entries.data),
	                   skeleton->swap);
}

/* False if it is no address, or corrupt. */
static bool read_address(const struct skeleton *skeleton, const Dwarf_Attribute *attribute,
                         u64 *address)
{
	struct cursor value = value_of(skeleton, attribute);

	switch (attribute->form) {
	case DW_FORM_addrx:
	case DW_FORM_GNU_addr_index:
		*address = take_indexed_address(skeleton, &value, 0);
		break;
	case DW_FORM_addrx1:
		*address = take_indexed_address(skeleton, &value, 1);
		break;
	case DW_FORM_addrx2:
		*address = take_indexed_address(skeleton, &value, 2);
		break;
	case DW_FORM_addrx4:
		*address = take_indexed_address(skeleton, &value, 4);
		break;
	default:
		return false;
	}
	return !value.overrun;
}

static bool add_dwarf_4_ranges(const struct skeleton *skeleton, u64 offset, code_range_vec *ranges)
{
	struct cursor list = cursor_over(bytes_from(skeleton->ranges, offset), skeleton->swap);
	u64 base = skeleton->base_address,
	    new_base_mark = skeleton->address_size == 8 ? UINT64_MAX : UINT32_MAX;

	for (;;) {
		u64 start = cursor_sized(&list, skeleton->address_size);
		u64 end = cursor_sized(&list, skeleton->address_size);

		if (list.overrun || (!start && !end))
			return !list.overrun;
		if (start == new_base_mark)
			base = end;
		else
			vec_push(ranges, (struct code_range){base + start, base + end});
	}
}

/* The kinds of entry that hold an address itself cannot be in a file that is never relocated. */
static bool add_dwarf_5_ranges(const struct skeleton *skeleton, u64 offset, code_range_vec *ranges)
{
	struct cursor list = cursor_over(bytes_from(skeleton->range_lists, offset), skeleton->swap);
	u64 base = skeleton->base_address;

	for (;;) {
		struct code_range range;

		switch (cursor_u8(&list)) {
		case DW_RLE_end_of_list:
			return !list.overrun;
		case DW_RLE_base_addressx:
			base = take_indexed_address(skeleton, &list, 0);
			continue;
		case DW_RLE_startx_endx:
			range.start = take_indexed_address(skeleton, &list, 0);
			range.end = take_indexed_address(skeleton, &list, 0);
			break;
		case DW_RLE_startx_length:
			range.start = take_indexed_address(skeleton, &list, 0);
			range.end = range.start + cursor_leb128(&list, false);
			break;
		case DW_RLE_offset_pair:
			range.start = base + cursor_leb128(&list, false);
			range.end = base + cursor_leb128(&list, false);
			break;
		default:
			return false;
		}
		if (list.overrun)
			return false;
		vec_push(ranges, range);
	}
}

static bool add_listed_ranges(const struct skeleton *skeleton, const Dwarf_Attribute *attribute,
                              code_range_vec *ranges)
{
	struct cursor value = value_of(skeleton, attribute);
	Dwarf_Half version;
	u8 offset_size;

	if (dwarf_cu_info(attribute->cu, &version, NULL, NULL, NULL, NULL, NULL, &offset_size))
		return false;
	if (attribute->form == DW_FORM_rnglistx) {
		/* The offsets follow the header, and are relative to its end. */
		u64 header_size = offset_size == 8 ? 20 : 12;
		struct cursor offsets =
			cursor_over(bytes_from(skeleton->range_lists, header_size), skeleton->swap);

		cursor_take_array(&offsets, cursor_leb128(&value, false), offset_size);
		u64 offset = saturating_add(header_size, cursor_sized(&offsets, offset_size));

		return !value.overrun && !offsets.overrun &&
		       add_dwarf_5_ranges(skeleton, offset, ranges);
	}
	u64 offset = cursor_sized(&value, offset_size);

	if (attribute->form != DW_FORM_sec_offset || value.overrun)
		return false;
	return version < 5 ? add_dwarf_4_ranges(skeleton, offset, ranges)
	                   : add_dwarf_5_ranges(skeleton, offset, ranges);
}

bool skeleton_ranges(const struct skeleton *skeleton, Dwarf_Die *die, code_range_vec *ranges)
{
	Dwarf_Attribute low, high, list;
	struct code_range range;
	Dwarf_Word size;

	if (dwarf_attr(die, DW_AT_ranges, &list))
		return add_listed_ranges(skeleton, &list, ranges);
	if (!dwarf_attr(die, DW_AT_low_pc, &low) || !dwarf_attr(die, DW_AT_high_pc, &high))
		return true;
	if (!read_address(skeleton, &low, &range.start))
		return false;
	if (!read_address(skeleton, &high, &range.end)) {
		if (dwarf_formudata(&high, &size))
			return false;
		range.end = range.start + size;
	}
	vec_push(ranges, range);
	return true;
}
