/* The fields of tracepoints, by the formats that the capture itself holds. */
#pragma once

#include "perfdata/capture.h"

enum field_shape {
	FIELD_NUMBER,
	FIELD_STRING,
	FIELD_BYTES,
};

struct field {
	const char *name, *type;
	u32 offset, size;
	enum field_shape shape;
	bool is_signed;
	bool is_indirect, is_relative; /* it says where in the record its value lies */
	bool is_task_state;
};

struct tracepoint {
	bool swap;
	VEC(struct field) fields;
	char state_letters[32]; /* by the bits of a task's state, if the format lists them */
	struct interner strings;
};

/* Gives each tracepoint among the events its format. For capture_open(). */
void tracepoint_assign_formats(struct capture *capture);

/* False if the event is no tracepoint, or its format is missing. Needs releasing either way. */
bool tracepoint_load(const struct capture *capture, const struct event *event,
                     struct tracepoint *tracepoint);
void tracepoint_release(struct tracepoint *tracepoint);

const struct field *tracepoint_field(const struct tracepoint *tracepoint, struct bytes name);

/* Sign-extended if it is signed; 0 if the record is too short. */
u64 field_number(const struct tracepoint *tracepoint, const struct field *field, struct bytes raw);
/* Of a field that is no number. A string comes without its terminator. */
struct bytes field_bytes(const struct tracepoint *tracepoint, const struct field *field,
                         struct bytes raw);
