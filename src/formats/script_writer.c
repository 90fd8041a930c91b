#include <inttypes.h>

#include "formats/timed.h"

#include "view/module_index.h"

static const char *path_of(const struct view *view, const struct module_index *modules, u32 id)
{
	const char *name = frame_module(view, id);
	const struct source_mapping *module = module_index_find(modules, name);

	if (view->frames.items[id].inlined)
		return "inlined";
	if (module)
		return module->path;
	/* Readers know generated code by a path of this form. */
	if (same_string(name, EVERY_PERF_MAP))
		return "/tmp/perf-0.map";
	return *name ? name : "[unknown]";
}

/* The line of each frame, made when it is first needed. */
static const char *line_of(const struct view *view, const struct module_index *modules, u32 id,
                           char **lines)
{
	const struct frame *frame = &view->frames.items[id];

	if (!lines[id]) {
		const char *path = path_of(view, modules, id);

		/* The usual readers take the module to be one word. */
		lines[id] = string_format("\t%16d %s (%.*s)\n", 0,
		                          frame->nameless ? "[unknown]" : frame_name(view, id),
		                          (int)(ends_with(path, " (deleted)")
		                                        ? strlen(path) - strlen(" (deleted)")
		                                        : strlen(path)),
		                          path);
	}
	return lines[id];
}

bool write_script(const struct view *view, struct writer *writer, struct error *error)
{
	SCOPED(text) struct text event = {0};
	SCOPED(vec) id_vec path = {0};
	struct text *out = &writer->text;

	if (!view_has(view, HAS_TIMES) || view->decimals)
		return FAIL(error, "%s: has no times, which perf script text needs",
		            view->sources.items->source->name);
	SCOPED(module_index) struct module_index modules = module_index_of(view);
	SCOPED(memory) char **lines = NEW_ARRAY(char *, view->frames.count);

	text_add(&event, view->event && view->unit != UNIT_SAMPLES ? view->event : "samples");
	text_replace(&event, 0, ' ', '_');
	for (size_t i = 0; i < view->samples.count && writer_drain(writer); i++) {
		const struct view_sample *sample = &view->samples.items[i];

		view_path(view, sample->node, &path);
		bool has_thread = view->frames.items[vec_last(&path)].kind == FRAME_GROUP;
		const char *thread =
			has_thread ? frame_name(view, path.items[--path.count]) : "all";

		/* Readers would take it for a comment. */
		text_format(out, "%s%s %7d %5" PRIu64 ".%06" PRIu64 ": %10" PRIu64 " %s: \n",
		            *thread == '#' || !*thread ? "_" : "", thread, (int)sample->tid,
		            sample->time / NS_PER_SECOND, sample->time % NS_PER_SECOND / 1000,
		            sample->weight, text_string(&event));
		vec_each(frame, &path)
			text_add(out, line_of(view, &modules, *frame, lines));
		text_add_char(out, '\n');
	}
	for (size_t i = 0; i < view->frames.count; i++)
		free(lines[i]);
	return true;
}
