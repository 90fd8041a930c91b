#include "names/jit_tier.h"

#include "base/lines.h"

size_t v8_prefix_size(struct bytes name)
{
	static const char *const tags[] = {
		"JS:", "LazyCompile:", "Function:", "InterpretedFunction:"};

	for (size_t i = 0; i < COUNT_OF(tags); i++) {
		size_t size = strlen(tags[i]);

		/* "Function::call" is C++. */
		if (!bytes_start_with(name, tags[i]) ||
		    bytes_start_with(bytes_from(name, size), ":"))
			continue;
		if (size == name.size || !strchr("~^+*", name.data[size]))
			return size;
		/* An apostrophe marks code that is specialised to one closure. */
		return size + 1 + bytes_start_with(bytes_from(name, size + 1), "'");
	}
	return 0;
}

size_t dotnet_tier_size(struct bytes text)
{
	static const char *const tiers[] = {"[QuickJitted", "[Optimized",    "[MinOptJitted",
	                                    "[Tier",        "[Instrumented", "[PreJIT"};

	for (size_t i = 0; i < COUNT_OF(tiers); i++) {
		size_t size = strlen(tiers[i]);

		if (!bytes_start_with(text, tiers[i]))
			continue;
		while (size < text.size &&
		       (is_letter(text.data[size]) || is_digit(text.data[size])))
			size++;
		return bytes_start_with(bytes_from(text, size), "]") ? size + 1 : 0;
	}
	return 0;
}

static struct bytes without_tier_suffix(struct bytes name)
{
	/* async-profiler's for the JVM's interpreter and C1, and V8's for WebAssembly. */
	static const char *const suffixes[] = {"_[0]", "_[1]", "-liftoff", "-turbofan"};

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (bytes_end_with(name, suffixes[i]) && name.size > strlen(suffixes[i]))
			return bytes_slice(name, 0, name.size - strlen(suffixes[i]));
	return name;
}

void add_without_tier(struct text *out, struct bytes name)
{
	size_t at = v8_prefix_size(name);

	if (at)
		text_add(out, "JS:");
	name = without_tier_suffix(name);
	while (at < name.size) {
		size_t tier =
			at && name.data[at] == '[' ? dotnet_tier_size(bytes_from(name, at)) : 0;

		if (tier)
			at += tier;
		else
			text_add_char(out, (char)name.data[at++]);
	}
}
