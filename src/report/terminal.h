/* How text output may look where it is going. */
#pragma once

#include "names/short_name.h"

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

/* Likewise, for a function. `module` follows it if it is not null, and is the first to be cut. */
static inline void add_function_line(struct text *out, const struct terminal *terminal, size_t used,
                                     const char *name, const char *module)
{
	size_t room = MAX(terminal->width, used + 16) - used;
	size_t module_width = module ? text_width(bytes_of(module)) + strlen("  ()") : 0;
	size_t name_room = room - MIN(room, module_width);
	SCOPED(text) struct text line = {0};

	if (terminal->width != SIZE_MAX)
		name_room = MAX(name_room, own_name_width(name));
	add_fitted_name(&line, name, name_room);
	if (module)
		text_format(&line, "  (%s)", module);
	add_fitted_line(out, terminal, used, text_string(&line));
}
