#include "ingest/ingestion.h"

#include "ingest/description.h"
#include "ingest/interrupts.h"
#include "ingest/merge.h"
#include "ingest/naming.h"

/* Each refuted file can uncover another, further up the stacks; this many passes is plenty. */
#define MOST_PASSES 6
/* A capture that stays as it is can be wrong once about its span, and once about its series. */
#define MOST_WRONG_GUESSES 2
#define LONGEST_PAUSE_IN_SERIES (600 * NS_PER_SECOND)

/* What a pass must assume, and only its end can confirm. */
struct assumptions {
	const struct ingestion *previous; /* the file that this one continues, or null */
	struct span span;
	const struct span *event_spans;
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

static struct profile *run_pass(struct ingestion *ingestion, const struct assumptions *assumed,
                                const struct ingest_options *options,
                                const struct resources *resources)
{
	const struct capture *capture = &ingestion->capture;
	struct profile *profile = profile_create(capture->input->name);

	describe_recording(capture, &profile->source);
	set_times(capture, assumed, &profile->source);
	for (size_t i = 0; i < capture->events.count; i++)
		profile->source.events.items[i].span = assumed->event_spans[i];
	profile->has_query_applied = options->request->query != NULL;
	request_prepare(options->request, profile);
	plan_make(&ingestion->plan, capture, &profile->source, options->request);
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

	merge_counters(&pass->counted, &ingestion->index, locations, profile);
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

struct profile *ingest_capture(struct ingestion *ingestion, const struct input *input,
                               const struct ingestion *previous,
                               const struct ingest_options *options,
                               const struct resources *resources, struct error *error)
{
	enum span_need need = request_span_need(options->request);
	const struct capture *capture = &ingestion->capture;

	*ingestion = (struct ingestion){.modules.capture = capture};
	if (!capture_open(input, &ingestion->capture, error))
		return NULL;
	SCOPED(memory) struct span *event_spans = NEW_ARRAY(struct span, capture->events.count);
	struct assumptions assumed = {
		.span = find_span(capture, need, event_spans, resources->progress),
		.event_spans = event_spans};

	ingestion->resolver = resolver_create(resources->symbols, capture);
	ingestion->recording_id = recording_id_of(capture);
	if (previous && previous->recording_id && previous->recording_id == ingestion->recording_id)
		assumed.previous = previous;
	for (int passes = 1; passes <= MOST_PASSES + MOST_WRONG_GUESSES; passes++) {
		struct profile *profile = run_pass(ingestion, &assumed, options, resources);
		bool saw_rewrite = ingestion->pass.saw_rewrite;

		if (!saw_rewrite && check_assumptions(&assumed, ingestion->pass.span, need) &&
		    (check_files(ingestion, &profile->source, resources->pool) ||
		     passes >= MOST_PASSES)) {
			set_times(capture, &assumed, &profile->source);
			finish_profile(ingestion, options, resources->pool, profile);
			return profile;
		}
		forget_pass(ingestion);
		profile_destroy(profile);
		if (saw_rewrite)
			break;
	}
	error_set(error, "changed while it was being read");
	return NULL;
}

void ingestion_release(struct ingestion *ingestion)
{
	forget_pass(ingestion);
	free(ingestion->mappings);
	resolver_destroy(ingestion->resolver);
	module_table_release(&ingestion->modules);
	capture_release(&ingestion->capture);
}
