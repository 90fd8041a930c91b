#include "report/info.h"

#include <inttypes.h>

#include "analysis/diagnosis.h"
#include "analysis/missing_names.h"
#include "base/json.h"
#include "model/event_choice.h"
#include "view/quantity.h"

#define PROCESSES_LISTED 10

static bool is_capture(const struct view_source *added)
{
	return source_has(added->source, HAS_RECORDS);
}

/* Folded text, and a pprof profile without sample counts, have nothing to count them in. */
static bool counts_flaws(const struct view_source *added)
{
	return source_has(added->source, HAS_SAMPLE_COUNTS);
}

/* The columns of folded text and pprof are weights, of which nothing more is known. */
static bool lists_events(const struct view_source *added)
{
	return source_has(added->source, HAS_SAMPLE_ORDER);
}

static bool is_chosen(const struct view_source *added, const struct source_event *event)
{
	return added->event_roles[event - added->source->events.items] != ROLE_NONE;
}

static json_t *if_known(bool is_known, json_t *value)
{
	if (is_known)
		return value;
	json_decref(value);
	return json_null();
}

static void add_field(struct text *out, const char *label, const char *value)
{
	if (value)
		text_format(out, "%-10s %s\n", label, value);
}

static void add_recording(const struct view_source *added, struct text *out)
{
	text_format(out, "%-10s %s (%s)\n", "input", added->source->name, added->source->format);
	add_field(out, "host", added->source->host);
	add_field(out, "kernel", added->source->kernel);
	add_field(out, "arch", added->source->arch);
	if (added->source->cpus && added->source->cpu_model)
		text_format(out, "%-10s %u x %s\n", "cpus", added->source->cpus,
		            added->source->cpu_model);
	else if (added->source->cpus)
		text_format(out, "%-10s %u\n", "cpus", added->source->cpus);
	add_field(out, "perf", added->source->perf_version);
	add_field(out, "command", added->source->command);
	if (added->source->wall_clock || added->source->file_time) {
		text_format(out, "%-10s ", added->source->wall_clock ? "started" : "file time");
		add_date(out, added->source->wall_clock ? added->source->wall_clock
		                                        : added->source->file_time);
		text_add(out, added->source->wall_clock
		                      ? "\n"
		                      : " (the capture has no wall clock; perf record "
		                        "-k mono adds one)\n");
	}
	if (added->source->first_time)
		text_format(out, "%-10s %.3f s, from %.6f to %.6f on perf's clock\n", "duration",
		            view_source_seconds(added),
		            (double)added->source->first_time / NS_PER_SECOND,
		            (double)added->source->last_time / NS_PER_SECOND);
}

static void add_storage(const struct source *source, struct text *out)
{
	const struct storage *storage = &source->storage;

	if (!storage->file)
		return;
	add_field(out, "stored in", storage->file);
	add_field(out, "excerpt", storage->filters);
	add_field(out, "read with", storage->reading);
}

static bool is_own_field(const struct field_type *field)
{
	return !starts_with(field->name, "common_");
}

static void add_field_names(const struct source_event *event, struct text *out)
{
	if (event->fields.types.count)
		text_add(out, "\n      fields:");
	vec_each(field, &event->fields.types)
		if (is_own_field(field))
			text_format(out, " %s", field->name);
}

static void add_events(const struct view_source *added, struct text *out)
{
	static const char *const methods[] = {"no stacks", "stacks by frame pointer",
	                                      "stacks by DWARF", "stacks by LBR"};

	text_add(out, "\nevents (* is shown by default, or was chosen)\n");
	vec_each(event, &added->source->events) {
		if (event->is_dummy)
			continue;
		text_format(out, "  %c %s: ", is_chosen(added, event) ? '*' : ' ', event->name);
		text_add_grouped(out, event->recorded.samples);
		text_format(out, " sample%s, ", plural(event->recorded.samples));
		if (event->unit == UNIT_NANOSECONDS) {
			add_duration(out, (double)event->recorded.weight);
		} else {
			text_add_grouped(out, event->recorded.weight);
			text_add(out, " events");
		}
		if (event->period)
			text_format(out,
			            event->by_frequency ? ", at %" PRIu64 " Hz"
			                                : ", one in %" PRIu64,
			            event->period);
		if (event->call_graph != CALL_GRAPH_UNKNOWN && is_capture(added))
			text_format(out, ", %s", methods[event->call_graph]);
		if (event->call_graph == CALL_GRAPH_DWARF)
			text_format(out, " from %u bytes", event->stack_bytes);
		if (event->is_left_out)
			text_add(out, "; not stored");
		add_field_names(event, out);
		text_add_char(out, '\n');
	}
}

