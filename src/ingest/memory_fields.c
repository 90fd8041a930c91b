#include "ingest/memory_fields.h"

#include "perfdata/memory_access.h"

void describe_memory_fields(u64 sample_type, struct source_event *described)
{
	struct field_list *fields = &described->fields;

	if (sample_type & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT))
		vec_push(&fields->types, (struct field_type){"latency", VALUE_UNSIGNED});
	if (sample_type & SAMPLE_WEIGHT_STRUCT)
		vec_push(&fields->types,
		         (struct field_type){"instruction_latency", VALUE_UNSIGNED});
	if (sample_type & SAMPLE_DATA_SRC) {
		vec_push(&fields->types, (struct field_type){"level", VALUE_STRING});
		vec_push(&fields->types, (struct field_type){"operation", VALUE_STRING});
	}
	described->samples_have_fields = fields->types.count > 0;
}

void read_memory_fields(u64 sample_type, const struct sample *sample, struct profile *profile,
                        u64_vec *values)
{
	SCOPED(text) struct text level = {0};

	if (sample_type & SAMPLE_WEIGHT_STRUCT) {
		vec_push(values, (u32)sample->weight);
		vec_push(values, (u16)(sample->weight >> 32));
	} else if (sample_type & SAMPLE_WEIGHT) {
		vec_push(values, sample->weight);
	}
	if (!(sample_type & SAMPLE_DATA_SRC))
		return;
	add_memory_level(&level, sample->data_source);
	vec_push(values, intern(&profile->strings, text_bytes(&level)));
	vec_push(values,
	         intern(&profile->strings, bytes_of(memory_operation_name(sample->data_source))));
}
