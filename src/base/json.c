#include "base/json.h"

#include <math.h>

json_t *json_text(const char *string)
{
	SCOPED(text) struct text printable = {0};

	if (!string)
		return json_null();
	text_add_printable(&printable, bytes_of(string));
	return json_string(text_string(&printable));
}

json_t *json_count(u64 count)
{
	return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

json_t *json_notes(const struct notes *notes)
{
	json_t *array = json_array();

	vec_each(note, notes)
		json_array_append_new(array, json_text(note->text));
	return array;
}

json_t *json_number(double number)
{
	return isfinite(number) ? json_real(number) : json_null();
}

void write_json(json_t *document, struct writer *writer)
{
	SCOPED(memory) char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(12));

	if (!text)
		out_of_memory();
	text_format(&writer->text, "%s\n", text);
	json_decref(document);
}

void add_json_string(struct text *out, const char *string)
{
	json_t *value = json_text(string);
	SCOPED(memory) char *quoted = json_dumps(value, JSON_ENCODE_ANY);

	if (!quoted)
		out_of_memory();
	text_add(out, quoted);
	json_decref(value);
}
