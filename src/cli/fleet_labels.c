#include "cli/fleet_labels.h"

#include "base/folder.h"
#include "base/lines.h"
#include "view/quantity.h"

/* The last in a path. A time of day may follow it, as in perf record --switch-output. */
#define DATE_PATTERN                                                                               \
	".*(?<!\\d)((?:19|20)\\d\\d([-_/.]?)(?:0[1-9]|1[0-2])\\2(?:0[1-9]|[12]\\d|3[01]))"         \
	"(?:\\d{4}|\\d{6}|\\d{8})?(?!\\d)"
#define DAY_LENGTH (sizeof("2026-03-09") - 1)

static bool compile(struct pattern **pattern, const char *option, const char *source,
                    struct error *error)
{
	if (!source)
		return true;
	*pattern = pattern_create(bytes_of(source), false, error);
	return *pattern || FAIL_ABOUT(error, option);
}

bool fleet_labeller_start(struct fleet_labeller *labeller, const struct settings *settings,
                          struct error *error)
{
	*labeller = (struct fleet_labeller){
		.date = pattern_create(bytes_of(DATE_PATTERN), false, error)};
	return compile(&labeller->step, "--step", settings->step_pattern, error) &&
	       compile(&labeller->host, "--host", settings->host_pattern, error);
}

void fleet_labeller_release(struct fleet_labeller *labeller)
{
	pattern_destroy(labeller->step);
	pattern_destroy(labeller->host);
	pattern_destroy(labeller->date);
}

/* Empty if no path has it. */
static struct bytes find_in_paths(struct pattern *pattern, const struct capture_facts *facts)
{
	struct bytes group = {0};

	for (size_t i = 0; i < COUNT_OF(facts->paths) && facts->paths[i] && !group.size; i++)
		group = pattern_first_group(pattern, bytes_of(facts->paths[i]));
	return group;
}

/* However it is written, so that one day is one step. */
static void add_day(struct text *step, struct bytes date)
{
	for (size_t i = 0; i < date.size; i++) {
		if (!is_digit(date.data[i]))
			continue;
		if (step->count == strlen("2026") || step->count == strlen("2026-03"))
			text_add_char(step, '-');
		text_add_char(step, (char)date.data[i]);
	}
}

/* The last part of the path that, without the step and the suffixes, is a name of its own. */
static void guess_host(const char *path, struct bytes step, struct text *host)
{
	SCOPED(text) struct text rest = {0};
	const char *found = step.size ? memmem(path, strlen(path), step.data, step.size) : NULL;

	if (found)
		text_format(&rest, "%.*s%s", (int)(found - path), path, found + step.size);
	else
		text_add(&rest, path);
	for (struct bytes parts = text_bytes(&rest); parts.size;) {
		struct bytes part = take_until(&parts, '/'), name = take_until(&part, '.');

		while (name.size && strchr("-_", name.data[0]))
			name = bytes_from(name, 1);
		while (name.size && strchr("-_", name.data[name.size - 1]))
			name.size--;
		if (name.size && !bytes_equal(name, bytes_of("perf"))) {
			host->count = 0;
			text_add_bytes(host, name);
		}
	}
	if (!host->count)
		text_add(host, "unknown");
}

bool label_capture(struct fleet_labeller *labeller, const struct capture_facts *facts,
                   struct text *step, struct text *host, struct error *error)
{
	struct bytes written =
		find_in_paths(labeller->step ? labeller->step : labeller->date, facts);

	if (labeller->step) {
		if (!written.size)
			return FAIL(error, "--step matches nothing in its path");
		text_add_bytes(step, written);
	} else if (written.size) {
		add_day(step, written);
	} else if (facts->wall_clock) {
		add_date(step, facts->wall_clock);
		step->count = MIN(step->count, DAY_LENGTH);
	}
	if (labeller->host) {
		text_add_bytes(host, find_in_paths(labeller->host, facts));
		return host->count || FAIL(error, "--host matches nothing in its path");
	}
	text_add(host, facts->host);
	if (!host->count) {
		guess_host(facts->paths[0], written, host);
		labeller->has_guessed_host = true;
	}
	return true;
}
