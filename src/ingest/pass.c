#include "ingest/pass.h"

#include <inttypes.h>

#define RECORDS_BETWEEN_FLUSHES 16384
/* A thread that stays in the kernel is sampled again and again before its user chain comes. */
#define MOST_DEFERRED 65536
/* For a wait whose sample does not tell sleep from disk. */
#define BLOCKED "[blocked]"

static void count_process(struct reading *reading, struct thread *thread, struct amount amount)
{
	struct process *process = thread->process;
	u32 name = process->name != NO_ID ? process->name
	                                  : machine_thread_name(&reading->machine, thread);
	u32 number = numbering_add(&reading->process_keys, pack_pair(process->pid, name));

	vec_extend_to(&reading->process_totals, (size_t)number + 1);
	amount_add(&reading->process_totals.items[number], amount);
}

/* The thread's mappings are taken now: for a held sample, more may have come since. */
static void submit(struct reading *reading, struct sample_job job, const struct sample *identity)
{
	struct machine *machine = &reading->machine;
	struct thread *thread = machine_thread(machine, identity->pid, identity->tid);

	job.user = thread->process->space;
	job.kernel = machine->kernel;
	job.weight = reading->options->weigh_samples ? job.count : job.weight;
	reading->counted += job.count;
	if (reading->options->count_processes)
		count_process(reading, thread, (struct amount){job.weight, job.count});
	job_queue_add(reading->queue, &job, machine->kernel_image);
}

static void submit_held(struct reading *reading, struct held_sample *held)
{
	struct sample identity;

	held->job.record = job_queue_keep(reading->queue, text_bytes(&held->record));
	struct record record = record_at(held->job.record, held->header);

	record.event = held->job.event;
	sample_parse_identity(&record, reading->capture->swap, &identity);
	submit(reading, held->job, &identity);
	held->record.count = 0;
}

static struct deferral *deferral_of(struct reading *reading, u32 tid)
{
	u32 number = numbering_add(&reading->deferring_tids, tid);

	vec_extend_to(&reading->deferrals, (size_t)number + 1);
	return &reading->deferrals.items[number];
}

/* With their user chain, or as they are if that has no data. */
static void release_deferred(struct reading *reading, struct deferral *deferral, struct bytes chain)
{
	vec_each(held, &deferral->samples) {
		held->job.deferred_chain = chain.data;
		held->job.deferred_bytes = (u32)chain.size;
		submit_held(reading, held);
		text_release(&held->record);
	}
	deferral->samples.count = 0;
}

static void submit_or_defer(struct reading *reading, const struct sample_job *job,
                            const struct record *record, const struct sample *sample)
{
	u64 cookie;

	if (!record->event->defers_chains || !sample_is_deferred(sample, &cookie)) {
		submit(reading, *job, sample);
		return;
	}
	struct deferral *deferral = deferral_of(reading, sample->tid);

	if (deferral->cookie != cookie || deferral->samples.count == MOST_DEFERRED)
		release_deferred(reading, deferral, (struct bytes){0});
	deferral->cookie = cookie;
	vec_push(&deferral->samples, (struct held_sample){0});
	hold_sample(&vec_last(&deferral->samples), job, record);
}

static u32 field_leaves(struct reading *reading, struct bytes raw)
{
	struct text *names = &reading->scratch;

	names->count = 0;
	vec_each(field, &reading->plan->leaves) {
		text_format(names, "%s=", (*field)->name);
		field_add_text(&reading->plan->tracepoint, *field, raw, names);
		text_add_char(names, '\0');
	}
	return intern(&reading->groups.leaves, text_bytes(names)) + 1;
}

/* False if the filters leave the sample out. */
static bool find_group(struct reading *reading, const struct sample *sample, bool has_fields,
                       struct group *group)
{
	const struct profile_options *options = reading->options;
	struct machine *machine = &reading->machine;
	struct thread *thread = machine_thread(machine, sample->pid, sample->tid);
	u32 name = machine_thread_name(machine, thread),
	    cgroup = sample->cgroup ? machine_cgroup_name(machine, sample->cgroup) : NO_ID;
	struct traits traits = {.pid = sample->pid, .tid = sample->tid, .cpu = sample->cpu};

