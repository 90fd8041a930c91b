#include "input/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/limits.h"
#include "base/lines.h"
#include "base/text.h"
#include "input/spool.h"
#include "input/unwrap.h"

/* Holds a whole bzip2 block, without which nothing of it can be decoded. */
#define BUFFER_BYTES MIB
/* libelf reads structures in place. */
#define MEMBER_ALIGNMENT 64

struct extraction {
	struct unpacked *unpacked;
	struct spool spool;
	u64 archive_size;
	struct error *error;
};

static bool extract(struct extraction *extraction, struct bytes archive, unsigned depth);

u32 stream_number(const char *name)
{
	struct bytes rest = without_compression_suffix(bytes_of(name));
	u64 number;

	if (!bytes_start_with(rest, "data."))
		return NO_ID;
	rest = bytes_from(rest, strlen("data."));
	return take_decimal(&rest, &number) && !rest.size && number < NO_ID ? (u32)number : NO_ID;
}

static bool is_useful(const char *path, enum kind kind)
{
	const char *name = path_base(path);

	return kind == KIND_CAPTURE || kind == KIND_ELF || kind == KIND_JITDUMP ||
	       kind == KIND_KALLSYMS || kind == KIND_PERF_MAP || stream_number(name) != NO_ID ||
	       same_string(name, PACK_MANIFEST) || starts_with(name, "perf-");
}

/* A container's root is full of jars and static libraries that cannot hold a mapped file. */
static bool may_nest_symbols(const char *path)
{
	return !ends_with(path, ".a") && !ends_with(path, ".jar") && !ends_with(path, ".rlib");
}

static const char *rooted_path(struct unpacked *unpacked, const char *name)
{
	SCOPED(text) struct text path = {0};

	while (*name == '/' || starts_with(name, "./"))
		name++;
	text_format(&path, "/%s", name);
	return arena_string(&unpacked->paths, text_bytes(&path));
}

static void note_damage(struct extraction *extraction, struct archive *reader)
{
	const char *cause = archive_error_string(reader);

	notes_add(&extraction->unpacked->damage, "damaged archive (%s); later members are lost",
	          cause ? cause : "unreadable");
}

/* Fills the buffer unless the member ends; `damaged` is set if it ends early. */
static struct bytes read_some(struct archive *reader, u8 *buffer, bool *damaged)
{
	size_t filled = 0;

	while (filled < BUFFER_BYTES && !*damaged) {
		la_ssize_t size = archive_read_data(reader, buffer + filled,
		                                    MIN(BUFFER_BYTES - filled, 64 * KIB));

		*damaged = size < 0;
		if (size <= 0)
			break;
		filled += (size_t)size;
	}
	return (struct bytes){buffer, filled};
}

static bool copy_member(struct extraction *extraction, struct archive *reader, u8 *buffer,
                        struct bytes part, struct spool *spool, bool *damaged)
{
	for (; part.size; part = read_some(reader, buffer, damaged)) {
		if (!spool_append(spool, part, extraction->error))
			return false;
		if (expands_too_much(extraction->archive_size, spool->size))
			return FAIL(extraction->error, "expands more than %d times",
			            LIMIT_EXPANSION);
	}
	return true;
}

