#include "objfile/unit_reader.h"

#include <elfutils/libdwelf.h>

static bool has_supplement_link(Dwarf *dwarf)
{
	const char *path;
	const void *id;

	return dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id) != 0;
}

/* Left to itself, libdw would open whatever lies at the recorded path, unchecked. */
static bool attach_supplement(struct unit_reader *reader, const struct elf_file *supplement,
                              enum dwarf_use use, struct error *error)
{
	if (!supplement)
		return FAIL(error, "the file that dwz moved part of it to is missing");
	/* A copy, since it may come from a pack that is closed before the debug file is. */
	if (!dwarf_file_open_copy(supplement, use, &reader->supplement, error))
		return false;
	if (has_supplement_link(reader->supplement.dwarf))
		return FAIL(error, "the file that dwz moved part of it to is corrupt");
	dwarf_setalt(reader->file.dwarf, reader->supplement.dwarf);
	return true;
}

bool unit_reader_open(struct unit_reader *reader, const struct elf_file *elf,
                      const struct elf_file *supplement, enum dwarf_use use, struct error *error)
{
	*reader = (struct unit_reader){0};
	return dwarf_file_open(elf, use, &reader->file, error) &&
	       (!has_supplement_link(reader->file.dwarf) ||
	        attach_supplement(reader, supplement, use, error));
}

bool unit_reader_open_again(struct unit_reader *reader, const struct unit_reader *first)
{
	*reader = (struct unit_reader){0};
	if (!dwarf_file_open_again(&first->file, &reader->file))
		return false;
	/* A file that is not a copy may have been given a link since. */
	if (!first->supplement.dwarf)
		return !has_supplement_link(reader->file.dwarf);
	if (!dwarf_file_open_again(&first->supplement, &reader->supplement))
		return false;
	dwarf_setalt(reader->file.dwarf, reader->supplement.dwarf);
	return true;
}

void unit_reader_release(struct unit_reader *reader)
{
	function_index_release(&reader->functions);
	dwarf_file_release(&reader->file);
	dwarf_file_release(&reader->supplement);
}
