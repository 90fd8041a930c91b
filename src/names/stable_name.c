#include "names/stable_name.h"

#include "base/lines.h"
#include "names/jit_tier.h"

#define RUST_HASH_DIGITS 16

static struct bytes cut_at(struct bytes name, const char *mark)
{
	const u8 *found =
		name.size ? memmem(name.data + 1, name.size - 1, mark, strlen(mark)) : NULL;

	return found ? bytes_slice(name, 0, (u64)(found - name.data)) : name;
}

static struct bytes without_clone_suffix(struct bytes name)
{
	static const char *const marks[] = {".llvm.",     ".isra.", ".constprop.", ".part.",
	                                    ".lto_priv.", ".cold.", ".__uniq."};

	name = cut_at(cut_at(name, " [clone ."), "@@");
	for (size_t i = 0; i < COUNT_OF(marks); i++) {
		struct bytes stem = cut_at(name, marks[i]);

		if (stem.size + strlen(marks[i]) < name.size &&
		    is_digit(name.data[stem.size + strlen(marks[i])]))
			name = stem;
	}
	if (bytes_end_with(name, ".cold"))
		name.size -= strlen(".cold");
	return name;
}

static struct bytes without_rust_hash(struct bytes name)
{
	size_t size = strlen("::h") + RUST_HASH_DIGITS;
	struct bytes hash = bytes_from(name, name.size > size ? name.size - size : name.size);
	struct bytes digits = bytes_from(hash, strlen("::h"));
	u64 value;

	if (bytes_start_with(hash, "::h") && take_hex(&digits, &value) && !digits.size)
		name.size -= size;
	return name;
}

void stable_name(struct bytes name, struct text *stable)
{
	/* Nameless generated code is called after its process. */
	if (bytes_start_with(name, "[perf-") && bytes_end_with(name, ".map]"))
		name = bytes_of("[perf.map]");
	add_without_tier(stable, without_rust_hash(without_clone_suffix(name)));
	/* One side may have been through folded text. */
	text_replace(stable, 0, ';', ':');
}
