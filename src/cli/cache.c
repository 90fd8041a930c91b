#include "symbols/cache.h"

#include <errno.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/json.h"
#include "cli/output.h"

struct filling {
	struct session *session;
	const char *cache;

	bool failed;
};

static bool is_binary_with_id(const char *path)
{
	SCOPED(blob) struct blob blob;
	struct elf_file elf = {0};
	struct error ignored;
	bool has_id = blob_open(path, &blob, &ignored) &&
	              elf_file_parse(blob.bytes, &elf, &ignored) && elf.id.size;

	elf_file_release(&elf);
	return has_id;
}

static bool add_entry(void *context, const struct folder_entry *entry)
{
	struct filling *filling = context;
	struct session *session = filling->session;
	SCOPED(memory) char *added = NULL;
	bool was_named = entry->depth == 0;

	if (entry->kind == ENTRY_FOLDER)
		return was_named || !entry->is_link;
	if (entry->kind == ENTRY_UNLISTED_FOLDER) {
		say_note(&session->messages, "warning: %s: %s", entry->path,
		         strerror(entry->failure));
		return false;
	}
	if (!was_named && !is_binary_with_id(entry->path))
		return false;
	if (cache_add(filling->cache, entry->path, &session->spooling, &added, &session->error)) {
		say_note(&session->messages, "%s is at %s", entry->path, added);
	} else {
		error_prefix(&session->error, entry->path);
		session_fail(session);
		filling->failed = true;
	}
	return false;
}

static int compare_listings(const void *left, const void *right)
{
	const struct listing *a = left, *b = right;
	int order = memcmp(a->id.bytes, b->id.bytes, BUILD_ID_MAX);

	return order ? order : strcmp(a->file->location, b->file->location);
}

static void write_listings(struct collection *collection, const char *cache, bool as_json,
                           struct writer *writer)
{
	json_t *entries = json_array();

	vec_sort(&collection->listings, compare_listings);
	vec_each(listing, &collection->listings) {
		const char *kind = path_base(listing->file->location);
		const char *path = listing->path + MIN(strlen(listing->path), strlen(cache));

		/* Each file is seen twice, the second time through its link. */
		if (!listing->file->filed_under.size ||
		    strstr(listing->file->location, "/.build-id/"))
			continue;
		kind = strlen(kind) > strlen("kallsyms") ? "elf" : kind;
		path += starts_with(path, "/[");
		json_array_append_new(entries, json_pack("{ss ss so}", "build_id",
		                                         build_id_text(&listing->id).hex, "kind",
		                                         kind, "path", json_text(path)));
		if (as_json)
			continue;
		text_format(&writer->text, "%-40s  %-8s  ", build_id_text(&listing->id).hex, kind);
		text_add_printable(&writer->text, bytes_of(path));
		text_add_char(&writer->text, '\n');
	}
	if (as_json)
		write_json(json_pack("{si so}", "version", JSON_VERSION, "entries", entries),
		           writer);
	else
		json_decref(entries);
}

static enum exit_status list(struct session *session, const char *given)
{
	SCOPED(memory) char *cache = realpath(given, NULL);
	SCOPED(output) struct output output = {0};

	if (!cache) {
		error_set(&session->error, "%s: %s", given, strerror(errno));
		return session_fail(session);
	}
	struct collection *collection = collection_create(&session->spooling);

	collection_add_path(collection, cache);
	bool ok = output_open(session, NULL, &output);

	if (ok)
		write_listings(collection, cache, session_format_is(session, "json"),
		               &output.writer);
	collection_destroy(collection);
	return ok && output_commit(session, &output) ? EXIT_WRITTEN : session_fail(session);
}

static enum exit_status add(struct session *session, const char *cache)
{
	const string_vec *arguments = &session->settings->arguments;
	struct filling filling = {session, cache};

	for (size_t i = 1; i < arguments->count; i++)
		folder_walk(arguments->items[i], add_entry, &filling);
	return filling.failed ? EXIT_NO_RESULT : EXIT_WRITTEN;
}

static enum exit_status run(struct session *session)
{
	const struct settings *settings = session->settings;
	const char *action = settings->arguments.items[0], *home = getenv("HOME");
	SCOPED(memory) char *usual = home && *home ? string_format("%s/.debug", home) : NULL;
	const char *cache = settings->symbols.buildid_dir ? settings->symbols.buildid_dir : usual;
	size_t count = settings->arguments.count;

	elf_version(EV_CURRENT);
	if (same_string(action, "list") && count == 2)
		return list(session, settings->arguments.items[1]);
	if (!cache) {
		say_error(&session->messages, "HOME is not set; name the cache with --buildid-dir");
		return EXIT_USAGE;
	}
	if (same_string(action, "list") && count == 1)
		return list(session, cache);
	if (same_string(action, "add") && count > 1)
		return add(session, cache);
	say_error(&session->messages, "usage: coldflame cache add FILE... | list [DIR]");
	return EXIT_USAGE;
}

const struct command command_cache = {
	.name = "cache",
	.arguments = "add FILE... | list [DIR]",
	.summary = "fill or list a build-id cache",
	.formats = "text|json",
	.examples =
		"  coldflame cache add --buildid-dir /srv/symbols build/server build/server.debug\n"
		"  coldflame cache list /srv/symbols\n",
	.options = OPTIONS_OUTPUT | OPTIONS_CACHE,
	.fewest_arguments = 1,
	.most_arguments = SIZE_MAX,
	.leading_words = 1,
	.run = run,
};
