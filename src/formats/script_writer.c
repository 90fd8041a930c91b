#include <inttypes.h>

#include "formats/timed.h"

static const char *path_of(const struct profile *profile, const struct module_index *modules,
                           u32 id)
{
	const char *name = frame_module(profile, id);
	const struct module_report *module = module_index_find(modules, name);

	if (profile->frames.items[id].inlined)
		return "inlined";
	if (module)
		return module->path;
	/* Readers know generated code by a path of this form. */
	if (same_string(name, EVERY_PERF_MAP))
		return "/tmp/perf-0.map";
	return *name ? name : "[unknown]";
}

/* The line of each frame, made when it is first needed. */
static const char *line_of(const struct profile *profile, const struct module_index *modules,
                           u32 id, char **lines)
{
	const struct frame *frame = &profile->frames.items[id];

	if (!lines[id]) {
		const char *path = path_of(profile, modules, id);

		/* The usual readers take the module to be one word. */
		lines[id] = string_format("\t%16d %s (%.*s)\n", 0,
		                          frame->nameless ? "[unknown]" : frame_name(profile, id),
		                          (int)(ends_with(path, " (deleted)")
		                                        ? strlen(path) - strlen(" (deleted)")
		                                        : strlen(path)),
		                          path);
	}
	return lines[id];
}

bool write_script(const struct profile *profile, struct writer *writer, struct error *error)
{
	SCOPED(text) struct text event = {0};
	SCOPED(vec) id_vec path = {0};
	struct text *out = &writer->text;

	if (!profile->sources.items->first_time || profile->decimals)
		return FAIL(error, "%s: has no times, which perf script text needs",
		            profile->sources.items->name);
	SCOPED(module_index) struct module_index modules = module_index_of(profile);
	SCOPED(memory) char **lines = NEW_ARRAY(char *, profile->frames.count);

	text_add(&event,
	         profile->event && profile->unit != UNIT_SAMPLES ? profile->event : "samples");
	text_replace(&event, 0, ' ', '_');
	for (size_t i = 0; i < profile->moments.count && writer_drain(writer); i++) {
		const struct moment *moment = &profile->moments.items[i];

		profile_path(profile, moment->node, &path);
		bool has_thread = profile->frames.items[vec_last(&path)].kind == FRAME_GROUP;
		const char *thread =
			has_thread ? frame_name(profile, path.items[--path.count]) : "all";

		/* Readers would take it for a comment. */
		text_format(out, "%s%s %7d %5" PRIu64 ".%06" PRIu64 ": %10" PRIu64 " %s: \n",
		            *thread == '#' || !*thread ? "_" : "", thread, (int)moment->tid,
		            moment->time / NS_PER_SECOND, moment->time % NS_PER_SECOND / 1000,
		            moment->weight, text_string(&event));
		vec_each(frame, &path)
			text_add(out, line_of(profile, &modules, *frame, lines));
		text_add_char(out, '\n');
	}
	for (size_t i = 0; i < profile->frames.count; i++)
		free(lines[i]);
	return true;
}
