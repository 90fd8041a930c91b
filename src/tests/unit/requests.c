/*
 * A reader may leave out what a request does not ask for. The view must not show it.
 * Files are found from $SOURCE_ROOT, or else from the current folder.
 */
#include <stdio.h>
#include <unistd.h>

#include "base/limits.h"
#include "ingest/ingestion.h"
#include "tests/unit/unit.h"
#include "view/build.h"

struct variant {
	const char *name;
	struct view_options options;
	const char *time;
	const char *traits[TRAIT_COUNT];
	const char *patterns[RULE_KINDS];
	const char *leaf_field;
	bool drops_idle;
};

static const struct variant for_any_event[] = {
	{"plain"},
	{"by module", {.detail = BY_MODULE, .root = ROOT_NONE}},
	{"by line", {.detail = BY_LINE, .root = ROOT_HOST}},
	{"by line, not inlined", {.detail = BY_LINE, .hides_inlined = true}},
	{"by package", {.detail = BY_PACKAGE}},
	{"split", {.splits_unnamed = true}},
	{"by address", {.detail = BY_ADDRESS}},
	{"by thread, focused", {.detail = BY_THREAD}, .patterns[RULE_FOCUS] = "probe"},
	{"not inlined", {.hides_inlined = true, .with_tid = true}},
	{"full names", {.full_names = true, .with_addresses = true}},
	{"processes", {.root = ROOT_PROCESS, .with_pid = true}},
	{"samples", {.query.weighs_samples = true}, .time = "10ms,90ms"},
	{"percentages", .time = "20%,70%"},
	{"threads", .time = "15ms,", .traits[TRAIT_COMM] = "shop.*,work.*"},
	{"edits", .patterns = {NULL, "sort_rows", "serve", "_.*=x"}},
};

static const struct variant for_waits[] = {
	{"off CPU", {.query.measure = MEASURE_OFF_CPU}},
	{"off CPU, cut", {.query.measure = MEASURE_OFF_CPU}, .time = "12.5ms,60.5ms"},
	{"off CPU, counted",
         {.query = {.measure = MEASURE_OFF_CPU, .weighs_samples = true}},
         .time = "20%,70%"},
	{"wall", {.query.measure = MEASURE_WALL, .with_tid = true}},
	{"wall, cut",
         {.query.measure = MEASURE_WALL},
         .time = "20%,70%",
         .traits[TRAIT_COMM] = "shop,app"},
};

static const struct variant for_groups[] = {
	{"member", {.query.event = "page-faults"}},
	{"member in time", {.query.event = "page-faults"}, .time = ",70%"},
};

static const struct variant for_tracepoints[] = {
	{"CPUs", {.root = ROOT_CPU}, .traits[TRAIT_PID] = "7"},
	{"cgroups", {.root = ROOT_CGROUP}, .traits[TRAIT_CPU] = "1", .drops_idle = true},
	{"in a cgroup", .traits = {[TRAIT_CGROUP] = "/pods/web", [TRAIT_TID] = "8"}},
	{"second event", {.query.event = "sched:sched_switch"}, .time = "20%,70%"},
	{"leaf", {.query.event = "sched:sched_switch"}, .leaf_field = "prev_state"},
	{"condition", {.query = {"sched:sched_switch", .condition = "prev_state == 1"}}},
	{"weight", {.query = {"sched:sched_switch", .weight_field = "prev_pid"}}},
	{"weight in time",
         {.query = {"sched:sched_switch", .weight_field = "next_pid"}},
         .time = "20%,70%"},
	{"waits by field",
         {.query = {.measure = MEASURE_OFF_CPU, .condition = "prev_state != 0"}},
         .leaf_field = "prev_pid"},
	{"wall by field",
         {.query = {.measure = MEASURE_WALL, .condition = "prev_state != 0"}},
         .leaf_field = "prev_pid"},
};

static const struct view_needs all_needs[] = {
	{.processes = true}, {.lines = true},
	{.locations = true}, {.samples = true, .threads = true},
	{.slices = true},    {.slices = true, .outside_range = true},
};

/* Facts about a view, each with an amount. Equal ones add up, and their order means nothing. */
struct facts {
	struct interner texts;
	VEC(struct amount) amounts;
};

static void facts_release(struct facts *facts)
{
	interner_release(&facts->texts);
	vec_free(&facts->amounts);
}

/* Frees the text. */
static void add_fact(struct facts *facts, char *text, struct amount amount)
{
	u32 id = intern(&facts->texts, bytes_of(text));

	vec_extend_to(&facts->amounts, (size_t)id + 1);
	amount_add(&facts->amounts.items[id], amount);
	free(text);
}

