#include "report/listing.h"

#include <inttypes.h>

#include "base/json.h"
#include "report/ratio_cells.h"
#include "view/quantity.h"

#define CONTEXT 3
#define SHORTEST_FOLD 6
#define SHARE_WIDTH 8

/* What comes before the text of a row. */
static size_t gutter_of(const struct annotation *annotation)
{
	return 2 * SHARE_WIDTH + annotation->others.count * (SHARE_WIDTH + RATIO_CELL_WIDTH) + 2;
}

static void describe_line(const struct listed_instruction *row, struct text *line)
{
	if (row->file)
		text_format(line, "%s:%u", path_base(row->file), row->line);
	else
		text_add(line, "(no line)");
	if (row->inlined)
		text_format(line, " (inlined %s)", row->inlined);
	if (row->source_text)
		text_format(line, "  %s", row->source_text);
}

static void add_source_line(const struct listed_instruction *row, size_t gutter,
                            const struct terminal *terminal, struct text *out)
{
	SCOPED(text) struct text line = {0};

	describe_line(row, &line);
	set_tone(out, terminal, TONE_FAINT);
	text_format(out, "%*s", (int)gutter, "");
	add_fitted_line(out, terminal, gutter, text_string(&line));
}

static void add_share(struct text *out, struct amount part, struct amount whole)
{
	if (part.samples)
		text_format(out, "%7.2f%%", 100 * share_of(part.weight, whole.weight));
	else
		text_format(out, "%8s", "");
}

static void add_row(const struct annotation *annotation, size_t at, const struct terminal *terminal,
                    struct text *out)
{
	const struct listed_instruction *row = &annotation->instructions.rows.items[at];
	struct instruction_samples samples = annotation->samples[at], total = annotation->total;
	SCOPED(text) struct text line = {0};

	set_tone(out, terminal, tone_of_share(share_of(samples.self.weight, total.self.weight)));
	add_share(out, samples.self, total.self);
	add_share(out, samples.calls, total.calls);
	vec_each(other, &annotation->others) {
		add_share(out, other->samples[at].self, other->total.self);
		if (samples.self.weight)
			add_ratio_cell(out, terminal, &other->scale, samples.self,
			               other->samples[at].self);
		else
			text_format(out, "%*s", RATIO_CELL_WIDTH, "");
	}
	if (annotation->is_by_line)
		describe_line(row, &line);
	else
		text_format(&line, row->target ? "%8" PRIx64 ":  %s <%s>" : "%8" PRIx64 ":  %s",
		            row->address, row->text, row->target);
	text_add(out, "  ");
	add_fitted_line(out, terminal, gutter_of(annotation), text_string(&line));
}

/* How many rows from `at` on are to be folded away. */
static size_t cold_stretch(const struct annotation *annotation, size_t at)
{
	size_t end = at, count = annotation->instructions.rows.count;

	while (end < count && !annotation_has_samples(annotation, end))
		end++;
	size_t kept = end < count ? CONTEXT : 0;

	return end - at >= SHORTEST_FOLD + kept ? end - at - kept : 0;
}

static void add_other_totals(const struct annotation *annotation, const struct view *view,
                             const struct terminal *terminal, struct text *out)
{
	add_ratio_summaries(out, view);
	for (size_t i = 0; i < annotation->others.count; i++) {
		const struct other_annotation *other = &annotation->others.items[i];

		text_format(out, "self: %.2f%% of [%zu], at a ratio of",
		            100 * share_of(other->total.self.weight, other->scale.other.weight),
		            i + 1);
		add_ratio_cell(out, terminal, &other->scale, annotation->total.self,
		               other->total.self);
		text_add_char(out, '\n');
	}
}

static void add_headings(const struct annotation *annotation, struct text *out)
{
	text_format(out, "\n%8s%8s", "of self", "calls");
	for (size_t i = 0; i < annotation->others.count; i++) {
		SCOPED(memory) char *share = string_format("of [%zu]", i + 1);

		text_format(out, "%*s%*s ", SHARE_WIDTH, share, RATIO_CELL_WIDTH - 1, "ratio");
	}
	text_add_char(out, '\n');
}

