#include "formats/text_reader.h"

#include "formats/folded_reader.h"
#include "formats/script_reader.h"

static struct script_layout find_layout(const struct text_source *text)
{
	for (size_t most = text->block_size;; most *= 2) {
		struct text_lines lines = text_stream_peek(text->stream, most);
		struct script_layout layout = script_layout_of(lines.bytes);

		if (layout.is_final || lines.is_all || most >= LARGEST_TEXT_BLOCK)
			return layout;
	}
}

bool read_text(const struct text_source *text, const struct request *request,
               struct profile *profile, struct error *error)
{
	struct script_layout layout = find_layout(text);

	if (layout.is_script)
		return read_script(text, layout, request, profile, error);
	return read_folded(text, request, profile, error);
}

/* Damage to the wrapping explains what the reader met, so it is said first or instead. */
static bool read_to_end(struct input *input, const struct text_source *text,
                        const struct request *request, struct profile *profile, struct error *error)
{
	bool was_read = read_text(text, request, profile, error);

	if ((input->feed && !input_finish_feed(input, error)) || !was_read)
		return false;
	SCOPED(notes) struct notes in_text = profile->source.damage;

	profile->source.damage = (struct notes){0};
	notes_append(&profile->source.damage, NULL, &input->damage);
	notes_append(&profile->source.damage, NULL, &in_text);
	return true;
}

bool read_text_input(struct input *input, const struct request *request, struct pool *pool,
                     struct profile_sink *sink, struct error *error)
{
	const struct input_part *part = &input->parts.items[0];
	SCOPED(text_stream)
	struct text_stream stream = text_stream_start(part->bytes, part->blob, input->feed);
	struct text_source text = {&stream, pool, TEXT_BLOCK_BYTES, input->options->limit};
	struct profile *profile = profile_create(input->name);

	if (!read_to_end(input, &text, request, profile, error)) {
		profile_destroy(profile);
		return false;
	}
	return sink->take(sink, profile, error);
}
