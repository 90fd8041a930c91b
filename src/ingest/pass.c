#include "ingest/pass.h"

#include <inttypes.h>

#include "ingest/frame_pruning.h"

#define RECORDS_BETWEEN_FLUSHES 16384
/* A thread that stays in the kernel is sampled again and again before its user chain comes. */
#define MOST_DEFERRED 65536

/* The thread's mappings are taken now: for a held sample, more may have come since. */
static void submit(struct pass *pass, struct sample_job job, const struct sample *identity)
{
	struct machine *machine = &pass->machine;
	struct thread *thread = machine_thread(machine, identity->pid, identity->tid);

	job.user = thread->process->space;
	job.kernel = machine->kernel;
	if (misc_is_guest(identity->misc)) {
		job.kernel = machine_guest_space(machine);
		numbering_add(&pass->guest_pids, identity->pid);
	}
	job_queue_add(pass->queue, &job, machine->kernel_image);
}

/* That of the sample's thread, or 0 if its stack takes no part in joining. */
static u32 life_for_joining(struct pass *pass, const struct record *record,
                            const struct sample *sample)
{
	const struct event *event = record->event;

	if (!pass->joins || !(event->sample_type & SAMPLE_REGS_USER) ||
	    event_stack_method(event) != STACKS_DWARF || sample->tid == NO_ID)
		return 0;
	return machine_thread(&pass->machine, sample->pid, sample->tid)->life;
}

static struct sample_job job_of_record(struct pass *pass, const struct record *record,
                                       const struct sample *sample)
{
	return (struct sample_job){record_start(record),
	                           record->event,
	                           .context = NO_ID,
	                           .count = 1 + record->run_tail.count,
	                           .bytes = (u32)record_size(record) + record->run_tail.bytes,
	                           .counted_event = (u16)record->event->index,
	                           .life = life_for_joining(pass, record, sample)};
}

/* A sample that is not counted still tells who called whom, or a filter would change the joins. */
static void submit_for_callers(struct pass *pass, const struct record *record,
                               const struct sample *sample)
{
	struct sample_job job = job_of_record(pass, record, sample);
	const struct query *query = pass->plan->request->query;

	job.tells_callers = true;
	if (job.life && (!query || !query->threads ||
	                 thread_filter_accepts_ids(query->threads, sample->pid, sample->tid)))
		submit(pass, job, sample);
}

static void submit_held(struct pass *pass, struct held_sample *held)
{
	struct sample identity;

	held->job.record = job_queue_keep(pass->queue, text_bytes(&held->record));
	struct record record;

	record_set(&record, held->job.record, held->header);
	record.event = held->job.event;
	sample_parse_identity(&record, pass->capture->swap, &identity);
	submit(pass, held->job, &identity);
	held->record.count = 0;
}

static struct deferral *deferral_of(struct pass *pass, u32 tid)
{
	u32 number = numbering_add(&pass->deferring_tids, tid);

	vec_extend_to(&pass->deferrals, (size_t)number + 1);
	return &pass->deferrals.items[number];
}

/* With their user chain, or as they are if that has no data. */
static void release_deferred(struct pass *pass, struct deferral *deferral, struct bytes chain)
{
	vec_each(held, &deferral->samples) {
		held->job.deferred_chain = chain.data;
		held->job.deferred_bytes = (u32)chain.size;
		submit_held(pass, held);
		text_release(&held->record);
	}
	deferral->samples.count = 0;
}

static void submit_or_defer(struct pass *pass, const struct sample_job *job,
                            const struct record *record, const struct sample *sample)
{
	u64 cookie;

	if (!record->event->defers_chains || !sample_is_deferred(sample, &cookie)) {
		submit(pass, *job, sample);
		return;
	}
	struct deferral *deferral = deferral_of(pass, sample->tid);

	if (deferral->cookie != cookie || deferral->samples.count == MOST_DEFERRED)
		release_deferred(pass, deferral, (struct bytes){0});
	deferral->cookie = cookie;
	vec_push(&deferral->samples, (struct held_sample){0});
	hold_sample(&vec_last(&deferral->samples), job, record);
}

