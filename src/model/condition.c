#include "model/condition.h"

#include "base/lines.h"

#include <fnmatch.h>

/* Results that wait for their operator are bits of one word. */
#define DEEPEST_NESTING 30

struct parser {
	struct bytes rest;
	const struct field_list *fields;
	struct condition *condition;
	unsigned depth;
	struct error *error;
};

static bool parse_disjunction(struct parser *parser);

static bool accept(struct parser *parser, const char *token)
{
	parser->rest = trim_left(parser->rest);
	if (!bytes_start_with(parser->rest, token))
		return false;
	parser->rest = bytes_from(parser->rest, strlen(token));
	return true;
}

static bool expected(struct parser *parser, const char *what)
{
	return FAIL_WITH(parser->error, ADVICE_ABOUT_CONDITION, "expected %s at '%.*s'", what,
	                 (int)parser->rest.size, parser->rest.data);
}

static struct bytes take_operand(struct parser *parser)
{
	bool is_double = accept(parser, "\"");
	size_t size = 0;

	if (is_double || accept(parser, "'"))
		return take_until(&parser->rest, is_double ? '"' : '\'');
	while (size < parser->rest.size && !strchr(" \t()&|=!<>~", parser->rest.data[size]))
		size++;
	struct bytes operand = bytes_slice(parser->rest, 0, size);

	parser->rest = bytes_from(parser->rest, size);
	return operand;
}

static bool parse_comparison(struct parser *parser)
{
	static const char *const symbols[] = {"==", "!=", "<=", ">=", "<", ">", "~", "&"};
	struct term term = {
		.field = field_list_find(parser->fields, take_operand(parser), parser->error)};
	char *end;

	if (term.field == NO_ID)
		return false;
	bool is_number = parser->fields->types.items[term.field].type != VALUE_STRING;

	while (term.relation < COUNT_OF(symbols) && !accept(parser, symbols[term.relation]))
		term.relation++;
	if (is_number && (term.relation == IS_LIKE || term.relation > HAS_BITS))
		return expected(parser, "==, !=, <, <=, >, >= or &");
	if (!is_number && term.relation > IS_UNEQUAL && term.relation != IS_LIKE)
		return expected(parser, "==, != or ~");
	struct bytes before = parser->rest;

	term.string = string_copy(take_operand(parser));
	term.number = strtoull(term.string, &end, 0);
	vec_push(&parser->condition->terms, term);
	if (!is_number || (end != term.string && !*end))
		return true;
	parser->rest = before;
	return expected(parser, "a number");
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_NESTING */
static bool parse_factor(struct parser *parser)
{
	bool negated = accept(parser, "!");

	if (!accept(parser, "(")) {
		if (!parse_comparison(parser))
			return false;
	} else if (++parser->depth > DEEPEST_NESTING) {
		return expected(parser, "fewer brackets");
	} else if (!parse_disjunction(parser) ||
	           !(accept(parser, ")") || expected(parser, "')'"))) {
		return false;
	} else {
		parser->depth--;
	}
	if (negated)
		vec_push(&parser->condition->terms, (struct term){NOT});
	return true;
}

static bool parse_list(struct parser *parser, bool (*parse_item)(struct parser *parser),
                       const char *joint, enum relation relation)
{
	if (!parse_item(parser))
		return false;
	while (accept(parser, joint)) {
		if (!parse_item(parser))
			return false;
		vec_push(&parser->condition->terms, (struct term){relation});
	}
	return true;
}

static bool parse_conjunction(struct parser *parser)
{
	return parse_list(parser, parse_factor, "&&", AND);
}

static bool parse_disjunction(struct parser *parser)
{
	return parse_list(parser, parse_conjunction, "||", OR);
}
/* NOLINTEND(misc-no-recursion) */

bool condition_parse(const char *text, const struct field_list *fields, struct condition *condition,
                     struct error *error)
{
	struct parser parser = {bytes_of(text), fields, condition, 0, error};

	*condition = (struct condition){0};
	return parse_disjunction(&parser) &&
	       (!trim(parser.rest).size || expected(&parser, "&& or ||"));
}

void condition_release(struct condition *condition)
{
	vec_each(term, &condition->terms)
		free(term->string);
	vec_free(&condition->terms);
}

static bool string_matches(const struct term *term, const char *value)
{
	if (term->relation == IS_LIKE)
		return fnmatch(term->string, value, 0) == 0;
	return same_string(term->string, value) == (term->relation == IS_EQUAL);
}

static bool comparison_holds(const struct term *term, const struct field_list *fields,
                             const u64 *values, const struct interner *strings)
{
	enum value_type type = fields->types.items[term->field].type;
	u64 value = values[term->field];
	int order = COMPARE(value, term->number);

	if (type == VALUE_STRING)
		return string_matches(term, interned(strings, (u32)value));
	if (type == VALUE_SIGNED)
		order = COMPARE((i64)value, (i64)term->number);
	switch (term->relation) {
	case IS_EQUAL:
		return order == 0;
	case IS_UNEQUAL:
		return order != 0;
	case IS_AT_MOST:
		return order <= 0;
	case IS_AT_LEAST:
		return order >= 0;
	case IS_LESS:
		return order < 0;
	case IS_MORE:
		return order > 0;
	default:
		return value & term->number;
	}
}

bool condition_holds(const struct condition *condition, const struct field_list *fields,
                     const u64 *values, const struct interner *strings)
{
	u64 results = 1;

	vec_each(term, &condition->terms) {
		if (term->relation == NOT)
			results ^= 1;
		else if (term->relation == AND)
			results = results >> 1 & (results | ~(u64)1);
		else if (term->relation == OR)
			results = results >> 1 | (results & 1);
		else
			results = results << 1 | comparison_holds(term, fields, values, strings);
	}
	return results & 1;
}
