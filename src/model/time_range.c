#include "model/time_range.h"

#include "base/lines.h"

#include <time.h>

#define DAY (86400 * NS_PER_SECOND)
#define LONGEST_SECONDS 1e10

/* Digit by digit: a double cannot hold a clock to the nanosecond. */
static bool take_seconds(struct bytes *rest, u64 *nanoseconds)
{
	u64 whole = 0;
	bool any = take_decimal(rest, &whole);

	*nanoseconds = whole * NS_PER_SECOND;
	if (bytes_start_with(*rest, ".")) {
		*rest = bytes_from(*rest, 1);
		for (u64 unit = NS_PER_SECOND / 10; rest->size && is_digit(rest->data[0]);
		     unit /= 10, any = true) {
			*nanoseconds += unit * (u64)(rest->data[0] - '0');
			*rest = bytes_from(*rest, 1);
		}
	}
	return any && (double)whole < LONGEST_SECONDS;
}

/* "[2026-01-31[T ]]23:59[:59.5][Z|+01:00]"; in UTC unless it says otherwise. */
static bool parse_wall_clock(const char *text, struct time_point *point)
{
	struct tm parts = {.tm_year = 70, .tm_mday = 1}, zone = {0};
	struct tm dated = parts;
	const char *after_date = strptime(text, "%Y-%m-%d", &dated);
	u64 seconds = 0;

	point->base = after_date && *after_date ? TIME_DATE : TIME_OF_DAY;
	if (point->base == TIME_DATE)
		parts = dated;
	const char *after_minutes =
		strptime(point->base == TIME_DATE ? after_date + 1 : text, "%H:%M", &parts);
	struct bytes rest = bytes_of(after_minutes ? after_minutes : "");

	if (!after_minutes || (bytes_start_with(rest, ":") &&
	                       (rest = bytes_from(rest, 1), !take_seconds(&rest, &seconds))))
		return false;
	rest = trim(rest);
	const char *end = !rest.size || bytes_equal(rest, bytes_of("UTC"))
	                          ? ""
	                          : strptime((const char *)rest.data, "%z", &zone);

	/* A day is added so that no zone can make a time of day negative. */
	point->nanoseconds = (u64)(timegm(&parts) - zone.tm_gmtoff) * NS_PER_SECOND + seconds +
	                     (point->base == TIME_OF_DAY ? DAY : 0);
	return end && !*end;
}

static bool parse_point(struct bytes text, struct time_point *point)
{
	static const struct {
		const char *suffix;
		u64 times, over;
	} units[] = {{"", 1, 1},      {"s", 1, 1},        {"%", 1, 1},
	             {"ms", 1, 1000}, {"us", 1, 1000000}, {"ns", 1, NS_PER_SECOND},
	             {"m", 60, 1},    {"min", 60, 1},     {"h", 3600, 1}};
	SCOPED(memory) char *copy = string_copy(text);

	*point = (struct time_point){TIME_OPEN};
	if (!text.size)
		return true;
	if (strchr(copy, ':'))
		return parse_wall_clock(copy, point);
	point->base = ends_with(copy, "%") ? TIME_PERCENT : TIME_ELAPSED;
	if (*copy == '@') {
		point->base = TIME_CAPTURE_CLOCK;
		text = bytes_from(text, 1);
	}
	if (!take_seconds(&text, &point->nanoseconds))
		return false;
	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (bytes_equal(text, bytes_of(units[i].suffix)))
			return !__builtin_mul_overflow(point->nanoseconds / units[i].over,
			                               units[i].times, &point->nanoseconds);
	return false;
}

bool time_range_parse(const char *text, struct time_range *range)
{
	struct bytes rest = bytes_of(text);

	if (!strchr(text, ',') || !parse_point(trim(take_until(&rest, ',')), &range->from) ||
	    !parse_point(trim(rest), &range->to))
		return false;
	return range->from.base != range->to.base || range->from.base == TIME_OF_DAY ||
	       range->from.nanoseconds <= range->to.nanoseconds;
}

static bool has_base(const struct time_range *range, enum time_base base)
{
	return range->from.base == base || range->to.base == base;
}

bool time_range_needs_end(const struct time_range *range)
{
	return has_base(range, TIME_PERCENT) || has_base(range, TIME_OF_DAY);
}

bool time_range_is_in_percent(const struct time_range *range)
{
	return has_base(range, TIME_PERCENT);
}

bool time_range_needs_wall_clock(const struct time_range *range)
{
	return has_base(range, TIME_OF_DAY) || has_base(range, TIME_DATE);
}

static u64 from_wall_clock(u64 wall, const struct source *source)
{
	if (wall < source->wall_clock)
		return source->first_time - MIN(source->wall_clock - wall, source->first_time);
	return saturating_add(source->first_time, wall - source->wall_clock);
}

/* The one nearest to the middle of the source. */
static u64 date_of(u64 time_of_day, const struct source *source)
{
	u64 earliest = source->wall_clock + (source->last_time - source->first_time) / 2 - DAY / 2;

	return earliest + (time_of_day % DAY + DAY - earliest % DAY) % DAY;
}

static u64 resolve_point(struct time_point point, const struct source *source, u64 if_open)
{
	double length = (double)(source->recording_end - source->recording_start);
	double part = length * share_of(point.nanoseconds, 100 * NS_PER_SECOND);

	switch (point.base) {
	case TIME_ELAPSED:
		return saturating_add(source->recording_start, point.nanoseconds);
	case TIME_PERCENT:
		return saturating_add(source->recording_start, (u64)MIN(part, 0x1p62));
	case TIME_CAPTURE_CLOCK:
		return point.nanoseconds;
	case TIME_OF_DAY:
		return from_wall_clock(date_of(point.nanoseconds, source), source);
	case TIME_DATE:
		return from_wall_clock(point.nanoseconds, source);
	default:
		return if_open;
	}
}

struct window time_range_window(const struct time_range *range, const struct source *source)
{
	struct window window = {resolve_point(range->from, source, source->recording_start),
	                        resolve_point(range->to, source, FIRST_MADE_UP_TIME)};
	bool is_to_the_end = range->to.base == TIME_PERCENT && window.to >= source->recording_end;

	/* 100% is all, and a wait may outlast the last sample. */
	if (is_to_the_end)
		window.to = MAX(window.to, FIRST_MADE_UP_TIME);
	/* The end is left out, so that ranges which meet share no sample. */
	if (window.to == window.from)
		window.to = saturating_add(window.to, 1);
	return window;
}
