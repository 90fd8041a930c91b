/* What Android's simpleperf adds to perf.data: symbols, kallsyms and the names of events. */
#pragma once

#include "base/intern.h"
#include "base/text.h"

struct capture;
struct record;

enum carried_type {
	CARRIED_KERNEL,
	CARRIED_KERNEL_MODULE,
	CARRIED_ELF,
	CARRIED_DEX,
	CARRIED_PERF_MAP,
};

struct carried_symbol {
	u64 start, size;
	struct bytes name;
};

/* The functions of one file that had samples. */
struct carried_file {
	u32 type;
	u64 code_address, code_offset; /* of its first executable byte */
	bool has_code_offset;
	VEC(struct carried_symbol) symbols;
	u64 start, end; /* of all its symbols */
};

struct simpleperf {
	bool is_recorder; /* false if perf wrote the capture, and the rest is then empty */
	bool traces_off_cpu;
	struct interner paths;
	VEC(struct carried_file) files; /* by their id in `paths` */
	struct text kallsyms, tracing_data;
	struct text split; /* the parts so far of a record that is too large for one */
};

/* False if the section is damaged. */
bool simpleperf_read_feature(struct capture *capture, u64 feature, struct bytes section);
void simpleperf_read_record(struct capture *capture, const struct record *record);
void simpleperf_release(struct simpleperf *simpleperf);

/* Null if the capture has no entry for the path. */
const struct carried_file *simpleperf_file(const struct simpleperf *simpleperf, struct bytes path);
