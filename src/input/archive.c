#include "input/archive.h"

#include <archive_entry.h>

#include "base/intern.h"
#include "base/limits.h"
#include "base/spool.h"
#include "base/text.h"
#include "input/archive_reader.h"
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

struct hard_link {
	const char *path, *target;
};

/* The pass over one archive, which may lie inside another. */
struct pass {
	struct extraction *extraction;
	unsigned depth;
	struct archive_reader reader;
	u8 *buffer;
	bool member_is_damaged;
	size_t first_member; /* the first that came from this archive */
	u64_vec member_ends; /* for each from there on, where its entry ends in the archive */
	struct interner paths;
	id_vec member_of_path;
	/* In cpio, only the last name of a file has its bytes. */
	VEC(struct hard_link) waiting_links;
};

static bool extract(struct extraction *extraction, struct bytes archive, unsigned depth);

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

/* Fills the buffer unless the member ends. */
static struct bytes read_some(struct pass *pass)
{
	size_t filled = 0;

	while (filled < BUFFER_BYTES && !pass->member_is_damaged) {
		la_ssize_t size = archive_read_data(pass->reader.archive, pass->buffer + filled,
		                                    MIN(BUFFER_BYTES - filled, 64 * KIB));

		pass->member_is_damaged = size < 0;
		if (size <= 0)
			break;
		filled += (size_t)size;
	}
	return (struct bytes){pass->buffer, filled};
}

static bool check_expansion(const struct extraction *extraction, u64 size)
{
	return !expands_too_much(extraction->archive_size, size) ||
	       FAIL(extraction->error, "expands more than %d times", LIMIT_EXPANSION);
}

static bool copy_member(struct pass *pass, struct bytes part, struct spool *spool)
{
	for (; part.size; part = read_some(pass))
		if (!spool_append(spool, part, pass->extraction->error) ||
		    !check_expansion(pass->extraction, spool->size))
			return false;
	return true;
}

static bool is_zip(const struct pass *pass)
{
	return archive_format(pass->reader.archive) == ARCHIVE_FORMAT_ZIP;
}

/* A zip has a CRC for each member, and it may be the damage that makes this one look useless. */
static bool skip_member(struct pass *pass)
{
	u64 size = 0;

	for (struct bytes part; is_zip(pass) && (part = read_some(pass)).size;) {
		size += part.size;
		if (!check_expansion(pass->extraction, size))
			return false;
	}
	return true;
}

/* Part of a capture can be recovered; part of a symbol table would give wrong names. */
static bool survives_damage(const struct member *member)
{
	return member->kind == KIND_CAPTURE || stream_number(path_base(member->path)) != NO_ID;
}

/* Of the members from `first` on, keeps only what is of use when damaged. */
static void distrust_members(struct unpacked *unpacked, size_t first)
{
	size_t kept = first;

	for (size_t i = first; i < unpacked->members.count; i++)
		if (survives_damage(&unpacked->members.items[i]))
			unpacked->members.items[kept++] = unpacked->members.items[i];
	unpacked->members.count = kept;
}

static void remember_last_member(struct pass *pass, const char *path)
{
	u32 id = intern(&pass->paths, bytes_of(path));

	vec_extend_to(&pass->member_of_path, (size_t)id + 1);
	pass->member_of_path.items[id] = (u32)pass->extraction->unpacked->members.count - 1;
}

