#include "view/wakers.h"

#include "model/wakers.h"

/* What the kernel's frames of a waker's stack say. A number of frames counts from the leaf. */
struct waker_facts {
	enum waker_marker marker;
	u32 own_frames; /* those that are not of what an interrupt struck */
};

/* These lists end in null. Each name is the start of a function's. */
static const char *const timers[] = {"hrtimer_wakeup",
                                     "__hrtimer_run_queues",
                                     "hrtimer_interrupt",
                                     "process_timeout",
                                     "call_timer_fn",
                                     "run_timer_softirq",
                                     NULL};
static const char *const interrupt_entries[] = {"asm_sysvec_",
                                                "asm_common_interrupt",
                                                "asm_fred_entrypoint",
                                                "apic_timer_interrupt",
                                                "ret_from_intr",
                                                "el1h_64_irq",
                                                "el0t_64_irq",
                                                "el1_irq",
                                                "el0_irq",
                                                "__irq_svc",
                                                "__irq_usr",
                                                "do_IRQ",
                                                "timer_interrupt",
                                                "do_irq",
                                                "do_io_irq",
                                                "do_ext_irq",
                                                NULL};
/* Where a thread runs pending softirqs itself, as after sending to a local socket. */
static const char *const softirq_callers[] = {"__local_bh_enable_ip", "run_ksoftirqd", NULL};
/* sched_wakeup is taken here if the waker left the rest to the woken thread's CPU. */
static const char *const queued_wakeups[] = {"sched_ttwu_pending", NULL};

static bool is_in(const struct profile *profile, const struct location *location,
                  const char *const *functions)
{
	const struct line *lines = location_lines(profile, location);

	if (lines->is_nameless)
		return false;
	for (; *functions; functions++)
		if (bytes_start_with(profile->functions.items[lines->function].name, *functions))
			return true;
	return false;
}

static struct waker_facts examine(const struct profile *profile, struct waker waker)
{
	const struct stack *stacks = profile->stacks.items;
	struct waker_facts facts = {waker.kind == WAKER_THREAD ? MARKER_THREAD : MARKER_INTERRUPT};

	if (waker.kind == NO_WAKER)
		return (struct waker_facts){MARKER_UNKNOWN};
	for (u32 id = waker.stack; !stack_is_root(&stacks[id]); id = stacks[id].parent) {
		const struct location *location = &profile->locations.items[stacks[id].location];

		if (!location->is_in_kernel)
			break;
		facts.own_frames++;
		if (is_in(profile, location, queued_wakeups))
			return (struct waker_facts){MARKER_UNKNOWN};
		if (is_in(profile, location, timers))
			facts.marker = MARKER_TIMER;
		if (waker.kind == WAKER_SOFTIRQ && is_in(profile, location, softirq_callers)) {
			if (facts.marker != MARKER_TIMER)
				facts.marker = MARKER_SOFTIRQ;
			break;
		}
		if (waker.kind != WAKER_THREAD && is_in(profile, location, interrupt_entries))
			break;
	}
	if (facts.marker == MARKER_THREAD || facts.marker == MARKER_SOFTIRQ)
		facts.own_frames = UINT32_MAX;
	return facts;
}

static void add_marker(struct labeller *labeller, const char *name, enum frame_kind kind)
{
	vec_push(&labeller->frames, view_plain_frame(labeller->view, bytes_of(name), kind));
}

/* Of at most `count` locations, from the leaf up. */
static void find_frames(struct labeller *labeller, u32 id, u32 count, id_vec *frames)
{
	const struct stack *stacks = labeller->profile->stacks.items;
	bool merges_repeats = labeller->options->detail == BY_MODULE;

	for (; count && !stack_is_root(&stacks[id]); count--, id = stacks[id].parent) {
		struct frame_run run = frames_of_location(labeller, stacks[id].location);

		while (run.count--) {
			u32 frame = labeller->frames.items[run.first + run.count];

			if (!merges_repeats || !frames->count || vec_last(frames) != frame)
				vec_push(frames, frame);
		}
	}
}

struct frame_run waker_frames(struct labeller *labeller, const struct context *context,
                              struct frame_run leaves, bool is_cut)
{
	const struct view_options *options = labeller->options;
	struct waker_facts facts = examine(labeller->profile, context->waker);
	bool is_of_thread = facts.own_frames == UINT32_MAX;
	SCOPED(vec) id_vec path = {0};

	if (context->wait == NOT_WAITING || context->wait == WAIT_PREEMPTED ||
	    context->part == WAIT_AFTER_WAKEUP)
		return leaves;
	/* This adds to the labeller's frames too, so the run can only start afterwards. */
	if (options->detail != BY_THREAD)
		find_frames(labeller, context->waker.stack, facts.own_frames, &path);
	u32 first = (u32)labeller->frames.count;

	for (u32 i = 0; i < leaves.count; i++) {
		u32 frame = labeller->frames.items[leaves.first + i];

		vec_push(&labeller->frames, frame);
	}
	add_marker(labeller, waker_marker_name(facts.marker), FRAME_WAIT);
	if (is_of_thread)
		vec_push(&labeller->frames, task_frame(labeller, context->waker.thread));
	if (is_of_thread && is_cut && path.count && !options->hides_cut_marker)
		add_marker(labeller, TRUNCATED_NAME, FRAME_MARKER);
	while (path.count)
		vec_push(&labeller->frames, path.items[--path.count]);
	return (struct frame_run){first, (u32)labeller->frames.count - first, true};
}

u32 waker_depth(const struct profile *profile, const struct context *context)
{
	return context->part == WAIT_BEFORE_WAKEUP ? examine(profile, context->waker).own_frames
	                                           : 0;
}

u32 waker_name(struct view *view, const struct profile *profile, const struct context *context)
{
	static const char *const words[WAKER_MARKER_COUNT] = {[MARKER_TIMER] = "[timer]",
	                                                      [MARKER_INTERRUPT] = "[interrupt]",
	                                                      [MARKER_SOFTIRQ] = "[softirq]",
	                                                      [MARKER_UNKNOWN] = ""};
	enum waker_marker marker = examine(profile, context->waker).marker;

	if (marker != MARKER_THREAD)
		return view_string(view, bytes_of(words[marker]));
	return view_string(
		view,
		profile_string(profile, profile->threads.rows.items[context->waker.thread].name));
}
