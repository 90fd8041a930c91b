#include "analysis/diagnosis.h"

#include "analysis/missing_names.h"

#include <inttypes.h>

#define MODULES_LISTED 5
#define MODULES_SUMMARIZED 3
#define LARGEST_STACK_COPY 65528U

typedef u64 module_measure(const struct module_report *module);

static double percent(u64 part, u64 whole)
{
	return 100 * share_of(part, whole);
}

/* The worst few, worst first. Returns how many. */
static size_t worst_modules(const struct source *source, module_measure *measure,
                            const struct module_report **worst)
{
	size_t count = 0;

	vec_each(module, &source->modules) {
		size_t at = count;

		if (share_of(measure(module), source->health.samples) < NEGLIGIBLE_SHARE)
			continue;
		for (; at && measure(worst[at - 1]) < measure(module); at--)
			if (at < MODULES_LISTED)
				worst[at] = worst[at - 1];
		if (at < MODULES_LISTED)
			worst[at] = module;
		count = MIN(count + 1, MODULES_LISTED);
	}
	return count;
}

static void list_modules(const struct source *source, module_measure *measure, struct text *text)
{
	const struct module_report *worst[MODULES_LISTED];
	size_t count = worst_modules(source, measure, worst);

	for (size_t i = 0; i < count; i++)
		text_format(text, "%s%s", i ? ", " : "", worst[i]->name);
}

static u64 cut_of(const struct module_report *module)
{
	return module->cut;
}

static void list_missing_names(const struct source *source, struct text *text)
{
	SCOPED(missing_list) struct missing_list list = missing_list_of(source, 1);

	if (!list.items.count)
		text_add(text, !source->path ? ": the input has no names for them"
		                             : ": they lie outside all recorded mappings");
	for (size_t i = 0; i < MIN(list.items.count, MODULES_LISTED); i++) {
		const struct missing_names *missing = &list.items.items[i];
		const struct module_report *module = missing->module;

		text_add(text, "\n  ");
		add_missing_name(missing, true, text);
		text_add(text, ": ");
		add_missing_part(missing, text);
		text_format(text, "; %s", module_status_name(module->status));
		if (module->id.size && !missing->family)
			text_format(text, ", build id %s", build_id_text(&module->id).hex);
		else if (!missing->family)
			text_add(text, ", no build id");
		if (module->reason)
			text_format(text, "\n      %s", module->reason);
		text_add(text, "\n      fix: ");
		add_missing_fix(&list, missing, text);
	}
	if (list.items.count > MODULES_LISTED)
		text_format(text, "\n  and %zu more, which coldflame info lists",
		            list.items.count - MODULES_LISTED);
}

static void diagnose_names(const struct source *source, struct notes *warnings)
{
	const struct health *health = &source->health;
	SCOPED(text) struct text text = {0};

	if (share_of(health->unresolved, health->samples) <= WARNING_SHARE)
		return;
	text_format(&text,
	            "%.1f%% of the weight is unnamed (its leaf has no name); with callers, "
	            "%.1f%% of samples are unresolved",
	            100 * health_unnamed_share(health),
	            percent(health->unresolved, health->samples));
	list_missing_names(source, &text);
	notes_add(warnings, "%s", text_string(&text));
}

const char *cut_cause_name(enum walk_end end)
{
	static const char *const names[WALK_END_COUNT] = {
		[WALK_AT_LIMIT] = "depth_limit",      [WALK_STACK_SHORT] = "stack_size",
		[WALK_STACK_UNREAD] = "stack_unread", [WALK_NO_FILE] = "missing_binary",
		[WALK_NO_RULE] = "no_unwind_rule",    [WALK_NO_USER_CHAIN] = "no_user_chain"};

	return names[end];
}

