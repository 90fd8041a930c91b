#include "analysis/timeline.h"

#include <math.h>

#include "analysis/ranking.h"
#include "analysis/statistics.h"

#define MOST_BINS 192
#define SAMPLES_PER_BIN 4
#define CANDIDATES 64
#define MOST_BURSTS 8
/* As a z squared. Some million overlapping intervals are tried, so it must be high. */
#define LEAST_EVIDENCE 45
/* However certain, a change is no burst unless it is large. */
#define LEAST_GAIN_IN_SHARE 0.15
#define LEAST_RATIO 2.5
#define FEWEST_SAMPLES 12
/* Stands for the rate, where a candidate's number is expected. */
#define RATE CANDIDATES

struct burst_search {
	const struct view *view;
	struct timeline *timeline;
	size_t bins;
	u64 step;
	size_t first_sample[MOST_BINS + 1];
	bool taken[MOST_BINS];
	id_vec candidates; /* frames */
	u64 *on_path;      /* by node, a bit for each candidate */
	double counts[CANDIDATES + 1][MOST_BINS];
};

struct finding {
	size_t subject, first, last; /* bins, both inside */
	double evidence;
	double inside, outside; /* the subject's share, or samples per bin */
};

u32 *timeline_count(const struct timeline *timeline, u64 start, u64 step, size_t steps)
{
	u32 *counts = NEW_ARRAY(u32, steps);

	for (size_t i = 0; i < timeline->count; i++)
		counts[MIN((timeline->samples[i].time - start) / step, steps - 1)]++;
	return counts;
}

static void add_candidate(struct burst_search *search, u64 *bit_of_name, u32 frame)
{
	u64 *bit = &bit_of_name[search->view->frames.items[frame].name];

	if (!*bit && search->candidates.count < CANDIDATES &&
	    frame_is_code(&search->view->frames.items[frame])) {
		*bit = BIT(search->candidates.count);
		vec_push(&search->candidates, frame);
	}
}

/* The top function of any bin is a candidate, however light in all; so are its near callers. */
static void add_leaders(struct burst_search *search, u64 *bit_of_name)
{
	const struct view *view = search->view;
	SCOPED(memory)
	u32 *counts = NEW_ARRAY(u32, view->frames.count), *leaves = leaf_functions(view);
	SCOPED(vec) keyed_vec leaders = {0};

	for (size_t bin = 0; bin < search->bins; bin++) {
		const struct view_sample *first = search->timeline->samples +
		                                  search->first_sample[bin],
					 *end = search->timeline->samples +
		                                search->first_sample[bin + 1];
		struct keyed leader = {0};

		for (const struct view_sample *sample = first; sample < end; sample++)
			if (leaves[sample->node] != NO_ID &&
			    ++counts[leaves[sample->node]] > leader.key)
				leader = (struct keyed){counts[leaves[sample->node]], sample->node};
		for (const struct view_sample *sample = first; sample < end; sample++)
			if (leaves[sample->node] != NO_ID)
				counts[leaves[sample->node]] = 0;
		vec_push(&leaders, leader);
	}
	keyed_sort(leaders.items, leaders.count);
	for (int level = 0; level < 6; level++) {
		for (size_t i = leaders.count; i--;) {
			if (leaders.items[i].value == ROOT)
				continue;
			add_candidate(search, bit_of_name,
			              view->tree.nodes.items[leaders.items[i].value].item);
			leaders.items[i].value =
				view->tree.nodes.items[leaders.items[i].value].parent;
		}
	}
}

/* A thread may have the name of a function. */
static u64 bit_of_frame(const struct view *view, const u64 *bit_of_name, u32 id)
{
	const struct frame *frame = &view->frames.items[id];

	return frame_is_code(frame) ? bit_of_name[frame->name] : 0;
}

static void count_candidates(struct burst_search *search)
{
	const struct view *view = search->view;
	SCOPED(memory) u64 *bit_of_name = NEW_ARRAY(u64, view->strings.strings.count);
	SCOPED(vec) rank_vec ranks = rank_functions(view);

	add_leaders(search, bit_of_name);
	vec_each(rank, &ranks)
		add_candidate(search, bit_of_name, rank->frame);
	search->on_path = NEW_ARRAY(u64, view->tree.nodes.count);
	for (size_t i = 1; i < view->tree.nodes.count; i++)
		search->on_path[i] =
			search->on_path[view->tree.nodes.items[i].parent] |
			bit_of_frame(view, bit_of_name, view->tree.nodes.items[i].item);
	for (size_t bin = 0; bin < search->bins; bin++) {
		search->counts[RATE][bin] =
			(double)(search->first_sample[bin + 1] - search->first_sample[bin]);
		for (size_t i = search->first_sample[bin]; i < search->first_sample[bin + 1]; i++)
			for (u64 bits = search->on_path[search->timeline->samples[i].node]; bits;
			     bits &= bits - 1)
				search->counts[__builtin_ctzll(bits)][bin]++;
	}
}

