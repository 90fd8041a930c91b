#include "batch/index_row.h"

#include <ctype.h>

#include "analysis/diagnosis.h"
#include "base/lines.h"
#include "graph/picture.h"
#include "view/quantity.h"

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

const char *index_mark_name(enum index_mark mark)
{
	static const char *const names[MARK_COUNT] = {"ok", "unhealthy", "recovered", "failed"};

	return names[mark];
}

/* Not from the status alone: an input that is up to date is "skipped", whatever it was before. */
static enum index_mark mark_of(const json_t *entry)
{
	const json_t *healthy = json_object_get(entry, "healthy");
	const char *health = entry_string(entry, "health");

	if (entry_has_failed(entry))
		return MARK_FAILED;
	if (same_string(entry_string(entry, "status"), "recovered") ||
	    ends_with(health, RECOVERED_IN_WORDS))
		return MARK_RECOVERED;
	if (healthy)
		return json_is_true(healthy) ? MARK_GOOD : MARK_UNHEALTHY;
	/* An older manifest says only whether --strict would object. */
	return json_is_true(json_object_get(entry, "objection")) ? MARK_UNHEALTHY : MARK_GOOD;
}

void add_cpu_time(struct text *out, double seconds, bool is_estimate)
{
	if (is_estimate)
		text_add(out, "≈ ");
	add_duration(out, seconds * NS_PER_SECOND);
}

static void add_amounts(struct text *out, const struct index_row *row)
{
	text_add(out, "<td>");
	if (row->samples)
		text_add_grouped(out, row->samples);
	if (row->cpu_seconds > 0) {
		text_format(out, "<td data-value=\"%.12g\">", row->cpu_seconds);
		add_cpu_time(out, row->cpu_seconds, row->is_cpu_estimated);
	} else {
		text_add(out, "<td>");
	}
}

struct index_row index_row_of(const json_t *entry)
{
	const json_t *outputs = json_object_get(entry, "outputs");
	const json_t *estimate = json_object_get(entry, "estimated_cpu_seconds");
	const json_t *cpu_time = estimate ? estimate : json_object_get(entry, "cpu_seconds");
	struct index_row row = {
		.host = string_copy(bytes_of(entry_string(entry, "host"))),
		.mark = mark_of(entry),
		.samples = (u64)MAX(json_integer_value(json_object_get(entry, "samples")), 0),
		.cpu_seconds = MAX(json_number_value(cpu_time), 0),
		.is_cpu_estimated = estimate,
	};
	SCOPED(text) struct text cells = {0};

	text_add(&cells, "<td>");
	for (size_t k = 0; k < json_array_size(outputs); k++)
		if (json_is_string(json_array_get(outputs, k)))
			add_link(&cells, json_string_value(json_array_get(outputs, k)));
	text_format(&cells, "<td data-value=\"%d\">%s", row.mark, index_mark_name(row.mark));
	add_cell(&cells, entry, "host");
	add_cell(&cells, entry, "time");
	add_amounts(&cells, &row);
	add_cell(&cells, entry, "widest");
	add_cell(&cells, entry, row.mark == MARK_FAILED ? "message" : "health");
	row.cells = string_copy(text_bytes(&cells));
	return row;
}

void index_row_release(struct index_row *row)
{
	free(row->cells);
	free(row->host);
}