static void add_stack_fact(struct facts *facts, const struct view *view, const char *what,
                           u64 detail, u32 node, struct amount amount)
{
	SCOPED(text) struct text text = {0};
	SCOPED(vec) id_vec path = {0};

	if (amount_is_empty(amount))
		return;
	view_path(view, node, &path);
	vec_each(id, &path) {
		const struct frame *frame = &view->frames.items[*id];

		text_format(&text, " < %s (%s %s:%u, kind %u, inlined %d, nameless %d)",
		            frame_name(view, *id), frame_module(view, *id),
		            interned(&view->strings, frame->file), frame->line, frame->kind,
		            frame->inlined, frame->nameless);
	}
	add_fact(facts,
	         string_format("%s %llu%s", what, (unsigned long long)detail, text_string(&text)),
	         amount);
}

static void add_source_facts(struct facts *facts, const struct view_source *source)
{
	const struct health *health = &source->health;

	add_fact(facts, string_format("all"), (struct amount){health->weight, health->samples});
	add_fact(facts, string_format("unnamed, unresolved"),
	         (struct amount){health->unnamed, health->unresolved});
	add_fact(facts, string_format("cut, short"),
	         (struct amount){health->cut, health->short_chains});
	add_fact(facts, string_format("guessed, recorded"),
	         (struct amount){health->guessed, health->recorded});
	add_fact(facts, string_format("joined"),
	         (struct amount){health->joined, health->joined_in_doubt});
	add_fact(facts, string_format("excluded time"), (struct amount){source->excluded_time});
	vec_each(module, &source->modules)
		add_fact(facts, string_format("module %s", module->mapping->path),
		         (struct amount){module->self_samples, module->samples});
	vec_each(process, &source->processes)
		add_fact(facts, string_format("process %s %u", process->name, process->pid),
		         process->amount);
}

static struct facts facts_of_view(const struct profile *profile, const struct view_options *options,
                                  struct view_needs needs)
{
	SCOPED(view) struct view view;
	struct view_builder builder = view_builder_start(&view, options, needs);
	struct facts facts = {0};
	struct error error;

	if (!view_builder_add(&builder, profile, &error) || !view_builder_finish(&builder, &error))
		fail_msg("%s", error.message);
	add_fact(&facts, string_format("%s in unit %d", view.event, view.unit), view_total(&view));
	add_source_facts(&facts, view.sources.items);
	for (u32 node = 0; node < view.tree.nodes.count; node++)
		add_stack_fact(&facts, &view, "stack", 0, node, view.tree.own.items[node]);
	vec_each(slice, &view.slices)
		add_stack_fact(&facts, &view, "slice", slice->slice, slice->node,
		               (struct amount){slice->weight});
	vec_each(sample, &view.samples) {
		add_stack_fact(&facts, &view, "time", sample->time, sample->node,
		               (struct amount){sample->weight, 1});
		add_stack_fact(&facts, &view, "thread", sample_task(&view, sample).tid,
		               sample->node, (struct amount){sample->weight, 1});
	}
	return facts;
}

/* A fact that only one side has, or whose amounts differ; null if there is none. */
static const char *find_difference(struct facts *reduced, const struct facts *full)
{
	for (u32 i = 0; i < full->amounts.count; i++) {
		const char *text = interned(&full->texts, i);
		u32 id = intern(&reduced->texts, bytes_of(text));

		if (id >= reduced->amounts.count ||
		    memcmp(&reduced->amounts.items[id], &full->amounts.items[i],
		           sizeof(struct amount)) != 0)
			return text;
	}
	return reduced->amounts.count == full->amounts.count ? NULL : "the number of facts";
}

struct recording {
	struct input input;
	struct symbol_options symbols;
	struct resources resources;
	struct profile *full;
	unsigned differences, views_with_samples;
};

static struct profile *read_profile(struct recording *recording, struct request request)
{
	SCOPED(ingestion) struct ingestion ingestion;
	struct error error;
	struct profile *profile =
		ingest_capture(&ingestion, &recording->input, NULL,
	                       &(struct ingest_options){&request}, &recording->resources, &error);

	if (!profile)
		fail_msg("%s", error.message);
	return profile;
}

static void open_recording(struct recording *recording, const char *path)
{
	struct error error;

	*recording = (struct recording){0};
	vec_push(&recording->symbols.paths, "testdata/symbols");
	if (!input_open(path, &(struct spool_options){LIMIT_DEFAULT_SPOOL}, &recording->input,
	                &error))
		fail_msg("%s: %s", path, error.message);
	recording->resources = (struct resources){
		pool_create(1),
		symbol_store_create(&recording->symbols, LIMIT_DEFAULT_SPOOL, &error)};
	assert_non_null(recording->resources.symbols);
	recording->full = read_profile(recording, request_everything());
}

