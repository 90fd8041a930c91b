#include "batch/entry.h"

#include <inttypes.h>

#include "analysis/diagnosis.h"
#include "analysis/ranking.h"
#include "base/event_name.h"
#include "names/short_name.h"
#include "report/health.h"
#include "view/quantity.h"

static json_t *entry_with_status(const char *path, const char *status, u64 samples,
                                 const char *message)
{
	return json_pack("{so ss so s[] so so}", "path", json_text(path), "status", status,
	                 "samples", json_count(samples), "outputs", "message", json_text(message),
	                 "stamp", json_fingerprint(0));
}

json_t *failed_entry(const char *path, const char *message)
{
	return entry_with_status(path, "failed", 0, message);
}

static bool shows_event(const struct view *view, const char *name)
{
	return view->event && !view->weight_name && event_names_match(view->event, name);
}

/* Each sample stands for the CPU time that the kernel aimed to leave between two. 0 if unknown. */
static double estimate_cpu_seconds(const struct view *view)
{
	const struct source_event *event = view->sources.items->event;

	if (view->sources.count > 1 || !event || !event->by_frequency || !event->period)
		return 0;
	return (double)view_total(view).samples / (double)event->period;
}

static void set_cpu_time(json_t *entry, const struct view *view)
{
	double estimate = shows_event(view, "cycles") ? estimate_cpu_seconds(view) : 0;

	if (view->unit == UNIT_NANOSECONDS &&
	    (shows_event(view, "cpu-clock") || shows_event(view, "task-clock")))
		json_object_set_new(entry, "cpu_seconds",
		                    json_real((double)view_total(view).weight / NS_PER_SECOND));
	else if (estimate > 0)
		json_object_set_new(entry, "estimated_cpu_seconds", json_real(estimate));
}

json_t *converted_entry(const char *path, const struct view *view, const char *message)
{
	struct health health = view_health(view);
	const char *status = health.recovered ? "recovered" : "ok";
	json_t *entry = entry_with_status(path, status, view_total(view).samples, message);
	const struct source *source = view->sources.items->source;
	SCOPED(vec) rank_vec ranks = rank_functions(view);
	SCOPED(text) struct text time = {0}, summary = {0}, widest = {0};

	if (source->wall_clock || source->file_time)
		add_date(&time, source->wall_clock ? source->wall_clock : source->file_time);
	/* A copy changes the file's time, so it must not pass for that of the recording. */
	if (!source->wall_clock && source->file_time)
		text_add(&time, " (file time)");
	summarize_health(view, &summary);
	if (ranks.count) {
		add_fitted_name(&widest, frame_name(view, ranks.items[0].frame), 100);
		text_format(&widest, " %.0f%%",
		            100 * share_of(ranks.items[0].self.weight, view_total(view).weight));
	}
	json_object_update_new(entry, json_pack("{ss? ss ss ss}", "host", view_host(view), "time",
	                                        text_string(&time), "health",
	                                        summary.count ? text_string(&summary) : "good",
	                                        "widest", text_string(&widest)));
	json_t *shares = json_health(view);

	json_object_set(entry, "unnamed", json_object_get(shares, "unnamed"));
	json_object_set(entry, "short", json_object_get(shares, "short"));
	json_decref(shares);
	json_object_set_new(entry, "healthy", json_boolean(is_healthy(&health)));
	set_cpu_time(entry, view);
	return entry;
}

const char *entry_string(const json_t *entry, const char *key)
{
	const char *value = json_string_value(json_object_get(entry, key));

	return value ? value : "";
}

bool entry_has_failed(const json_t *entry)
{
	return same_string(entry_string(entry, "status"), "failed");
}

json_t *json_fingerprint(u64 fingerprint)
{
	return json_sprintf("%016" PRIx64, fingerprint);
}

u64 fingerprint_from_json(const json_t *value)
{
	return json_is_string(value) ? strtoull(json_string_value(value), NULL, 16) : 0;
}
