/* The fields of a tracepoint. A sample has a number for each: its value, or a string's id. */
#pragma once

#include "base/error.h"
#include "base/intern.h"
#include "base/text.h"

#define TASK_STATE_BITS 32

enum value_type {
	VALUE_UNSIGNED,
	VALUE_SIGNED,
	VALUE_POINTER,
	VALUE_STRING,
};

struct field_type {
	const char *name;
	enum value_type type;
	bool is_task_state;
	bool is_left_out; /* of the stored profile that was read */
};

struct field_list {
	VEC(struct field_type) types;
	char state_letters[TASK_STATE_BITS]; /* of each bit of a task's state, or 0 */
};

/* Since Linux 6.18, system calls such as write() are traced with the start of their data. */
bool field_holds_written_data(const struct field_type *type);
/* Its index, or NO_ID with an error that lists the fields. */
u32 field_list_find(const struct field_list *fields, struct bytes name, struct error *error);
/* R, S, D and so on. The numbers behind them differ between kernels. */
char task_state_letter(const struct field_list *fields, u64 state);
/* `strings` is the profile's. */
void add_field_value(const struct field_list *fields, u32 field, u64 value,
                     const struct interner *strings, struct text *text);
