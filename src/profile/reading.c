#include "profile/reading.h"

#include <inttypes.h>

#define RECORDS_BETWEEN_FLUSHES 16384
/* A thread that stays in the kernel is sampled again and again before its user chain comes. */
#define MOST_WAITING 65536

static struct bytes whole_record(const struct record *record)
{
	return (struct bytes){record->body.data - RECORD_HEADER_BYTES, record_size(record)};
}

static waiting_vec *waiting_for(struct reading *reading, u32 tid)
{
	u32 number = numbering_add(&reading->waiting_tids, tid);

	vec_extend_to(&reading->waiting, (size_t)number + 1);
	return &reading->waiting.items[number];
}

/* With the user chain if it has their cookie, else as they are. Mappings may have come between. */
static void release_waiting(struct reading *reading, waiting_vec *waiting,
                            const struct record *chain, u64 cookie)
{
	struct machine *machine = &reading->machine;

	vec_each(held, waiting) {
		struct sample_job job = held->job;
		struct sample identity;

		job.record = crew_keep(reading->crew, text_bytes(&held->record));
		job.deferred = chain && held->cookie == cookie ? whole_record(chain).data : NULL;
		struct record record = record_at(job.record, reading->capture->swap);

		record.event = job.event;
		sample_parse_identity(&record, reading->capture->swap, &identity);
		job.user = machine_thread(machine, identity.pid, identity.tid)->process->space;
		job.kernel = machine->kernel;
		crew_add(reading->crew, &job, &identity, machine->kernel_image);
		text_release(&held->record);
	}
	waiting->count = 0;
}

static bool wait_if_deferred(struct reading *reading, const struct record *record,
                             const struct sample_job *job)
{
	struct waiting_sample held = {.job = *job};
	struct sample sample;

	sample_parse(record, reading->capture->swap, &sample);
	if (!sample_is_deferred(&sample, &held.cookie))
		return false;
	waiting_vec *waiting = waiting_for(reading, sample.tid);

	if (waiting->count &&
	    (vec_last(waiting).cookie != held.cookie || waiting->count == MOST_WAITING))
		release_waiting(reading, waiting, NULL, 0);
	text_add_bytes(&held.record, whole_record(record));
	vec_push(waiting, held);
	return true;
}

static void count_process(struct reading *reading, struct thread *thread, u64 weight)
{
	struct process *process = thread->process;
	u32 name = process->name != NO_ID ? process->name
	                                  : machine_thread_name(&reading->machine, thread);
	u32 number = numbering_add(&reading->process_keys, pack_pair(process->pid, name));

	vec_extend_to(&reading->process_totals, (size_t)number + 1);
	amount_add(&reading->process_totals.items[number], (struct amount){weight, 1});
}

/* `event` is the record's own, or a member of the group that it leads. */
static void count_sample(struct reading *reading, const struct record *record,
                         const struct sample *sample, const struct event *event, u64 weight)
{
	struct machine *machine = &reading->machine;

	amount_add(&reading->event_totals[event->index], (struct amount){weight, 1});
	if (!reading->chosen[event->index])
		return;
	struct thread *thread = machine_thread(machine, sample->pid, sample->tid);
	struct sample_job job = {whole_record(record).data,
	                         record->event,
	                         thread->process->space,
	                         machine->kernel,
	                         .weight = reading->options->weigh_samples ? 1 : weight,
	                         .group = groups_find(&reading->groups, machine, thread, sample)};

	if (reading->options->count_processes)
		count_process(reading, thread, job.weight);
	if (!record->event->defers_chains || !wait_if_deferred(reading, record, &job))
		crew_add(reading->crew, &job, sample, machine->kernel_image);
}

/* The record holds running totals, and stands for one sample of each counter that has moved. */
static void count_group(struct reading *reading, const struct record *record, struct sample *sample)
{
	const struct event *leader = record->event;

	sample_parse(record, reading->capture->swap, sample);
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
	struct sample sample;

	if (misc_is_guest(record->misc)) {
		reading->guest_samples++;
		return;
	}
	sample_parse_identity(record, reading->capture->swap, &sample);
	if (sample.time && sample.time < FIRST_FAKE_TIME) {
		reading->first_time =
			reading->first_time ? MIN(reading->first_time, sample.time) : sample.time;
		reading->last_time = MAX(reading->last_time, sample.time);
	}
	if (record->event->sample_type & SAMPLE_READ)
		count_group(reading, record, &sample);
	else
		count_sample(reading, record, &sample, record->event, sample.period);
}

static void take_other_record(struct reading *reading, const struct record *record)
{
	bool swap = reading->capture->swap;
	struct deferred_record deferred;

	if (record->type == RECORD_LOST)
		reading->lost_records =
			saturating_add(reading->lost_records, parse_lost(record, swap));
	else if (record->type == RECORD_LOST_SAMPLES && !(record->misc & MISC_LOST_BY_FILTER))
		reading->lost_samples =
			saturating_add(reading->lost_samples, parse_lost(record, swap));
	else if (record->type == RECORD_THROTTLE)
		reading->throttles++;
	else if (record->type == RECORD_CALLCHAIN_DEFERRED &&
	         parse_deferred(record, swap, &deferred))
		release_waiting(reading, waiting_for(reading, parse_trailer_tid(record, swap)),
		                record, deferred.cookie);
	else
		machine_apply(&reading->machine, record);
}

void reading_run(struct reading *reading, struct module_table *modules, struct resolver *resolver,
                 const bool *chosen, const struct profile_options *options,
                 const struct workshop *workshop)
{
	const struct capture *capture = modules->capture;
	struct reader *reader = reader_create(capture, workshop->progress);
	struct record record;

	*reading = (struct reading){.capture = capture,
	                            .options = options,
	                            .chosen = chosen,
	                            .groups.options = options};
	machine_start(&reading->machine, modules, !options->like_perf);
	reading->event_totals = NEW_ARRAY(struct amount, capture->events.count);
	reading->crew = crew_create(capture, resolver, reader, workshop->pool, options);
	for (u64 count = 1, bytes = 0; reader_next(reader, &record); count++) {
		if (record.type == RECORD_SAMPLE)
			take_sample(reading, &record);
		else
			take_other_record(reading, &record);
		bytes += record.body.size;
		if (count % RECORDS_BETWEEN_FLUSHES == 0 || bytes > 2 * MIB) {
			crew_flush(reading->crew);
			bytes = 0;
		}
	}
	vec_each(waiting, &reading->waiting) {
		release_waiting(reading, waiting, NULL, 0);
		vec_free(waiting);
	}
	crew_finish(reading->crew, &reading->tallies);
	reader_report(reader, &reading->damage, &reading->remarks);
	reader_destroy(reader);
	if (reading->machine.malformed_records)
		notes_add(&reading->damage, "%" PRIu64 " record%s about processes cannot be read",
		          reading->machine.malformed_records,
		          plural(reading->machine.malformed_records));
	if (reading->guest_samples)
		notes_add(&reading->remarks, "left out %" PRIu64 " sample%s of guest machines",
		          reading->guest_samples, plural(reading->guest_samples));
}

void reading_release(struct reading *reading)
{
	machine_release(&reading->machine);
	groups_release(&reading->groups);
	tallies_release(&reading->tallies);
	free(reading->event_totals);
	numbering_release(&reading->process_keys);
	vec_free(&reading->process_totals);
	notes_release(&reading->damage);
	notes_release(&reading->remarks);
	numbering_release(&reading->counter_keys);
	vec_free(&reading->counter_values);
	numbering_release(&reading->waiting_tids);
	vec_free(&reading->waiting);
	*reading = (struct reading){0};
}
