/* How text output may look where it is going. */
#pragma once

#include "base/text.h"

struct terminal {
	size_t width; /* SIZE_MAX in a file or pipe, where nothing is cut */
	bool has_color;
};

enum tone { TONE_PLAIN, TONE_HEADING, TONE_FAINT, TONE_WARM, TONE_HOT };

/* Until the next call. */
static inline void set_tone(struct text *out, const struct terminal *terminal, enum tone tone)
{
	static const char *const codes[] = {"\033[0m", "\033[0;1m", "\033[0;2m", "\033[0;33m",
	                                    "\033[0;1;31m"};

	if (terminal->has_color)
		text_add(out, codes[tone]);
}

static inline enum tone tone_of_share(double share)
{
	if (share >= 0.1)
		return TONE_HOT;
	return share >= 0.02 ? TONE_WARM : TONE_PLAIN;
}

/* The rest of a line of which `used` columns are taken. */
static inline void add_fitted_line(struct text *out, const struct terminal *terminal, size_t used,
                                   const char *string)
{
	text_add_shortened(out, string, MAX(terminal->width, used + 16) - used);
	set_tone(out, terminal, TONE_PLAIN);
	text_add_char(out, '\n');
}
