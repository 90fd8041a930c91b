#include "report/listing.h"

#include <inttypes.h>

#include "report/json.h"
#include "report/quantity.h"

#define CONTEXT 3
#define SHORTEST_FOLD 6
#define GUTTER 18
#define LONGEST_SOURCE_LINE (4 * KIB)

static void add_source_text(struct source_files *sources, const struct annotated *row,
                            struct text *line)
{
	SCOPED(text) struct text code = {0};

	text_add_bytes(&code, trim(bytes_slice(source_files_line(sources, row->file, row->line), 0,
	                                       LONGEST_SOURCE_LINE)));
	text_replace(&code, 0, '\t', ' ');
	text_add(line, code.count ? "  " : "");
	text_add_printable(line, text_bytes(&code));
}

static void add_source_line(struct source_files *sources, const struct annotated *row,
                            const struct terminal *terminal, struct text *out)
{
	SCOPED(text) struct text line = {0};

	text_format(&line, "%s:%u", path_base(row->file), row->line);
	if (row->inlined)
		text_format(&line, " (inlined %s)", row->inlined);
	add_source_text(sources, row, &line);
	set_tone(out, terminal, TONE_FAINT);
	text_format(out, "%*s", GUTTER, "");
	add_fitted_line(out, terminal, GUTTER, text_string(&line));
}

static void add_share(struct text *out, struct amount part, struct amount whole)
{
	if (part.samples)
		text_format(out, "%7.2f%%", 100 * share_of(part.weight, whole.weight));
	else
		text_format(out, "%8s", "");
}

static void add_instruction(const struct annotation *annotation, const struct annotated *row,
                            const struct terminal *terminal, struct text *out)
{
	SCOPED(text) struct text line = {0};

	set_tone(out, terminal, tone_of_share(share_of(row->self.weight, annotation->self.weight)));
	add_share(out, row->self, annotation->self);
	add_share(out, row->calls, annotation->calls);
	text_format(&line, row->target ? "%8" PRIx64 ":  %s <%s>" : "%8" PRIx64 ":  %s",
	            row->address, row->text, row->target);
	text_add(out, "  ");
	add_fitted_line(out, terminal, GUTTER, text_string(&line));
}

/* How many rows from `at` on are to be folded away. */
static size_t cold_stretch(const struct annotation *annotation, size_t at, size_t last_hot)
{
	size_t end = at;

	while (end < annotation->instructions.count &&
	       amount_is_empty(annotation->instructions.items[end].self) &&
	       amount_is_empty(annotation->instructions.items[end].calls))
		end++;
	size_t kept = end < annotation->instructions.count ? CONTEXT : 0;

	return (last_hot == SIZE_MAX ? at == 0 : at == last_hot + CONTEXT + 1) &&
	                       end - at >= SHORTEST_FOLD + kept
	               ? end - at - kept
	               : 0;
}

void write_listing_text(const struct annotation *annotation, const struct profile *profile,
                        const struct source_places *places, const struct terminal *terminal,
                        struct writer *writer)
{
	SCOPED(source_files)
	struct source_files sources = {&places->folders, annotation->source_access};
	const struct annotated *shown_line = NULL;
	struct text *out = &writer->text;
	u64 total = profile_total(profile).weight;

	set_tone(out, terminal, TONE_HEADING);
	text_format(out, "%s in %s", annotation->name, annotation->module);
	add_fitted_line(out, terminal, 0, "");
	text_format(out,
	            "self: %.2f%% of the profile, %" PRIu64
	            " sample%s; in its calls: %.2f%%, %" PRIu64 " sample%s\n\n%8s%8s\n",
	            100 * share_of(annotation->self.weight, total), annotation->self.samples,
	            plural(annotation->self.samples),
	            100 * share_of(annotation->calls.weight, total), annotation->calls.samples,
	            plural(annotation->calls.samples), "of self", "calls");
	for (size_t i = 0, last_hot = SIZE_MAX;
	     i < annotation->instructions.count && writer_drain(writer); i++) {
		const struct annotated *row = &annotation->instructions.items[i];
		size_t cold = i == 0 || i == last_hot + CONTEXT + 1
		                      ? cold_stretch(annotation, i, last_hot)
		                      : 0;

		if (cold) {
			text_format(out, "%*s... %zu instructions with no samples\n", GUTTER, "",
			            cold);
			i += cold - 1;
			shown_line = NULL;
			continue;
		}
		if (row->file &&
		    (!shown_line || shown_line->file != row->file || shown_line->line != row->line))
			add_source_line(&sources, shown_line = row, terminal, out);
		add_instruction(annotation, row, terminal, out);
		last_hot = row->self.samples || row->calls.samples ? i : last_hot;
	}
	if (sources.files.count && !sources.found_count)
		text_add(out, "\nTo see the source, give its folder to --source-dir.\n");
}

void write_listing_json(const struct annotation *annotation, struct writer *writer)
{
	json_t *rows = json_array();

	vec_each(row, &annotation->instructions) {
		SCOPED(memory) char *address = string_format("0x%" PRIx64, row->address);

		json_array_append_new(
			rows, json_pack("{ss ss ss? sf so so ss? so ss?}", "address", address,
		                        "text", row->text, "target", row->target, "share",
		                        share_of(row->self.weight, annotation->self.weight),
		                        "samples", json_count(row->self.samples), "call_samples",
		                        json_count(row->calls.samples), "file", row->file, "line",
		                        row->file ? json_count(row->line) : json_null(), "inlined",
		                        row->inlined));
	}
	write_json(json_pack("{si ss ss so so}", "version", JSON_VERSION, "function",
	                     annotation->name, "module", annotation->module, "samples",
	                     json_count(annotation->self.samples), "instructions", rows),
	           writer);
}
