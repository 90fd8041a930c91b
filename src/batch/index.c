#include "batch/index.h"

#include <ctype.h>

#include "base/lines.h"
#include "graph/picture.h"

#define PAGE_START "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>"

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

void write_index(const struct manifest *manifest, struct writer *writer)
{
	SCOPED(memory) u32 *order = sorted_paths(&manifest->paths);
	struct text *out = &writer->text;

	text_format(out,
	            PAGE_START
	            "%zu captures</title>\n"
	            "<style>:root{color-scheme:light dark;font:13px "
	            "system-ui,sans-serif}table{border-collapse:collapse}"
	            "td,th{text-align:left;padding:3px 10px;border-bottom:1px solid "
	            "#8884}.failed{background:#e8735a44}</style>\n"
	            "<table><tr><th>Capture<th>Results<th>Status<th>Host<th>Time<th>Samples<th>"
	            "Health<th>Widest function\n",
	            manifest->entries.count);
	for (size_t i = 0; i < manifest->entries.count && writer_drain(writer); i++) {
		json_t *entry = json_loads(manifest->entries.items[order[i]].text, 0, NULL);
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
		json_decref(entry);
	}
	text_add(out, "</table>");
	if (manifest->passed_over.count)
		text_format(out,
		            "<p>Passed over: %zu other file%s, listed in <a "
		            "href=\"./manifest.json\"><code>manifest.json</code></a>.",
		            manifest->passed_over.count, plural(manifest->passed_over.count));
	text_add(out, "</html>\n");
}

bool is_index_page(struct bytes page)
{
	struct bytes rest = bytes_from(page, strlen(PAGE_START));
	u64 count;

	return bytes_start_with(page, PAGE_START) && take_decimal(&rest, &count) &&
	       bytes_start_with(rest, " captures</title>");
}
