#include "ingest/load.h"

#include <sys/stat.h>

#include "ingest/pack.h"
#include "ingest/stored_input.h"

/* Where an input belongs among the others. */
struct series_place {
	const char *path;
	size_t given;           /* its place on the command line */
	size_t first_of_series; /* that of the first input from the same recording */
	u64 time;               /* of its first sample */
};

typedef VEC(struct series_place) series_place_vec;

struct loading {
	const struct loader *loader;
	struct ingestion *last; /* the capture that the next may continue, or null */
	struct numbering recordings;
	VEC(size_t) first_of_recording;
	series_place_vec places;
};

static bool open_input(const struct loader *loader, const char *path, struct input *input,
                       struct error *error)
{
	return (input_open_streamed(path, loader->spooling, loader->resources->pool, input,
	                            error) &&
	        check_pack(input, error)) ||
	       FAIL_ABOUT(error, input->name);
}

/* A file that changed while it was read explains any failure better than the failure does. */
static bool finish_input(const struct input *input, bool was_read, struct error *error)
{
	return (input_is_unchanged(input, error) && was_read) || FAIL_ABOUT(error, input->name);
}

static void forget_last(struct loading *loading)
{
	if (loading->last)
		ingestion_release(loading->last);
	free(loading->last);
	loading->last = NULL;
}

static void loading_release(struct loading *loading)
{
	forget_last(loading);
	numbering_release(&loading->recordings);
	vec_free(&loading->first_of_recording);
	vec_free(&loading->places);
}

static void note_series(struct loading *loading, const struct source *source)
{
	struct series_place *place = &vec_last(&loading->places);

	if (!source->recording_id)
		return;
	u32 number = numbering_add(&loading->recordings, source->recording_id);

	if (number == loading->first_of_recording.count)
		vec_push(&loading->first_of_recording, place->given);
	place->first_of_series = loading->first_of_recording.items[number];
	place->time = source->first_time;
	/* A file with no samples stays behind the one that it was given after. */
	if (!place->time && place->given && place[-1].first_of_series == place->first_of_series)
		place->time = place[-1].time;
}

static bool read_capture(struct loading *loading, struct input *input, struct error *error)
{
	const struct loader *loader = loading->loader;
	struct ingestion *ingestion = NEW(struct ingestion);
	struct profile *profile = ingest_capture(ingestion, input, loading->last, &loader->options,
	                                         loader->resources, error);

	forget_last(loading);
	loading->last = ingestion;
	if (!profile)
		return false;
	location_index_release(&ingestion->index);
	note_series(loading, &profile->source);
	return loader->sink->take(loader->sink, profile, error);
}

static bool load_input(struct loading *loading, const char *path, struct error *error)
{
	const struct loader *loader = loading->loader;
	size_t given = loading->places.count;
	SCOPED(input) struct input input;

	vec_push(&loading->places, (struct series_place){path, given, given});
	if (!open_input(loader, path, &input, error))
		return false;
	if (input.kind == KIND_CAPTURE)
		return finish_input(&input, read_capture(loading, &input, error), error);
	if (input.kind == KIND_TEXT)
		return finish_input(&input,
		                    loader->read_text(&input, loader->options.request,
		                                      loader->resources->pool, loader->sink, error),
		                    error);
	if (input.kind == KIND_CFP)
		return finish_input(&input, read_stored_input(loader, &input, NULL, NULL, error),
		                    error);
	return finish_input(
		&input,
		loader->read_named_stacks(&input, loader->options.request, loader->sink, error),
		error);
}

static int compare_places(const void *left, const void *right)
{
	const struct series_place *a = left, *b = right;

	if (a->first_of_series != b->first_of_series)
		return COMPARE(a->first_of_series, b->first_of_series);
	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->given, b->given);
}

bool can_be_read_again(const char *path)
{
	struct stat status;

	return !same_string(path, "-") && stat(path, &status) == 0 &&
	       (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

/* Sorts the places. True if that has moved any, and the inputs can be read in the new order. */
static bool put_series_in_order(series_place_vec *places)
{
	bool has_moved = false;

	vec_sort(places, compare_places);
	for (size_t i = 0; i < places->count; i++)
		has_moved |= places->items[i].given != i;
	for (size_t i = 0; i < places->count && has_moved; i++)
		if (!can_be_read_again(places->items[i].path))
			return false;
	return has_moved;
}

bool load_inputs(const struct loader *loader, const char *const *paths, size_t count,
                 struct error *error)
{
	SCOPED(loading) struct loading as_given = {loader};
	SCOPED(loading) struct loading in_order = {loader};

	for (size_t i = 0; i < count; i++)
		if (!load_input(&as_given, paths[i], error))
			return false;
	/* Only reading tells when a file starts, and each needs the mappings of the one before. */
	if (!put_series_in_order(&as_given.places))
		return true;
	forget_last(&as_given);
	loader->sink->start_again(loader->sink);
	vec_each(place, &as_given.places)
		if (!load_input(&in_order, place->path, error))
			return false;
	return true;
}

bool load_capture(const struct loader *loader, const char *path, const char *command,
                  bool takes_stored, struct open_capture *capture, struct error *error)
{
	struct input *input = &capture->input;

	capture->ingestion = (struct ingestion){0};
	capture->late = (struct late_symbols){0};
	if (!open_input(loader, path, &capture->input, error))
		return false;
	if (input->kind == KIND_CFP && takes_stored)
		return finish_input(
			input, read_stored_input(loader, input, &capture->late, command, error),
			error);
	if (input->kind == KIND_CFP)
		return FAIL(error,
		            "%s: %s needs the capture; this is a stored profile, which can "
		            "be sent as it is",
		            input->name, command);
	if (input->kind != KIND_CAPTURE)
		return FAIL(error, "%s: %s needs a capture, and this is not one", input->name,
		            command);
	/* Who cannot use a stored profile needs the capture's own bytes. */
	if (!takes_stored && !input_unpack(input, error))
		return FAIL_ABOUT(error, input->name);
	struct profile *profile = ingest_capture(&capture->ingestion, input, NULL, &loader->options,
	                                         loader->resources, error);

	return finish_input(input, profile && loader->sink->take(loader->sink, profile, error),
	                    error);
}

void open_capture_release(struct open_capture *capture)
{
	ingestion_release(&capture->ingestion);
	late_symbols_release(&capture->late);
	input_release(&capture->input);
}
