#include "analysis/burst_text.h"

#include "names/short_name.h"

#define MILLISECOND (NS_PER_SECOND / 1000)

void describe_burst(const struct timeline_report *report, const struct burst *burst,
                    struct text *text)
{
	text_format(text, "%.3f s to %.3f s: ", in_seconds(burst->from), in_seconds(burst->to));
	if (burst->function != NO_ID) {
		add_fitted_name(text, frame_name(report->view, burst->function), 60);
		text_format(text, " is in %.0f%% of its samples and %.0f%% of the rest; ",
		            100 * burst->share_inside, 100 * burst->share_outside);
	}
	text_add_grouped(text, burst->samples);
	text_format(text, " samples at %.1f times the usual rate", MIN(burst->rate_ratio, 9999));
}

/* Rounded outward, so that the range holds all of the burst: its end is not part of it. */
void add_burst_command(const struct timeline_report *report, const struct burst *burst,
                       const char *command, struct text *text)
{
	text_format(text, "coldflame %s %s %.3f,%.3f %s", command, report->time_option,
	            in_seconds(burst->from / MILLISECOND * MILLISECOND),
	            in_seconds((burst->to / MILLISECOND + 1) * MILLISECOND), report->arguments);
}
