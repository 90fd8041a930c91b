#include "perfdata/tracepoint.h"

#include <event-parse.h>
#include <inttypes.h>

#include "base/cursor.h"

#define MAGIC "\027\010Dtracing"
#define PRINT_FORMAT "\nprint fmt:"

/* Formats by the id that each states, which is the config of its event. */
struct formats {
	struct numbering ids;
	VEC(struct bytes) texts;
};

static bool read_id(struct bytes format, u64 *id)
{
	take_line(&format);
	struct bytes line = take_line(&format);

	take_word(&line);
	line = trim(line);
	return take_decimal(&line, id);
}

static void read_formats(struct cursor *cursor, struct formats *formats)
{
	for (u32 left = cursor_u32(cursor); left && !cursor->overrun; left--) {
		struct bytes format = cursor_take(cursor, cursor_u64(cursor));
		u64 id;

		if (read_id(format, &id) &&
		    numbering_add(&formats->ids, id) == formats->texts.count)
			vec_push(&formats->texts, format);
	}
}

/* The data can only be walked in order. */
void tracepoint_assign_formats(struct capture *capture)
{
	struct cursor cursor = cursor_over(bytes_from(capture->tracing_data, strlen(MAGIC)), false);
	struct formats formats = {0};

	if (!bytes_start_with(capture->tracing_data, MAGIC))
		return;
	cursor_string(&cursor); /* version */
	capture->swap_tracing_data = cursor.swap = (cursor_u8(&cursor) != 0) != HOST_IS_BIG_ENDIAN;
	cursor_take(&cursor, 5); /* size of a long, and of a page */
	for (int header = 0; header < 2; header++) {
		cursor_string(&cursor);
		cursor_take(&cursor, cursor_u64(&cursor));
	}
	read_formats(&cursor, &formats);
	for (u32 systems = cursor_u32(&cursor); systems && !cursor.overrun; systems--) {
		cursor_string(&cursor);
		read_formats(&cursor, &formats);
	}
	vec_each(event, &capture->events) {
		u32 number = numbering_find(&formats.ids, event->config);

		if (event->type == EVENT_TRACEPOINT && number < formats.texts.count)
			event->format = formats.texts.items[number];
	}
	numbering_release(&formats.ids);
	vec_free(&formats.texts);
}

/* From pairs such as { 0x0002, "D" }. */
static void read_state_letters(struct bytes text, struct tracepoint *tracepoint)
{
	for (take_until(&text, '{'); text.size; take_until(&text, '{')) {
		struct bytes rest = trim_left(text);
		u64 bit;

		if ((bytes_start_with(rest, "0x") ? take_hex(&rest, &bit)
		                                  : take_decimal(&rest, &bit)) &&
		    bit && bit <= UINT32_MAX) {
			take_until(&rest, '"');
			if (rest.size > 1 && rest.data[1] == '"')
				tracepoint->state_letters[__builtin_ctzll(bit)] =
					(char)rest.data[0];
		}
	}
}

static void add_fields(struct tracepoint *tracepoint, const struct tep_format_field *parsed)
{
	for (; parsed; parsed = parsed->next) {
		bool is_word = !(parsed->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) &&
		               (parsed->size == 1 || parsed->size == 2 || parsed->size == 4 ||
		                parsed->size == 8);
		bool is_string =
			parsed->flags & TEP_FIELD_IS_STRING && strstr(parsed->type, "char");
		enum field_shape array_shape = is_string ? FIELD_STRING : FIELD_BYTES;
		struct field field = {intern_string(&tracepoint->strings, bytes_of(parsed->name)),
		                      intern_string(&tracepoint->strings, bytes_of(parsed->type)),
		                      (u32)parsed->offset,
		                      (u32)parsed->size,
		                      is_word ? FIELD_NUMBER : array_shape,
		                      parsed->flags & TEP_FIELD_IS_SIGNED,
		                      parsed->flags & TEP_FIELD_IS_DYNAMIC,
		                      starts_with(parsed->type, "__rel_loc"),
		                      is_word && same_string(parsed->name, "prev_state") &&
		                              tracepoint->state_letters[0]};

		vec_push(&tracepoint->fields, field);
	}
}

bool tracepoint_load(const struct capture *capture, const struct event *event,
                     struct tracepoint *tracepoint)
{
	*tracepoint = (struct tracepoint){.swap = capture->swap_tracing_data};
	struct bytes format = event->format;
	const u8 *printing =
		format.size ? memmem(format.data, format.size, PRINT_FORMAT, strlen(PRINT_FORMAT))
			    : NULL;
	SCOPED(text) struct text layout = {0};
	struct tep_event *parsed = NULL;

	if (!printing)
		return false;
	read_state_letters(bytes_from(format, (u64)(printing - format.data)), tracepoint);
	/* The rest is a C expression that we have no use for, and that the library may fail on. */
	text_add_bytes(&layout, bytes_slice(format, 0, (u64)(printing - format.data)));
	text_add(&layout, PRINT_FORMAT " \"\"\n");
	struct tep_handle *library = tep_alloc();

	tep_set_loglevel(TEP_LOG_NONE);
	if (library &&
	    tep_parse_format(library, &parsed, layout.items, layout.count, "events") == 0 &&
	    parsed) {
		add_fields(tracepoint, parsed->format.fields);
		add_fields(tracepoint, parsed->format.common_fields);
	}
	tep_free(library);
	return tracepoint->fields.count;
}

void tracepoint_release(struct tracepoint *tracepoint)
{
	vec_free(&tracepoint->fields);
	interner_release(&tracepoint->strings);
}

const struct field *tracepoint_field(const struct tracepoint *tracepoint, struct bytes name)
{
	vec_each(field, &tracepoint->fields)
		if (bytes_equal(bytes_of(field->name), name))
			return field;
	return NULL;
}

u64 field_number(const struct tracepoint *tracepoint, const struct field *field, struct bytes raw)
{
	if (field->shape != FIELD_NUMBER || !bytes_hold(raw, field->offset, field->size))
		return 0;
	u64 value = load_sized(raw.data + field->offset, field->size, tracepoint->swap);
	u64 sign = field->is_signed ? BIT(8 * field->size - 1) : 0;

	return (value ^ sign) - sign;
}

struct bytes field_bytes(const struct tracepoint *tracepoint, const struct field *field,
                         struct bytes raw)
{
	struct bytes value =
		bytes_slice(raw, field->offset, field->size ? field->size : UINT32_MAX);

	if (field->is_indirect) {
		u32 place = value.size == sizeof(u32) ? load_u32(value.data, tracepoint->swap) : 0;

		value = bytes_slice(raw,
		                    (place & 0xffff) + (field->is_relative
		                                                ? (u64)field->offset + field->size
		                                                : 0),
		                    place >> 16);
	}
	return field->shape == FIELD_STRING ? bytes_until_nul(value) : value;
}
