#include "symbols/store_log.h"

#include <limits.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "symbols/debuginfod.h"
#include "symbols/fingerprint.h"

static u64 fingerprint_boot(void)
{
	SCOPED(blob) struct blob id;
	struct error ignored;

	blob_open("/proc/sys/kernel/random/boot_id", &id, &ignored);
	/* The kernel shows its addresses to some users only. */
	return fingerprint_number(fingerprint_bytes(0, id.bytes), geteuid());
}

/* 0 unless the path is a regular file. */
static u64 find_file(const char *path)
{
	u64 found = fingerprint_file(path);

	/* Its times are those of the last lookup that the kernel has not forgotten. */
	return found && same_string(path, "/proc/kallsyms") ? fingerprint_boot() : found;
}

/* Inside a root folder, a link leads elsewhere than stat() follows it. */
static u64 find_file_or_link(const char *path)
{
	char target[PATH_MAX];
	ssize_t size = readlink(path, target, sizeof(target));

	return fingerprint_bytes(find_file(path),
	                         (struct bytes){(const u8 *)target, (size_t)MAX(size, 0)});
}

u64 symbol_store_find_file(struct symbol_store *store, const char *path)
{
	u64 found = find_file(path);

	if (store->log)
		lookup_log_add(store->log, LOOKUP_FILE, bytes_of(path), found);
	return found;
}

static bool can_download(struct symbol_store *store, const struct build_id *id, bool debug_file)
{
	struct error ignored;

	if (!store->debuginfod || !id->size)
		return false;
	SCOPED(memory) char *path = debuginfod_fetch(store->debuginfod, id, debug_file, &ignored);

	return path;
}

static u64 look_up(struct symbol_store *store, enum lookup_kind kind, const char *subject)
{
	struct build_id id = build_id_parse(bytes_of(subject));
	struct utsname host;

	switch (kind) {
	case LOOKUP_FILE:
		return find_file(subject);
	case LOOKUP_FILE_OR_LINK:
		return find_file_or_link(subject);
	case LOOKUP_SUPPLIED_ID:
		return collection_fingerprint_id(store->supplied, &id);
	case LOOKUP_SUPPLIED_NAME:
		return collection_fingerprint_name(store->supplied, bytes_of(subject));
	case LOOKUP_KERNEL_FILES:
		return store->supplied->kernel_fingerprint;
	case LOOKUP_WITHOUT_ID:
		return store->supplied->without_id_fingerprint;
	case LOOKUP_DEBUG_FILE:
	case LOOKUP_EXECUTABLE:
		return can_download(store, &id, kind == LOOKUP_DEBUG_FILE);
	case LOOKUP_HOST:
		if (uname(&host) || !same_string(host.nodename, subject))
			return 0;
		if (!store->boot_fingerprint)
			store->boot_fingerprint = fingerprint_boot();
		return store->boot_fingerprint;
	case LOOKUP_RELEASE:
		return !uname(&host) && same_string(host.release, subject);
	}
	return 0;
}

void symbol_store_log_to(struct symbol_store *store, struct lookup_log *log)
{
	store->log = store->supplied->log = log;
}

void symbol_store_log(struct symbol_store *store, enum lookup_kind kind, const char *subject)
{
	if (store->log)
		lookup_log_add(store->log, kind, bytes_of(subject), look_up(store, kind, subject));
}

void symbol_store_depend(struct symbol_store *store, const char *path)
{
	symbol_store_log(store, LOOKUP_FILE_OR_LINK, path);
}

u64 symbol_store_repeat(struct symbol_store *store, const char *lookup)
{
	return *lookup ? look_up(store, (enum lookup_kind)lookup[0], lookup + 1) : 0;
}

u64 symbol_store_fingerprint(const struct symbol_store *store)
{
	u64 fingerprint = fingerprint_string(0, store->default_cache);

	vec_each(pin, &store->pins)
		fingerprint = fingerprint_number(fingerprint_string(fingerprint, pin->module),
		                                 pin->files->fingerprint);
	return fingerprint_string(fingerprint,
	                          store->debuginfod ? getenv("DEBUGINFOD_URLS") : NULL);
}
