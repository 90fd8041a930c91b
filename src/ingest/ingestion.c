#include "ingest/ingestion.h"

#include "ingest/description.h"
#include "ingest/interrupts.h"
#include "ingest/merge.h"
#include "ingest/naming.h"
#include "ingest/streaming.h"

/* Each refuted file can uncover another, further up the stacks; this many passes is plenty. */
#define MOST_PASSES 6
/* A capture that stays as it is can prove each assumption wrong once, and its guessed ending. */
#define MOST_WRONG_GUESSES 4
#define LONGEST_PAUSE_IN_SERIES (600 * NS_PER_SECOND)

/* What a pass must assume, and only its end can confirm. */
struct assumptions {
	const struct ingestion *previous; /* the file that this one continues, or null */
	struct span span;
	const struct span *event_spans;
	bool has_late_records;
};

/* Whether the frames that a walk finds depend on the files of the modules. */
static bool walks_use_files(const struct ingestion *ingestion, const struct source *source)
{
	vec_each(event, &ingestion->capture.events) {
		enum stack_method method = event_stack_method(event);

		if (!source->events.items[event->index].recorded.samples)
			continue;
		if (method == STACKS_DWARF || event->precision ||
		    (method == STACKS_FRAME_POINTER &&
		     arch_repairs_chains(ingestion->capture.arch)))
			return true;
	}
	return false;
}

static void set_times(const struct capture *capture, const struct assumptions *assumed,
                      struct source *source)
{
	struct span span = assumed->span;

	source->first_time = source->recording_start = span.first;
	source->last_time = source->recording_end = span.last;
	source->continues_previous = assumed->previous != NULL;
	if (assumed->previous && assumed->previous->recording_start)
		source->recording_start = assumed->previous->recording_start;
	if (span.first)
		source->content |= HAS_TIMES;
	if (capture->wall_clock && span.first)
		source->wall_clock = capture->wall_clock + (span.first - capture->wall_clock_at);
}

static struct profile *prepare_profile(const struct capture *capture,
                                       const struct assumptions *assumed,
                                       const struct request *request, struct plan *plan)
{
	struct profile *profile = profile_create(capture->input->name);

	describe_recording(capture, &profile->source);
	set_times(capture, assumed, &profile->source);
	for (size_t i = 0; i < capture->events.count; i++)
		profile->source.events.items[i].span = assumed->event_spans[i];
	profile->has_query_applied = request->query != NULL;
	request_prepare(request, profile);
	plan_make(plan, capture, &profile->source, request);
	plan->holds_much = assumed->has_late_records;
	return profile;
}

static struct profile *run_pass(struct ingestion *ingestion, const struct assumptions *assumed,
                                const struct ingest_options *options,
                                const struct resources *resources)
{
	struct profile *profile =
		prepare_profile(&ingestion->capture, assumed, options->request, &ingestion->plan);

	pass_run(&ingestion->pass, profile, &ingestion->modules, ingestion->resolver,
	         assumed->previous ? &assumed->previous->pass.machine : NULL, &ingestion->plan,
	         options, resources);
	return profile;
}

static bool follows_on(struct span span, struct span before)
{
	return !span.first || !before.first ||
	       (span.first > before.first && span.first < before.last + LONGEST_PAUSE_IN_SERIES);
}

/* Corrects the assumptions. False if the pass relied on one that was wrong. */
static bool check_assumptions(struct assumptions *assumed, struct span span, enum span_need need)
{
	bool held = true;

	if (assumed->previous && !follows_on(span, assumed->previous->pass.span)) {
		assumed->previous = NULL;
		held = false;
	}
	if (need != SPAN_NOT_NEEDED && span.first != assumed->span.first)
		held = false;
	if (need == SPAN_WHOLE && span.last != assumed->span.last)
		held = false;
	assumed->span = span;
	return held;
}

/* Checks the files against the addresses. False if the stacks relied on one that is refuted. */
static bool check_files(struct ingestion *ingestion, const struct source *source, struct pool *pool)
{
	location_index_build(&ingestion->index, &ingestion->pass.counted, &ingestion->modules,
	                     ingestion->resolver, ingestion->pass.machine.kernel_image);
	return !location_index_check_files(&ingestion->index, pool,
	                                   walks_use_files(ingestion, source));
}

static void finish_profile(struct ingestion *ingestion, const struct ingest_options *options,
                           struct pool *pool, struct profile *profile)
{
	struct source *source = &profile->source;
	struct pass *pass = &ingestion->pass;

	notes_append(&source->damage, NULL, &ingestion->capture.damage);
	correct_interrupted_frames(&ingestion->index, &pass->counted);
	ingestion->mappings = describe_mappings(&ingestion->capture, &ingestion->index, source);
	for (size_t i = 0; i < ingestion->index.modules.count && options->request->lines; i++)
		if (ingestion->mappings[i] != NO_ID)
			describe_source_access(ingestion->resolver, &ingestion->capture,
			                       ingestion->index.modules.items[i].binding,
			                       &source->mappings.items[ingestion->mappings[i]]);
	describe_kernel(&ingestion->capture, pass->machine.kernel_image, source);
	SCOPED(memory)
	u32 *locations =
		name_addresses(&ingestion->index, ingestion->mappings, options, pool, profile);

