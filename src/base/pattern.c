#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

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
	u32 options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF |
	              (whole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0);
	PCRE2_SIZE offset;
	int problem;
	pcre2_code *code =
		pcre2_compile(pointer_to(source), source.size, options, &problem, &offset, NULL);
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

bool pattern_matches(struct pattern *pattern, struct bytes name)
{
	int result =
		pcre2_match(pattern->code, pointer_to(name), name.size, 0, 0, pattern->match, NULL);

	if (result == PCRE2_ERROR_JIT_STACKLIMIT)
		result = pcre2_match(pattern->code, pointer_to(name), name.size, 0, PCRE2_NO_JIT,
		                     pattern->match, NULL);
	return result >= 0;
}

bool pattern_replace(struct pattern *pattern, struct bytes name, const char *replacement,
                     struct text *result)
{
	u32 options = PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH |
	              PCRE2_SUBSTITUTE_UNSET_EMPTY;
	PCRE2_SIZE size = name.size + 1;
	int status;

	do {
		vec_reserve(result, size);
		status = pcre2_substitute(pattern->code, pointer_to(name), name.size, 0, options,
		                          pattern->match, NULL, (PCRE2_SPTR)replacement,
		                          PCRE2_ZERO_TERMINATED,
		                          (u8 *)result->items + result->count, &size);
	} while (status == PCRE2_ERROR_NOMEMORY && size > result->capacity - result->count);
	result->count += status >= 0 ? size : 0;
	return status >= 0;
}