	if (options->selection) {
		traits.comm = machine->names.strings.items[name];
		traits.cgroup =
			cgroup == NO_ID ? (struct bytes){0} : machine->names.strings.items[cgroup];
		if (!selection_accepts(options->selection, &traits))
			return false;
	}
	if (has_fields &&
	    !condition_holds(&reading->plan->where, &reading->plan->tracepoint, sample->raw))
		return false;
	*group = group_for(options, &traits, name,
	                   thread->process->name != NO_ID ? thread->process->name : name, cgroup);
	if (has_fields && reading->plan->leaves.count)
		group->fields = field_leaves(reading, sample->raw);
	return true;
}

static u32 with_reason(struct reading *reading, struct group group, const char *reason)
{
	group.waiting = intern(&reading->groups.leaves, bytes_of(reason)) + 1;
	return groups_add(&reading->groups, group);
}

static void end_wait(struct reading *reading, u32 tid, u64 time)
{
	struct wait *wait = waits_find(&reading->waits, tid);

	if (!wait)
		return;
	reading->waits.ended++;
	if (wait->is_wanted) {
		wait->sample.job.weight = time - MIN(wait->since, time);
		wait->sample.job.group =
			with_reason(reading, reading->groups.groups.items[wait->sample.job.group],
		                    wait->reason ? wait->reason : BLOCKED);
		submit_held(reading, &wait->sample);
	}
	wait->sample.record.count = 0;
}

/* The sample is taken in the thread that leaves the CPU, and may name the one that gets it. */
static void take_switch(struct reading *reading, const struct record *record,
                        const struct sample *sample, struct sample_job job)
{
	const struct tracepoint *tracepoint = &reading->plan->tracepoint;
	const struct field *state = tracepoint_field(tracepoint, bytes_of("prev_state"));
	const struct field *leaving = tracepoint_field(tracepoint, bytes_of("prev_pid")),
			   *coming = tracepoint_field(tracepoint, bytes_of("next_pid"));
	const char *reason =
		state ? wait_reason(task_state_letter(tracepoint,
	                                              field_number(tracepoint, state, sample->raw)))
		      : NULL;
	struct group group;
	u32 tid = sample->tid;

	/* The fields count pids in the first namespace, which need not be the recorder's. */
	if (!reading->plan->has_switch_records && leaving && coming) {
		end_wait(reading, (u32)field_number(tracepoint, coming, sample->raw), sample->time);
		tid = (u32)field_number(tracepoint, leaving, sample->raw);
	}
	if (!tid || tid == NO_ID)
		return;
	struct wait *wait = waits_begin(&reading->waits, tid);

	if (state && !reason)
		return;
	wait->is_wanted = find_group(reading, sample, true, &group);
	wait->reason = reason;
	wait->since = sample->time;
	job.group = wait->is_wanted ? groups_add(&reading->groups, group) : 0;
	hold_sample(&wait->sample, &job, record);
}

static void take_switch_record(struct reading *reading, const struct record *record)
{
	u32 tid = parse_trailer_tid(record, reading->capture->swap);
	struct wait *wait = waits_find(&reading->waits, tid);

	if (!(record->misc & MISC_SWITCH_OUT)) {
		end_wait(reading, tid, record->time);
	} else if (wait) {
		wait->since = record->time;
		if (!wait->reason && record->misc & MISC_SWITCH_PREEMPTED)
			wait->reason = wait_reason('R');
	}
}