	merge_counters(&pass->counted, &ingestion->index, locations, pool, profile);
	notes_append(&source->damage, NULL, &pass->damage);
	describe_symbol_search(&ingestion->index, ingestion->resolver, source);
	if (!source_recorded_samples(source))
		source->why_empty = explain_no_samples(&ingestion->capture, &pass->damage, source);
	ingestion->recording_start = source->recording_start;
}

static void forget_pass(struct ingestion *ingestion)
{
	location_index_release(&ingestion->index);
	pass_release(&ingestion->pass);
	plan_release(&ingestion->plan);
}

/* Whether the pass was prepared as it would be now that the events have their recorded names. */
static bool was_prepared_alike(const struct ingestion *ingestion, const struct assumptions *assumed,
                               const struct profile *profile)
{
	SCOPED(plan) struct plan plan;
	struct profile *now =
		prepare_profile(&ingestion->capture, assumed, ingestion->plan.request, &plan);
	bool is_alike = plan_counts_alike(&plan, &ingestion->plan) &&
	                now->time_slices.first_time == profile->time_slices.first_time &&
	                now->time_slices.last_time == profile->time_slices.last_time;

	for (size_t i = 0; i < now->source.events.count; i++) {
		const struct source_event *a = &now->source.events.items[i],
					  *b = &profile->source.events.items[i];

		is_alike &= a->unit == b->unit && a->waits == b->waits;
	}
	profile_destroy(now);
	return is_alike;
}

/* Once the capture has its ending. False if the pass relied on a guess that was wrong. */
static bool check_guesses(struct ingestion *ingestion, const struct assumptions *assumed,
                          struct profile *profile)
{
	if (!was_prepared_alike(ingestion, assumed, profile) ||
	    !module_table_take_late_ids(&ingestion->modules) ||
	    !resolver_finds_same_files(ingestion->resolver, ingestion->guessing_resolver,
	                               ingestion->pass.machine.kernel_image))
		return false;
	describe_header(&ingestion->capture, &profile->source);
	return true;
}

static bool needs_whole_file(const struct capture *capture)
{
	return capture->ending && capture->ending->needs_whole_file;
}

/* `is_as_assumed`: the ending changes nothing about how records are read and stacks are walked. */
static bool take_ending(struct capture *capture, struct input *input, bool *is_as_assumed,
                        struct error *error)
{
	const struct arch *arch = capture->arch;
	bool had_totals = capture->ends_with_totals;

	if (!input_finish_feed(input, error))
		return false;
	*is_as_assumed = capture_take_ending(capture) && capture->arch == arch &&
	                 capture->ends_with_totals == had_totals;
	/* It may add to its description anywhere. */
	capture->ending->needs_whole_file |= capture->simpleperf.is_recorder;
	return !needs_whole_file(capture);
}

/* One attempt at a capture, from a feed or from the whole file. */
struct attempt {
	struct ingestion *ingestion;
	struct input *input;
	const struct ingestion *previous;
	const struct ingest_options *options;
	const struct resources *resources;
	struct error *error;
};

static bool take_ending_if_read(const struct attempt *attempt)
{
	struct capture *capture = &attempt->ingestion->capture;
	bool ignored;

	if (needs_whole_file(capture))
		return false;
	return !capture->ending || !capture->lacks_ending || !capture->ending->is_read ||
	       take_ending(capture, attempt->input, &ignored, attempt->error);
}

static bool prepare_feed(const struct attempt *attempt)
{
	struct capture *capture = &attempt->ingestion->capture;
	const struct symbol_options *symbols = attempt->resources->symbols->options;
	SCOPED(memory) struct span *unused = NEW_ARRAY(struct span, capture->events.count);

	if (!streaming_is_possible(capture))
		capture->ending->needs_whole_file = true;
	else if (streaming_needs_ending_first(
			 capture, attempt->previous ? &attempt->previous->capture : NULL,
			 attempt->options->request, symbols))
		find_span(capture, SPAN_WHOLE, unused, attempt->resources);
	else
		streaming_assume_host(capture, symbols);
	return take_ending_if_read(attempt);
}

static void start_resolver(const struct attempt *attempt)
{
	struct ingestion *ingestion = attempt->ingestion;

	ingestion->guessing_resolver = ingestion->resolver;
	ingestion->resolver = resolver_create(attempt->resources->symbols, &ingestion->capture);
	ingestion->recording_id = recording_id_of(&ingestion->capture);
}

enum verdict { PASS_STANDS, PASS_AGAIN, PASS_FAILED };

