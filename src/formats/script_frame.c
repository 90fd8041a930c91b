#include "formats/script_frame.h"

#include "formats/script_words.h"

/* LLVM's "(.llvm.123)" or "(.cold)", which stands where the module would. */
static bool is_clone_suffix(struct bytes text)
{
	return bytes_start_with(text, "(.") && !contains(text, "/");
}

/* Takes " (...)" from the end, and returns what is in it. Paths can have parentheses too. */
static struct bytes take_module(struct bytes *text)
{
	size_t open = text->size, depth = 0;

	if (!bytes_end_with(*text, ")"))
		return (struct bytes){0};
	do {
		open--;
		if (text->data[open] == ')')
			depth++;
		else if (text->data[open] == '(')
			depth--;
	} while (open && depth);
	struct bytes module = bytes_from(*text, open);

	if (!open || text->data[open - 1] != ' ' || is_clone_suffix(module))
		return (struct bytes){0};
	text->size = open;
	return bytes_slice(module, 1, module.size - 2);
}

static struct bytes without_offset(struct bytes name)
{
	const u8 *plus = name.size ? memrchr(name.data, '+', name.size) : NULL;

	if (plus && bytes_start_with(bytes_from(name, (u64)(plus - name.data)), "+0x"))
		name.size = (size_t)(plus - name.data);
	return name;
}

bool parse_script_frame(struct bytes line, struct script_frame *frame)
{
	*frame = (struct script_frame){0};
	if (!is_hex_number(take_word(&line), &frame->address))
		return false;
	struct bytes module = without_offset(take_module(&line));

	frame->is_inlined = bytes_equal(module, bytes_of("inlined"));
	if (!frame->is_inlined)
		frame->module = module;
	frame->symbol = without_offset(trim(line));
	return true;
}

/* Where perf knows no line, it prints "??:0", ":0", "dso[address]" or "symbol+offset". */
bool parse_script_source_line(struct bytes line, struct script_source_line *source_line)
{
	struct bytes rest = bytes_from(line, 2), text = {rest.data, 0};
	u64 number;

	*source_line = (struct script_source_line){0};
	if (!bytes_start_with(line, "  ") || !rest.size || is_blank(rest.data[0]))
		return false;
	for (struct bytes word; (word = take_word(&rest)).size && !starts_later_field(word);) {
		if (bytes_equal(word, bytes_of("(inlined)")))
			source_line->is_inlined = true;
		else if (!is_padded_address(line, word))
			text.size = (size_t)(word.data - text.data) + word.size;
	}
	const u8 *colon = memrchr(text.data, ':', text.size);

	if (!colon || !is_number(bytes_from(text, (u64)(colon - text.data) + 1), &number))
		return !contains(text, " ") && (bytes_end_with(text, "]") || contains(text, "+"));
	struct bytes file = bytes_slice(text, 0, (u64)(colon - text.data));

	if (number && !bytes_equal(file, bytes_of("??"))) {
		source_line->file = file;
		source_line->number = (u32)number;
	}
	return true;
}

bool is_padded_frame(struct bytes line)
{
	struct bytes rest = line;

	return bytes_start_with(line, "\t") && is_padded_address(line, take_word(&rest)) &&
	       line.size - rest.size == 1 + ADDRESS_WIDTH;
}

/* Such as "|OP LOAD", which says where data came from, or a cgroup's path. */
static bool is_other_field(struct bytes first_word)
{
	return bytes_start_with(first_word, "|") || bytes_start_with(first_word, "/");
}

/* What follows the parenthesis that closes the first. Named branches do so without a blank. */
static struct bytes after_module(struct bytes text)
{
	size_t depth = 0, size = 0;

	do {
		if (text.data[size] == '(')
			depth++;
		else if (text.data[size] == ')')
			depth--;
		size++;
	} while (depth && size < text.size);
	return bytes_from(text, size);
}

/* Takes the symbol and the module that follow an address. */
static struct bytes take_names(struct bytes line, struct bytes *fields)
{
	struct bytes start = *fields, rest = *fields;

	for (struct bytes word; (word = take_word(&rest)).size;) {
		if (is_padded_address(line, word) || bytes_equal(word, bytes_of("=>")) ||
		    (fields->size == start.size && is_other_field(word)))
			break;
		if (bytes_start_with(word, "(/") || bytes_start_with(word, "([")) {
			*fields = after_module(starting_at(*fields, word));
			break;
		}
		if (starts_later_field(word))
			break;
		*fields = rest;
	}
	return bytes_slice(start, 0, start.size - fields->size);
}

/*
 * A data address or a weight is padded as the sampled address is, and comes before it; a physical
 * address comes after it, but has no names. A branch goes on with "=>" and its target.
 */
bool find_padded_frame(struct bytes line, struct bytes fields, struct bytes *frame)
{
	bool has_address = false, has_names = false;

	*frame = (struct bytes){0};
	for (struct bytes word; (word = take_word(&fields)).size;) {
		if (frame->size && (starts_later_field(word) || bytes_equal(word, bytes_of("=>"))))
			break;
		if (!is_padded_address(line, word))
			continue;
		struct bytes names = take_names(line, &fields);

		has_address = true;
		if (!names.size && is_other_field(trim_left(fields))) {
			*frame = (struct bytes){0};
			has_names = false;
		} else if (names.size || !has_names) {
			*frame = (struct bytes){word.data, word.size + names.size};
			has_names = names.size > 0;
		}
	}
	return has_address;
}
