#include "report/ratio_cells.h"

void add_ratio_cell(struct text *out, const struct terminal *terminal,
                    const struct ratio_scale *scale, struct amount own, struct amount other)
{
	bool is_trusted = ratio_is_trusted(scale, own, other);
	SCOPED(text) struct text ratio = {0};

	if (own.weight)
		add_ratio(&ratio, scale, ratio_of(own, other));
	else
		text_add(&ratio, "-");
	set_tone(out, terminal, is_trusted ? TONE_PLAIN : TONE_FAINT);
	text_format(out, "%*s%c", RATIO_CELL_WIDTH - 1, text_string(&ratio),
	            is_trusted || !own.weight ? ' ' : '?');
	set_tone(out, terminal, TONE_PLAIN);
}

void add_ratio_summaries(struct text *out, const struct view *view)
{
	vec_each(other, &view->others) {
		text_format(out, "[%td] ", other - view->others.items + 1);
		add_ratio_summary(out, view, other);
		text_add_char(out, '\n');
	}
	if (view->others.count)
		text_add(out, "A ratio with ? rests on too few samples to trust.\n");
}

json_t *json_ratio(struct amount own, struct amount other)
{
	return own.weight ? json_real(ratio_of(own, other)) : json_null();
}

json_t *json_other_events(const struct view *view)
{
	json_t *events = json_array();

	vec_each(other, &view->others) {
		struct ratio_scale scale = ratio_scale_of(view, other);

		json_array_append_new(
			events, json_pack("{ss ss so so}", "event", other->name, "unit",
		                          unit_name(other->unit), "samples",
		                          view->counts_samples ? json_count(scale.other.samples)
		                                               : json_null(),
		                          "ratio", json_ratio(scale.own, scale.other)));
	}
	return events;
}