static bool add_hard_link(struct pass *pass, struct hard_link link)
{
	struct unpacked *unpacked = pass->extraction->unpacked;
	u32 id = intern_find(&pass->paths, bytes_of(link.target));

	if (id == NO_ID)
		return false;
	struct member copy = unpacked->members.items[pass->member_of_path.items[id]];

	copy.path = link.path;
	vec_push(&unpacked->members, copy);
	return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by LIMIT_ARCHIVE_NESTING */
static bool extract_nested(struct pass *pass, struct bytes head)
{
	struct extraction *extraction = pass->extraction;
	size_t first = extraction->unpacked->members.count;
	SCOPED(spool) struct spool copy = spool_start(extraction->spool.options);
	SCOPED(blob) struct blob inner = {0};

	if (!copy_member(pass, head, &copy) || !spool_finish(&copy, &inner, extraction->error) ||
	    !extract(extraction, inner.bytes, pass->depth + 1))
		return false;
	if (pass->member_is_damaged && is_zip(pass))
		distrust_members(extraction->unpacked, first);
	return true;
}

/* `other_name` is an earlier name of the same file, which had no bytes; or null. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by LIMIT_ARCHIVE_NESTING */
static bool extract_member(struct pass *pass, struct member member, const char *other_name)
{
	static const u8 padding[MEMBER_ALIGNMENT];
	struct extraction *extraction = pass->extraction;
	struct bytes head = read_some(pass);
	enum kind outer = kind_of(head);
	struct spool *spool = &extraction->spool;

	member.kind = kind_is_compressed(outer) ? wrapped_kind(head) : outer;
	if (member.kind == KIND_ARCHIVE && pass->depth < LIMIT_ARCHIVE_NESTING &&
	    may_nest_symbols(member.path))
		return extract_nested(pass, head);
	if (!is_useful(member.path, member.kind))
		return skip_member(pass);
	if (!spool_append(spool, (struct bytes){padding, -spool->size % MEMBER_ALIGNMENT},
	                  extraction->error))
		return false;
	member.offset = spool->size;
	if (!copy_member(pass, head, spool))
		return false;
	member.size = spool->size - member.offset;
	if (pass->member_is_damaged && !survives_damage(&member))
		return true;
	vec_push(&extraction->unpacked->members, member);
	remember_last_member(pass, member.path);
	if (other_name) {
		remember_last_member(pass, other_name);
		add_hard_link(pass, (struct hard_link){other_name, member.path});
	}
	return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by LIMIT_ARCHIVE_NESTING */
static bool extract_entry(struct pass *pass, struct archive_entry *entry)
{
	struct unpacked *unpacked = pass->extraction->unpacked;
	const char *name = archive_entry_pathname(entry), *target = archive_entry_hardlink(entry);

	if (!name)
		return true;
	struct member member = {.path = rooted_path(unpacked, name),
	                        .modified = archive_entry_mtime(entry)};
	struct hard_link link = {member.path, target ? rooted_path(unpacked, target) : NULL};

	if (target && !archive_entry_size(entry)) {
		if (!add_hard_link(pass, link))
			vec_push(&pass->waiting_links, link);
		return true;
	}
	if (!target && archive_entry_filetype(entry) != AE_IFREG)
		return true;
	return extract_member(pass, member, link.target);
}

static const char *cause_of_damage(const struct pass *pass)
{
	const char *cause = archive_error_string(pass->reader.archive);

	return cause ? cause : "unreadable";
}

/* `damage` gets what libarchive found. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by LIMIT_ARCHIVE_NESTING */
static bool extract_entries(struct pass *pass, struct notes *damage)
{
	struct unpacked *unpacked = pass->extraction->unpacked;
	struct archive_entry *entry;
	int status;

	while ((status = archive_reader_next(&pass->reader, &entry)) == ARCHIVE_OK) {
		pass->member_is_damaged = false;
		if (!extract_entry(pass, entry))
			return false;
		while (pass->first_member + pass->member_ends.count < unpacked->members.count)
			vec_push(&pass->member_ends, archive_reader_position(&pass->reader));
		if (pass->member_is_damaged && !is_zip(pass))
			break;
		if (pass->member_is_damaged && !damage->count)
			notes_add(damage, "damaged archive (%s); such members are lost",
			          cause_of_damage(pass));
	}
	if (status != ARCHIVE_EOF)
		notes_add(damage, "damaged archive (%s); later members are lost",
		          cause_of_damage(pass));
	vec_each(link, &pass->waiting_links)
		add_hard_link(pass, *link);
	return true;
}

/* The checksum of a compressed archive comes last, and speaks for every member before it. */
static void check_compression(struct pass *pass, struct notes *damage)
{
	struct unpacked *unpacked = pass->extraction->unpacked;
	enum wrapping_state state = archive_reader_finish(&pass->reader);

	if (state == WRAPPING_CORRUPT) {
		u64 verified_size = decoder_verified_size(pass->reader.decoder);
		size_t verified = 0;

		while (verified < pass->member_ends.count &&
		       pass->member_ends.items[verified] <= verified_size)
			verified++;
		distrust_members(unpacked, pass->first_member + verified);
		notes_release(damage);
		notes_add(damage, "damaged archive (its compression is corrupt); symbols in it are "
		                  "not used, and samples may be wrong or lost");
	} else if (state != WRAPPING_WHOLE && (!damage->count || state == WRAPPING_TOO_WIDE)) {
		notes_release(damage);
		notes_add(damage, "damaged archive (the compressed file %s); members may be lost",
		          wrapping_problem(state));
	}
}

static void pass_release(struct pass *pass)
{
	archive_reader_release(&pass->reader);
	free(pass->buffer);
	vec_free(&pass->member_ends);
	interner_release(&pass->paths);
	vec_free(&pass->member_of_path);
	vec_free(&pass->waiting_links);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by LIMIT_ARCHIVE_NESTING */
static bool extract(struct extraction *extraction, struct bytes archive, unsigned depth)
{
	SCOPED(notes) struct notes damage = {0};
	SCOPED(pass)
	struct pass pass = {extraction, depth, .buffer = alloc_resize(NULL, BUFFER_BYTES, 1),
	                    .first_member = extraction->unpacked->members.count};

	archive_reader_init(&pass.reader, archive);
	if (!extract_entries(&pass, &damage))
		return false;
	check_compression(&pass, &damage);
	notes_append(&extraction->unpacked->damage, NULL, &damage);
	return true;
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

void unpacked_distrust(struct unpacked *unpacked)
{
	distrust_members(unpacked, 0);
}

void unpacked_release(struct unpacked *unpacked)
{
	blob_release(&unpacked->blob);
	arena_release(&unpacked->paths);
	vec_free(&unpacked->members);
	notes_release(&unpacked->damage);
}
