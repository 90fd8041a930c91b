#include "formats/script_writer.h"

#include <inttypes.h>

#include "view/module_index.h"

#define DELETED_SUFFIX " (deleted)"

struct script_writer {
	const struct view *view;
	struct module_index modules;
	char **frame_lines; /* by frame; each is made when it is first needed */
	struct text event;
	id_vec path;
};

static void script_writer_release(struct script_writer *script)
{
	for (size_t i = 0; i < script->view->frames.count; i++)
		free(script->frame_lines[i]);
	free(script->frame_lines);
	module_index_release(&script->modules);
	text_release(&script->event);
	vec_free(&script->path);
}

static const char *module_path(const struct script_writer *script, u32 frame)
{
	const char *name = frame_module(script->view, frame);
	const struct source_mapping *module = module_index_find(&script->modules, name);

	if (script->view->frames.items[frame].inlined)
		return "inlined";
	if (script->view->frames.items[frame].location) {
		u32 path = frame_address(script->view, frame).path;

		return path ? interned(&script->view->strings, path) : "[unknown]";
	}
	if (module)
		return module->path;
	/* A frame for the generated code of several processes. Readers know it by such a path. */
	if (same_string(name, EVERY_PERF_MAP))
		return "/tmp/perf-0.map";
	return *name ? name : "[unknown]";
}

static const char *frame_line(struct script_writer *script, u32 frame)
{
	const struct view *view = script->view;

	if (script->frame_lines[frame])
		return script->frame_lines[frame];
	const char *name =
		view->frames.items[frame].nameless ? "[unknown]" : frame_name(view, frame);
	struct bytes path = bytes_of(module_path(script, frame));
	struct frame_address at = frame_address(view, frame);
	SCOPED(text) struct text offset = {0};

	if (at.has_symbol && !view->frames.items[frame].nameless)
		text_format(&offset, "+0x%" PRIx64, at.symbol_offset);
	/* The usual readers take the module to be one word. */
	if (bytes_end_with(path, DELETED_SUFFIX))
		path.size -= strlen(DELETED_SUFFIX);
	script->frame_lines[frame] =
		string_format("\t%16" PRIx64 " %s%s (%.*s)\n", at.address, name,
	                      text_string(&offset), (int)path.size, path.data);
	return script->frame_lines[frame];
}

static void add_task(struct view_task task, struct text *out)
{
	if (task.pid == NO_ID)
		text_format(out, " %7d", (int)task.tid);
	else
		text_format(out, " %5d/%-5d", (int)task.pid, (int)task.tid);
	if (task.cpu != NO_ID)
		text_format(out, " [%03u]", task.cpu);
}

static void add_sample(struct script_writer *script, const struct view_sample *sample,
                       struct text *out)
{
	const struct view *view = script->view;
	id_vec *path = &script->path;
	const char *thread = "all";

	view_path(view, sample->node, path);
	if (view->frames.items[vec_last(path)].kind == FRAME_GROUP)
		thread = frame_name(view, path->items[--path->count]);
	/* Readers would take the line for a comment, or the id for the name. */
	if (*thread == '#' || !*thread)
		text_add_char(out, '_');
	text_add(out, thread);
	add_task(sample_task(view, sample), out);
	text_format(out, " %5" PRIu64 ".%06" PRIu64 ": %10" PRIu64 " %s: \n",
	            sample->time / NS_PER_SECOND, sample->time % NS_PER_SECOND / 1000,
	            sample->weight, text_string(&script->event));
	vec_each(frame, path)
		text_add(out, frame_line(script, *frame));
	text_add_char(out, '\n');
}

bool write_script(const struct view *view, const struct write_options *options,
                  struct writer *writer, struct error *error)
{
	(void)options;
	vec_each(added, &view->sources)
		if (added->source->decimals ||
		    (added->emptiness == NOT_EMPTY && !source_has(added->source, HAS_TIMES)))
			return FAIL(error, "%s: has no times, which perf script text needs",
			            added->source->name);
	SCOPED(script_writer)
	struct script_writer script = {view, module_index_of(view),
	                               NEW_ARRAY(char *, view->frames.count)};

	text_add(&script.event,
	         view->event && view->unit != UNIT_SAMPLES ? view->event : "samples");
	text_replace(&script.event, 0, ' ', '_');
	for (size_t i = 0; i < view->samples.count && writer_drain(writer); i++)
		add_sample(&script, &view->samples.items[i], &writer->text);
	return true;
}
