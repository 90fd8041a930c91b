/* Opens the inputs of a command one after another, and hands on their profiles. */
#pragma once

#include "ingest/ingestion.h"
#include "ingest/late_symbols.h"

struct loader {
	struct ingest_options options;
	const struct resources *resources;
	const struct spool_options *spooling;
	bool (*read_text)(struct input *input, const struct request *request, struct pool *pool,
	                  struct profile_sink *sink, struct error *error);
	/* For every input but captures and text. */
	bool (*read_named_stacks)(const struct input *input, const struct request *request,
	                          struct profile_sink *sink, struct error *error);
	struct profile_sink *sink;
};

/* False for a pipe. */
bool can_be_read_again(const char *path);
/* The files of a series may come in any order. Errors name the input. */
bool load_inputs(const struct loader *loader, const char *const *paths, size_t count,
                 struct error *error);

/* A capture that stays open after it is read, for commands that need its files too. */
struct open_capture {
	struct input input;
	struct ingestion ingestion;
	struct late_symbols late; /* instead, if the input is a stored profile */
};

/* Needs open_capture_release() even if it fails. `command` is for the error if it is no capture. */
bool load_capture(const struct loader *loader, const char *path, const char *command,
                  bool takes_stored, struct open_capture *capture, struct error *error);
void open_capture_release(struct open_capture *capture);
