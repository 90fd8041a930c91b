#include "view/idle.h"

#define MOST_JITTER (NS_PER_SECOND / 1000)

u64 sample_end(const struct view_sample *sample)
{
	if (!sample->time || sample->time >= FIRST_MADE_UP_TIME)
		return 0;
	return saturating_add(sample->time, sample->weight);
}

struct span time_axis(const struct view *view)
{
	struct span span = {0};

	if (view->unit != UNIT_NANOSECONDS || view->decimals || !view_has(view, HAS_TIMES))
		return span;
	vec_each(sample, &view->samples)
		if (sample_end(sample))
			span_include(&span, (struct span){sample->time, sample_end(sample)});
	return span;
}

u64 idle_before(const struct view_sample *sample, u64 busy_until)
{
	if (!sample_end(sample) || sample->time <= busy_until)
		return 0;
	u64 gap = sample->time - busy_until;

	return gap > MIN(sample->weight / 2, MOST_JITTER) ? gap : 0;
}
