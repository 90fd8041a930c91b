#include "view/quantity.h"

#include <time.h>

void add_duration(struct text *text, double nanoseconds)
{
	static const char *const units[] = {"ns", "µs", "ms", "s"};
	size_t unit = 0;
	unsigned decimals = 0;

	for (; unit + 1 < COUNT_OF(units) && nanoseconds >= 999.5; unit++)
		nanoseconds /= 1000;
	/* Three digits in all. */
	if (unit && nanoseconds < 9.995)
		decimals = 2;
	else if (unit && nanoseconds < 99.95)
		decimals = 1;
	text_add_fixed(text, nanoseconds, decimals);
	text_add_char(text, ' ');
	text_add(text, units[unit]);
}

const char *weight_noun(const struct view *view)
{
	if (view->weight_name)
		return view->weight_name;
	if (view->unit_name)
		return view->unit_name;
	if (view->unit == UNIT_EVENTS && view->event)
		return view->event;
	return view->unit == UNIT_UNKNOWN ? "counts" : unit_name(view->unit);
}

void add_quantity(struct text *text, const struct view *view, u64 weight, const char *noun)
{
	if (view->unit == UNIT_NANOSECONDS && !noun) {
		add_duration(text, (double)weight);
		return;
	}
	text_add_grouped(text, weight / power_of_ten(view->decimals));
	add_fraction(text, weight, view->decimals);
	if (!noun || *noun) {
		text_add_char(text, ' ');
		text_add_printable(text, bytes_of(noun ? noun : weight_noun(view)));
	}
}

void add_total(struct text *text, const struct view *view, const char *noun)
{
	struct amount total = view_total(view);

	if (view->event &&
	    (view->unit != UNIT_EVENTS || noun || view->weight_name || view->unit_name))
		text_format(text, "%s: ", view->event);
	add_quantity(text, view, total.weight, noun);
	if (view->counts_samples && view->unit != UNIT_SAMPLES) {
		text_add(text, " in ");
		text_add_grouped(text, total.samples);
		text_format(text, " sample%s", plural(total.samples));
	}
}

void add_date(struct text *text, u64 nanoseconds_since_1970)
{
	time_t seconds = (time_t)(nanoseconds_since_1970 / NS_PER_SECOND);
	struct tm parts;
	char date[64];

	if (gmtime_r(&seconds, &parts) &&
	    strftime(date, sizeof(date), "%Y-%m-%d %H:%M:%S UTC", &parts))
		text_add(text, date);
}
