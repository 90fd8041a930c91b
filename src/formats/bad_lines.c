#include "formats/bad_lines.h"

#include <inttypes.h>

void bad_lines_add(struct bad_lines *bad, u64 number, struct bytes line)
{
	if (!bad->count || number < bad->first_number) {
		bad->first_number = number;
		bad->first_size = line.size;
		memcpy(bad->first, line.data, MIN(line.size, sizeof(bad->first)));
	}
	bad->count++;
}

void bad_lines_append(struct bad_lines *bad, const struct bad_lines *block, u64 earlier_lines)
{
	if (bad->count) {
		bad->count += block->count;
	} else {
		*bad = *block;
		bad->first_number += earlier_lines;
	}
}

void bad_lines_report(const struct bad_lines *bad, struct notes *damage)
{
	SCOPED(text) struct text shown = {0};

	if (!bad->count)
		return;
	text_add_printable(&shown,
	                   (struct bytes){bad->first, MIN(bad->first_size, sizeof(bad->first))});
	notes_add(damage, "%" PRIu64 " line%s cannot be read; the first is line %" PRIu64 ": %s%s",
	          bad->count, plural(bad->count), bad->first_number, text_string(&shown),
	          bad->first_size > sizeof(bad->first) ? "..." : "");
}
