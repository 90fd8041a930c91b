#include "analysis/bursts.h"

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
	double unit;       /* the load of a mean sample */
	/* The load in those units, and the samples that start in the bin. Only waits make them
	 * differ. */
	double counts[CANDIDATES + 1][MOST_BINS], starts[CANDIDATES + 1][MOST_BINS];
};

struct finding {
	size_t subject, first, last; /* bins, both inside */
	double evidence;
	double inside, outside; /* the subject's share, or samples per bin */
};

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
	SCOPED(memory) u32 *counts = NEW_ARRAY(u32, view->frames.count);
	const u32 *leaves = search->timeline->leaves;
	SCOPED(memory) u32 *calls = self_nodes(view);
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
				leader = (struct keyed){counts[leaves[sample->node]],
				                        calls[sample->node]};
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

static void add_to_bin(struct burst_search *search, size_t bin, u32 node, struct amount load)
{
	double count = (double)load.weight / search->unit;

	search->counts[RATE][bin] += count;
	search->starts[RATE][bin] += (double)load.samples;
	for (u64 bits = search->on_path[node]; bits; bits &= bits - 1) {
		search->counts[__builtin_ctzll(bits)][bin] += count;
		search->starts[__builtin_ctzll(bits)][bin] += (double)load.samples;
	}
}

/* Returns the part of its load that lies in the bin where it starts. */
static u64 spread_over_later_bins(struct burst_search *search, size_t bin,
                                  const struct view_sample *sample)
{
	const struct timeline *timeline = search->timeline;
	u64 end = sample_window(timeline, sample).to - timeline->shown.from;
	u64 left = sample_load(timeline, sample);

	while (++bin < search->bins && end > bin * search->step) {
		u64 part = MIN(end - bin * search->step, search->step);

		add_to_bin(search, bin, sample->node, (struct amount){part});
		left -= part;
	}
	return left;
}

/* Stacks recur, so each bin's samples are summed by stack first. */
static void fill_bins(struct burst_search *search)
{
	SCOPED(memory)
	struct amount *loads = NEW_ARRAY(struct amount, search->view->tree.nodes.count);
	SCOPED(vec) id_vec nodes = {0};

	for (size_t bin = 0; bin < search->bins; bin++) {
		for (size_t i = search->first_sample[bin]; i < search->first_sample[bin + 1]; i++) {
			const struct view_sample *sample = &search->timeline->samples[i];

			if (!loads[sample->node].samples++)
				vec_push(&nodes, sample->node);
			loads[sample->node].weight += spread_over_later_bins(search, bin, sample);
		}
		vec_each(node, &nodes) {
			add_to_bin(search, bin, *node, loads[*node]);
			loads[*node] = (struct amount){0};
		}
		nodes.count = 0;
	}
}

