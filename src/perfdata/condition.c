#include "perfdata/condition.h"

#include <fnmatch.h>

/* Results that wait for their operator are bits of one word. */
#define DEEPEST_NESTING 30

struct parser {
	struct bytes rest;
	const struct tracepoint *tracepoint;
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
	return FAIL(parser->error, "--where: expected %s at '%.*s'", what, (int)parser->rest.size,
	            parser->rest.data);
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
	struct term term = {.field = tracepoint_require_field(parser->tracepoint,
	                                                      take_operand(parser), parser->error)};
	char *end;

	if (!term.field)
		return false;
	while (term.relation < COUNT_OF(symbols) && !accept(parser, symbols[term.relation]))
		term.relation++;
	if (term.field->shape == FIELD_NUMBER
	            ? term.relation == IS_LIKE || term.relation > HAS_BITS
	            : term.relation > IS_UNEQUAL && term.relation != IS_LIKE)
		return expected(parser, term.field->shape == FIELD_NUMBER
		                                ? "==, !=, <, <=, >, >= or &"
		                                : "==, != or ~");
	struct bytes before = parser->rest;

	term.string = string_copy(take_operand(parser));
	term.number = strtoull(term.string, &end, 0);
	vec_push(&parser->condition->terms, term);
	if (term.field->shape != FIELD_NUMBER || (end != term.string && !*end))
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

bool condition_parse(const char *text, const struct tracepoint *tracepoint,
                     struct condition *condition, struct error *error)
{
	struct parser parser = {bytes_of(text), tracepoint, condition, 0, error};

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

static bool comparison_holds(const struct term *term, const struct tracepoint *tracepoint,
                             struct bytes raw)
{
	if (term->field->shape != FIELD_NUMBER) {
		SCOPED(text) struct text value = {0};

		field_add_text(tracepoint, term->field, raw, &value);
		if (term->relation == IS_LIKE)
			return fnmatch(term->string, text_string(&value), 0) == 0;
		return same_string(term->string, text_string(&value)) ==
		       (term->relation == IS_EQUAL);
	}
	u64 value = field_number(tracepoint, term->field, raw);
	int order = term->field->is_signed ? COMPARE((i64)value, (i64)term->number)
	                                   : COMPARE(value, term->number);
	bool results[] = {order == 0,        order != 0, order <= 0,          order >= 0,
	                  order<0, order> 0, false,      value & term->number};

	return results[term->relation];
}

bool condition_holds(const struct condition *condition, const struct tracepoint *tracepoint,
                     struct bytes raw)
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
			results = results << 1 | comparison_holds(term, tracepoint, raw);
	}
	return results & 1;
}
