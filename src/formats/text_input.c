#include "formats/text_input.h"

#include <inttypes.h>

#include "input/text_encoding.h"

#define SHOWN_BYTES 120

struct bytes text_as_lines(struct bytes bytes, struct text *storage)
{
	struct bytes text = text_as_utf8(bytes, storage);
	bool has_only_carriage_returns = text.size && !memchr(text.data, '\n', text.size - 1) &&
	                                 memchr(text.data, '\r', text.size);

	if (!has_only_carriage_returns)
		return text;
	if (!storage->count) {
		text_add_bytes(storage, text);
		text = text_bytes(storage);
	}
	text_replace(storage, 0, '\r', '\n');
	return text;
}

void bad_lines_add(struct bad_lines *bad, u64 number, struct bytes line)
{
	if (!bad->count || number < bad->first_number) {
		bad->first_number = number;
		bad->first = line;
	}
	bad->count++;
}

void bad_lines_report(const struct bad_lines *bad, struct notes *damage)
{
	SCOPED(text) struct text shown = {0};

	if (!bad->count)
		return;
	text_add_printable(&shown, bytes_slice(bad->first, 0, SHOWN_BYTES));
	notes_add(damage, "%" PRIu64 " line%s cannot be read; the first is line %" PRIu64 ": %s%s",
	          bad->count, plural(bad->count), bad->first_number, text_string(&shown),
	          bad->first.size > SHOWN_BYTES ? "..." : "");
}