void write_listing_text(const struct annotation *annotation, const struct view *view,
                        const struct terminal *terminal, struct writer *writer)
{
	const struct listed_instruction *shown_line = NULL;
	struct text *out = &writer->text;
	u64 total = view_total(view).weight;

	set_tone(out, terminal, TONE_HEADING);
	text_format(out, "%s in %s", annotation->name, annotation->module);
	add_fitted_line(out, terminal, 0, "");
	text_format(out,
	            "self: %.2f%% of the profile, %" PRIu64
	            " sample%s; in its calls: %.2f%%, %" PRIu64 " sample%s\n",
	            100 * share_of(annotation->total.self.weight, total),
	            annotation->total.self.samples, plural(annotation->total.self.samples),
	            100 * share_of(annotation->total.calls.weight, total),
	            annotation->total.calls.samples, plural(annotation->total.calls.samples));
	add_other_totals(annotation, view, terminal, out);
	add_headings(annotation, out);
	for (size_t i = 0, next_fold = 0;
	     i < annotation->instructions.rows.count && writer_drain(writer); i++) {
		const struct listed_instruction *row = &annotation->instructions.rows.items[i];
		size_t cold = i == next_fold ? cold_stretch(annotation, i) : 0;

		if (cold) {
			text_format(out, "%*s... %zu instructions with no samples\n",
			            (int)gutter_of(annotation), "", cold);
			i += cold - 1;
			shown_line = NULL;
			continue;
		}
		if (!annotation->is_by_line && row->file &&
		    (!shown_line || shown_line->file != row->file ||
		     shown_line->line != row->line)) {
			add_source_line(row, gutter_of(annotation), terminal, out);
			shown_line = row;
		}
		add_row(annotation, i, terminal, out);
		if (annotation_has_samples(annotation, i))
			next_fold = i + CONTEXT + 1;
	}
}

static json_t *json_of_others(const struct annotation *annotation, const struct view *view,
                              size_t at)
{
	struct amount own = annotation->samples[at].self;
	json_t *list = json_array();

	for (size_t i = 0; i < annotation->others.count; i++) {
		const struct other_annotation *other = &annotation->others.items[i];
		struct amount self = other->samples[at].self;

		json_array_append_new(
			list,
			json_pack("{ss sf so so sb}", "event", view->others.items[i].name, "share",
		                  share_of(self.weight, other->total.self.weight), "samples",
		                  json_count(self.samples), "ratio", json_ratio(own, self),
		                  "few_samples", !ratio_is_trusted(&other->scale, own, self)));
	}
	return list;
}

static json_t *json_of_row(const struct annotation *annotation, const struct view *view, size_t at)
{
	const struct listed_instruction *row = &annotation->instructions.rows.items[at];
	const struct instruction_samples *samples = &annotation->samples[at];
	SCOPED(memory) char *address = string_format("0x%" PRIx64, row->address);
	json_t *object = annotation->is_by_line
	                         ? json_object()
	                         : json_pack("{ss ss ss?}", "address", address, "text", row->text,
	                                     "target", row->target);

	json_object_update_new(
		object, json_pack("{sf so so ss? so ss?}", "share",
	                          share_of(samples->self.weight, annotation->total.self.weight),
	                          "samples", json_count(samples->self.samples), "call_samples",
	                          json_count(samples->calls.samples), "file", row->file, "line",
	                          row->file ? json_count(row->line) : json_null(), "inlined",
	                          row->inlined));
	if (annotation->others.count)
		json_object_set_new(object, "with", json_of_others(annotation, view, at));
	return object;
}

void write_listing_json(const struct annotation *annotation, const struct view *view,
                        struct writer *writer)
{
	json_t *rows = json_array();
	json_t *listing = json_pack("{si ss ss so s[]}", "version", JSON_VERSION, "function",
	                            annotation->name, "module", annotation->module, "samples",
	                            json_count(annotation->total.self.samples), "instructions");

	for (size_t i = 0; i < annotation->instructions.rows.count; i++)
		json_array_append_new(rows, json_of_row(annotation, view, i));
	json_object_set_new(listing, annotation->is_by_line ? "lines" : "instructions", rows);
	if (view->others.count)
		json_object_set_new(listing, "with", json_other_events(view));
	write_json(listing, writer);
}