/* `event` is the record's own, or a member of the group that it leads. */
static void count_sample(struct reading *reading, const struct record *record,
                         const struct sample *sample, const struct event *event, u64 weight)
{
	const struct plan *plan = reading->plan;
	struct sample_job job = {record_start(record), record->event,
	                         .weight = saturating_add(weight, record->followers.period),
	                         .count = 1 + record->followers.count,
	                         .bytes = (u32)record_size(record) + record->followers.bytes};
	enum role role = plan->roles[event->index];
	bool has_fields = plan_fields_apply(plan, record->event) && !reading->options->wall;
	struct group group;

	amount_add(&reading->event_totals[event->index], (struct amount){job.weight, job.count});
	if (role == ROLE_SWITCH)
		take_switch(reading, record, sample, job);
	if (role == ROLE_NONE || role == ROLE_SWITCH ||
	    !find_group(reading, sample, has_fields, &group))
		return;
	if (has_fields && plan->weight) {
		job.weight = field_number(&plan->tracepoint, plan->weight, sample->raw);
		/* A negative size is an error code. */
		job.weight = plan->weight->is_signed && (i64)job.weight < 0 ? 0 : job.weight;
	}
	job.group = role == ROLE_WAIT ? with_reason(reading, group, BLOCKED)
	                              : groups_add(&reading->groups, group);
	submit_or_defer(reading, &job, record, sample);
}

/* The record holds running totals, and stands for one sample of each counter that has moved. */
static void count_group(struct reading *reading, const struct record *record,
                        const struct sample *sample)
{
	const struct event *leader = record->event;

	for (size_t i = 0; i < sample_counter_count(sample, leader); i++) {
		struct counter counter = sample_counter(sample, leader, i);
		const struct event *event =
			counter.id ? capture_event_by_id(reading->capture, counter.id)
			: i        ? NULL
				   : leader;
		u32 id = numbering_find(&reading->capture->sample_ids, counter.id);
		u32 number = numbering_add(&reading->counter_keys,
		                           pack_pair(id, leader->inherit ? sample->tid : 0));

		vec_extend_to(&reading->counter_values, (size_t)number + 1);
		u64 before = reading->counter_values.items[number];
		/* A total can only fall when a new thread has taken an old one's id. */
		u64 change = counter.value >= before ? counter.value - before : counter.value;

		reading->counter_values.items[number] = counter.value;
		if (event && change)
			count_sample(reading, record, sample, event, change);
	}
}

static void take_sample(struct reading *reading, const struct record *record)
{
	const struct event *event = record->event;
	struct sample sample;

	if (misc_is_guest(record->misc)) {
		reading->guest_samples++;
		return;
	}
	if (event->sample_type & (SAMPLE_READ | SAMPLE_RAW | SAMPLE_CGROUP) || event->defers_chains)
		sample_parse(record, reading->capture->swap, &sample);
	else
		sample_parse_identity(record, reading->capture->swap, &sample);
	if (sample.time && sample.time < FIRST_FAKE_TIME) {
		reading->first_time =
			reading->first_time ? MIN(reading->first_time, sample.time) : sample.time;
		reading->last_time =
			MAX(reading->last_time, MAX(sample.time, record->followers.last_time));
	}
	if (event->sample_type & SAMPLE_READ)
		count_group(reading, record, &sample);
	else
		count_sample(reading, record, &sample, event, sample.period);
}

static void take_other_record(struct reading *reading, const struct record *record)
{
	bool swap = reading->capture->swap;
	struct deferred_record deferred;

	if (record->type == RECORD_LOST) {
		reading->lost_records =
			saturating_add(reading->lost_records, parse_lost(record, swap));
	} else if (record->type == RECORD_LOST_SAMPLES && !(record->misc & MISC_LOST_BY_FILTER)) {
		reading->lost_samples =
			saturating_add(reading->lost_samples, parse_lost(record, swap));
	} else if (record->type == RECORD_THROTTLE) {
		reading->throttles++;
	} else if (record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE) {
		take_switch_record(reading, record);
	} else if (record->type == RECORD_CALLCHAIN_DEFERRED &&
	           parse_deferred(record, swap, &deferred)) {
		struct deferral *deferral = deferral_of(reading, parse_trailer_tid(record, swap));

		release_deferred(reading, deferral,
		                 deferral->cookie == deferred.cookie ? deferred.chain
		                                                     : (struct bytes){0});
	} else {
		machine_apply(&reading->machine, record);
	}
}

