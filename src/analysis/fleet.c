#include "analysis/fleet.h"

#include <math.h>

#include "analysis/fleet_causes.h"
#include "base/pattern.h"

/* The captures that are chosen to show a finding should give this z, which leaves a good margin. */
#define WANTED_Z 10.0
#define FEWEST_CAPTURES_SHOWN 12.0
#define MOST_CAPTURES_SHOWN 300.0

const char *finding_kind_name(enum finding_kind kind)
{
	static const char *const names[] = {"regression", "improvement", "transient", "moved",
	                                    "odd host"};

	return names[kind];
}

static const char *keep_name(struct fleet *fleet, const struct fleet_table *table, u32 frame)
{
	return intern_string(&fleet->strings, bytes_of(frame_name(&table->matrix.common, frame)));
}

static void average_cells(const struct fleet *fleet, struct fleet_shares *shares)
{
	SCOPED(memory) u32 *step_cells = NEW_ARRAY(u32, fleet->steps.count);
	SCOPED(memory) u32 *host_cells = NEW_ARRAY(u32, fleet->hosts.count);

	shares->by_step = NEW_ARRAY(double, fleet->steps.count);
	shares->by_host = NEW_ARRAY(double, fleet->hosts.count);
	vec_each(cell, &fleet->cells) {
		step_cells[cell->step]++;
		host_cells[cell->host]++;
	}
	vec_each(cell, &fleet->cells) {
		double share = shares->by_cell[cell - fleet->cells.items];

		shares->by_step[cell->step] += share / step_cells[cell->step];
		shares->by_host[cell->host] += share / host_cells[cell->host];
	}
}

static struct fleet_shares shares_of_row(struct fleet *fleet, const struct fleet_table *table,
                                         u32 row)
{
	const struct row *about = &table->matrix.rows.items[row];
	struct fleet_shares shares = {keep_name(fleet, table, about->frame),
	                              about->kind == ROW_SELF,
	                              NEW_ARRAY(float, fleet->cells.count)};
	const struct fleet_group *group = table->groups.items, *end = group + table->groups.count;

	vec_each(cell, &fleet->cells) {
		double weight = 0, whole = 0;

		for (; group < end && group->step == cell->step && group->host == cell->host;
		     group++) {
			weight += group_weight(table, group, row);
			whole += group_column(table, group)->weight;
		}
		shares.by_cell[cell - fleet->cells.items] = (float)(weight / whole);
	}
	average_cells(fleet, &shares);
	return shares;
}

static double mean_share(const struct fleet *fleet, const struct fleet_shares *shares,
                         const struct shift *shift, int side)
{
	double sum = 0, count = 0;

	vec_each(cell, &fleet->cells)
		if (side_of_shift(shift, cell->step, cell->host) == side) {
			sum += shares->by_cell[cell - fleet->cells.items];
			count++;
		}
	return sum / count;
}

/* Whether another finding sets the capture apart from those at the shift. */
static bool is_confounded(const struct fleet_capture *capture, const struct shift *shift,
                          const fleet_cause_vec *causes)
{
	vec_each(cause, causes) {
		const struct shift *other = &cause->shift;

		if (other->host != NO_ID) {
			if (other->host == capture->host && other->host != shift->host)
				return true;
		} else if (shift->host == NO_ID && other->at != shift->at) {
			u32 end = other->kind == FINDING_TRANSIENT ? other->until : NO_ID;
			bool has_it = capture->step >= other->at && capture->step < end;

			if (has_it != (shift->at >= other->at && shift->at < end))
				return true;
		}
	}
	return false;
}

/* Spread evenly over the side, so that no one step or host decides. */
static id_vec choose_captures(const struct fleet *fleet, const struct shift *shift, int side,
                              const fleet_cause_vec *causes)
{
	SCOPED(vec) id_vec all = {0}, plain = {0};
	double enough = fmin(ceil(WANTED_Z * WANTED_Z / shift->squared_z), MOST_CAPTURES_SHOWN);
	id_vec chosen = {0};

	for (u32 i = 0; i < fleet->captures.count; i++) {
		const struct fleet_capture *capture = &fleet->captures.items[i];

		if (side_of_shift(shift, capture->step, capture->host) != side)
			continue;
		vec_push(&all, i);
		if (!is_confounded(capture, shift, causes))
			vec_push(&plain, i);
	}
	bool are_enough = (double)plain.count >= fmax(enough / 2, FEWEST_CAPTURES_SHOWN / 2);
	const id_vec *from = are_enough ? &plain : &all;

	if (!from->items)
		return chosen;
	size_t count = MIN((size_t)fmax(enough, FEWEST_CAPTURES_SHOWN), from->count);

	for (size_t i = 0; i < count; i++) {
		size_t start = i * from->count / count, end = (i + 1) * from->count / count;

		/* The offset keeps a regular stride from meeting the same host each time. */
		vec_push(&chosen, from->items[start + i % MAX(end - start, 1)]);
	}
	return chosen;
}

