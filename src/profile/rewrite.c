#include "profile/rewrite.h"

#include "analysis/ranking.h"
#include "view/reshape.h"

#define FUNCTIONS_LISTED 10
#define LONGEST_LISTED_NAME 60

static const char *const option_names[] = {"focus", "ignore", "hide", "rename"};

bool rewrite_compile(struct rewrite *rewrite, const struct rewrite_options *options,
                     struct error *error)
{
	*rewrite = (struct rewrite){.collapse_recursion = options->collapse_recursion};
	for (enum rewrite_kind kind = 0; kind < REWRITE_KINDS; kind++) {
		vec_each(source, &options->rules[kind]) {
			const char *end = kind == REWRITE_RENAME ? strrchr(*source, '=')
			                                         : strchr(*source, '\0');

			if (!end)
				return FAIL(error, "--rename takes RE=TEXT, not '%s'", *source);
			struct pattern *pattern = pattern_create(
				bytes_slice(bytes_of(*source), 0, (u64)(end - *source)), false,
				error);

			if (!pattern)
				return false;
			vec_push(&rewrite->rules,
			         (struct rewrite_rule){kind, *source, *end ? end + 1 : NULL,
			                               pattern});
		}
	}
	return true;
}

void rewrite_release(struct rewrite *rewrite)
{
	vec_each(rule, &rewrite->rules)
		pattern_destroy(rule->pattern);
	vec_free(&rewrite->rules);
}

void list_widest_functions(const struct profile *profile, struct text *text)
{
	SCOPED(vec) rank_vec ranks = rank_functions(profile);

	for (size_t i = 0; i < MIN(ranks.count, FUNCTIONS_LISTED); i++) {
		text_add(text, i ? ", " : "; the widest functions are ");
		text_add_shortened(text, frame_name(profile, ranks.items[i].frame),
		                   LONGEST_LISTED_NAME);
	}
}

/* What becomes of each frame. */
struct fate {
	u32 frame;
	u8 matches; /* a bit for each kind of rule */
};

static bool apply_rule(const struct rewrite_rule *rule, struct profile *profile, struct fate *fates,
                       u32 count, struct error *error)
{
	SCOPED(text) struct text renamed = {0};
	bool any = false;

	for (u32 i = 0; i < count; i++) {
		struct frame frame = profile->frames.items[fates[i].frame];
		struct bytes name = profile->strings.strings.items[frame.name];

		if (!pattern_matches(rule->pattern, name))
			continue;
		any = true;
		fates[i].matches |= (u8)(1 << rule->kind);
		renamed.count = 0;
		if (rule->kind != REWRITE_RENAME)
			continue;
		if (!pattern_replace(rule->pattern, name, rule->replacement, &renamed))
			return FAIL(error,
			            "--rename %s: the replacement is invalid; write $$ for a "
			            "dollar sign",
			            rule->source);
		frame.name = profile_string(profile, text_bytes(&renamed));
		fates[i].frame = profile_frame(profile, frame);
	}
	if (!any)
		notes_add(&profile->sources.items->warnings, "--%s %s matches no frame",
		          option_names[rule->kind], rule->source);
	return true;
}

static bool is_repeat(const struct profile *profile, u32 before, u32 frame)
{
	return before != NO_ID &&
	       profile->frames.items[before].name == profile->frames.items[frame].name &&
	       frame_is_code(&profile->frames.items[before]) &&
	       frame_is_code(&profile->frames.items[frame]);
}

static struct tree rebuild(const struct rewrite *rewrite, struct profile *profile,
                           const struct fate *fates, u32 *new_nodes)
{
	const struct tree *old = &profile->tree;
	SCOPED(memory) u8 *on_path = NEW_ARRAY(u8, old->nodes.count);
	SCOPED(memory) u32 *places = NEW_ARRAY(u32, old->nodes.count);
	bool has_focus = rewrite->rules.count && rewrite->rules.items[0].kind == REWRITE_FOCUS;
	struct tree tree;

	tree_init(&tree);
	for (u32 i = 1; i < old->nodes.count; i++) {
		struct node node = old->nodes.items[i];
		struct fate fate = fates[node.item];
		u32 place = places[node.parent];

		on_path[i] = on_path[node.parent] | fate.matches;
		if (!(fate.matches & 1 << REWRITE_HIDE) &&
		    !(rewrite->collapse_recursion &&
		      is_repeat(profile, tree.nodes.items[place].item, fate.frame)))
			place = tree_child(&tree, place, fate.frame);
		places[i] = place;
		new_nodes[i] = NO_ID;
		if (on_path[i] & 1 << REWRITE_IGNORE ||
		    (has_focus && !(on_path[i] & 1 << REWRITE_FOCUS)) ||
		    amount_is_empty(old->own.items[i]))
			continue;
		/* Hiding frames never loses a sample. */
		new_nodes[i] =
			place != ROOT
				? place
				: tree_child(&tree, ROOT,
		                             profile_plain_frame(profile, bytes_of("[hidden]"),
		                                                 FRAME_MARKER));
		amount_add(&tree.own.items[new_nodes[i]], old->own.items[i]);
	}
	return tree;
}

bool rewrite_apply(const struct rewrite *rewrite, struct profile *profile, struct error *error)
{
	if (!rewrite->rules.count && !rewrite->collapse_recursion)
		return true;
	u32 count = (u32)profile->frames.count;
	SCOPED(memory) struct fate *fates = NEW_ARRAY(struct fate, count);
	SCOPED(memory) u32 *new_nodes = NEW_ARRAY(u32, profile->tree.nodes.count);
	SCOPED(text) struct text widest = {0};

	for (u32 i = 0; i < count; i++)
		fates[i].frame = i;
	vec_each(rule, &rewrite->rules)
		if (!apply_rule(rule, profile, fates, count, error))
			return false;
	struct tree tree = rebuild(rewrite, profile, fates, new_nodes);

	vec_each(amount, &tree.own) {
		if (!amount_is_empty(*amount)) {
			profile_replace_tree(profile, tree, new_nodes);
			return true;
		}
	}
	tree_release(&tree);
	list_widest_functions(profile, &widest);
	return FAIL(error, "no stack matches --focus and --ignore%s", text_string(&widest));
}