static enum verdict judge_by_ending(const struct attempt *attempt,
                                    const struct assumptions *assumed, struct profile *profile)
{
	struct ingestion *ingestion = attempt->ingestion;
	bool is_as_assumed;

	if (!take_ending(&ingestion->capture, attempt->input, &is_as_assumed, attempt->error))
		return PASS_FAILED;
	start_resolver(attempt);
	if (is_as_assumed && check_guesses(ingestion, assumed, profile))
		return PASS_STANDS;
	/* Its modules and their bindings lack the ids. */
	forget_pass(ingestion);
	resolver_destroy(ingestion->guessing_resolver);
	start_resolver(attempt);
	module_table_release(&ingestion->modules);
	ingestion->modules = (struct module_table){&ingestion->capture};
	return PASS_AGAIN;
}

static enum verdict judge_pass(const struct attempt *attempt, struct assumptions *assumed,
                               struct profile *profile, bool may_repeat_for_files)
{
	struct ingestion *ingestion = attempt->ingestion;
	struct capture *capture = &ingestion->capture;

	if (ingestion->pass.saw_rewrite) {
		error_set(attempt->error, "changed while it was being read");
		return PASS_FAILED;
	}
	/* A file can be sorted whole without being held in memory. */
	if (ingestion->pass.must_hold_more && capture->ending)
		capture->ending->needs_whole_file = true;
	if (needs_whole_file(capture))
		return PASS_FAILED;
	if (ingestion->pass.must_hold_more) {
		assumed->has_late_records = true;
		return PASS_AGAIN;
	}
	enum verdict verdict = PASS_STANDS;

	if (capture->lacks_ending)
		verdict = judge_by_ending(attempt, assumed, profile);
	else if (capture->ending && !input_finish_feed(attempt->input, attempt->error))
		verdict = PASS_FAILED;
	if (verdict != PASS_STANDS)
		return verdict;
	if (!check_assumptions(assumed, ingestion->pass.span,
	                       request_span_need(attempt->options->request)))
		return PASS_AGAIN;
	if (!check_files(ingestion, &profile->source, attempt->resources->pool) &&
	    may_repeat_for_files)
		return PASS_AGAIN;
	return PASS_STANDS;
}

static struct profile *run_passes(const struct attempt *attempt, struct assumptions *assumed)
{
	struct ingestion *ingestion = attempt->ingestion;

	for (int passes = 1; passes <= MOST_PASSES + MOST_WRONG_GUESSES; passes++) {
		struct profile *profile =
			run_pass(ingestion, assumed, attempt->options, attempt->resources);
		enum verdict verdict = judge_pass(attempt, assumed, profile, passes < MOST_PASSES);

		if (verdict == PASS_STANDS) {
			set_times(&ingestion->capture, assumed, &profile->source);
			finish_profile(ingestion, attempt->options, attempt->resources->pool,
			               profile);
			return profile;
		}
		forget_pass(ingestion);
		profile_destroy(profile);
		if (verdict == PASS_FAILED)
			return NULL;
	}
	error_set(attempt->error, "changed while it was being read");
	return NULL;
}

/* Sets no error if it fails because the whole file is needed. */
static struct profile *make_attempt(const struct attempt *attempt)
{
	struct ingestion *ingestion = attempt->ingestion;
	const struct ingestion *previous = attempt->previous;
	struct capture *capture = &ingestion->capture;

	*ingestion = (struct ingestion){.modules.capture = capture};
	if (!capture_open(attempt->input, capture, attempt->error)) {
		/* perf inject may put the events after the data. */
		if (capture->ending)
			capture->ending->needs_whole_file = true;
		return NULL;
	}
	if (capture->ending && !prepare_feed(attempt))
		return NULL;
	SCOPED(memory) struct span *event_spans = NEW_ARRAY(struct span, capture->events.count);
	struct assumptions assumed = {
		.span = find_span(capture, request_span_need(attempt->options->request),
	                          event_spans, attempt->resources),
		.event_spans = event_spans};

	if (!take_ending_if_read(attempt))
		return NULL;
	start_resolver(attempt);
	if (previous && previous->recording_id && previous->recording_id == ingestion->recording_id)
		assumed.previous = previous;
	return run_passes(attempt, &assumed);
}

struct profile *ingest_capture(struct ingestion *ingestion, struct input *input,
                               const struct ingestion *previous,
                               const struct ingest_options *options,
                               const struct resources *resources, struct error *error)
{
	const struct attempt attempt = {ingestion, input, previous, options, resources, error};
	struct profile *profile = make_attempt(&attempt);

	if (profile || !needs_whole_file(&ingestion->capture))
		return profile;
	ingestion_release(ingestion);
	*ingestion = (struct ingestion){0};
	return input_unpack(input, error) ? make_attempt(&attempt) : NULL;
}

void ingestion_release(struct ingestion *ingestion)
{
	forget_pass(ingestion);
	free(ingestion->mappings);
	resolver_destroy(ingestion->resolver);
	resolver_destroy(ingestion->guessing_resolver);
	module_table_release(&ingestion->modules);
	capture_release(&ingestion->capture);
}
