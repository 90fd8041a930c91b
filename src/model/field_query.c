#include "model/field_query.h"

bool field_query_compile(struct field_query *compiled, const struct query *query,
                         const struct source_event *event, struct error *error)
{
	const struct field_list *fields = &event->fields;

	*compiled = (struct field_query){fields, .weight = NO_ID};
	if (!query_uses_fields(query))
		return true;
	if (!event->is_tracepoint && !event->samples_have_fields)
		return FAIL_WITH(error, ADVICE_FIELD_OPTIONS,
		                 "%s is no tracepoint, so it has no fields", event->name);
	if (!event->samples_have_fields)
		return FAIL(error, "the fields of %s are not in the capture", event->name);
	vec_each(name, &query->leaf_fields) {
		vec_push(&compiled->leaves, field_list_find(fields, bytes_of(*name), error));
		if (vec_last(&compiled->leaves) == NO_ID)
			return false;
	}
	if (query->weight_field) {
		compiled->weight = field_list_find(fields, bytes_of(query->weight_field), error);
		if (compiled->weight == NO_ID)
			return false;
		if (fields->types.items[compiled->weight].type == VALUE_STRING)
			return FAIL(error, "the field %s is not a number, so it cannot be a weight",
			            query->weight_field);
	}
	return !query->condition ||
	       condition_parse(query->condition, fields, &compiled->condition, error);
}

void field_query_release(struct field_query *compiled)
{
	condition_release(&compiled->condition);
	vec_free(&compiled->leaves);
}

u64 field_query_weight(const struct field_query *compiled, const u64 *values)
{
	u64 weight = values[compiled->weight];
	bool is_signed = compiled->fields->types.items[compiled->weight].type == VALUE_SIGNED;

	/* A negative size is an error code. */
	return is_signed && (i64)weight < 0 ? 0 : weight;
}