/* A function's samples are measured against all samples, and all samples against time. */
static double exposure(const struct burst_search *search, size_t subject, size_t bin)
{
	return subject == RATE ? 1 : search->counts[RATE][bin];
}

/* How much more the bins outside vary than independent draws would. */
static double dispersion_outside(const struct burst_search *search, const struct finding *finding)
{
	double sum = 0, bins = 0;

	for (size_t bin = 0; bin < search->bins; bin++) {
		double expected = finding->outside * exposure(search, finding->subject, bin);

		if (search->taken[bin] || (bin + 1 >= finding->first && bin <= finding->last + 1) ||
		    expected <= 0)
			continue;
		sum += pow(search->counts[finding->subject][bin] - expected, 2) / expected;
		bins++;
	}
	return bins > 0 ? MAX(sum / bins, 1) : 1;
}

static struct finding scan(const struct burst_search *search, size_t subject)
{
	struct finding best = {subject};
	double all = 0, all_exposure = 0;

	for (size_t bin = 0; bin < search->bins; bin++) {
		all += search->taken[bin] ? 0 : search->counts[subject][bin];
		all_exposure += search->taken[bin] ? 0 : exposure(search, subject, bin);
	}
	for (size_t first = 0; first < search->bins; first++) {
		double count = 0, exposed = 0;

		for (size_t last = first; last < search->bins && !search->taken[last] &&
		                          2 * (last - first) < search->bins;
		     last++) {
			count += search->counts[subject][last];
			exposed += exposure(search, subject, last);
			double inside = count / exposed,
			       outside = (all - count) / (all_exposure - exposed),
			       expected = all * exposed / all_exposure;

			if (count < FEWEST_SAMPLES || !(inside >= LEAST_RATIO * outside) ||
			    (subject != RATE && inside - outside < LEAST_GAIN_IN_SHARE))
				continue;
			double evidence =
				deviance(count, expected) + deviance(all - count, all - expected);

			if (evidence > best.evidence)
				best = (struct finding){subject,  first,  last,
				                        evidence, inside, outside};
		}
	}
	if (best.evidence > 0)
		best.evidence /= dispersion_outside(search, &best);
	return best;
}

/* Of functions that do about as well, as a caller and its only callee do, the one that came first
 * is nearer the work. */
static struct finding strongest(const struct burst_search *search)
{
	struct finding best = {0};

	for (size_t subject = 0; subject < search->candidates.count; subject++) {
		struct finding finding = scan(search, subject);
		bool replaces_inlined =
			best.evidence > 0 &&
			search->view->frames.items[search->candidates.items[best.subject]].inlined;

		if (finding.evidence > best.evidence * (replaces_inlined ? 0.95 : 1.1))
			best = finding;
	}
	return best.evidence >= LEAST_EVIDENCE ? best : scan(search, RATE);
}

static bool is_in(const struct burst_search *search, size_t subject,
                  const struct view_sample *sample)
{
	return search->on_path[sample->node] >> subject & 1;
}

/* The run of samples, within a bin of the finding, that is likeliest under its two rates. */
static struct window sharpen(const struct burst_search *search, const struct finding *finding)
{
	const struct view_sample *samples = search->timeline->samples;
	size_t first = search->first_sample[finding->first -
	                                    (finding->first && !search->taken[finding->first - 1])];
	size_t end = search->first_sample[finding->last + 1 +
	                                  (finding->last + 1 < search->bins &&
	                                   !search->taken[finding->last + 1])];
	double gain = log(finding->inside / MAX(finding->outside, finding->inside / 100)),
	       cost = finding->inside - finding->outside;
	struct window best = {samples[first].time, samples[end - 1].time};
	double score = 0, best_score = 0;

	for (size_t i = first, start = first; i < end; i++) {
		if (finding->subject != RATE)
			score -= cost;
		else if (i > first)
			score -= cost * (double)(samples[i].time - samples[i - 1].time) /
			         (double)search->step;
		if (score <= 0) {
			score = 0;
			start = i;
		}
		score += finding->subject == RATE || is_in(search, finding->subject, &samples[i])
		                 ? gain
		                 : 0;
		if (score > best_score) {
			best_score = score;
			best = (struct window){samples[start].time, samples[i].time};
		}
	}
	return best;
}

