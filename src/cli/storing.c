#include "cli/storing.h"

#include <errno.h>
#include <unistd.h>

#include "cli/fixed_options.h"
#include "cli/options.h"
#include "formats/cfp_writer.h"
#include "view/excerpt.h"

bool check_storing_options(struct session *session)
{
	vec_each(option, &session->settings->given) {
		const char *name = option->spec->name;

		if (choice_index("hide|hide-module|hide-kind|rename|short-names", bytes_of(name)) <
		    0)
			continue;
		session->is_usage_error = true;
		return FAIL(
			&session->error,
			"--%s cannot apply to cfp, which keeps every name; give it to the command "
			"that reads the file, or write pprof",
			name);
	}
	return true;
}

static const char *string_or_null(struct text *text)
{
	return text->count ? text_string(text) : NULL;
}

static bool add_excerpt(struct storing *storing, const struct profile *profile, struct error *error)
{
	const struct session *session = storing->session;
	const char *earlier = profile->source.storage.filters, *given = session->options.filters;
	SCOPED(text) struct text reading = {0}, filters = {0};
	SCOPED(excerpt) struct excerpt excerpt;
	/* The views still show the profile, so the choices are noted in a shallow copy. */
	struct profile copy = *profile;
	SCOPED(vec) __typeof__(copy.source.events) events = {0};

	if (!excerpt_make(&excerpt, profile, &session->options, error))
		return false;
	vec_append(&events, &profile->source.events);
	for (size_t i = 0; i < events.count; i++)
		events.items[i].is_left_out = !excerpt.keeps_event[i];
	add_fixed_options(session->settings, &reading);
	if (earlier)
		text_format(&filters, "%s%s", earlier, given ? " " : "");
	if (given)
		text_add_printable(&filters, bytes_of(given));
	copy.source.events = events;
	copy.source.storage = (struct storage){.reading = string_or_null(&reading),
	                                       .filters = string_or_null(&filters),
	                                       .event = excerpt.event,
	                                       .has_window = profile->source.storage.has_window ||
	                                                     session->settings->time,
	                                       .window = excerpt.window};
	return cfp_writer_add(storing->encoder, &copy,
	                      (struct cfp_excerpt){excerpt.keeps_total, excerpt.window}, error);
}

static bool observe(struct profile_observer *observer, const struct profile *profile,
                    struct error *error)
{
	struct storing *storing = (struct storing *)observer;

	if (storing->applies_options)
		return add_excerpt(storing, profile, error);
	return cfp_writer_add(storing->encoder, profile, (struct cfp_excerpt){NULL, ALL_TIME},
	                      error);
}

static void start_file(struct storing *storing)
{
	storing->encoded = (struct writer){.fd = -1};
	storing->spooled = spool_start(&storing->session->spooling);
	storing->encoder = cfp_writer_create(&storing->encoded, &storing->spooled,
	                                     storing->session->resources.pool);
}

static void start_again(struct profile_observer *observer)
{
	storing_release((struct storing *)observer);
	start_file((struct storing *)observer);
}

void storing_start(struct storing *storing, struct session *session, struct collector *collector)
{
	*storing = (struct storing){{observe, start_again}, session, .applies_options = true};
	start_file(storing);
	collector->observer = &storing->observer;
	collector->request = request_everything();
	collector->request.spool_limit = session->spooling.limit;
	collector->request.keeps_method_chains = session->options.keeps_method_chains;
}

void storing_release(struct storing *storing)
{
	if (!storing->session)
		return;
	cfp_writer_destroy(storing->encoder);
	text_release(&storing->encoded.text);
	spool_release(&storing->spooled);
}

/* A part at a time, so that it is never all in memory. */
static bool write_blob(int fd, const struct blob *blob)
{
	for (u64 at = 0; at < blob->bytes.size; at += MIB) {
		struct bytes part = bytes_slice(blob->bytes, at, MIB);

		if (!write_fully(fd, part))
			return false;
		blob_give_back(blob, part);
	}
	return true;
}

static bool write_and_commit(struct storing *storing, struct output *output)
{
	struct error *error = &storing->session->error;
	struct writer *writer = &output->writer;
	SCOPED(blob) struct blob start = {0};

	if (isatty(writer->fd))
		return FAIL(error, "%s: is a terminal, and cfp is not text; name a file with -o",
		            output->path ? output->path : "stdout");
	if (!cfp_writer_finish(storing->encoder, error) ||
	    (storing->spooled.size && !spool_finish(&storing->spooled, &start, error)))
		return false;
	if (!write_blob(writer->fd, &start) ||
	    !write_fully(writer->fd, text_bytes(&storing->encoded.text)))
		writer->failure = errno;
	return output_commit(storing->session, output);
}

bool storing_save(struct storing *storing, const char *path)
{
	SCOPED(output) struct output output = {0};

	return make_parent_folders(path, &storing->session->error) &&
	       output_open_path(storing->session, path, &output) &&
	       write_and_commit(storing, &output);
}

static int compare_paths(const void *left, const void *right)
{
	return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* So that their order does not show in the file. A series of pipes needs the one that it has. */
static void sort_files(string_vec *paths)
{
	vec_each(path, paths)
		if (!can_be_read_again(*path))
			return;
	vec_sort(paths, compare_paths);
}

enum exit_status store_inputs(struct session *session)
{
	SCOPED(loaded_view) struct loaded_view loaded = {0};
	SCOPED(storing) struct storing storing = {0};
	SCOPED(output) struct output output = {0};
	SCOPED(vec) string_vec paths = {0};

	if (!check_storing_options(session))
		return session_fail(session);
	vec_append(&paths, &session->settings->arguments);
	sort_files(&paths);
	loaded_view_start(&loaded, session, &session->options,
	                  (struct view_needs){.unlike_sources = true});
	storing_start(&storing, session, &loaded.collector);
	if (!session_load(session, paths.items, paths.count, &loaded.collector) ||
	    !output_open(session, STORED_SUFFIX, &output) || !write_and_commit(&storing, &output))
		return session_fail(session);
	return session_conclude(session, &loaded.view);
}

bool join_stored(struct session *session, const string_vec *parts, const char *path)
{
	SCOPED(collector) struct collector collector = collector_start();
	SCOPED(storing) struct storing storing;

	storing_start(&storing, session, &collector);
	storing.applies_options = false;
	struct loader loader = session_loader(session, &collector);

	return load_inputs(&loader, parts->items, parts->count, &session->error) &&
	       storing_save(&storing, path);
}