static void end_wait(struct pass *pass, u32 tid, u64 time)
{
	struct wait *wait = waits_find(&pass->waits, tid);

	if (!wait)
		return;
	struct sample_job *job = &wait->sample.job;

	pass->waits.ended++;
	if (job->context != NO_ID) {
		job->weight = time - MIN(wait->since, time);
		job->context = context_with_wait(&pass->contexts, job->context, wait->reason);
		/* A thread can be woken as it is preempted, and then was runnable all along. */
		if (wait->wakeup.sample.record.count && wait->reason != WAIT_PREEMPTED) {
			u64 blocked = wait->wakeup.time - MIN(wait->since, wait->wakeup.time);

			wakeup_submit(&wait->wakeup, MIN(blocked, job->weight), pass->queue,
			              pass->machine.kernel_image);
		}
		submit_held(pass, &wait->sample);
	}
	wait->sample.record.count = 0;
}

/* The sample is taken in the thread that leaves the CPU, and may name the one that gets it. */
static void take_switch(struct pass *pass, const struct record *record, const struct sample *sample,
                        const struct event *event, struct sample_job job)
{
	const struct source *source = &pass->profile->source;
	const struct event_plan *plan = &pass->plan->events.items[event->index];
	const struct tracepoint *tracepoint = &plan->tracepoint;
	enum wait_reason reason = WAIT_BLOCKED;
	u32 tid = sample->tid;

	if (plan->state)
		reason = wait_reason_of_state(
			task_state_letter(&source->events.items[event->index].fields,
		                          field_number(tracepoint, plan->state, sample->raw)));
	/* The fields count pids in the first namespace, which need not be the recorder's. */
	if (!source->waits.has_switch_records && plan->leaving_task && plan->coming_task) {
		end_wait(pass, (u32)field_number(tracepoint, plan->coming_task, sample->raw),
		         sample->time);
		tid = (u32)field_number(tracepoint, plan->leaving_task, sample->raw);
	} else if (pass->plan->has_wakers) {
		task_ids_learn(&pass->task_ids, plan, sample);
	}
	if (!tid || tid == NO_ID)
		return;
	struct wait *wait = waits_begin(&pass->waits, tid);

	if (reason == NOT_WAITING)
		return;
	wait->reason = reason;
	wait->since = sample->time;
	job.context = find_context(&pass->contexts, record, sample, event, &job.weight);
	hold_sample(&wait->sample, &job, record);
}

static void take_wakeup(struct pass *pass, const struct record *record, const struct sample *sample)
{
	const struct event_plan *plan = &pass->plan->events.items[record->event->index];

	/* Without switch records, waits are known by the ids in the fields. */
	if (pass->profile->source.waits.has_switch_records)
		task_ids_learn(&pass->task_ids, plan, sample);
	struct wait *wait = waits_find(&pass->waits, woken_thread(&pass->task_ids, plan, sample));

	/* If both threads are recorded, the woken one gets a second sample, with no user frames. */
	if (wait && wait->sample.job.context != NO_ID && !wait->wakeup.sample.record.count) {
		wakeup_hold(&wait->wakeup, &pass->contexts, record, sample);
		wait->wakeup.sample.job.life = life_for_joining(pass, record, sample);
	}
}

/* With a query the sample is weighed now. Otherwise its context keeps the number for a view. */
static void find_parallel_context(struct pass *pass, const struct record *record,
                                  const struct sample *sample, const struct event *event,
                                  struct sample_job *job)
{
	u32 running = parallelism_at_sample(&pass->parallelism, sample->pid, sample->tid);

	if (pass->plan->request->query)
		job->divisor = running;
	else
		pass->contexts.parallelism = running;
	job->context = find_context(&pass->contexts, record, sample, event, &job->weight);
	pass->contexts.parallelism = 0;
}

static void take_switch_record(struct pass *pass, const struct record *record)
{
	u32 tid = parse_trailer_tid(record, pass->capture->swap);
	struct wait *wait = waits_find(&pass->waits, tid);

	if (!(record->misc & MISC_SWITCH_OUT)) {
		end_wait(pass, tid, record->time);
	} else if (wait) {
		wait->since = record->time;
		if (wait->reason == WAIT_BLOCKED && record->misc & MISC_SWITCH_PREEMPTED)
			wait->reason = WAIT_PREEMPTED;
	}
}