static void choose_candidates(struct burst_search *search)
{
	const struct view *view = search->view;
	SCOPED(memory) u64 *bit_of_name = NEW_ARRAY(u64, view->strings.strings.count);
	SCOPED(vec) rank_vec ranks = rank_functions(view);
	SCOPED(memory) u32 *calls = self_nodes(view);
	SCOPED(memory) u64 *on_path = NEW_ARRAY(u64, view->tree.nodes.count);

	add_leaders(search, bit_of_name);
	vec_each(rank, &ranks)
		add_candidate(search, bit_of_name, rank->frame);
	search->on_path = NEW_ARRAY(u64, view->tree.nodes.count);
	for (size_t i = 1; i < view->tree.nodes.count; i++) {
		struct node node = view->tree.nodes.items[i];

		on_path[i] = on_path[node.parent] | bit_of_frame(view, bit_of_name, node.item);
		/* The kernel's frames below the place of a wait are no candidates for it. */
		search->on_path[i] = on_path[view->is_reversed ? i : calls[i]];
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
		double count = 0, exposed = 0, starts = 0;

		for (size_t last = first; last < search->bins && !search->taken[last] &&
		                          2 * (last - first) < search->bins;
		     last++) {
			count += search->counts[subject][last];
			starts += search->starts[subject][last];
			exposed += exposure(search, subject, last);
			double inside = count / exposed,
			       outside = (all - count) / (all_exposure - exposed),
			       expected = all * exposed / all_exposure;

			if (starts < FEWEST_SAMPLES || !(inside >= LEAST_RATIO * outside) ||
			    (subject != RATE && inside - outside < LEAST_GAIN_IN_SHARE))
				continue;
			double evidence =
				deviance(count, expected) + deviance(all - count, all - expected);

			/* A long wait is still one observation. */
			evidence *= MIN(starts / count, 1);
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
		double size =
			(double)MIN(sample_load(search->timeline, &samples[i]), search->step) /
			search->unit;

		if (finding->subject != RATE)
			score -= cost * size;
		else if (i > first)
			score -= cost * (double)(samples[i].time - samples[i - 1].time) /
			         (double)search->step;
		if (score <= 0) {
			score = 0;
			start = i;
		}
		score += finding->subject == RATE || is_in(search, finding->subject, &samples[i])
		                 ? gain * size
		                 : 0;
		if (score > best_score) {
			best_score = score;
			best = (struct window){samples[start].time,
			                       sample_window(search->timeline, &samples[i]).to};
		}
	}
	return best;
}

/* Where only the rate rose, the first candidate that is in much of the burst is the extra work. */
static u32 function_of(const struct burst_search *search, const struct finding *finding)
{
	if (finding->subject != RATE)
		return search->candidates.items[finding->subject];
	for (size_t i = 0; i < search->candidates.count; i++) {
		double own = 0, all = 0;

		for (size_t bin = finding->first; bin <= finding->last; bin++) {
			own += search->counts[i][bin];
			all += search->counts[RATE][bin];
		}
		if (4 * own >= all)
			return search->candidates.items[i];
	}
	return search->candidates.count ? vec_last(&search->candidates) : NO_ID;
}

static size_t bin_at(const struct burst_search *search, u64 elapsed)
{
	u64 time = search->timeline->origin + elapsed - search->timeline->shown.from;

	return MIN(time / search->step, search->bins - 1);
}

/* Beside a gap in one thread, the burst of another may well be its cause. */
static void leave_out_stalls(struct burst_search *search)
{
	vec_each(stall, &search->timeline->episodes)
		for (size_t bin = bin_at(search, stall->from); bin <= bin_at(search, stall->to);
		     bin++)
			search->taken[bin] |=
				search->timeline->weighs_time || search->starts[RATE][bin] == 0;
}

static void cut_into_bins(struct burst_search *search)
{
	const struct timeline *timeline = search->timeline;
	u64 load = 0;

	search->bins = MIN(MAX(timeline->count / SAMPLES_PER_BIN, 1), MOST_BINS);
	search->step = (timeline->shown.to - timeline->shown.from) / search->bins + 1;
	SCOPED(memory)
	u32 *counts = timeline_count(timeline, timeline->shown.from, search->step, search->bins);

	for (size_t bin = 0; bin < search->bins; bin++)
		search->first_sample[bin + 1] = search->first_sample[bin] + counts[bin];
	for (size_t i = 0; i < timeline->count; i++)
		load += sample_load(timeline, &timeline->samples[i]);
	search->unit = share_of(MAX(load, 1), timeline->count);
}

void find_bursts(struct timeline *timeline)
{
	SCOPED(memory) struct burst_search *search = NEW(struct burst_search);

	search->view = timeline->view;
	search->timeline = timeline;
	cut_into_bins(search);
	choose_candidates(search);
	fill_bins(search);
	leave_out_stalls(search);
	for (int found = 0; found < MOST_BURSTS; found++) {
		struct finding finding = strongest(search);

		if (finding.evidence < LEAST_EVIDENCE)
			break;
		struct window window = sharpen(search, &finding);
		struct episode burst = {EPISODE_BURST, window.from - timeline->origin,
		                        window.to - timeline->origin,
		                        function_of(search, &finding)};

		measure_episode(timeline, &burst);
		vec_push(&timeline->episodes, burst);
		for (size_t bin = MIN(finding.first, bin_at(search, burst.from));
		     bin <= MAX(finding.last, bin_at(search, burst.to)); bin++)
			search->taken[bin] = true;
	}
	vec_free(&search->candidates);
	free(search->on_path);
}