static void explain_cut(const struct source *source, enum walk_end end, struct text *text)
{
	const struct event_report *event = source_event(source);

	if (end == WALK_AT_LIMIT && event->stacks == STACKS_LBR) {
		text_add(text,
		         "filled the CPU's branch record; record with --call-graph fp or dwarf");
	} else if (end == WALK_AT_LIMIT) {
		text_add(text, "reached the kernel's depth limit; raise sysctl "
		               "kernel.perf_event_max_stack and record again");
	} else if (end == WALK_STACK_SHORT && event->stack_bytes < LARGEST_STACK_COPY) {
		text_format(text,
		            "outgrew the %u bytes of stack that were copied; record with "
		            "--call-graph dwarf,%u",
		            event->stack_bytes, MIN(4 * event->stack_bytes, LARGEST_STACK_COPY));
	} else if (end == WALK_STACK_SHORT) {
		text_add(text, "outgrew the largest dwarf,SIZE; build with frame pointers and "
		               "record with -g");
	} else if (end == WALK_STACK_UNREAD) {
		text_add(text, "lie in stack pages that the kernel could not copy, as during a "
		               "page fault or exec");
	} else if (end == WALK_NO_FILE) {
		text_add(text, "stop in a missing binary (");
		list_modules(source, cut_of, text);
		text_add(text, "); give it to -s");
	} else if (end == WALK_NO_USER_CHAIN) {
		text_add(text, "never got their deferred user frames");
	} else {
		text_add(text, "stop in code with neither unwind rules nor frame pointers, or on "
		               "an architecture that cannot be unwound");
	}
}

/* A distribution's code, which its users do not build. */
static bool is_installed(const struct module_report *module)
{
	if (module->kind != MODULE_FILE)
		return true;
	return (starts_with(module->path, "/usr/") && !starts_with(module->path, "/usr/local/")) ||
	       starts_with(module->path, "/lib") || starts_with(module->path, "/bin/") ||
	       starts_with(module->path, "/sbin/");
}

static bool is_generated(const struct module_report *module)
{
	return module->kind == MODULE_JIT || starts_with(module->name, "jitted-");
}

static u64 short_in_own_code(const struct module_report *module)
{
	return !is_generated(module) && !is_installed(module) ? module->short_chains : 0;
}

static u64 short_in_installed_code(const struct module_report *module)
{
	return !is_generated(module) && is_installed(module) ? module->short_chains : 0;
}

static u64 short_in_generated_code(const struct module_report *module)
{
	return is_generated(module) ? module->short_chains : 0;
}

/* Starts the line about one kind of module. False if chains hardly ever break there. */
static bool start_short_line(const struct source *source, module_measure *measure,
                             struct text *text)
{
	u64 samples = 0;

	vec_each(module, &source->modules)
		samples += measure(module);
	if (share_of(samples, source->health.samples) < WARNING_SHARE)
		return false;
	text_format(text, "\n  %5.1f%%  break in ", percent(samples, source->health.samples));
	return true;
}

static void explain_short_chains(const struct source *source, struct text *text)
{
	if (start_short_line(source, short_in_own_code, text)) {
		text_add(text, "code built without frame pointers; rebuild ");
		list_modules(source, short_in_own_code, text);
		text_add(text, " with -fno-omit-frame-pointer, or record with --call-graph dwarf");
	}
	if (start_short_line(source, short_in_installed_code, text)) {
		list_modules(source, short_in_installed_code, text);
		text_add(text,
		         ", installed without frame pointers; record with --call-graph dwarf");
	}
	if (start_short_line(source, short_in_generated_code, text))
		text_add(text, "generated code; have the runtime keep frame pointers, as the JVM "
		               "does with -XX:+PreserveFramePointer");
}

static void diagnose_stacks(const struct source *source, struct notes *warnings)
{
	const struct health *health = &source->health;
	const struct event_report *event = source_event(source);
	SCOPED(text) struct text text = {0};

	if (event && event->stacks == STACKS_NONE)
		notes_add(warnings, "no call chains were recorded, so this is a flat profile; "
		                    "record with -g or --call-graph dwarf for stacks");
	if (share_of(health->cut, health->samples) > WARNING_SHARE) {
		text_format(&text, "%.1f%% of stacks are cut, and hang under " TRUNCATED_NAME,
		            percent(health->cut, health->samples));
		for (enum walk_end end = 0; event && end < WALK_END_COUNT; end++) {
			if (share_of(health->cut_by[end], health->samples) < NEGLIGIBLE_SHARE)
				continue;
			text_format(&text, "\n  %5.1f%%  ",
			            percent(health->cut_by[end], health->samples));
			explain_cut(source, end, &text);
		}
		notes_add(warnings, "%s", text_string(&text));
	}
	if (health_short_share(health) > SHORT_WARNING_SHARE) {
		text.count = 0;
		explain_short_chains(source, &text);
		notes_add(
			warnings,
			"%.1f%% of the chains are short: they stop short of an entry point such as "
			"main, so callers are missing%s",
			100 * health_short_share(health), text_string(&text));
	}
}