/* `event` is the record's own, or a member of the group that it leads. */
static void count_sample(struct pass *pass, const struct record *record,
                         const struct sample *sample, const struct event *event, u64 weight)
{
	struct source *source = &pass->profile->source;
	struct sample_job job = job_of_record(pass, record, sample);

	job.weight = saturating_add(weight, record->run_tail.period);
	job.counted_event = (u16)event->index;
	amount_add(&source->events.items[event->index].recorded,
	           (struct amount){job.weight, job.count});
	/* Without records of switches, simpleperf takes a thread's next sample as its return. */
	if (pass->capture->simpleperf.traces_off_cpu && !source->waits.has_switch_records)
		end_wait(pass, sample->tid, sample->time);
	if (pass->plan->events.items[event->index].starts_waits) {
		job.is_wait = true;
		take_switch(pass, record, sample, event, job);
	}
	if (!plan_counts(pass->plan, source, event->index))
		return;
	job.is_wait = source->events.items[event->index].waits == WAITS_MEASURED;
	if (pass->plan->has_parallelism && event_has_latency(&source->events.items[event->index]))
		find_parallel_context(pass, record, sample, event, &job);
	else
		job.context = find_context(&pass->contexts, record, sample, event, &job.weight);
	if (job.context == NO_ID)
		return;
	job.tells_callers = job.life && pass->owes_callers;
	pass->owes_callers = false;
	submit_or_defer(pass, &job, record, sample);
}

/* Without an id only the first counter is known, which is the leader's. */
static const struct event *event_of_counter(const struct pass *pass, const struct event *leader,
                                            u64 id, size_t place)
{
	if (id)
		return capture_event_by_id(pass->capture, id);
	return place ? NULL : leader;
}

/* The record holds running totals, and stands for one sample of each counter that has moved. */
static void count_group(struct pass *pass, const struct record *record, const struct sample *sample)
{
	const struct event *leader = record->event;

	for (size_t i = 0; i < sample_counter_count(sample, leader); i++) {
		struct counter counter = sample_counter(sample, leader, i);
		const struct event *event = event_of_counter(pass, leader, counter.id, i);
		u32 id = numbering_find(&pass->capture->sample_ids, counter.id);
		u32 number = numbering_add(&pass->counter_keys,
		                           pack_pair(id, leader->inherit ? sample->tid : 0));

		vec_extend_to(&pass->counter_values, (size_t)number + 1);
		u64 before = pass->counter_values.items[number];
		/* A total can only fall when a new thread has taken an old one's id. */
		u64 change = counter.value >= before ? counter.value - before : counter.value;

		pass->counter_values.items[number] = counter.value;
		if (event && change)
			count_sample(pass, record, sample, event, change);
	}
}

static void take_sample(struct pass *pass, const struct record *record)
{
	const struct event *event = record->event;
	struct sample sample;

	if (event->sample_type & (SAMPLE_READ | SAMPLE_RAW | SAMPLE_CGROUP) ||
	    event->defers_chains || pass->plan->events.items[event->index].reads_fields)
		sample_parse(record, pass->capture->swap, &sample);
	else
		sample_parse_identity(record, pass->capture->swap, &sample);
	/* A total of perf record --off-cpu says CPU 0, wherever its thread ran. */
	if (sample.time >= FIRST_MADE_UP_TIME) {
		sample.cpu = NO_ID;
		pass->profile->source.events.items[event->index].has_totals = true;
	}
	span_include(&pass->span, span_of_sample(record, &sample));
	span_include(&pass->profile->source.events.items[event->index].span,
	             span_of_sample(record, &sample));
	if (pass->plan->events.items[event->index].wakes_threads)
		take_wakeup(pass, record, &sample);
	pass->owes_callers = pass->joins;
	if (event->sample_type & SAMPLE_READ)
		count_group(pass, record, &sample);
	else
		count_sample(pass, record, &sample, event, sample.period);
	if (pass->owes_callers)
		submit_for_callers(pass, record, &sample);
}

static void take_other_record(struct pass *pass, const struct record *record)
{
	bool swap = pass->capture->swap;
	struct deferred_record deferred;

	if (pass->plan->has_parallelism)
		parallelism_apply(&pass->parallelism, record);
	if (record->type == RECORD_LOST) {
		pass->lost_records = saturating_add(pass->lost_records, parse_lost(record, swap));
	} else if (record->type == RECORD_LOST_SAMPLES && !(record->misc & MISC_LOST_BY_FILTER)) {
		pass->lost_samples = saturating_add(pass->lost_samples, parse_lost(record, swap));
	} else if (record->type == RECORD_THROTTLE) {
		pass->profile->source.throttled++;
	} else if (record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE) {
		take_switch_record(pass, record);
	} else if (record->type == RECORD_CALLCHAIN_DEFERRED &&
	           parse_deferred(record, swap, &deferred)) {
		struct deferral *deferral = deferral_of(pass, parse_trailer_tid(record, swap));

		release_deferred(pass, deferral,
		                 deferral->cookie == deferred.cookie ? deferred.chain
		                                                     : (struct bytes){0});
	} else {
		machine_apply(&pass->machine, record);
	}
}

