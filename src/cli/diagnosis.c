#include "cli/diagnosis.h"

#include <inttypes.h>

#include "analysis/diagnosis.h"
#include "arch/arch.h"
#include "cli/advice.h"
#include "cli/missing_symbols.h"
#include "model/event_choice.h"

#define MODULES_LISTED 5

#define LARGEST_STACK_COPY 65528U

typedef u64 module_measure(const struct module_report *module);

static double percent(u64 part, u64 whole)
{
	return 100 * share_of(part, whole);
}

/* The worst few, worst first. Returns how many. */
static size_t worst_modules(const struct view_source *source, module_measure *measure,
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

static void list_modules(const struct view_source *source, module_measure *measure,
                         struct text *text)
{
	const struct module_report *worst[MODULES_LISTED];
	size_t count = worst_modules(source, measure, worst);

	for (size_t i = 0; i < count; i++)
		text_format(text, "%s%s", i ? ", " : "", worst[i]->mapping->name);
}

static u64 cut_of(const struct module_report *module)
{
	return module->cut;
}

/* For when no module lacks the names of enough weight to be listed with a fix. */
static void explain_unresolved(const struct view_source *source, struct text *text)
{
	u64 in_modules = 0;

	vec_each(module, &source->modules)
		in_modules += module->unresolved;
	if (!source_has(source->source, HAS_RECORDS))
		text_add(text, ": the input has no names for them");
	else if (2 * in_modules < source->health.unresolved)
		text_add(text, ": they lie outside all recorded mappings");
	else
		text_add(text,
		         ": they are in modules of little weight, which coldflame info lists");
}

static void list_missing_names(const struct view_source *source, struct text *text)
{
	SCOPED(missing_list) struct missing_list list = missing_list_of(source, 1);

	if (!list.items.count)
		explain_unresolved(source, text);
	for (size_t i = 0; i < MIN(list.items.count, MODULES_LISTED); i++) {
		const struct missing_names *missing = &list.items.items[i];
		const struct source_mapping *module = missing->module;

		text_add(text, "\n  ");
		add_missing_name(missing, true, text);
		text_add(text, ": ");
		add_missing_part(missing, text);
		text_format(text, "; %s", symbol_status_name(module->status));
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

static void diagnose_names(const struct view_source *source, struct notes *warnings)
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

static void explain_cut(const struct view_source *source, enum stack_end end, struct text *text)
{
	const struct source_event *event = source->event;

	if (end == END_AT_LIMIT && event->call_graph == CALL_GRAPH_LBR) {
		text_add(text, "filled the CPU's branch record; record with --call-graph fp or "
		               "dwarf" SEE_RECORDING);
	} else if (end == END_AT_LIMIT) {
		text_add(text, "reached the kernel's depth limit; raise sysctl "
		               "kernel.perf_event_max_stack and record again");
	} else if (end == END_STACK_SHORT && event->stack_bytes < LARGEST_STACK_COPY) {
		text_format(text,
		            "outgrew the %u bytes of stack that were copied; record with "
		            "--call-graph dwarf,%u" SEE_RECORDING,
		            event->stack_bytes, MIN(4 * event->stack_bytes, LARGEST_STACK_COPY));
	} else if (end == END_STACK_SHORT) {
		text_add(text, "outgrew the largest dwarf,SIZE; build with frame pointers and "
		               "record with -g" SEE_RECORDING);
	} else if (end == END_STACK_UNREAD) {
		text_add(text, "lie in stack pages that the kernel could not copy, as during a "
		               "page fault or exec");
	} else if (end == END_NO_FILE) {
		text_add(text, "stop in a missing binary (");
		list_modules(source, cut_of, text);
		text_add(text, source->source->is_stored ? "); only the capture can give their "
		                                           "callers, if that binary is given to -s"
		                                         : "); give it to -s");
	} else if (end == END_NO_USER_CHAIN) {
		text_add(text, "never got their deferred user frames");
	} else {
		text_add(text, "stop in code with neither unwind rules nor frame pointers, or on "
		               "an architecture that cannot be unwound");
	}
}

/* A distribution's code, which its users do not build. */
static bool is_installed(const struct module_report *module)
{
	if (module->mapping->kind != MAPPING_FILE)
		return true;
	return (starts_with(module->mapping->path, "/usr/") &&
	        !starts_with(module->mapping->path, "/usr/local/")) ||
	       starts_with(module->mapping->path, "/lib") ||
	       starts_with(module->mapping->path, "/bin/") ||
	       starts_with(module->mapping->path, "/sbin/");
}

static bool is_generated(const struct module_report *module)
{
	return module->mapping->kind == MAPPING_JIT ||
	       starts_with(module->mapping->name, "jitted-");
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
static bool start_short_line(const struct view_source *source, module_measure *measure,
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

static void explain_short_chains(const struct view_source *source, struct text *text)
{
	const char *arch = source->source->arch;

	if (arch && arch_by_uname(arch)->chains_are_unreliable) {
		text_format(text,
		            "\n  chains on %s can break even with frame pointers; "
		            "record with --call-graph dwarf",
		            arch_by_uname(arch)->name);
		return;
	}
	if (start_short_line(source, short_in_own_code, text)) {
		text_add(text, "code built without frame pointers; rebuild ");
		list_modules(source, short_in_own_code, text);
		text_add(text, " with -fno-omit-frame-pointer, or record with --call-graph "
		               "dwarf" SEE_RECORDING);
	}
	if (start_short_line(source, short_in_installed_code, text)) {
		list_modules(source, short_in_installed_code, text);
		text_add(text, ", installed without frame pointers; record with --call-graph "
		               "dwarf" SEE_RECORDING);
	}
	if (start_short_line(source, short_in_generated_code, text))
		text_add(text, "generated code; have the runtime keep frame pointers, as the JVM "
		               "does with -XX:+PreserveFramePointer" SEE_RECORDING);
}

static void diagnose_stacks(const struct view_source *source, struct notes *warnings)
{
	const struct health *health = &source->health;
	const struct source_event *event = source->event;
	SCOPED(text) struct text text = {0};

	if (event && event->call_graph == CALL_GRAPH_NONE &&
	    !source_has(source->source, HAS_RECORDS))
		notes_add(warnings,
		          "the text has no call chains, so this is a flat profile; record "
		          "with -g, and print with perf script -F +ip,+sym" SEE_RECORDING);
	else if (event && event->call_graph == CALL_GRAPH_NONE)
		notes_add(warnings,
		          "no call chains were recorded, so this is a flat profile; "
		          "record with -g or --call-graph dwarf for stacks" SEE_RECORDING);
	if (share_of(health->cut, health->samples) > WARNING_SHARE) {
		text_format(&text, "%.1f%% of stacks are cut, and hang under " TRUNCATED_NAME,
		            percent(health->cut, health->samples));
		for (enum stack_end end = 0; event && end < STACK_END_COUNT; end++) {
			if (share_of(health->cut_by[end], health->samples) < NEGLIGIBLE_SHARE)
				continue;
			text_format(&text, "\n  %5.1f%%  ",
			            percent(health->cut_by[end], health->samples));
			explain_cut(source, end, &text);
		}
		notes_add(warnings, "%s", text_string(&text));
	}
	if (share_of(health->joined_in_doubt, health->samples) > WARNING_SHARE)
		notes_add(warnings,
		          "%.1f%% of stacks were cut, and joined to others across a deep "
		          "recursion, which another caller may have begun; trust nothing above it, "
		          "or add --no-join and follow its advice",
		          percent(health->joined_in_doubt, health->samples));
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

void diagnose(const struct view_source *source, struct notes *warnings)
{
	const struct health *health = &source->health;
	SCOPED(text) struct text causes = {0};

	vec_each(note, &source->source->damage)
		text_format(&causes, "%s%s", causes.count ? "; " : "", note->text);
	if (causes.count && !source_has(source->source, HAS_SAMPLE_ORDER))
		notes_add(warnings, "%s", text_string(&causes));
	else if (causes.count)
		notes_add(warnings, "recovered %" PRIu64 " sample%s: %s", health->recorded,
		          plural(health->recorded), text_string(&causes));
	if (health->lost)
		notes_add(warnings,
		          "%" PRIu64 " record%s (%.1f%%) were lost while recording; record with a "
		          "larger -m or a lower -F" SEE_RECORDING,
		          health->lost, plural(health->lost), 100 * health_lost_share(health));
	if (health->throttled)
		notes_add(warnings,
		          "the kernel throttled sampling %" PRIu64
		          " time%s, so busy periods count for too little; record with a lower "
		          "-F" SEE_RECORDING,
		          health->throttled, plural(health->throttled));
	diagnose_names(source, warnings);
	diagnose_stacks(source, warnings);
}

void note_other_events(const struct view_source *source, struct notes *notes)
{
	SCOPED(text) struct text used = {0}, others = {0};
	size_t used_count = 0;

	vec_each(event, &source->source->events) {
		bool is_chosen =
			source->event_roles[event - source->source->events.items] != ROLE_NONE;
		struct text *list = is_chosen ? &used : &others;

		used_count += is_chosen && event->recorded.samples;
		if (event->recorded.samples && !event->is_left_out)
			text_format(list, "%s%s (%" PRIu64 " sample%s)", list->count ? ", " : "",
			            event->name, event->recorded.samples,
			            plural(event->recorded.samples));
	}
	if (used_count && others.count)
		notes_add(notes, "showing %s; -e chooses another event: %s", text_string(&used),
		          text_string(&others));
	else if (used_count > 1)
		notes_add(notes, "showing the sum of %s", text_string(&used));
}

void note_joined_stacks(const struct view_source *source, struct notes *notes)
{
	const struct health *health = &source->health;

	if (share_of(health->joined, health->samples) > WARNING_SHARE)
		notes_add(notes,
		          "%.1f%% of stacks were cut, and are joined to callers from other samples "
		          "of their thread; --no-join leaves them cut",
		          percent(health->joined, health->samples));
}