static void add_processes(const struct view_source *added, struct text *out)
{
	/* Not the profile's total, which --time and --focus have made smaller. */
	u64 total = 0;

	vec_each(process, &added->processes)
		total = saturating_add(total, process->amount.weight);
	if (added->processes.count)
		text_format(out, "\nbusiest processes (of %zu)\n", added->processes.count);
	for (size_t i = 0; i < MIN(added->processes.count, PROCESSES_LISTED); i++) {
		const struct process_report *process = &added->processes.items[i];

		text_format(out, "  %5.1f%%  %8d  %s\n",
		            100 * share_of(process->amount.weight, total), (int)process->pid,
		            process->name);
	}
}

static void add_modules(const struct view_source *added, struct text *out)
{
	if (added->modules.count)
		text_add(out, is_capture(added) ? "\nmodules (share of samples with the leaf in "
		                                  "it, and with any frame "
		                                  "in it)\n"
		                                : "\nmodules\n");
	vec_each(module, &added->modules) {
		if (is_capture(added))
			text_format(out, "  %5.1f%% %5.1f%%  %-10s",
			            100 * share_of(module->self_samples, added->health.samples),
			            100 * share_of(module->samples, added->health.samples),
			            symbol_status_name(module->mapping->status));
		text_format(out, "  %-40s  %s\n",
		            module->mapping->id.size ? build_id_text(&module->mapping->id).hex
		                                     : "(no build id)",
		            module->mapping->path);
	}
}

static void add_missing_names(const struct view_source *added, struct text *out)
{
	SCOPED(missing_list) struct missing_list list = missing_list_of(added, 1);

	vec_each(missing, &list.items) {
		text_format(out, "  %-10s ", "");
		add_missing_name(missing, false, out);
		text_add(out, ": ");
		add_missing_part(missing, out);
		text_add_char(out, '\n');
	}
}

static void add_health(const struct view_source *added, struct text *out)
{
	const struct health *health = &added->health;

	text_format(out, "\nhealth\n  %-10s %s\n", "state",
	            added->source->damage.count ? "recovered" : "whole");
	vec_each(note, &added->source->damage) {
		text_format(out, "  %-10s ", "");
		text_add_printable(out, bytes_of(note->text));
		text_add_char(out, '\n');
	}
	text_format(out, "  %-10s %.1f%% of the weight has a leaf with no name\n", "unnamed",
	            100 * health_unnamed_share(health));
	add_missing_names(added, out);
	if (is_capture(added)) {
		text_format(out, "  %-10s %" PRIu64 " (%.1f%%)\n", "lost", health->lost,
		            100 * health_lost_share(health));
		text_format(out, "  %-10s %" PRIu64 " time%s\n", "throttled", health->throttled,
		            plural(health->throttled));
	}
	if (!counts_flaws(added))
		return;
	text_format(out, "  %-10s %.1f%% of stacks\n", "cut",
	            100 * share_of(health->cut, health->samples));
	if (is_capture(added))
		text_format(out, "  %-10s %.1f%% of stacks stop short of an entry point\n", "short",
		            100 * health_short_share(health));
	if (health->joined)
		text_format(out,
		            "  %-10s %.1f%% of stacks were cut, and completed from others of their "
		            "thread\n",
		            "joined", 100 * share_of(health->joined, health->samples));
	if (health->guessed)
		text_format(out,
		            "  %-10s %.1f%% of stacks, by frame pointer where there was no unwind "
		            "rule\n",
		            "guessed", 100 * share_of(health->guessed, health->samples));
	text_format(out, "  %-10s %.1f%% of samples\n", "unresolved",
	            100 * share_of(health->unresolved, health->samples));
	if (health->system_leaves)
		text_format(out,
		            "  %-10s %.1f%% more end in nameless code of the stripped C library, "
		            "which is ordinary\n",
		            "", 100 * share_of(health->system_leaves, health->samples));
}

static void add_source(const struct view *view, const struct view_source *added, struct text *out)
{
	add_recording(added, out);
	add_storage(added->source, out);
	if (lists_events(added)) {
		add_events(added, out);
	} else {
		u64 total =
			view->sources.count > 1 ? added->health.weight : view_total(view).weight;

		text_format(out, "%-10s ", "total");
		add_quantity(out, view, total, NULL);
		text_add_char(out, '\n');
	}
	add_processes(added, out);
	add_modules(added, out);
	add_health(added, out);
}

void write_info_text(const struct view *view, struct writer *writer)
{
	for (size_t i = 0; i < view->sources.count; i++) {
		if (view->sources.count > 1)
			text_format(&writer->text, "%s%-10s %zu of %zu\n", i ? "\n" : "", "source",
			            i + 1, view->sources.count);
		add_source(view, &view->sources.items[i], &writer->text);
	}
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
