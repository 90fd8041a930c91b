#include "model/fields.h"

#include <inttypes.h>

bool field_holds_written_data(const struct field_type *type)
{
	return type->type == VALUE_STRING &&
	       (same_string(type->name, "__buf_val") || same_string(type->name, "__u_msg_ptr_val"));
}

u32 field_list_find(const struct field_list *fields, struct bytes name, struct error *error)
{
	SCOPED(text) struct text names = {0};

	for (u32 i = 0; i < fields->types.count; i++) {
		const char *known = fields->types.items[i].name;

		if (!bytes_equal(name, bytes_of(known))) {
			text_format(&names, "%s%s", names.count ? ", " : "", known);
			continue;
		}
		if (!fields->types.items[i].is_left_out)
			return i;
		error_set(error,
		          "the field %s is not stored, since it holds what the program wrote; "
		          "use the capture",
		          known);
		return NO_ID;
	}
	error_set(error, "the event has no field '%.*s'; it has %s", (int)name.size,
	          name.size ? (const char *)name.data : "", text_string(&names));
	return NO_ID;
}

char task_state_letter(const struct field_list *fields, u64 state)
{
	char letter = 'R';

	/* Before Linux 4.14 an idle kernel thread was D and N together. */
	for (unsigned bit = 0; bit < TASK_STATE_BITS && state >> bit; bit++)
		if (state >> bit & 1 && fields->state_letters[bit] &&
		    (letter == 'R' || fields->state_letters[bit] == 'N'))
			letter = fields->state_letters[bit];
	return (char)(letter == 'N' ? 'I' : letter);
}

void add_field_value(const struct field_list *fields, u32 field, u64 value,
                     const struct interner *strings, struct text *text)
{
	const struct field_type *type = &fields->types.items[field];

	if (type->type == VALUE_STRING) {
		text_add_bytes(text, strings->strings.items[value]);
	} else if (type->is_task_state) {
		char letter = task_state_letter(fields, value);

		text_format(text, "%c%s", letter, value && letter == 'R' ? "+" : "");
	} else if (type->type == VALUE_POINTER ||
	           (type->type == VALUE_UNSIGNED && value > INT64_MAX)) {
		text_format(text, "0x%" PRIx64, value);
	} else {
		text_format(text, "%" PRId64, (i64)value);
	}
}
