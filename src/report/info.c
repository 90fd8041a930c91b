#include "report/info.h"

#include <inttypes.h>

#include "analysis/diagnosis.h"
#include "analysis/missing_names.h"
#include "report/info_facts.h"
#include "view/quantity.h"

#define PROCESSES_LISTED 10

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
	if (added->source->wall_clock) {
		text_format(out, "%-10s ", "started");
		add_date(out, added->source->wall_clock);
		text_add_char(out, '\n');
	} else if (added->source->file_time) {
		text_format(out, "%-10s ", "file time");
		add_date(out, added->source->file_time);
		text_add(out, " (the capture has no wall clock; perf record -k mono adds one)\n");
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
	if (added->modules.count && is_capture(added))
		text_add(out, "\nmodules (share of samples with the leaf in it, "
		              "and with any frame in it)\n");
	else if (added->modules.count)
		text_add(out, "\nmodules\n");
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
