#include "ingest/frame_pruning.h"

#define FEWEST_NEW_FRAMES SHRUNK_FOR_FUZZING(64 * KIB)

struct pruning {
	const struct counted_stacks *counted;
	struct numbering lives;  /* of which the workers may get more samples */
	struct numbering needed; /* the frames that cut stacks lead up to */
};

static void add_life_of_held(struct numbering *lives, const struct held_sample *held)
{
	if (held->record.count)
		numbering_add(lives, held->job.life);
}

/* A sample that is held may be of a thread that has ended since, as a waker often has. */
static void find_lives(const struct pass *pass, struct numbering *lives)
{
	vec_each(thread, &pass->machine.threads)
		numbering_add(lives, thread->life);
	vec_each(wait, &pass->waits.waits) {
		add_life_of_held(lives, &wait->sample);
		add_life_of_held(lives, &wait->wakeup.sample);
	}
	vec_each(deferral, &pass->deferrals)
		vec_each(held, &deferral->samples)
			add_life_of_held(lives, held);
}

/* By what all workers saw. */
static u64 caller_of(const struct counted_stacks *counted, u64 frame)
{
	struct known_frame all = {frame, NO_FRAME};

	vec_each(counter, &counted->counters) {
		const struct known_frame *seen =
			*counter ? known_frames_find(&(*counter)->known, frame) : NULL;

		if (seen)
			known_frame_add(&all, *seen);
	}
	return all.caller;
}

static void need_with_callers(struct pruning *pruning, u64 frame)
{
	while (frame > SAMPLES_DISAGREE && numbering_find(&pruning->needed, frame) == NO_ID) {
		numbering_add(&pruning->needed, frame);
		frame = caller_of(pruning->counted, frame);
	}
}

static void prune_counter(void *context, size_t worker)
{
	const struct pruning *pruning = context;
	struct stack_counter *counter = pruning->counted->counters.items[worker];

	if (counter)
		known_frames_keep(&counter->known, &pruning->lives, &pruning->needed);
}

/* How many rows the next pruning will have to look at again. */
static u64 count_lasting_rows(const struct pruning *pruning)
{
	u64 count = pruning->lives.keys.count;

	vec_each(counter, &pruning->counted->counters)
		if (*counter)
			count += (*counter)->known.rows.count + (*counter)->cut_totals.count;
	return count;
}

void prune_known_frames(struct pass *pass, struct pool *pool)
{
	if (job_queue_frames_learnt(pass->queue) < pass->frames_before_pruning + FEWEST_NEW_FRAMES)
		return;
	struct pruning pruning = {job_queue_drain(pass->queue)};

	find_lives(pass, &pruning.lives);
	vec_each(counter, &pruning.counted->counters)
		if (*counter)
			vec_each(cut, &(*counter)->cut_totals)
				need_with_callers(&pruning, cut->outermost);
	pool_for_each(pool, pruning.counted->counters.count, prune_counter, &pruning);
	/* So that all prunings together take time in proportion to the frames. */
	pass->frames_before_pruning =
		job_queue_frames_learnt(pass->queue) + count_lasting_rows(&pruning);
	numbering_release(&pruning.lives);
	numbering_release(&pruning.needed);
}
