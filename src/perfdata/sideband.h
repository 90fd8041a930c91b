/* The records that describe processes rather than samples. A parse fails if one is too short. */
#pragma once

#include "perfdata/record.h"

/* Which file the kernel mapped. All zeros if the record does not say. */
struct inode {
	u32 major, minor;
	u64 number, generation;
};

struct mapping_record {
	u32 pid, tid;
	u64 start, size, offset;
	struct bytes path;
	struct build_id id;
	struct inode inode;
	bool executable, in_kernel, huge_pages;
	bool is_android_jit; /* simpleperf has its symbols by their addresses at run time */
};

struct comm_record {
	u32 pid, tid;
	struct bytes name;
};

/* FORK and EXIT. */
struct task_record {
	u32 pid, parent_pid, tid, parent_tid;
};

struct ksymbol_record {
	u64 start, size;
	struct bytes name;
	bool removed;
};

struct deferred_record {
	u64 cookie;
	struct bytes chain;
};

static inline bool record_is_mapping(const struct record *record)
{
	return record->type == RECORD_MMAP || record->type == RECORD_MMAP2;
}

/*
 * perf inject -B mixes up two modes when it writes a mapping that it first met in a call chain.
 * What comes out reads as that of a hypervisor or of a guest's process.
 */
static inline bool mapping_has_garbled_mode(const struct record *record)
{
	unsigned mode = record->misc & MISC_MODE_MASK;

	return record->type == RECORD_MMAP2 && record->misc & MISC_MMAP_BUILD_ID &&
	       (mode == MISC_HYPERVISOR || mode == MISC_GUEST_USER);
}

bool parse_mapping(const struct record *record, bool swap, struct mapping_record *mapping);
bool parse_comm(const struct record *record, bool swap, struct comm_record *comm);
bool parse_task(const struct record *record, bool swap, struct task_record *task);
bool parse_ksymbol(const struct record *record, bool swap, struct ksymbol_record *ksymbol);
bool parse_deferred(const struct record *record, bool swap, struct deferred_record *deferred);
/* The count in a LOST or LOST_SAMPLES record. */
u64 parse_lost(const struct record *record, bool swap);
/* The thread named in the trailer, or NO_ID. */
u32 parse_trailer_tid(const struct record *record, bool swap);
