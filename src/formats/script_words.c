#include "formats/script_words.h"

bool is_padded_address(struct bytes line, struct bytes word)
{
	u64 address;

	/*
	 * Some addresses follow the field before them without a blank. A padded comm, which can be
	 * "add" or "cc", ends one column before the earliest address does.
	 */
	return word.size && word.size <= ADDRESS_WIDTH &&
	       field_width(line, word) >= ADDRESS_WIDTH - 1 &&
	       before(line, word).size + word.size > COMM_WIDTH && !bytes_start_with(word, "0x") &&
	       is_hex_number(word, &address);
}

bool is_padded_comm(struct bytes line, struct bytes word)
{
	struct bytes padding = before(line, word);

	return padding.size + word.size == COMM_WIDTH && padding.size && !trim(padding).size;
}

bool has_branch(struct bytes text)
{
	if (!text.size || !memchr(text.data, '/', text.size))
		return false;
	return contains(text, "/-/-/") || contains(text, "/X/-/") || contains(text, "/X/A/");
}

static bool is_page_size(struct bytes word)
{
	u64 size;

	if (bytes_equal(word, bytes_of("N/A")))
		return true;
	return take_decimal(&word, &size) && word.size == 1 && word.data[0] &&
	       strchr("KMG", word.data[0]);
}

bool starts_later_field(struct bytes word)
{
	if (bytes_end_with(word, ":"))
		return bytes_equal(word, bytes_of("ilen:")) ||
		       bytes_equal(word, bytes_of("insn:")) || bytes_equal(word, bytes_of("IPC:"));
	return bytes_start_with(word, "ABI:") || is_page_size(word) || has_branch(word);
}

bool starts_with_padded_comm(struct bytes line)
{
	return line.size > COMM_WIDTH && line.data[0] == ' ' &&
	       !is_blank(line.data[COMM_WIDTH - 1]) && line.data[COMM_WIDTH] == ' ';
}
