#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/lines.h"

struct pattern {
	pcre2_code *code;
	pcre2_match_data *match;
};

static PCRE2_SPTR pointer_to(struct bytes bytes)
{
	return bytes.size ? bytes.data : (const u8 *)"";
}

struct pattern *pattern_create(struct bytes source, bool whole, struct error *error)
{
	u32 options = PCRE2_UTF | PCRE2_DOTALL | PCRE2_MATCH_INVALID_UTF |
	              (whole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0);
	SCOPED(text) struct text escaped = {0};
	PCRE2_SIZE offset;
	int problem;

	/* A byte that is no UTF-8 becomes \xNN, which PCRE2 reads as the character NN. */
	text_add_printable(&escaped, source);
	pcre2_code *code = pcre2_compile(pointer_to(text_bytes(&escaped)), escaped.count, options,
	                                 &problem, &offset, NULL);
	u8 message[200];

	if (!code) {
		pcre2_get_error_message(problem, message, sizeof(message));
		error_set(error, "'%.*s' is not a regular expression: %s", (int)source.size,
		          pointer_to(source), message);
		return NULL;
	}
	struct pattern *pattern = NEW(struct pattern);

	/* Where there is no JIT compiler, the interpreter serves. */
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	*pattern = (struct pattern){code, pcre2_match_data_create_from_pattern(code, NULL)};
	if (!pattern->match)
		out_of_memory();
	return pattern;
}

void pattern_destroy(struct pattern *pattern)
{
	if (pattern) {
		pcre2_match_data_free(pattern->match);
		pcre2_code_free(pattern->code);
	}
	free(pattern);
}

static bool matches_exactly(struct pattern *pattern, struct bytes name)
{
	int result =
		pcre2_match(pattern->code, pointer_to(name), name.size, 0, 0, pattern->match, NULL);

	if (result == PCRE2_ERROR_JIT_STACKLIMIT)
		result = pcre2_match(pattern->code, pointer_to(name), name.size, 0, PCRE2_NO_JIT,
		                     pattern->match, NULL);
	return result >= 0;
}

/* Turns each \xNN, and each byte that is not UTF-8, into the character NN. False if none. */
static bool bytes_to_characters(struct bytes name, struct text *result)
{
	SCOPED(text) struct text escaped = {0};
	bool any = false;

	text_add_printable(&escaped, name);
	for (struct bytes rest = text_bytes(&escaped); rest.size;) {
		struct bytes digits = bytes_slice(rest, 2, 2);
		u64 byte;
		bool is_escape = bytes_start_with(rest, "\\x") && digits.size == 2 &&
		                 take_hex(&digits, &byte) && !digits.size;

		if (is_escape)
			text_add_code_point(result, (u32)byte);
		else
			text_add_char(result, (char)rest.data[0]);
		any |= is_escape;
		rest = bytes_from(rest, is_escape ? 4 : 1);
	}
	return any;
}

static bool may_have_odd_bytes(struct bytes name)
{
	for (size_t i = 0; i < name.size; i++)
		if (name.data[i] >= 0x80 || name.data[i] == '\\')
			return true;
	return false;
}

bool pattern_matches(struct pattern *pattern, struct bytes name)
{
	SCOPED(text) struct text characters = {0};

	return matches_exactly(pattern, name) ||
	       (may_have_odd_bytes(name) && bytes_to_characters(name, &characters) &&
	        matches_exactly(pattern, text_bytes(&characters)));
}

struct bytes pattern_first_group(struct pattern *pattern, struct bytes text)
{
	if (!matches_exactly(pattern, text))
		return (struct bytes){0};
	const PCRE2_SIZE *range = pcre2_get_ovector_pointer(pattern->match);

	if (pcre2_get_ovector_count(pattern->match) > 1)
		range += 2;
	return bytes_slice(text, range[0], range[1] - range[0]);
}

bool pattern_replace(struct pattern *pattern, struct bytes name, const char *replacement,
                     struct text *result)
{
	u32 options = PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH |
	              PCRE2_SUBSTITUTE_UNSET_EMPTY;
	SCOPED(text) struct text characters = {0};
	int status;

	if (!matches_exactly(pattern, name) && bytes_to_characters(name, &characters) &&
	    matches_exactly(pattern, text_bytes(&characters)))
		name = text_bytes(&characters);
	PCRE2_SIZE needed = name.size + 1, size;

	/* The library is told the room that there is, and answers with what it used or needs. */
	do {
		vec_reserve(result, needed);
		size = result->capacity - result->count;
		status = pcre2_substitute(pattern->code, pointer_to(name), name.size, 0, options,
		                          pattern->match, NULL, (PCRE2_SPTR)replacement,
		                          PCRE2_ZERO_TERMINATED,
		                          (u8 *)result->items + result->count, &size);
		needed = size;
	} while (status == PCRE2_ERROR_NOMEMORY && needed > result->capacity - result->count);
	result->count += status >= 0 ? size : 0;
	return status >= 0;
}
