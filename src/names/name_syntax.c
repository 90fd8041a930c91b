#include "names/name_syntax.h"

#include "base/lines.h"
#include "names/jit_tier.h"

#define UNCLOSED SIZE_MAX

static u8 byte_at(struct bytes name, size_t at)
{
	return at < name.size ? name.data[at] : 0;
}

static bool is_one_of(u8 byte, const char *set)
{
	return byte && strchr(set, byte);
}

static bool is_word_byte(u8 byte)
{
	return is_letter(byte) || is_digit(byte) || byte == '_' || byte == '$' || byte >= 0x80;
}

static bool has_at(struct bytes name, size_t at, const char *string)
{
	return bytes_start_with(bytes_from(name, at), string);
}

/* Where the name of the operator at `at` ends; `at` if there is none. */
static size_t operator_end(struct bytes name, size_t at)
{
	static const char *const with_brackets[] = {"()", "[]", "<=>", "<<=", ">>=", "->*", "<<",
	                                            ">>", "<=", ">=",  "->",  "<",   ">"};
	size_t after_word = at + strlen("operator"), end = after_word;

	if (byte_at(name, at) != 'o' || !has_at(name, at, "operator") ||
	    (at && is_word_byte(name.data[at - 1])))
		return at;
	for (size_t i = 0; i < COUNT_OF(with_brackets); i++)
		if (has_at(name, end, with_brackets[i]))
			return end + strlen(with_brackets[i]);
	while (is_one_of(byte_at(name, end), "+-*/%^&|~!=,"))
		end++;
	if (end > after_word)
		return end;
	/* new, delete[], or a conversion to a type. */
	while (byte_at(name, end) == ' ' && is_word_byte(byte_at(name, end + 1)))
		for (end++;
		     is_word_byte(byte_at(name, end)) || is_one_of(byte_at(name, end), ":*&");)
			end++;
	if (end == after_word)
		return at;
	return has_at(name, end, "[]") ? end + strlen("[]") : end;
}

bool starts_with_operator(struct bytes name)
{
	return operator_end(name, 0) > 0;
}

/* Just past the bracket that closes the one at `at`, or UNCLOSED. */
static size_t group_end(struct bytes name, size_t at)
{
	static const bool is_bracket[UINT8_MAX + 1] = {
		['('] = true, [')'] = true, ['['] = true, [']'] = true,
		['{'] = true, ['}'] = true, ['<'] = true, ['>'] = true};
	size_t brackets = 0, angles = 0;

	for (; at < name.size; at++) {
		u8 byte = name.data[at];

		/* Without a branch on the frequent first letter of "operator". */
		if (!(is_bracket[byte] | ((byte == 'o') & (byte_at(name, at + 1) == 'p'))))
			continue;
		switch (byte) {
		case 'o':
			at = MAX(operator_end(name, at) - 1, at);
			break;
		case '(':
		case '[':
		case '{':
			brackets++;
			break;
		case ')':
		case ']':
		case '}':
			brackets -= brackets > 0;
			break;
		/* Inside other brackets, these two may be comparisons. */
		case '<':
			angles += !brackets;
			break;
		case '>':
			angles -= !brackets && name.data[at - 1] != '-';
			break;
		default:
			break;
		}
		if (!brackets && !angles)
			return at + 1;
	}
	return UNCLOSED;
}

/* Rust writes arguments as f::<T>, but these are names. */
static bool is_name_in_angles(struct bytes rest)
{
	static const char *const starts[] = {"<impl ", "<lambda", "<init>", "<clinit>", "<unnamed"};

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (bytes_start_with(rest, starts[i]))
			return true;
	return false;
}

/* The bracket that opens template arguments, if those start at `at`; else 0. */
static size_t arguments_bracket(struct bytes name, size_t at, bool follows_operator)
{
	bool follows_name = follows_operator || (at && is_word_byte(name.data[at - 1]));
	u8 byte = byte_at(name, at);

	if (byte == ':' && has_at(name, at, "::<") && !is_name_in_angles(bytes_from(name, at + 2)))
		return at + 2;
	if (follows_operator && has_at(name, at, " <") && name.data[at - 1] == '<')
		return at + 1;
	if (!follows_name)
		return 0;
	if (byte == '[')
		return has_at(name, at, "[]") || dotnet_tier_size(bytes_from(name, at)) ? 0 : at;
	return byte == '<' ? at : 0;
}