static struct fleet_finding finding_of(struct fleet *fleet, const struct fleet_table *table,
                                       const struct fleet_cause *cause,
                                       const fleet_cause_vec *causes)
{
	const struct shift *shift = &cause->shift;
	struct fleet_finding finding = {
		.kind = shift->kind,
		.shares = shares_of_row(fleet, table, shift->row),
		.at = shift->at,
		.until = shift->until,
		.host = shift->host,
		.change = shift->before > 0 ? shift->after / shift->before - 1 : INFINITY,
		.added = shift->after - shift->before,
		.before_captures = choose_captures(fleet, shift, BEFORE, causes),
		.after_captures = choose_captures(fleet, shift, AFTER, causes),
	};

	finding.before = mean_share(fleet, &finding.shares, shift, BEFORE);
	finding.after = mean_share(fleet, &finding.shares, shift, AFTER);
	vec_each(frame, &cause->path)
		vec_push(&finding.path, keep_name(fleet, table, *frame));
	if (cause->counterpart != NO_ID)
		finding.counterpart = keep_name(fleet, table, cause->counterpart);
	return finding;
}

static int compare_largest_first(const void *left, const void *right)
{
	const struct fleet_finding *a = left, *b = right;
	int order = COMPARE(fabs(b->added), fabs(a->added));

	order = order ? order : strcmp(a->shares.name, b->shares.name);
	return order ? order : COMPARE(pack_pair(a->at, a->host), pack_pair(b->at, b->host));
}

static void state_limits(struct fleet *fleet)
{
	if (fleet->steps.count == 1)
		notes_add(&fleet->limits, "there is one step, so no change over steps can be seen");
	if (fleet->hosts.count < 3)
		notes_add(&fleet->limits, "it takes three hosts to tell which is odd, and there %s",
		          fleet->hosts.count == 1 ? "is one" : "are two");
	if (fleet->steps.count > 1 && fleet->captures.count < 2 * fleet->steps.count)
		notes_add(&fleet->limits, "with one capture to a step, a change that lasts a step "
		                          "or two must be large "
		                          "to be told from noise; record each step several times");
}

void fleet_find(struct fleet *fleet, const struct fleet_table *table, double least_change)
{
	SCOPED(vec) shift_vec shifts = find_shifts(table, least_change);
	SCOPED(fleet_causes) fleet_cause_vec causes = find_fleet_causes(table, &shifts);

	vec_each(cause, &causes) {
		fleet_finding_vec *list =
			cause->shift.host == NO_ID ? &fleet->changes : &fleet->outliers;
		struct fleet_finding finding = finding_of(fleet, table, cause, &causes);

		vec_push(list, finding);
	}
	vec_sort(&fleet->changes, compare_largest_first);
	vec_sort(&fleet->outliers, compare_largest_first);
	state_limits(fleet);
}

size_t fleet_list_functions(struct fleet *fleet, const struct fleet_table *table,
                            struct pattern *pattern, size_t most)
{
	SCOPED(vec) id_vec rows = widest_rows(table, &table->matrix.total_rows, SIZE_MAX);
	size_t matches = 0;

	vec_each(row, &rows)
		if (pattern_matches(pattern, bytes_of(row_name(table, *row))) && matches++ < most) {
			struct fleet_shares shares = shares_of_row(fleet, table, *row);

			vec_push(&fleet->functions, shares);
		}
	return matches;
}

static void shares_release(struct fleet_shares *shares)
{
	free(shares->by_cell);
	free(shares->by_step);
	free(shares->by_host);
}

static void findings_release(fleet_finding_vec *findings)
{
	vec_each(finding, findings) {
		shares_release(&finding->shares);
		vec_free(&finding->path);
		vec_free(&finding->before_captures);
		vec_free(&finding->after_captures);
		free(finding->command);
	}
	vec_free(findings);
}

void fleet_release(struct fleet *fleet)
{
	findings_release(&fleet->changes);
	findings_release(&fleet->outliers);
	vec_each(shares, &fleet->functions)
		shares_release(shares);
	vec_free(&fleet->functions);
	vec_free(&fleet->steps);
	vec_free(&fleet->hosts);
	vec_free(&fleet->captures);
	vec_free(&fleet->cells);
	vec_free(&fleet->left_out);
	notes_release(&fleet->limits);
	interner_release(&fleet->strings);
}
