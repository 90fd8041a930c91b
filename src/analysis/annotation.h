/* One function, instruction by instruction. */
#pragma once

#include "ingest/ingestion.h"
#include "symbols/source_files.h"

/* Strings belong to the profile. */
struct annotated {
	u64 address;
	const char *text;
	const char *target; /* the name of what it calls or jumps to, or null */
	const char *file;   /* null if the line is not known */
	u32 line;
	const char *inlined; /* the calls inlined here, outermost first, or null */
	struct amount self;
	struct amount calls; /* of the stacks that go on from here */
};

struct annotation {
	const char *name, *module;
	struct amount self, calls;
	struct source_access source_access;
	VEC(struct annotated) instructions;
};

/*
 * `wanted` is a name or a pattern, perhaps followed by @MODULE or @0xADDRESS. The profile must
 * have kept its locations. Needs annotation_release() even if it fails.
 */
bool annotate(struct annotation *annotation, const char *wanted, const struct analysis *analysis,
              struct profile *profile, struct error *error);
void annotation_release(struct annotation *annotation);