static void add_hard_link(struct unpacked *unpacked, struct member link, const char *target_name)
{
	const char *target = rooted_path(unpacked, target_name);

	vec_each(member, &unpacked->members) {
		if (same_string(member->path, target)) {
			struct member copy = *member;

			copy.path = link.path;
			vec_push(&unpacked->members, copy);
			return;
		}
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by LIMIT_ARCHIVE_NESTING */
static bool extract_member(struct extraction *extraction, struct archive *reader,
                           struct member member, u8 *buffer, unsigned depth, bool *damaged)
{
	static const u8 padding[MEMBER_ALIGNMENT];
	struct bytes head = read_some(reader, buffer, damaged);
	enum kind outer = kind_of(head);
	struct spool *spool = &extraction->spool;

	member.kind = kind_is_compressed(outer) ? wrapped_kind(head) : outer;
	if (member.kind == KIND_ARCHIVE && depth < LIMIT_ARCHIVE_NESTING &&
	    may_nest_symbols(member.path)) {
		SCOPED(spool) struct spool copy = spool_start(spool->options);
		SCOPED(blob) struct blob inner = {0};

		return copy_member(extraction, reader, buffer, head, &copy, damaged) &&
		       spool_finish(&copy, &inner, extraction->error) &&
		       extract(extraction, inner.bytes, depth + 1);
	}
	if (!is_useful(member.path, member.kind))
		return true;
	if (!spool_append(spool, (struct bytes){padding, -spool->size % MEMBER_ALIGNMENT},
	                  extraction->error))
		return false;
	member.offset = spool->size;
	if (!copy_member(extraction, reader, buffer, head, spool, damaged))
		return false;
	member.size = spool->size - member.offset;
	/* Part of a capture can be recovered; part of a symbol table would give wrong names. */
	if (!*damaged || member.kind == KIND_CAPTURE || member.kind == KIND_UNKNOWN)
		vec_push(&extraction->unpacked->members, member);
	return true;
}

static struct archive *create_reader(void)
{
	struct archive *reader = archive_read_new();

	if (!reader)
		out_of_memory();
	/* Not all filters: libarchive runs other programs for some. */
	archive_read_support_filter_gzip(reader);
	archive_read_support_filter_xz(reader);
	archive_read_support_filter_zstd(reader);
	archive_read_support_filter_bzip2(reader);
	archive_read_support_filter_rpm(reader);
	archive_read_support_format_tar(reader);
	archive_read_support_format_ar(reader);
	archive_read_support_format_zip(reader);
	archive_read_support_format_cpio(reader);
	return reader;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by LIMIT_ARCHIVE_NESTING */
static bool extract(struct extraction *extraction, struct bytes archive, unsigned depth)
{
	SCOPED(memory) u8 *buffer = alloc_resize(NULL, BUFFER_BYTES, 1);
	struct archive *reader = create_reader();
	bool damaged = archive_read_open_memory(reader, archive.data, archive.size) != ARCHIVE_OK;
	bool ok = true;

	while (ok && !damaged) {
		struct archive_entry *entry;
		int status = archive_read_next_header(reader, &entry);

		damaged = status != ARCHIVE_OK && status != ARCHIVE_WARN && status != ARCHIVE_EOF;
		if (damaged || status == ARCHIVE_EOF)
			break;
		const char *name = archive_entry_pathname(entry);

		if (!name)
			continue;
		struct member member = {.path = rooted_path(extraction->unpacked, name),
		                        .modified = archive_entry_mtime(entry)};

		if (archive_entry_hardlink(entry))
			add_hard_link(extraction->unpacked, member, archive_entry_hardlink(entry));
		else if (archive_entry_filetype(entry) == AE_IFREG)
			ok = extract_member(extraction, reader, member, buffer, depth, &damaged);
	}
	if (damaged)
		note_damage(extraction, reader);
	archive_read_free(reader);
	return ok;
}

bool archive_unpack(struct bytes archive, const struct spool_options *options,
                    struct unpacked *unpacked, struct error *error)
{
	struct extraction extraction = {unpacked, spool_start(options), archive.size, error};

	*unpacked = (struct unpacked){0};
	bool ok = extract(&extraction, archive, 0) &&
	          spool_finish(&extraction.spool, &unpacked->blob, error);

	spool_release(&extraction.spool);
	return ok;
}

void unpacked_release(struct unpacked *unpacked)
{
	blob_release(&unpacked->blob);
	arena_release(&unpacked->paths);
	vec_free(&unpacked->members);
	notes_release(&unpacked->damage);
}
