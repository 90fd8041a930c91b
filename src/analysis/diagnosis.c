#include "analysis/diagnosis.h"

#include "analysis/missing_names.h"

#define MODULES_SUMMARIZED 3

const char *cut_cause_name(enum stack_end end)
{
	static const char *const names[STACK_END_COUNT] = {
		[END_AT_LIMIT] = "depth_limit",      [END_STACK_SHORT] = "stack_size",
		[END_STACK_UNREAD] = "stack_unread", [END_NO_FILE] = "missing_binary",
		[END_NO_RULE] = "no_unwind_rule",    [END_NO_USER_CHAIN] = "no_user_chain"};

	return names[end];
}

static void add_share(struct text *summary, size_t start, double share, const char *what)
{
	const char *comma = summary->count > start ? ", " : "";

	if (share >= NEGLIGIBLE_SHARE)
		text_format(summary, "%s%.1f%% %s", comma, 100 * share, what);
	else if (share > 0)
		text_format(summary, "%sunder 0.1%% %s", comma, what);
}

static void summarize_missing(const struct missing_list *list, struct text *summary)
{
	for (size_t i = 0; i < MIN(list->items.count, MODULES_SUMMARIZED); i++) {
		text_add(summary, i ? "; " : " (no names in ");
		add_missing_name(&list->items.items[i], false, summary);
		text_add(summary, ": ");
		add_missing_part(&list->items.items[i], summary);
	}
	if (list->items.count > MODULES_SUMMARIZED)
		text_format(summary, "; and %zu more", list->items.count - MODULES_SUMMARIZED);
	if (list->items.count)
		text_add_char(summary, ')');
}

void summarize_health(const struct view *view, struct text *summary)
{
	SCOPED(missing_list)
	struct missing_list list = missing_list_of(view->sources.items, view->sources.count);
	struct health health = view_health(view);
	size_t start = summary->count;

	add_share(summary, start, health_unnamed_share(&health), "unnamed");
	if (list.items.count && summary->count == start)
		text_add(summary, "0% unnamed");
	summarize_missing(&list, summary);
	add_share(summary, start, share_of(health.cut, health.samples), "cut");
	add_share(summary, start, share_of(health.joined, health.samples), "joined");
	add_share(summary, start, health_short_share(&health), "short of an entry point");
	add_share(summary, start, share_of(health.guessed, health.samples), "unwound by guess");
	add_share(summary, start, health_lost_share(&health), "lost");
	if (health.throttled)
		text_format(summary, "%sthrottled", summary->count > start ? ", " : "");
	if (health.recovered)
		text_format(summary, "%s" RECOVERED_IN_WORDS, summary->count > start ? ", " : "");
}

bool is_healthy(const struct health *health)
{
	return !health->recovered && !health->throttled &&
	       health_short_share(health) <= SHORT_WARNING_SHARE &&
	       share_of(MAX(health->unresolved, health->cut), health->samples) <= WARNING_SHARE &&
	       health_lost_share(health) <= WARNING_SHARE;
}
