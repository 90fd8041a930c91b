#include <math.h>

#include "base/json.h"
#include "report/diff.h"
#include "report/health.h"

/* Null if noise cannot be judged. */
static json_t *json_if_judged(const struct comparison *comparison, double number)
{
	return comparison->judges_noise ? json_number(number) : json_null();
}

static json_t *interval_json(const struct comparison *comparison, struct interval interval)
{
	if (!comparison->judges_noise)
		return json_null();
	return json_pack("[oo]", json_number(interval.low), json_number(interval.high));
}

static json_t *change_json(const struct comparison *comparison, const char *name,
                           const struct difference *difference)
{
	double unit = pow(10, comparison->alignment.common.decimals);

	return json_pack("{ss sf sf so sf so so so so}", "name", name, "before",
	                 scaled_before(comparison, difference) / unit, "after",
	                 (double)difference->amounts[AFTER].weight / unit, "change",
	                 json_number(relative_change(comparison, difference)), "before_unscaled",
	                 (double)difference->amounts[BEFORE].weight / unit, "p_value",
	                 json_if_judged(comparison, difference->p_value), "interval",
	                 interval_json(comparison, relative_interval(comparison, difference)),
	                 "of_total", json_number(change_of_total(comparison, difference)),
	                 "of_total_interval",
	                 interval_json(comparison, interval_of_total(comparison, difference)));
}

static json_t *changes_json(const struct comparison *comparison, const id_vec *functions)
{
	json_t *changes = json_array();

	vec_each(id, functions)
		json_array_append_new(changes,
		                      change_json(comparison,
		                                  frame_name(&comparison->alignment.common, *id),
		                                  &comparison->functions[*id]));
	return changes;
}

static json_t *causes_json(const struct comparison *comparison)
{
	json_t *causes = json_array();

	vec_each(cause, &comparison->causes.list) {
		json_t *entry = change_json(comparison, cause->name, &cause->difference);
		json_t *path = json_array();

		vec_each(name, &cause->path)
			json_array_append_new(path, json_string(*name));
		json_object_update_new(entry, json_pack("{ss so sb ss?}", "kind",
		                                        cause_kind_name(cause->kind), "path", path,
		                                        "self", cause->is_self, "counterpart",
		                                        cause->counterpart));
		json_array_append_new(causes, entry);
	}
	return causes;
}

static json_t *per_request_json(const struct comparison *comparison)
{
	const struct difference *all = &comparison->totals[ROOT];

	if (comparison->options.scaling != SCALE_RATIO)
		return json_null();
	return json_pack("{so so so so sb}", "before",
	                 json_number(weight_per_request(comparison, BEFORE)), "after",
	                 json_number(weight_per_request(comparison, AFTER)), "change",
	                 json_number(relative_change(comparison, all)), "interval",
	                 interval_json(comparison, relative_interval(comparison, all)), "changed",
	                 total_has_changed(comparison));
}

void write_diff_json(const struct comparison *comparison, struct writer *writer)
{
	const struct view *common = &comparison->alignment.common;
	const struct side *sides = comparison->alignment.sides;
	bool judged = comparison->judges_noise;
	json_t *report = json_pack(
		"{si ss? ss ss so so sb so so so so so s{so so}}", "version", JSON_VERSION, "event",
		common->event, "unit", unit_name(common->unit), "scale",
		scaling_name(comparison->options.scaling), "scale_factor",
		json_number(comparison->scale), "total_change",
		json_number(change_in_total(comparison)), "noise_judged", judged, "regressions",
		changes_json(comparison, &comparison->regressions), "improvements",
		changes_json(comparison, &comparison->improvements), "small_changes",
		json_count(comparison->small_changes), "detectable_if_new",
		json_if_judged(comparison, comparison->detectable_if_new), "detectable_in_widest",
		json_if_judged(comparison, comparison->detectable_in_widest), "health", "before",
		json_health(sides[BEFORE].view), "after", json_health(sides[AFTER].view));
	json_t *deviation = comparison->knows_run_variance
	                            ? json_number(sqrt(comparison->run_variance))
	                            : json_null();

	json_object_update_new(
		report,
		json_pack("{s[oo] so so so}", "runs", json_count(comparison->runs[BEFORE]),
	                  json_count(comparison->runs[AFTER]), "run_deviation", deviation, "causes",
	                  causes_json(comparison), "per_request", per_request_json(comparison)));
	write_json(report, writer);
}
