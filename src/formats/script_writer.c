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
	if (module)
		return module->path;
	/* Readers know generated code by a path of this form. */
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

	/* The usual readers take the module to be one word. */
	if (bytes_end_with(path, DELETED_SUFFIX))
		path.size -= strlen(DELETED_SUFFIX);
	script->frame_lines[frame] =
		string_format("\t%16d %s (%.*s)\n", 0, name, (int)path.size, path.data);
	return script->frame_lines[frame];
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
	text_format(out, "%s %7d %5" PRIu64 ".%06" PRIu64 ": %10" PRIu64 " %s: \n", thread,
	            (int)sample->tid, sample->time / NS_PER_SECOND,
	            sample->time % NS_PER_SECOND / 1000, sample->weight,
	            text_string(&script->event));
	vec_each(frame, path)
		text_add(out, frame_line(script, *frame));
	text_add_char(out, '\n');
}

bool write_script(const struct view *view, const struct write_options *options,
                  struct writer *writer, struct error *error)
{
	(void)options;
	if (!view_has(view, HAS_TIMES) || view->decimals)
		return FAIL(error, "%s: has no times, which perf script text needs",
		            view->sources.items->source->name);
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