/* Returns the number of views that differed. */
static unsigned close_recording(struct recording *recording)
{
	profile_destroy(recording->full);
	symbol_store_destroy(recording->resources.symbols);
	pool_destroy(recording->resources.pool);
	vec_free(&recording->symbols.paths);
	input_release(&recording->input);
	return recording->differences;
}

static void compare_for_all_needs(struct recording *recording, const char *name,
                                  const struct view_options *options)
{
	for (size_t i = 0; i < COUNT_OF(all_needs); i++) {
		if (all_needs[i].outside_range && !options->query.time_range)
			continue;
		struct profile *profile =
			read_profile(recording, view_request(options, all_needs[i]));
		SCOPED(facts) struct facts reduced = facts_of_view(profile, options, all_needs[i]);
		SCOPED(facts)
		struct facts full = facts_of_view(recording->full, options, all_needs[i]);
		const char *difference = find_difference(&reduced, &full);

		recording->views_with_samples += full.amounts.items[0].samples > 0;
		if (difference) {
			print_message("# %s, %s, needs %zu: %.200s\n", recording->input.name, name,
			              i, difference);
			recording->differences++;
		}
		profile_destroy(profile);
	}
}

static void compare_variant(struct recording *recording, const struct variant *variant)
{
	struct view_options options = variant->options;
	SCOPED(thread_filter) struct thread_filter threads = {.drops_idle = variant->drops_idle};
	SCOPED(rules) struct rules rules = {0};
	struct time_range range;
	struct error error;

	if (variant->time) {
		assert_true(time_range_parse(variant->time, &range));
		options.query.time_range = &range;
	}
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		if (!variant->traits[trait])
			continue;
		assert_true(thread_filter_restrict(&threads, trait, variant->traits[trait]));
		options.query.threads = &threads;
	}
	for (enum rule_kind kind = 0; kind < RULE_KINDS; kind++)
		if (variant->patterns[kind])
			assert_true(rules_add(&rules, kind, variant->patterns[kind], &error));
	options.rules = &rules;
	if (variant->leaf_field)
		vec_push(&options.query.leaf_fields, variant->leaf_field);
	recording->views_with_samples = 0;
	compare_for_all_needs(recording, variant->name, &options);
	if (!recording->views_with_samples)
		fail_msg("%s, %s: there is nothing to compare", recording->input.name,
		         variant->name);
	vec_free(&options.query.leaf_fields);
}

static void compare_variants(struct recording *recording, const struct variant *variants,
                             size_t count)
{
	for (size_t i = 0; i < count; i++)
		compare_variant(recording, &variants[i]);
}

static void go_to_source_root(void)
{
	const char *root = getenv("SOURCE_ROOT");

	if (root)
		assert_int_equal(chdir(root), 0);
}

void reduced_profiles_of_recordings_give_the_same_views(void **unused)
{
	const struct {
		const char *path;
		const struct variant *more;
		size_t count;
	} captures[] = {
		{"testdata/fp.data"},
		{"testdata/dwarf.data.xz"},
		{"testdata/short-dwarf.data.xz"},
		{"testdata/group.data.xz", for_groups, COUNT_OF(for_groups)},
		{"testdata/wait.data.xz", for_waits, COUNT_OF(for_waits)},
	};
	unsigned differences = 0;

	(void)unused;
	go_to_source_root();
	for (size_t i = 0; i < COUNT_OF(captures); i++) {
		struct recording recording;

		open_recording(&recording, captures[i].path);
		compare_variants(&recording, for_any_event, COUNT_OF(for_any_event));
		compare_variants(&recording, captures[i].more, captures[i].count);
		differences += close_recording(&recording);
	}
	assert_int_equal(differences, 0);
}

void reduced_profiles_of_tracepoints_give_the_same_views(void **unused)
{
	struct recording recording;

	(void)unused;
	go_to_source_root();
	/* NOLINTNEXTLINE(cert-env33-c): a recorded tracepoint would name the machine's other
	 * processes */
	FILE *writer = popen("python3 -B src/tests/varied_capture.py", "r");

	assert_non_null(writer);
	SCOPED(memory) char *path = string_format("/dev/fd/%d", fileno(writer));

	open_recording(&recording, path);
	compare_variants(&recording, for_any_event, COUNT_OF(for_any_event));
	compare_variants(&recording, for_waits, COUNT_OF(for_waits));
	compare_variants(&recording, for_tracepoints, COUNT_OF(for_tracepoints));
	assert_int_equal(close_recording(&recording), 0);
	assert_int_equal(pclose(writer), 0);
}
