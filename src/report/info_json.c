#include "analysis/diagnosis.h"
#include "base/json.h"
#include "report/info.h"
#include "report/info_facts.h"
#include "view/quantity.h"

static json_t *if_known(bool is_known, json_t *value)
{
	if (is_known)
		return value;
	json_decref(value);
	return json_null();
}

static json_t *events_json(const struct view_source *added)
{
	json_t *events = json_array();

	vec_each(event, &added->source->events) {
		if (!lists_events(added) || (event->is_dummy && !event->recorded.samples))
			continue;
		json_t *entry = json_pack("{ss so so ss ss sb}", "name", event->name, "samples",
		                          json_count(event->recorded.samples), "weight",
		                          json_count(event->recorded.weight), "unit",
		                          unit_name(event->unit), "stacks",
		                          call_graph_name(event->call_graph), "chosen",
		                          is_chosen(added, event));

		json_object_set_new(entry, event->by_frequency ? "frequency" : "period",
		                    json_count(event->period));
		json_t *fields = json_array();

		vec_each(field, &event->fields.types)
			if (is_own_field(field))
				json_array_append_new(fields, json_string(field->name));
		json_object_set_new(entry, "fields", fields);
		json_array_append_new(events, entry);
	}
	return events;
}

static json_t *modules_json(const struct view_source *added)
{
	json_t *modules = json_array();
	bool counted = is_capture(added);

	vec_each(module, &added->modules)
		json_array_append_new(
			modules,
			json_pack("{ss ss? ss so so so ss? ss?}", "path", module->mapping->path,
		                  "build_id",
		                  module->mapping->id.size ? build_id_text(&module->mapping->id).hex
		                                           : NULL,
		                  "status", symbol_status_name(module->mapping->status), "samples",
		                  if_known(counted, json_count(module->samples)), "self_samples",
		                  if_known(counted, json_count(module->self_samples)),
		                  "unresolved_samples",
		                  if_known(counted, json_count(module->unresolved)), "file",
		                  module->mapping->file, "reason", module->mapping->reason));
	return modules;
}

static json_t *processes_json(const struct view_source *added)
{
	json_t *processes = json_array();

	vec_each(process, &added->processes)
		json_array_append_new(processes,
		                      json_pack("{ss si so so}", "name", process->name, "pid",
		                                (int)process->pid, "samples",
		                                json_count(process->amount.samples), "weight",
		                                json_count(process->amount.weight)));
	return processes;
}

static json_t *flaw_json(const struct view_source *added, u64 samples)
{
	return if_known(counts_flaws(added), json_real(share_of(samples, added->health.samples)));
}

static json_t *storage_json(const struct source *source)
{
	json_t *left_out = json_array();

	vec_each(event, &source->events)
		if (event->is_left_out && !amount_is_empty(event->recorded))
			json_array_append_new(left_out, json_string(event->name));
	return json_pack("{ss ss? ss? so}", "file", source->storage.file, "filters",
	                 source->storage.filters, "read_with", source->storage.reading,
	                 "events_left_out", left_out);
}

static json_t *source_json(const struct view_source *added)
{
	const struct health *health = &added->health;
	json_t *causes = json_object();

	for (enum stack_end end = 0; end < STACK_END_COUNT; end++)
		if (health->cut_by[end])
			json_object_set_new(
				causes, cut_cause_name(end),
				json_real(share_of(health->cut_by[end], health->samples)));
	json_t *document = json_pack(
		"{si ss ss ss? ss? ss? ss? ss? so so so so}", "version", JSON_VERSION, "input",
		added->source->name, "format", added->source->format, "arch", added->source->arch,
		"host", added->source->host, "kernel", added->source->kernel, "perf_version",
		added->source->perf_version, "command", added->source->command, "cpus",
		if_known(added->source->cpus, json_count(added->source->cpus)), "started",
		if_known(added->source->wall_clock,
	                 json_count(added->source->wall_clock / NS_PER_SECOND)),
		"first_sample",
		if_known(added->source->first_time,
	                 json_real((double)added->source->first_time / NS_PER_SECOND)),
		"duration",
		if_known(is_capture(added) || added->source->last_time,
	                 json_real(view_source_seconds(added))));

	json_object_update_new(
		document,
		json_pack("{ss so so so so so so so sf so so so so}", "state",
	                  added->source->damage.count ? "recovered" : "whole", "damage",
	                  json_notes(&added->source->damage), "lost",
	                  if_known(is_capture(added), json_count(health->lost)), "throttled",
	                  if_known(is_capture(added), json_count(health->throttled)), "truncated",
	                  flaw_json(added, health->cut), "truncated_by", causes, "guessed",
	                  if_known(is_capture(added), flaw_json(added, health->guessed)),
	                  "unresolved", flaw_json(added, health->unresolved), "unnamed",
	                  health_unnamed_share(health), "short",
	                  if_known(is_capture(added), json_real(health_short_share(health))),
	                  "events", events_json(added), "processes", processes_json(added),
	                  "modules", modules_json(added)));
	json_object_set_new(
		document, "joined",
		if_known(is_capture(added), json_real(share_of(health->joined, health->samples))));
	if (added->source->storage.file)
		json_object_set_new(document, "stored", storage_json(added->source));
	return document;
}

void write_info_json(const struct view *view, struct writer *writer)
{
	if (view->sources.count == 1) {
		write_json(source_json(view->sources.items), writer);
		return;
	}
	json_t *sources = json_array();

	vec_each(added, &view->sources)
		json_array_append_new(sources, source_json(added));
	write_json(json_pack("{si ss ss so}", "version", JSON_VERSION, "input",
	                     source_file(view->sources.items->source), "format", "cfp", "sources",
	                     sources),
	           writer);
}
