#include "report/info.h"

#include <inttypes.h>

#include "analysis/diagnosis.h"
#include "analysis/missing_names.h"
#include "report/json.h"
#include "report/quantity.h"

#define PROCESSES_LISTED 10

static bool is_capture(const struct source *source)
{
	return source->path;
}

/* Folded text, and a pprof profile without sample counts, have nothing to count them in. */
static bool counts_flaws(const struct source *source)
{
	return is_capture(source) || source->health.samples;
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

static void add_recording(const struct source *source, struct text *out)
{
	text_format(out, "%-10s %s (%s)\n", "input", source->name, source->format);
	add_field(out, "host", source->host);
	add_field(out, "kernel", source->kernel);
	add_field(out, "arch", source->arch);
	if (source->cpus)
		text_format(out, "%-10s %u%s%s\n", "cpus", source->cpus,
		            source->cpu_model ? " x " : "",
		            source->cpu_model ? source->cpu_model : "");
	add_field(out, "perf", source->perf_version);
	add_field(out, "command", source->command);
	if (source->wall_clock || source->file_time) {
		text_format(out, "%-10s ", source->wall_clock ? "started" : "file time");
		add_date(out, source->wall_clock ? source->wall_clock : source->file_time);
		text_add(out, source->wall_clock ? "\n"
		                                 : " (the capture has no wall clock; perf record "
		                                   "-k mono adds one)\n");
	}
	if (source->first_time)
		text_format(out, "%-10s %.3f s, from %.6f to %.6f on perf's clock\n", "duration",
		            source_seconds(source), (double)source->first_time / NS_PER_SECOND,
		            (double)source->last_time / NS_PER_SECOND);
}

static void add_events(const struct source *source, struct text *out)
{
	static const char *const methods[] = {"no stacks", "stacks by frame pointer",
	                                      "stacks by DWARF", "stacks by LBR"};

	text_add(out,
	         source->events.count ? "\nevents (* is shown by default, or was chosen)\n" : "");
	vec_each(event, &source->events) {
		if (event->is_dummy)
			continue;
		text_format(out, "  %c %s: ", event->chosen ? '*' : ' ', event->name);
		text_add_grouped(out, event->amount.samples);
		text_format(out, " sample%s, ", plural(event->amount.samples));
		if (event->unit == UNIT_NANOSECONDS) {
			add_duration(out, (double)event->amount.weight);
		} else {
			text_add_grouped(out, event->amount.weight);
			text_add(out, " events");
		}
		if (event->period)
			text_format(out,
			            event->by_frequency ? ", at %" PRIu64 " Hz"
			                                : ", one in %" PRIu64,
			            event->period);
		if (!same_string(source->format, "script"))
			text_format(out, ", %s", methods[event->stacks]);
		if (event->stacks == STACKS_DWARF)
			text_format(out, " from %u bytes", event->stack_bytes);
		if (event->fields)
			text_format(out, "\n      fields: %s", event->fields);
		text_add_char(out, '\n');
	}
}

static void add_processes(const struct source *source, struct text *out)
{
	/* Not the profile's total, which --time and --focus have made smaller. */
	u64 total = 0;

	vec_each(process, &source->processes)
		total = saturating_add(total, process->amount.weight);
	if (source->processes.count)
		text_format(out, "\nbusiest processes (of %zu)\n", source->processes.count);
	for (size_t i = 0; i < MIN(source->processes.count, PROCESSES_LISTED); i++) {
		const struct process_report *process = &source->processes.items[i];

		text_format(out, "  %5.1f%%  %8d  %s\n",
		            100 * share_of(process->amount.weight, total), (int)process->pid,
		            process->name);
	}
}

static void add_modules(const struct source *source, struct text *out)
{
	if (source->modules.count)
		text_add(out, is_capture(source) ? "\nmodules (share of samples with the leaf in "
		                                   "it, and with any frame "
		                                   "in it)\n"
		                                 : "\nmodules\n");
	vec_each(module, &source->modules) {
		if (is_capture(source))
			text_format(out, "  %5.1f%% %5.1f%%  %-10s",
			            100 * share_of(module->self_samples, source->health.samples),
			            100 * share_of(module->samples, source->health.samples),
			            module_status_name(module->status));
		text_format(out, "  %-40s  %s\n",
		            module->id.size ? build_id_text(&module->id).hex : "(no build id)",
		            module->path);
	}
}

static void add_missing_names(const struct source *source, struct text *out)
{
	SCOPED(missing_list) struct missing_list list = missing_list_of(source, 1);

	vec_each(missing, &list.items) {
		text_format(out, "  %-10s ", "");
		add_missing_name(missing, false, out);
		text_add(out, ": ");
		add_missing_part(missing, out);
		text_add_char(out, '\n');
	}
}

static void add_health(const struct source *source, struct text *out)
{
	const struct health *health = &source->health;

	text_format(out, "\nhealth\n  %-10s %s\n", "state",
	            source->damage.count ? "recovered" : "whole");
	vec_each(note, &source->damage) {
		text_format(out, "  %-10s ", "");
		text_add_printable(out, bytes_of(*note));
		text_add_char(out, '\n');
	}
	text_format(out, "  %-10s %.1f%% of the weight has a leaf with no name\n", "unnamed",
	            100 * health_unnamed_share(health));
	add_missing_names(source, out);
	if (is_capture(source)) {
		text_format(out, "  %-10s %" PRIu64 " (%.1f%%)\n", "lost", health->lost,
		            100 * health_lost_share(health));
		text_format(out, "  %-10s %" PRIu64 " time%s\n", "throttled", health->throttled,
		            plural(health->throttled));
	}
	if (!counts_flaws(source))
		return;
	text_format(out, "  %-10s %.1f%% of stacks\n", "cut",
	            100 * share_of(health->cut, health->samples));
	if (is_capture(source))
		text_format(out, "  %-10s %.1f%% of stacks stop short of an entry point\n", "short",
		            100 * health_short_share(health));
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

void write_info_text(const struct profile *profile, struct writer *writer)
{
	const struct source *source = profile->sources.items;
	struct text *out = &writer->text;

	add_recording(source, out);
	if (!source->events.count) {
		text_format(out, "%-10s ", "total");
		add_quantity(out, profile, profile_total(profile).weight, NULL);
		text_add_char(out, '\n');
	}
	add_events(source, out);
	add_processes(source, out);
	add_modules(source, out);
	add_health(source, out);
}

static json_t *events_json(const struct source *source)
{
	json_t *events = json_array();

	vec_each(event, &source->events) {
		if (event->is_dummy && !event->amount.samples)
			continue;
		json_t *entry = json_pack(
			"{ss so so ss ss sb}", "name", event->name, "samples",
			json_count(event->amount.samples), "weight",
			json_count(event->amount.weight), "unit", unit_name(event->unit), "stacks",
			stack_method_name(event->stacks), "chosen", event->chosen);

		json_object_set_new(entry, event->by_frequency ? "frequency" : "period",
		                    json_count(event->period));
		json_t *fields = json_array();

		for (struct bytes rest = bytes_of(event->fields ? event->fields : ""); rest.size;) {
			struct bytes name = take_until(&rest, ' ');

			json_array_append_new(fields,
			                      json_stringn((const char *)name.data, name.size));
		}
		json_object_set_new(entry, "fields", fields);
		json_array_append_new(events, entry);
	}
	return events;
}

static json_t *modules_json(const struct source *source)
{
	json_t *modules = json_array();
	bool counted = is_capture(source);

	vec_each(module, &source->modules)
		json_array_append_new(
			modules,
			json_pack("{ss ss? ss so so so ss? ss?}", "path", module->path, "build_id",
		                  module->id.size ? build_id_text(&module->id).hex : NULL, "status",
		                  module_status_name(module->status), "samples",
		                  if_known(counted, json_count(module->samples)), "self_samples",
		                  if_known(counted, json_count(module->self_samples)),
		                  "unresolved_samples",
		                  if_known(counted, json_count(module->unresolved)), "file",
		                  module->file, "reason", module->reason));
	return modules;
}

static json_t *processes_json(const struct source *source)
{
	json_t *processes = json_array();

	vec_each(process, &source->processes)
		json_array_append_new(processes,
		                      json_pack("{ss si so so}", "name", process->name, "pid",
		                                (int)process->pid, "samples",
		                                json_count(process->amount.samples), "weight",
		                                json_count(process->amount.weight)));
	return processes;
}

static json_t *flaw_json(const struct source *source, u64 samples)
{
	return if_known(counts_flaws(source), json_real(share_of(samples, source->health.samples)));
}

void write_info_json(const struct profile *profile, struct writer *writer)
{
	const struct source *source = profile->sources.items;
	const struct health *health = &source->health;
	json_t *causes = json_object();

	for (enum walk_end end = 0; end < WALK_END_COUNT; end++)
		if (health->cut_by[end])
			json_object_set_new(
				causes, cut_cause_name(end),
				json_real(share_of(health->cut_by[end], health->samples)));
	json_t *document = json_pack(
		"{si ss ss ss? ss? ss? ss? ss? so so so so}", "version", JSON_VERSION, "input",
		source->name, "format", source->format, "arch", source->arch, "host", source->host,
		"kernel", source->kernel, "perf_version", source->perf_version, "command",
		source->command, "cpus", if_known(source->cpus, json_count(source->cpus)),
		"started",
		if_known(source->wall_clock, json_count(source->wall_clock / NS_PER_SECOND)),
		"first_sample",
		if_known(source->first_time, json_real((double)source->first_time / NS_PER_SECOND)),
		"duration",
		if_known(is_capture(source) || source->last_time,
	                 json_real(source_seconds(source))));

	json_object_update_new(
		document,
		json_pack("{ss so so so so so so so sf so so so so}", "state",
	                  source->damage.count ? "recovered" : "whole", "damage",
	                  json_notes(&source->damage), "lost",
	                  if_known(is_capture(source), json_count(health->lost)), "throttled",
	                  if_known(is_capture(source), json_count(health->throttled)), "truncated",
	                  flaw_json(source, health->cut), "truncated_by", causes, "guessed",
	                  if_known(is_capture(source), flaw_json(source, health->guessed)),
	                  "unresolved", flaw_json(source, health->unresolved), "unnamed",
	                  health_unnamed_share(health), "short",
	                  if_known(is_capture(source), json_real(health_short_share(health))),
	                  "events", events_json(source), "processes", processes_json(source),
	                  "modules", modules_json(source)));
	write_json(document, writer);
}