static struct burst describe(const struct burst_search *search, const struct finding *finding)
{
	const struct timeline *timeline = search->timeline;
	struct window window = sharpen(search, finding);
	struct burst burst = {window.from - timeline->origin, window.to - timeline->origin, NO_ID};
	u64 counts[2][CANDIDATES] = {0};
	size_t subject = finding->subject;

	for (const struct view_sample *sample = timeline->samples;
	     sample < timeline->samples + timeline->count; sample++) {
		bool inside = sample->time >= window.from && sample->time <= window.to;

		burst.samples += inside;
		for (u64 bits = search->on_path[sample->node] &
		                (subject == RATE ? UINT64_MAX : BIT(subject));
		     bits; bits &= bits - 1)
			counts[inside][__builtin_ctzll(bits)]++;
	}
	u64 rest = timeline->count - burst.samples, length = MAX(window.to - window.from, 1);

	/* Where only the rate rose, the first candidate that is in much of the burst is the work
	 * that there was more of. */
	for (size_t i = 0; subject == RATE && i < search->candidates.count; i++)
		if (4 * counts[1][i] >= burst.samples || i + 1 == search->candidates.count)
			subject = i;
	if (subject != RATE) {
		burst.function = search->candidates.items[subject];
		burst.share_inside = share_of(counts[1][subject], burst.samples);
		burst.share_outside = share_of(counts[0][subject], rest);
	}
	burst.rate_ratio =
		share_of(burst.samples, length) /
		MAX(share_of(rest, timeline->shown.to - timeline->shown.from -
	                                   MIN(length, timeline->shown.to - timeline->shown.from)),
	            1e-18);
	return burst;
}

static int compare_bursts(const void *left, const void *right)
{
	return COMPARE(((const struct burst *)left)->from, ((const struct burst *)right)->from);
}

static void find_bursts(struct burst_search *search)
{
	struct timeline *timeline = search->timeline;

	search->bins = MIN(MAX(timeline->count / SAMPLES_PER_BIN, 1), MOST_BINS);
	search->step = (timeline->shown.to - timeline->shown.from) / search->bins + 1;
	SCOPED(memory)
	u32 *counts = timeline_count(timeline, timeline->shown.from, search->step, search->bins);

	for (size_t bin = 0; bin < search->bins; bin++)
		search->first_sample[bin + 1] = search->first_sample[bin] + counts[bin];
	count_candidates(search);
	while (timeline->bursts.count < MOST_BURSTS) {
		struct finding finding = strongest(search);

		if (finding.evidence < LEAST_EVIDENCE)
			break;
		struct burst burst = describe(search, &finding);
		u64 shift = timeline->shown.from - timeline->origin;

		vec_push(&timeline->bursts, burst);
		for (size_t bin = MIN(finding.first, (burst.from - shift) / search->step);
		     bin <= MAX(finding.last, (burst.to - shift) / search->step); bin++)
			search->taken[bin] = true;
	}
	vec_sort(&timeline->bursts, compare_bursts);
}

bool timeline_build(struct timeline *timeline, const struct view *view, struct error *error)
{
	*timeline = (struct timeline){view->start_time, .samples = view->samples.items,
	                              .count = view->samples.count};
	for (; timeline->count && !timeline->samples->time; timeline->count--)
		timeline->samples++;
	while (timeline->count && timeline->samples[timeline->count - 1].time >= FIRST_MADE_UP_TIME)
		timeline->count--;
	if (!timeline->count || !timeline->origin || !view_has(view, HAS_TIMES))
		return FAIL(error, "has no times, so it has no timeline") ||
		       fail_about_view(view, error);
	timeline->shown = (struct window){timeline->samples->time,
	                                  timeline->samples[timeline->count - 1].time};
	struct burst_search *search = NEW(struct burst_search);

	search->view = view;
	search->timeline = timeline;
	find_bursts(search);
	vec_free(&search->candidates);
	free(search->on_path);
	free(search);
	return true;
}

void timeline_release(struct timeline *timeline)
{
	vec_free(&timeline->bursts);
}

u32 largest_count(const u32 *counts, size_t size)
{
	u32 most = 1;

	while (size--)
		most = MAX(most, counts[size]);
	return most;
}

bool touches_burst(const struct timeline *timeline, u64 from, u64 to)
{
	vec_each(burst, &timeline->bursts)
		if (timeline->origin + burst->from < to && timeline->origin + burst->to >= from)
			return true;
	return false;
}