void diagnose(const struct source *source, struct notes *warnings)
{
	const struct health *health = &source->health;
	SCOPED(text) struct text causes = {0};

	vec_each(note, &source->damage)
		text_format(&causes, "%s%s", causes.count ? "; " : "", *note);
	if (causes.count && !source->events.count)
		notes_add(warnings, "%s", text_string(&causes));
	else if (causes.count)
		notes_add(warnings, "recovered %" PRIu64 " sample%s: %s", health->recorded,
		          plural(health->recorded), text_string(&causes));
	if (health->lost)
		notes_add(warnings,
		          "%" PRIu64 " record%s (%.1f%%) were lost while recording; record with a "
		          "larger -m or a lower -F",
		          health->lost, plural(health->lost), 100 * health_lost_share(health));
	if (health->throttled)
		notes_add(warnings,
		          "the kernel throttled sampling %" PRIu64
		          " time%s, so busy periods count for too little; record with a lower -F",
		          health->throttled, plural(health->throttled));
	diagnose_names(source, warnings);
	diagnose_stacks(source, warnings);
}

void note_other_events(const struct source *source, struct notes *notes)
{
	SCOPED(text) struct text used = {0}, others = {0};
	size_t used_count = 0;

	vec_each(event, &source->events) {
		struct text *list = event->chosen ? &used : &others;

		used_count += event->chosen && event->amount.samples;
		if (event->amount.samples)
			text_format(list, "%s%s (%" PRIu64 " sample%s)", list->count ? ", " : "",
			            event->name, event->amount.samples,
			            plural(event->amount.samples));
	}
	if (used_count && others.count)
		notes_add(notes, "showing %s; -e chooses another event: %s", text_string(&used),
		          text_string(&others));
	else if (used_count > 1)
		notes_add(notes, "showing the sum of %s", text_string(&used));
}

static void add_share(struct text *summary, size_t start, double share, const char *what)
{
	const char *comma = summary->count > start ? ", " : "";

	if (share >= NEGLIGIBLE_SHARE)
		text_format(summary, "%s%.1f%% %s", comma, 100 * share, what);
	else if (share > 0)
		text_format(summary, "%sunder 0.1%% %s", comma, what);
}

static void summarize_missing(const struct missing_list *list, struct text *summary)
{
	for (size_t i = 0; i < MIN(list->items.count, MODULES_SUMMARIZED); i++) {
		text_add(summary, i ? "; " : " (no names in ");
		add_missing_name(&list->items.items[i], false, summary);
		text_add(summary, ": ");
		add_missing_part(&list->items.items[i], summary);
	}
	if (list->items.count > MODULES_SUMMARIZED)
		text_format(summary, "; and %zu more", list->items.count - MODULES_SUMMARIZED);
	if (list->items.count)
		text_add_char(summary, ')');
}

void summarize_health(const struct profile *profile, struct text *summary)
{
	SCOPED(missing_list)
	struct missing_list list = missing_list_of(profile->sources.items, profile->sources.count);
	struct health health = profile_health(profile);
	size_t start = summary->count;

	add_share(summary, start, health_unnamed_share(&health), "unnamed");
	if (list.items.count && summary->count == start)
		text_add(summary, "0% unnamed");
	summarize_missing(&list, summary);
	add_share(summary, start, share_of(health.cut, health.samples), "cut");
	add_share(summary, start, health_short_share(&health), "short of an entry point");
	add_share(summary, start, share_of(health.guessed, health.samples), "unwound by guess");
	add_share(summary, start, health_lost_share(&health), "lost");
	if (health.throttled)
		text_format(summary, "%sthrottled", summary->count > start ? ", " : "");
	if (health.recovered)
		text_format(summary, "%srecovered from a damaged file",
		            summary->count > start ? ", " : "");
}

void summarize_fix(const struct profile *profile, struct text *fix)
{
	SCOPED(missing_list)
	struct missing_list list = missing_list_of(profile->sources.items, profile->sources.count);
	struct health health = profile_health(profile);

	if (!list.items.count || share_of(health.unresolved, health.samples) <= WARNING_SHARE)
		return;
	text_add(fix, "To name ");
	add_missing_name(list.items.items, false, fix);
	text_add(fix, ": ");
	add_missing_fix(&list, list.items.items, fix);
}

bool is_healthy(const struct health *health)
{
	return !health->recovered && !health->throttled &&
	       health_short_share(health) <= SHORT_WARNING_SHARE &&
	       share_of(MAX(health->unresolved, health->cut), health->samples) <= WARNING_SHARE &&
	       health_lost_share(health) <= WARNING_SHARE;
}
