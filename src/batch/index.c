#include "batch/index.h"

#include "base/lines.h"
#include "graph/document.h"
#include "graph/picture.h"

static const u8 script[] = {
#include "graph/viewer/index.js.inc"
};

struct summary {
	size_t marked[MARK_COUNT];
	size_t timed; /* inputs whose CPU time is known */
	struct interner hosts;
	u64 samples;
	double cpu_seconds;
	bool is_cpu_estimated;
};

static void summary_release(struct summary *summary)
{
	interner_release(&summary->hosts);
}

static void summarize(const struct manifest *manifest, struct summary *summary)
{
	vec_each(entry, &manifest->entries) {
		const struct index_row *row = &entry->index_row;

		summary->marked[row->mark]++;
		if (*row->host)
			intern(&summary->hosts, bytes_of(row->host));
		summary->samples = saturating_add(summary->samples, row->samples);
		summary->timed += row->cpu_seconds > 0;
		summary->cpu_seconds += row->cpu_seconds;
		summary->is_cpu_estimated |= row->is_cpu_estimated;
	}
}

static void add_summary(struct text *out, const struct manifest *manifest)
{
	SCOPED(summary) struct summary summary = {0};

	summarize(manifest, &summary);
	text_add(out, "<p id=\"summary\">");
	add_counted(out, summary.samples, "sample");
	if (summary.hosts.strings.count) {
		text_add(out, " from ");
		add_counted(out, summary.hosts.strings.count, "host");
	}
	if (summary.timed) {
		text_add(out, "; ");
		add_cpu_time(out, summary.cpu_seconds, summary.is_cpu_estimated);
		text_add(out, " of CPU time");
	}
	if (summary.timed &&
	    summary.timed + summary.marked[MARK_FAILED] < manifest->entries.count) {
		text_add(out, " in the ");
		add_counted(out, summary.timed, "capture");
		text_add(out, " for which it is known");
	}
	text_add(out, ".</p>\n<div id=\"controls\">");
	for (enum index_mark mark = 0; mark < MARK_COUNT; mark++) {
		if (!summary.marked[mark])
			continue;
		text_format(out, "<button disabled class=\"%s\">", index_mark_name(mark));
		text_add_grouped(out, summary.marked[mark]);
		text_format(out, " %s</button> ", index_mark_name(mark));
	}
	text_add(out, "</div>\n");
}

/* Ends in a slash, unless it is empty. */
static struct bytes common_folder(const struct interner *paths, const u32 *order)
{
	if (!paths->strings.count)
		return bytes_of("");
	const char *first = interned(paths, order[0]);
	const char *last = interned(paths, order[paths->strings.count - 1]);
	size_t length = 0;

	for (size_t i = 0; first[i] && first[i] == last[i]; i++)
		if (first[i] == '/' && first[i + 1])
			length = i + 1;
	return bytes_slice(bytes_of(first), 0, length);
}

static void add_row(struct text *out, const char *path, size_t folder_length,
                    const struct index_row *row)
{
	text_format(out, "<tr class=\"%s\"><td", index_mark_name(row->mark));
	add_attribute(out, "title", path);
	text_add_char(out, '>');
	add_xml(out, bytes_of(path + folder_length));
	text_add(out, row->cells);
	text_add_char(out, '\n');
}

void write_index(const struct manifest *manifest, struct writer *writer)
{
	SCOPED(memory) u32 *order = sorted_paths(&manifest->paths);
	struct bytes folder = common_folder(&manifest->paths, order);
	struct text *out = &writer->text;

	text_format(out, DOCUMENT_START "%zu captures", manifest->entries.count);
	add_document_head(out, (struct bytes){script, sizeof(script)});
	text_add(out, "<h1>");
	add_counted(out, manifest->entries.count, "capture");
	if (folder.size) {
		text_add(out, " <small>under ");
		add_xml(out, folder);
		text_add(out, "</small>");
	}
	text_add(out, "</h1>\n");
	add_summary(out, manifest);
	if (manifest->passed_over.count)
		text_format(out,
		            "<p class=\"faint\">Passed over: %zu other file%s, listed in <a "
		            "href=\"./manifest.json\"><code>manifest.json</code></a>.</p>\n",
		            manifest->passed_over.count, plural(manifest->passed_over.count));
	text_add(out, "<table id=\"captures\"><thead><tr><th>Capture<th>Results<th>State<th>Host"
	              "<th>Time<th>Samples<th>CPU time<th>Widest function<th>Health<tbody>\n");
	for (size_t i = 0; i < manifest->entries.count && writer_drain(writer); i++)
		add_row(out, interned(&manifest->paths, order[i]), folder.size,
		        &manifest->entries.items[order[i]].index_row);
	text_add(out, "</table></html>\n");
}

bool is_index_page(struct bytes page)
{
	struct bytes rest = bytes_from(page, strlen(DOCUMENT_START));
	u64 count;

	return bytes_start_with(page, DOCUMENT_START) && take_decimal(&rest, &count) &&
	       bytes_start_with(rest, " captures</title>");
}
