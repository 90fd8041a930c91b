/* What a query asks of one tracepoint's fields: a condition, a weight, and leaves to show. */
#pragma once

#include "model/condition.h"
#include "model/query.h"
#include "model/source.h"

struct field_query {
	const struct field_list *fields;
	struct condition condition;
	u32 weight; /* a field, or NO_ID */
	id_vec leaves;
};

/* Needs field_query_release() even if it fails. */
bool field_query_compile(struct field_query *compiled, const struct query *query,
                         const struct source_event *event, struct error *error);
void field_query_release(struct field_query *compiled);

/* Of one sample. The query must have a weight. */
u64 field_query_weight(const struct field_query *compiled, const u64 *values);
