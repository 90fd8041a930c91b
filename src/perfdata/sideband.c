#include "perfdata/sideband.h"

#define PROTECTION_EXECUTE 4
#define PROTECTION_ANDROID_JIT 0x4000
#define FLAG_HUGE_PAGES 0x40000
#define KSYMBOL_UNREGISTER 1

static void parse_file_identity(struct cursor *cursor, u16 misc, struct mapping_record *mapping)
{
	if (misc & MISC_MMAP_BUILD_ID) {
		u8 size = cursor_u8(cursor);

		cursor_take(cursor, 3);
		mapping->id = build_id_of(bytes_slice(cursor_take(cursor, BUILD_ID_MAX), 0, size));
		return;
	}
	mapping->inode.major = cursor_u32(cursor);
	mapping->inode.minor = cursor_u32(cursor);
	mapping->inode.number = cursor_u64(cursor);
	mapping->inode.generation = cursor_u64(cursor);
}

bool parse_mapping(const struct record *record, bool swap, struct mapping_record *mapping)
{
	struct cursor cursor = cursor_over(record->body, swap);

	*mapping = (struct mapping_record){
		.executable = !(record->misc & MISC_MMAP_DATA),
		.in_kernel = (record->misc & MISC_MODE_MASK) == MISC_KERNEL,
	};
	mapping->pid = cursor_u32(&cursor);
	mapping->tid = cursor_u32(&cursor);
	mapping->start = cursor_u64(&cursor);
	mapping->size = cursor_u64(&cursor);
	mapping->offset = cursor_u64(&cursor);
	if (record->type == RECORD_MMAP2) {
		parse_file_identity(&cursor, record->misc, mapping);
		u32 protection = cursor_u32(&cursor);

		/* perf knows a protection only for the mappings of processes. */
		if (mapping_has_garbled_mode(record))
			mapping->in_kernel = !protection;
		/* perf leaves the protection out of some records that it makes up. */
		if (protection && !mapping->in_kernel)
			mapping->executable = protection & PROTECTION_EXECUTE;
		mapping->is_android_jit = protection & PROTECTION_ANDROID_JIT;
		mapping->huge_pages = cursor_u32(&cursor) & FLAG_HUGE_PAGES;
	}
	mapping->path = cursor_string(&cursor);
	/* perf inject --jit makes up a generation for the files that it writes. */
	if (mapping->inode.generation == 1 &&
	    memmem(mapping->path.data, mapping->path.size, "/jitted-", 8))
		mapping->inode.generation = 0;
	return !cursor.overrun;
}

bool parse_comm(const struct record *record, bool swap, struct comm_record *comm)
{
	struct cursor cursor = cursor_over(record->body, swap);

	comm->pid = cursor_u32(&cursor);
	comm->tid = cursor_u32(&cursor);
	comm->name = cursor_string(&cursor);
	return !cursor.overrun;
}

bool parse_task(const struct record *record, bool swap, struct task_record *task)
{
	struct cursor cursor = cursor_over(record->body, swap);

	task->pid = cursor_u32(&cursor);
	task->parent_pid = cursor_u32(&cursor);
	task->tid = cursor_u32(&cursor);
	task->parent_tid = cursor_u32(&cursor);
	return !cursor.overrun;
}

bool parse_ksymbol(const struct record *record, bool swap, struct ksymbol_record *ksymbol)
{
	struct cursor cursor = cursor_over(record->body, swap);

	ksymbol->start = cursor_u64(&cursor);
	ksymbol->size = cursor_u32(&cursor);
	cursor_u16(&cursor); /* BPF program or trampoline */
	ksymbol->removed = cursor_u16(&cursor) & KSYMBOL_UNREGISTER;
	ksymbol->name = cursor_string(&cursor);
	return !cursor.overrun;
}

bool parse_deferred(const struct record *record, bool swap, struct deferred_record *deferred)
{
	struct cursor cursor = cursor_over(record->body, swap);

	deferred->cookie = cursor_u64(&cursor);
	deferred->chain = cursor_take_array(&cursor, cursor_u64(&cursor), sizeof(u64));
	return !cursor.overrun;
}

u64 parse_lost(const struct record *record, bool swap)
{
	struct cursor cursor = cursor_over(record->body, swap);

	if (record->type == RECORD_LOST)
		cursor_u64(&cursor); /* id */
	return cursor_u64(&cursor);
}

u32 parse_trailer_tid(const struct record *record, bool swap)
{
	struct bytes trailer = record_trailer(record);

	return trailer.size && record->event->sample_type & SAMPLE_TID
	               ? load_u32(trailer.data + 4, swap)
	               : NO_ID;
}