static void remark_on_omissions(struct reading *reading)
{
	u64 malformed = reading->machine.malformed_records,
	    open = waits_count_open(&reading->waits), unpaired = reading->waits.unpaired;

	if (malformed)
		notes_add(&reading->damage, "%" PRIu64 " record%s about processes cannot be read",
		          malformed, plural(malformed));
	if (reading->guest_samples)
		notes_add(&reading->remarks, "left out %" PRIu64 " sample%s of guest machines",
		          reading->guest_samples, plural(reading->guest_samples));
	if (open)
		notes_add(&reading->remarks,
		          "left out %" PRIu64 " wait%s that had not ended when the recording did; "
		          "without --off-cpu their stacks are shown by count",
		          open, plural(open));
	if (unpaired)
		notes_add(&reading->remarks,
		          "left out %" PRIu64 " wait%s whose end was not recorded", unpaired,
		          plural(unpaired));
}

/* A field of unknown size and place may have displaced those that stacks and weights come from. */
static void report_unknown_fields(struct reading *reading)
{
	vec_each(event, &reading->capture->events) {
		const char *setting = event_unknown_setting(event);
		bool is_used = reading->plan->roles[event->index] != ROLE_NONE ||
		               event->sample_type & SAMPLE_READ;

		if (setting && is_used)
			notes_add(&reading->damage,
			          "the samples of %s have fields that this version does not know "
			          "(in %s), so their stacks and weights may be wrong",
			          event->name, setting);
	}
}

void reading_run(struct reading *reading, struct module_table *modules, struct resolver *resolver,
                 const struct machine *before, const struct plan *plan,
                 const struct profile_options *options, const struct resources *resources)
{
	const struct capture *capture = modules->capture;
	struct reader *reader =
		reader_create(capture, !options->off_cpu && !options->wall, resources->progress);
	struct record record;

	*reading = (struct reading){
		.capture = capture, .options = options, .plan = plan, .groups.options = options};
	machine_start(&reading->machine, modules, !options->like_perf);
	if (before)
		machine_inherit(&reading->machine, before);
	reading->event_totals = NEW_ARRAY(struct amount, capture->events.count);
	reading->queue = job_queue_create(capture, resolver, reader, resources, options);
	for (u64 count = 1, bytes = 0; reader_next(reader, &record); count++) {
		if (record.type == RECORD_SAMPLE)
			take_sample(reading, &record);
		else
			take_other_record(reading, &record);
		bytes += record.body.size + record.followers.bytes;
		if (count % RECORDS_BETWEEN_FLUSHES == 0 || bytes > 2 * MIB) {
			job_queue_flush(reading->queue);
			bytes = 0;
		}
	}
	vec_each(deferral, &reading->deferrals) {
		release_deferred(reading, deferral, (struct bytes){0});
		vec_free(&deferral->samples);
	}
	job_queue_finish(reading->queue, &reading->tallies);
	reading->saw_rewrite = reader_saw_rewrite(reader);
	vec_each(counter, &reading->tallies.all)
		reading->saw_rewrite |= *counter && (*counter)->saw_rewrite;
	report_unknown_fields(reading);
	reader_report(reader, &reading->damage, &reading->remarks);
	reader_destroy(reader);
	remark_on_omissions(reading);
}

void reading_release(struct reading *reading)
{
	machine_release(&reading->machine);
	groups_release(&reading->groups);
	tallies_release(&reading->tallies);
	free(reading->event_totals);
	numbering_release(&reading->process_keys);
	vec_free(&reading->process_totals);
	waits_release(&reading->waits);
	notes_release(&reading->damage);
	notes_release(&reading->remarks);
	numbering_release(&reading->counter_keys);
	vec_free(&reading->counter_values);
	numbering_release(&reading->deferring_tids);
	vec_free(&reading->deferrals);
	text_release(&reading->scratch);
	*reading = (struct reading){0};
}