/* Past the word at `at`, or past the one byte if it is part of no word. */
static size_t word_end(struct bytes name, size_t at)
{
	size_t end = at;

	while (is_word_byte(byte_at(name, end)))
		end++;
	return MAX(end, at + 1);
}

void add_without_templates(struct text *out, struct bytes name)
{
	bool follows_operator = false;

	for (size_t at = 0; at < name.size;) {
		size_t bracket = arguments_bracket(name, at, follows_operator);
		size_t end = bracket ? group_end(name, bracket) : operator_end(name, at);

		if (end == UNCLOSED) {
			text_add_bytes(out, bytes_from(name, at));
			return;
		}
		if (bracket) {
			/* A template may follow [abi:cxx11]. */
			follows_operator = name.data[bracket] == '[';
		} else {
			follows_operator = end > at;
			end = follows_operator ? end : word_end(name, at);
			text_add_bytes(out, bytes_slice(name, at, end - at));
		}
		at = end;
	}
}

/* What a compiler or linker adds after a dot, such as ".isra.0". */
static bool is_dotted_suffix(struct bytes rest)
{
	static const char *const words[] = {".isra", ".constprop", ".part",   ".cold",
	                                    ".llvm", ".lto_priv",  ".__uniq", ".localalias",
	                                    ".abi0", ".so"};

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (bytes_start_with(rest, words[i]) &&
		    !is_word_byte(byte_at(rest, strlen(words[i]))))
			return true;
	return byte_at(rest, 0) == '.' && is_digit(byte_at(rest, 1));
}

static size_t separator_size(struct bytes name, size_t at)
{
	u8 next = byte_at(name, at + 1);

	if (has_at(name, at, "::"))
		return 2;
	if (has_at(name, at, " const::"))
		return strlen(" const::");
	if (byte_at(name, at) == '.' && is_dotted_suffix(bytes_from(name, at)))
		return 0;
	return is_one_of(byte_at(name, at), "./") && !is_digit(next) &&
	       (is_word_byte(next) || is_one_of(next, "(<"));
}

static struct name_part read_part(struct bytes name, size_t start)
{
	size_t after_operator = operator_end(name, start);
	struct name_part part = {start, after_operator};

	while (part.end < name.size) {
		if (is_word_byte(name.data[part.end])) {
			part.end++;
			continue;
		}
		size_t at = part.end;
		size_t bracket = arguments_bracket(name, at, at > start && at == after_operator);
		u8 byte = name.data[at];

		if (bracket) {
			part.has_arguments = true;
			part.end = MIN(group_end(name, bracket), name.size);
		} else if (is_one_of(byte, "([{<")) {
			size_t end = MIN(group_end(name, at), name.size);

			/* Parameters are within a name only if a local one follows. */
			if (at > start && is_one_of(byte, "([") && !separator_size(name, end))
				break;
			part.end = end;
		} else if (at > start &&
		           (separator_size(name, at) || is_one_of(byte, " @") ||
		            (byte == '.' && is_dotted_suffix(bytes_from(name, at))))) {
			break;
		} else {
			part.end++;
		}
	}
	return part;
}

/* Returns where the word ends. */
static size_t read_word(struct bytes name, size_t at, name_part_vec *parts)
{
	parts->count = 0;
	for (;;) {
		struct name_part part = read_part(name, at);
		size_t separator = separator_size(name, part.end);

		vec_push(parts, part);
		at = part.end + separator;
		if (!separator || at == name.size)
			return part.end;
	}
}

/* A file, or a name such as "Builtin:Call.Wide" or "I2C/C2I", has no namespaces. */
static bool is_qualified_name(struct bytes name, const name_part_vec *parts)
{
	vec_each(part, parts) {
		size_t at = part->start;

		while (at < part->end && (is_word_byte(name.data[at]) || name.data[at] == '-'))
			at++;
		if (at < part->end && name.data[at] == ':' && byte_at(name, at + 1) != ':')
			return false;
	}
	return parts->count == 1 || name.data[vec_last(parts).start - 1] != '/';
}

name_part_vec split_name(struct bytes name)
{
	name_part_vec parts = {0};
	size_t end = read_word(name, 0, &parts);

	/* With a return type, the function is the first word that has parameters. */
	while (byte_at(name, end) == ' ')
		end = read_word(name, end + 1, &parts);
	if (byte_at(name, end) != '(')
		end = read_word(name, 0, &parts);
	if (!is_qualified_name(name, &parts)) {
		parts.items[0].end = end;
		parts.count = 1;
	}
	return parts;
}
