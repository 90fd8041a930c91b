#include "analysis/ratio.h"

#include "view/other_events.h"
#include "view/quantity.h"

static bool is_per_second(const struct view *view, const struct other_event *other)
{
	return view->unit == UNIT_NANOSECONDS && other->unit != UNIT_NANOSECONDS;
}

struct ratio_scale ratio_scale_of(const struct view *view, const struct other_event *other)
{
	struct view borrowed = view_of_other_event(view, other);

	return (struct ratio_scale){view_total(view), view_total(&borrowed),
	                            is_per_second(view, other) ? NS_PER_SECOND : 1,
	                            view->counts_samples};
}

bool ratio_is_trusted(const struct ratio_scale *scale, struct amount own, struct amount other)
{
	double expected = (double)scale->other.samples * share_of(own.weight, scale->own.weight);

	if (!own.weight || !scale->counts_samples)
		return own.weight > 0;
	return own.samples >= FEWEST_SAMPLES_OF_RATIO &&
	       (other.samples >= FEWEST_SAMPLES_OF_RATIO ||
	        expected >= RATIO_RANGE * FEWEST_SAMPLES_OF_RATIO);
}

void add_ratio(struct text *text, const struct ratio_scale *scale, double ratio)
{
	static const char *const prefixes[] = {"", "k", "M", "G", "T"};
	double value = ratio * scale->factor;
	size_t prefix = 0;

	for (; value >= 999.5 && prefix + 1 < COUNT_OF(prefixes); prefix++)
		value /= 1000;
	text_format(text, "%.3g%s", value, prefixes[prefix]);
}

/* Without its terms and modifiers, unless only those tell it from the second. */
static void add_event_name(struct text *text, const char *name, const char *second)
{
	if (event_names_match(name, second) || event_name_is_pattern(name))
		text_add(text, name);
	else
		text_add_bytes(text, event_base_name(name));
}

void add_ratio_name(struct text *text, const struct view *view, const struct other_event *other)
{
	const char *own = view->event ? view->event : "sample";

	if (other->unit == UNIT_SAMPLES)
		text_add(text, "samples of ");
	else if (other->unit == UNIT_NANOSECONDS && view->unit != UNIT_NANOSECONDS)
		text_add(text, "ns of ");
	add_event_name(text, other->name, own);
	text_add(text, " per ");
	if (is_per_second(view, other))
		text_add(text, "second of ");
	else if (view->unit == UNIT_SAMPLES)
		text_add(text, "sample of ");
	else if (view->weight_name)
		text_format(text, "%s of ", view->weight_name);
	add_event_name(text, own, other->name);
}

void add_ratio_summary(struct text *text, const struct view *view, const struct other_event *other)
{
	struct view borrowed = view_of_other_event(view, other);
	struct ratio_scale scale = ratio_scale_of(view, other);

	add_total(text, &borrowed, NULL);
	text_add(text, "; overall ");
	add_ratio(text, &scale, ratio_of(scale.own, scale.other));
	text_add_char(text, ' ');
	add_ratio_name(text, view, other);
}
