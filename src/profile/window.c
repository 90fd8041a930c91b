#include "profile/window.h"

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

	*point = (struct time_point){!text.size             ? TIME_OPEN
	                             : *copy == '@'         ? TIME_CAPTURE_CLOCK
	                             : ends_with(copy, "%") ? TIME_PERCENT
	                                                    : TIME_ELAPSED};
	if (!text.size || strchr(copy, ':'))
		return !text.size || parse_wall_clock(copy, point);
	text = bytes_from(text, *copy == '@');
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

struct window profile_span(const struct profile *profile)
{
	struct window span = {0};

	vec_each(source, &profile->sources) {
		if (source->first_time)
			span = (struct window){span.from ? MIN(span.from, source->first_time)
			                                 : source->first_time,
			                       MAX(span.to, source->last_time)};
	}
	return span;
}

static bool resolve_point(struct time_point point, const struct profile *profile, u64 if_open,
                          u64 *time, struct error *error)
{
	const struct source *source = profile->sources.items;
	struct window span = profile_span(profile);
	u64 wall = point.nanoseconds;

	if (point.base < TIME_OF_DAY) {
		u64 part = point.base == TIME_PERCENT
		                   ? (u64)MIN((double)(span.to - span.from) *
		                                      share_of(wall, 100 * NS_PER_SECOND),
		                              0x1p62)
		                   : wall;

		*time = point.base == TIME_OPEN            ? if_open
		        : point.base == TIME_CAPTURE_CLOCK ? wall
		                                           : saturating_add(span.from, part);
		return true;
	}
	if (!source->wall_clock)
		return FAIL(error, "has no wall-clock reference, so --time must count from its "
		                   "first sample; perf record -k mono adds one");
	/* A time of day is the one nearest to the capture. */
	u64 middle = source->wall_clock + (span.to - span.from) / 2;

	if (point.base == TIME_OF_DAY)
		wall = middle - DAY / 2 + (wall % DAY + DAY - (middle - DAY / 2) % DAY) % DAY;
	*time = wall < source->wall_clock
	                ? source->first_time - MIN(source->wall_clock - wall, source->first_time)
	                : saturating_add(source->first_time, wall - source->wall_clock);
	return true;
}

bool time_range_resolve(const struct time_range *range, const struct profile *profile,
                        struct window *window, struct error *error)
{
	struct window span = profile_span(profile);

	if (!span.from)
		return FAIL(error, "has no times, so --time cannot apply");
	if (!resolve_point(range->from, profile, span.from, &window->from, error) ||
	    !resolve_point(range->to, profile, FIRST_FAKE_TIME - 1, &window->to, error))
		return false;
	/* The end is left out, so that ranges which meet share no sample; but 100% is all. */
	bool is_whole = range->to.base == TIME_OPEN ||
	                (range->to.base == TIME_PERCENT && window->to >= span.to);

	if (is_whole || window->to == window->from)
		window->to = saturating_add(window->to, 1);
	if (window->from > window->to || window->from > span.to || window->to <= span.from)
		return FAIL(error,
		            "--time lies outside the capture, whose range is 0,%.3f (@%.6f,@%.6f)",
		            (double)(span.to - span.from) / NS_PER_SECOND,
		            (double)span.from / NS_PER_SECOND, (double)span.to / NS_PER_SECOND);
	return true;
}

static u64 overlap(struct window a, struct window b)
{
	return MIN(a.to, b.to) > MAX(a.from, b.from) ? MIN(a.to, b.to) - MAX(a.from, b.from) : 0;
}

void profile_keep_window(struct profile *profile, struct window window, bool inside)
{
	struct tree *tree = &profile->tree;
	size_t kept = 0;

	memset(tree->own.items, 0, tree->own.count * sizeof(struct amount));
	vec_each(moment, &profile->moments) {
		bool is_wait = profile->unit == UNIT_NANOSECONDS &&
		               profile->frames.items[tree->nodes.items[moment->node].item].kind ==
		                       FRAME_WAIT;
		bool is_inside = moment->time >= window.from && moment->time < window.to;

		if (is_wait) {
			u64 part = overlap(window, (struct window){moment->time,
			                                           saturating_add(moment->time,
			                                                          moment->weight)});

			moment->weight = inside ? part : moment->weight - part;
		}
		if (is_wait ? !moment->weight : is_inside != inside)
			continue;
		moment->time = inside ? MAX(moment->time, window.from) : moment->time;
		amount_add(&tree->own.items[moment->node], (struct amount){moment->weight, 1});
		profile->moments.items[kept++] = *moment;
	}
	profile->moments.count = kept;
	vec_each(source, &profile->sources) {
		struct window own = {source->first_time, source->last_time};

		source->excluded_time =
			inside ? own.to - own.from - overlap(window, own) : overlap(window, own);
	}
}
