#include "view/rules.h"

bool rules_add(struct rules *rules, enum rule_kind kind, const char *source, struct error *error)
{
	struct name_rule rule = {kind, source};
	struct bytes pattern = bytes_of(source);

	if (kind == RULE_RENAME) {
		const char *equals = strrchr(source, '=');

		if (!equals)
			return FAIL(error, "takes RE=TEXT, not '%s'", source);
		pattern.size = (size_t)(equals - source);
		rule.replacement = equals + 1;
	}
	rule.pattern = pattern_create(pattern, false, error);
	if (rule.pattern)
		vec_push(&rules->list, rule);
	return rule.pattern;
}

void rules_release(struct rules *rules)
{
	vec_each(rule, &rules->list)
		pattern_destroy(rule->pattern);
	vec_free(&rules->list);
}

bool rules_have(const struct rules *rules, enum rule_kind kind)
{
	for (size_t i = 0; rules && i < rules->list.count; i++)
		if (rules->list.items[i].kind == kind)
			return true;
	return false;
}
