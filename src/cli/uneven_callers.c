#include "cli/uneven_callers.h"

#include <ctype.h>

#include "analysis/uneven_names.h"
#include "view/edits.h"

static bool module_has_function(const struct view *view, const char *module, const char *function)
{
	for (u32 frame = 0; frame < view->frames.count; frame++)
		if (same_string(frame_name(view, frame), function) &&
		    strcmp(frame_module(view, frame), module) == 0)
			return true;
	return false;
}

static bool hide_module(struct view *view, const char *module, struct error *error)
{
	SCOPED(text) struct text pattern = {0};
	SCOPED(rules) struct rules rules = {0};

	text_add_char(&pattern, '^');
	for (const char *at = module; *at; at++)
		text_format(&pattern, "%s%c", ispunct((u8)*at) ? "\\" : "", *at);
	text_add_char(&pattern, '$');
	/* This rule borrows the place of the user's first one. */
	size_t rule_count = view->rule_has_matched.count;

	vec_extend_to(&view->rule_has_matched, 1);
	bool had_matched = view->rule_has_matched.items[0];
	bool ok = rules_add(&rules, RULE_HIDE_MODULE, text_string(&pattern), error) &&
	          apply_edits(&rules, view, error);

	view->rule_has_matched.items[0] = had_matched;
	view->rule_has_matched.count = rule_count;
	return ok;
}

bool hide_uneven_callers(struct view *before, struct view *after, const char *function,
                         struct text *note, struct error *error)
{
	SCOPED(module_counts) struct module_counts counts = {0};

	module_counts_add_view(&counts, before);
	module_counts_add_view(&counts, after);
	SCOPED(vec) string_vec modules = unevenly_named_callers(&counts);

	vec_each(module, &modules) {
		if (module_has_function(before, *module, function) ||
		    module_has_function(after, *module, function))
			continue;
		if (!hide_module(before, *module, error) || !hide_module(after, *module, error))
			return false;
		text_add(note,
		         note->count ? ", " : "hidden, since only some captures have its names: ");
		text_add(note, *module);
	}
	return true;
}
