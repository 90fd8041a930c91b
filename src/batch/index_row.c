#include "batch/index_row.h"

#include <ctype.h>

#include "base/lines.h"
#include "graph/picture.h"

static void add_cell(struct text *out, const json_t *entry, const char *key)
{
	text_add(out, "<td>");
	add_xml(out, bytes_of(entry_string(entry, key)));
}

/* Such as "svg" or "top.json". */
static const char *format_suffix(const char *name)
{
	const char *dot = strrchr(name, '.');

	if (dot && (ends_with(name, ".json") || ends_with(name, ".gz") ||
	            ends_with(name, ".timeline.svg")))
		dot = memrchr(name, '.', (size_t)(dot - name));
	return dot ? dot + 1 : name;
}

static void add_link(struct text *out, const char *path)
{
	text_add(out, " <a href=\"./");
	for (const char *at = path; *at; at++) {
		if (isalnum((u8)*at) || strchr("/.-_", *at))
			text_add_char(out, *at);
		else
			text_format(out, "%%%02X", (u8)*at);
	}
	text_add(out, "\">");
	add_xml(out, bytes_of(format_suffix(path_base(path))));
	text_add(out, "</a>");
}

void add_index_row(struct text *out, const json_t *entry)
{
	const json_t *outputs = json_object_get(entry, "outputs");
	bool failed = entry_has_failed(entry);

	text_add(out, failed ? "<tr class=\"failed\">" : "<tr>");
	add_cell(out, entry, "path");
	text_add(out, "<td>");
	for (size_t k = 0; k < json_array_size(outputs); k++)
		if (json_is_string(json_array_get(outputs, k)))
			add_link(out, json_string_value(json_array_get(outputs, k)));
	add_cell(out, entry, "status");
	add_cell(out, entry, "host");
	add_cell(out, entry, "time");
	text_format(out, "<td>%lld", json_integer_value(json_object_get(entry, "samples")));
	add_cell(out, entry, failed ? "message" : "health");
	add_cell(out, entry, "widest");
	text_add_char(out, '\n');
}
