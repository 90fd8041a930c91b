#include "cli/unnamed_functions.h"

/* A stripped C library has some nameless leaves in most captures, and so has to have more. */
#define ADVISED_SHARE_IN_PROGRAM 0.1
#define ADVISED_SHARE_IN_LIBRARY 0.25

/* Of the weight whose leaf is in that module's file and has no name. */
static double unnamed_share_of(const struct view *view, const char *name)
{
	SCOPED(memory) bool *is_unnamed = NEW_ARRAY(bool, view->frames.count);
	struct amount unnamed = {0};

	for (u32 i = 0; i < view->frames.count; i++)
		is_unnamed[i] =
			view->frames.items[i].nameless && same_string(frame_module(view, i), name);
	for (size_t i = 1; i < view->tree.nodes.count; i++)
		if (is_unnamed[view->tree.nodes.items[i].item])
			amount_add(&unnamed, view->tree.own.items[i]);
	return share_of(unnamed.weight, view_total(view).weight);
}

/* The one with the most nameless leaves among those whose files were found, or null. */
static const struct source_mapping *least_named_file(const struct view *view)
{
	const struct module_report *worst = NULL;

	vec_each(added, &view->sources)
		vec_each(module, &added->modules)
			if (source_has(added->source, HAS_RECORDS) &&
			    module->mapping->kind == MAPPING_FILE &&
			    mapping_has_file(module->mapping) &&
			    module->unnamed > (worst ? worst->unnamed : 0))
				worst = module;
	return worst ? worst->mapping : NULL;
}

void advise_splitting(struct session *session, const struct view *view)
{
	const struct source_mapping *module = least_named_file(view);

	if (!module || session->options.splits_unnamed || session->options.detail != BY_FUNCTION)
		return;
	bool is_library = kind_of_user_module(bytes_of(module->name)) == CODE_LIBRARY;
	double share = unnamed_share_of(view, module->name);

	if (share >= (is_library ? ADVISED_SHARE_IN_LIBRARY : ADVISED_SHARE_IN_PROGRAM))
		say_note(
			&session->messages,
			"note: the functions of %s that have no name are shown as one, with %.1f%% "
			"of its own; --split-unnamed tells them apart",
			module->name, 100 * share);
}

void warn_of_no_splits(const struct session *session, const struct view *view,
                       struct notes *warnings)
{
	enum frame_detail detail = session->options.detail;

	/* Other reasons have warnings of their own. */
	if (session->options.splits_unnamed && !view->has_split_frames &&
	    view_has(view, HAS_RECORDS) && detail != BY_MODULE && detail != BY_THREAD)
		notes_add(warnings, "--split-unnamed has no effect: no nameless frame lies in the "
		                    "unwind ranges of a binary that was found");
}

static bool has_nameless_frames(const struct view *view, const char *module)
{
	vec_each(frame, &view->frames)
		if (frame->nameless && frame->function &&
		    same_string(interned(&view->strings, frame->module), module))
			return true;
	return false;
}

/* Returns the name of a module whose build differs from the one in `builds`, or null. */
static const char *collect_builds(const struct view *view, struct interner *names,
                                  struct interner *builds)
{
	vec_each(added, &view->sources) {
		vec_each(module, &added->modules) {
			const struct source_mapping *mapping = module->mapping;
			size_t name_count = names->strings.count,
			       build_count = builds->strings.count;

			if (mapping->status != SYMBOLS_STRIPPED)
				continue;
			SCOPED(memory)
			char *build = string_format("%s %s", build_id_text(&mapping->id).hex,
			                            mapping->name);
			bool is_known_name = intern(names, bytes_of(mapping->name)) < name_count;
			bool is_known_build = intern(builds, bytes_of(build)) < build_count;

			if (is_known_name && !is_known_build &&
			    has_nameless_frames(view, mapping->name))
				return mapping->name;
		}
	}
	return NULL;
}

void warn_of_split_builds(const struct view *one, const struct view *other, struct notes *warnings)
{
	SCOPED(interner) struct interner names = {0}, builds = {0};

	if (!one->has_split_frames || !other->has_split_frames)
		return;
	const char *module = collect_builds(one, &names, &builds);

	if (module && one != other)
		return; /* that view has the warning itself */
	if (!module)
		module = collect_builds(other, &names, &builds);
	if (module)
		notes_add(warnings,
		          "there are several builds of %s, in which one address need not be one "
		          "function; compare them without --split-unnamed",
		          module);
}