static void report_omissions(struct pass *pass)
{
	struct source *source = &pass->profile->source;
	u64 malformed = pass->machine.malformed_records;

	if (malformed)
		notes_add(&pass->damage, "%" PRIu64 " record%s about processes cannot be read",
		          malformed, plural(malformed));
	if (pass->guest_pids.keys.count > 1)
		notes_add_with(&source->warnings, ADVICE_CHOOSE_GUEST,
		               "has samples of %zu guests, and one kallsyms can be right for only "
		               "one boot",
		               pass->guest_pids.keys.count);
	/* perf reports one loss in both kinds of record. */
	source->lost = MAX(pass->lost_records, pass->lost_samples);
	source->waits.ended = pass->waits.ended;
	source->waits.unpaired = pass->waits.unpaired;
	source->waits.open = waits_count_open(&pass->waits);
}

/* A field of unknown size and place may have displaced those that stacks and weights come from. */
static void report_unknown_fields(struct pass *pass)
{
	vec_each(event, &pass->capture->events) {
		const char *setting = event_unknown_setting(event);
		bool is_used = plan_counts(pass->plan, &pass->profile->source, event->index) ||
		               pass->plan->events.items[event->index].starts_waits ||
		               event->sample_type & SAMPLE_READ;

		if (setting && is_used)
			notes_add(&pass->damage,
			          "the samples of %s have fields that this version does not know "
			          "(in %s), so their stacks and weights may be wrong",
			          event->name, setting);
	}
}

void pass_run(struct pass *pass, struct profile *profile, struct module_table *modules,
              struct resolver *resolver, const struct machine *before, const struct plan *plan,
              const struct ingest_options *options, const struct resources *resources)
{
	const struct capture *capture = modules->capture;
	/* A wait ends by a record of another thread, so those must come in their true order. */
	struct reader_options reading = {
		resources->pool, resources->progress, .gathers_runs = !plan->has_waits,
		.holds_much = plan->holds_much, .stops_at_late_record = !plan->holds_much};
	struct reader *reader = reader_create(capture, reading);
	struct record record;

	*pass = (struct pass){.capture = capture,
	                      .plan = plan,
	                      .profile = profile,
	                      .joins = !options->perf.leaves_stacks_cut,
	                      .contexts = {profile, plan, &pass->machine},
	                      .parallelism.capture = capture};
	machine_start(&pass->machine, modules, !options->perf.keeps_remapped_text_anonymous);
	if (before)
		machine_inherit(&pass->machine, before);
	pass->queue = job_queue_create(capture, resolver, reader, resources, options, profile);
	for (u64 count = 1, bytes = 0; reader_next(reader, &record); count++) {
		if (record.type == RECORD_SAMPLE)
			take_sample(pass, &record);
		else
			take_other_record(pass, &record);
		bytes += record.body.size + record.run_tail.bytes;
		if (count % RECORDS_BETWEEN_FLUSHES == 0 || bytes > 2 * MIB) {
			job_queue_flush(pass->queue);
			prune_known_frames(pass, resources->pool);
			bytes = 0;
		}
	}
	vec_each(deferral, &pass->deferrals) {
		release_deferred(pass, deferral, (struct bytes){0});
		vec_free(&deferral->samples);
	}
	job_queue_finish(pass->queue, &pass->counted);
	pass->must_hold_more = reading.stops_at_late_record && reader_saw_late_record(reader);
	pass->saw_rewrite = reader_saw_rewrite(reader);
	vec_each(counter, &pass->counted.counters)
		pass->saw_rewrite |= *counter && (*counter)->saw_rewrite;
	report_unknown_fields(pass);
	reader_report(reader, &pass->damage, &profile->source.warnings);
	reader_destroy(reader);
	report_omissions(pass);
}

void pass_release(struct pass *pass)
{
	machine_release(&pass->machine);
	counted_stacks_release(&pass->counted);
	notes_release(&pass->damage);
	context_finder_release(&pass->contexts);
	waits_release(&pass->waits);
	task_ids_release(&pass->task_ids);
	parallelism_release(&pass->parallelism);
	numbering_release(&pass->counter_keys);
	numbering_release(&pass->guest_pids);
	vec_free(&pass->counter_values);
	numbering_release(&pass->deferring_tids);
	vec_free(&pass->deferrals);
	*pass = (struct pass){0};
}
