/* What a batch is told by its caller: the options, the formats, and callbacks that do the rest. */
#pragma once

#include <jansson.h>

#include "base/blob.h"
#include "base/text.h"
#include "batch/options.h"

struct batch_format {
	const char *name, *suffix;
	bool is_wanted;
};

/* `context` is the batch's. Those that fail set its `error`. */
struct batch_callbacks {
	/* In a worker process. Writes each wanted format, and returns a manifest entry. */
	json_t *(*convert)(void *context, const char *input, const string_vec *outputs,
	                   unsigned threads);
	/* Writes the sum of these outputs to the file that the options name. */
	bool (*merge)(void *context, const string_vec *parts);
	/* From now on no output may replace this file. */
	void (*protect)(void *context, const char *path);
	bool (*may_replace)(void *context, const char *path);
	/* Makes the advice part of the message. */
	void (*spell_out_advice)(struct error *error);
	void (*say)(void *context, bool is_failure, const char *message);
};

struct batch {
	const struct batch_options *options;
	const string_vec *arguments;       /* files and folders */
	VEC(struct batch_format) formats;  /* all that there are, in the order of writing */
	struct batch_format merged_format; /* of the outputs that are merged */
	struct batch_format stored_format; /* the one that a search finds as an input too */
	u64 settings_fingerprint; /* of the version, and the options that bear on results */
	unsigned cores;
	struct symbol_store *symbols;
	const struct spool_options *spooling;
	const struct batch_callbacks *callbacks;
	void *context;
	struct error *error;
};

static inline void batch_protect(const struct batch *batch, const char *path)
{
	batch->callbacks->protect(batch->context, path);
}

static inline bool batch_may_replace(const struct batch *batch, const char *path)
{
	return batch->callbacks->may_replace(batch->context, path);
}

/* Tells the user of progress or a doubt. */
PRINTF_LIKE(2) void batch_note(const struct batch *batch, const char *format, ...);
/* Tells the user of a failure that does not end the batch. */
PRINTF_LIKE(2) void batch_complain(const struct batch *batch, const char *format, ...);
