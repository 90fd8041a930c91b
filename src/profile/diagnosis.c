#include "profile/diagnosis.h"

#include <inttypes.h>

#define MODULES_LISTED 5
/* It would be shown as 0.0%. */
#define NEGLIGIBLE_SHARE 0.0005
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

static u64 unresolved_of(const struct module_report *module)
{
	return module->unresolved;
}

static u64 cut_of(const struct module_report *module)
{
	return module->cut;
}

static u64 short_chains_of(const struct module_report *module)
{
	return module->short_chains;
}

static void add_remedy(const struct source *source, const struct module_report *module,
                       struct text *text)
{
	SCOPED(memory) char *pin = string_format("%s=FILE", path_base(module->path));
	bool has_file = module->status > STATUS_MISMATCH;

	if (module->kind == MODULE_JIT) {
		text_add(text, "have the runtime write a perf map or jitdump, and put it beside "
		               "the capture, or add -s ");
		text_add_shell_word(text, pin);
	} else if (module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_MODULE) {
		text_add(text, "copy /proc/kallsyms from the recording machine (as root, before it "
		               "reboots) and add --kallsyms FILE");
	} else if (has_file && module->kind == MODULE_VDSO) {
		text_add(text, "only its entry points have names; add -s with the kernel's vdso "
		               "debug file");
	} else if (has_file) {
		text_add(text,
		         "add -s DEBUG-FILE (from its -dbg or -dbgsym package), or --debuginfod");
	} else if (module->id.size) {
		text_add(text, "add -s FILE with that build, or run perf archive ");
		text_add_shell_word(text, same_string(source->path, "-") ? "perf.data"
		                                                         : path_base(source->path));
		text_add(text, " on the recording machine and add -s with its .tar.bz2");
	} else {
		text_add(text, "name the file that ran with -s ");
		text_add_shell_word(text, pin);
	}
}

static void diagnose_names(const struct source *source, struct notes *warnings)
{
	const struct health *health = &source->health;
	const struct module_report *worst[MODULES_LISTED];
	size_t count = worst_modules(source, unresolved_of, worst);
	SCOPED(text) struct text text = {0};

	if (share_of(health->unresolved, health->samples) <= WARNING_SHARE)
		return;
	text_format(&text, "%.1f%% of samples are unresolved",
	            percent(health->unresolved, health->samples));
	if (!count)
		text_add(&text, !source->path ? ": the input has no names for them"
		                              : ": they lie outside all recorded mappings");
	for (size_t i = 0; i < count; i++) {
		const struct module_report *module = worst[i];

		text_format(&text, "\n  %5.1f%%  %s  %s, %s%s",
		            percent(module->unresolved, health->samples), module->path,
		            module_status_name(module->status),
		            module->id.size ? "build id " : "no build id",
		            build_id_text(&module->id).hex);
		if (module->reason)
			text_format(&text, "\n          %s", module->reason);
		text_add(&text, "\n          fix: ");
		add_remedy(source, module, &text);
	}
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
	if (2 * health->short_chains > health->chains &&
	    share_of(health->short_chains, health->samples) > WARNING_SHARE) {
		text.count = 0;
		list_modules(source, short_chains_of, &text);
		notes_add(warnings,
		          "%.0f%% of frame-pointer chains stop short of an entry point such as "
		          "main, so callers are missing; "
		          "rebuild %s with -fno-omit-frame-pointer, or record with --call-graph "
		          "dwarf",
		          percent(health->short_chains, health->chains), text_string(&text));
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

void summarize_health(const struct health *health, struct text *summary)
{
	const struct {
		double share;
		const char *what;
	} flaws[] = {
		{share_of(health->unresolved, health->samples), "unresolved"},
		{share_of(health->system_leaves, health->samples), "in stripped system code"},
		{share_of(health->cut, health->samples), "cut"},
		{share_of(health->guessed, health->samples), "unwound by guess"},
		{2 * health->short_chains > health->chains
	                 ? share_of(health->short_chains, health->samples)
	                 : 0,
	         "short of an entry point"},
		{health_lost_share(health), "lost"},
	};
	size_t start = summary->count;

	for (size_t i = 0; i < COUNT_OF(flaws); i++) {
		const char *comma = summary->count > start ? ", " : "";

		if (flaws[i].share >= NEGLIGIBLE_SHARE)
			text_format(summary, "%s%.1f%% %s", comma, 100 * flaws[i].share,
			            flaws[i].what);
		else if (flaws[i].share > 0)
			text_format(summary, "%sunder 0.1%% %s", comma, flaws[i].what);
	}
	if (health->throttled)
		text_format(summary, "%sthrottled", summary->count > start ? ", " : "");
	if (health->recovered)
		text_format(summary, "%srecovered from a damaged file",
		            summary->count > start ? ", " : "");
}
