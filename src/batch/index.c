#include "batch/index.h"

#include "base/lines.h"

#define PAGE_START "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>"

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
	for (size_t i = 0; i < manifest->entries.count && writer_drain(writer); i++)
		text_add(out, manifest->entries.items[order[i]].index_row);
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
