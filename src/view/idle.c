#include "view/idle.h"

#include "base/event_name.h"
#include "base/weight.h"

#define MOST_JITTER_NS 1e6

static bool has_time(const struct view_sample *sample)
{
	return sample->time && sample->time < FIRST_MADE_UP_TIME;
}

bool view_weighs_cycles(const struct view *view)
{
	return view->unit == UNIT_EVENTS && !view->weight_name && view->event &&
	       event_names_match(view->event, "cycles");
}

static int compare_rates(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

/* The median from one sample of a thread to its next; 0 if no thread has two. */
static double usual_rate(const struct view *view)
{
	SCOPED(vec) keyed_vec order = samples_by_thread(view);
	SCOPED(vec) VEC(double) rates = {0};

	for (size_t i = 1; i < order.count; i++) {
		const struct view_sample *before = &view->samples.items[order.items[i - 1].value];
		const struct view_sample *sample = &view->samples.items[order.items[i].value];

		if (order.items[i].key == order.items[i - 1].key && sample->time > before->time)
			vec_push(&rates,
			         (double)sample->weight / (double)(sample->time - before->time));
	}
	vec_sort(&rates, compare_rates);
	return rates.count ? rates.items[rates.count / 2] : 0;
}

struct time_axis time_axis_of(const struct view *view)
{
	struct time_axis axis = {0};

	if (view->decimals || !view_has(view, HAS_TIMES))
		return axis;
	if (view->unit == UNIT_NANOSECONDS)
		axis.weight_per_nanosecond = 1;
	else if (view_weighs_cycles(view))
		axis.weight_per_nanosecond = usual_rate(view);
	axis.exists = axis.weight_per_nanosecond > 0;
	vec_each(sample, &view->samples) {
		if (!axis.start && has_time(sample))
			axis.start = sample->time;
		axis.length = MAX(axis.length, sample_end(&axis, sample));
	}
	return axis;
}

static u64 sample_start(const struct time_axis *axis, const struct view_sample *sample)
{
	return rounded_weight((double)(sample->time - axis->start) * axis->weight_per_nanosecond);
}

u64 sample_end(const struct time_axis *axis, const struct view_sample *sample)
{
	if (!axis->exists || !has_time(sample))
		return 0;
	return saturating_add(sample_start(axis, sample), sample->weight);
}

u64 idle_before(const struct time_axis *axis, const struct view_sample *sample, u64 busy_until)
{
	if (!axis->exists || !has_time(sample))
		return 0;
	u64 start = sample_start(axis, sample);
	u64 jitter = MIN(sample->weight / 2,
	                 rounded_weight(MOST_JITTER_NS * axis->weight_per_nanosecond));

	return start > saturating_add(busy_until, jitter) ? start - busy_until : 0;
}
