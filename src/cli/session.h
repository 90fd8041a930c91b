/* What every command starts from: its compiled options, its threads and its symbol files. */
#pragma once

#include "cli/messages.h"
#include "cli/settings.h"
#include "ingest/load.h"
#include "input/file_set.h"
#include "view/collector.h"

struct session {
	const struct settings *settings;
	struct messages messages;
	struct spool_options spooling;
	struct resources resources;
	struct error error; /* empty if a failure is to be silent */
	bool is_usage_error;
	struct file_set inputs; /* no output may replace these */

	struct view_options options; /* they point into the session, which must stay in place */
	struct perf_switches perf;
	struct thread_filter threads;
	struct rules rules;
};

/* Needs session_end() even if it fails. */
bool session_start(struct session *session, const struct settings *settings);
void session_end(struct session *session);
/* Prints the error. */
enum exit_status session_fail(struct session *session);

/* The format that was asked for, else the one that the output's name ends in, else the default. */
bool session_format_is(const struct session *session, const char *format);
/* Such as "--comms" and "--focus". */
const char *trait_option(enum trait trait);
const char *rule_option(enum rule_kind kind);

/* One that checks each source against the options. Add views to it, and then load into it. */
struct collector session_collector(struct session *session);
struct loader session_loader(struct session *session, struct collector *collector);
/* Fails if any view ends up with nothing to show. */
bool session_load(struct session *session, const char *const *paths, size_t count,
                  struct collector *collector);
/* The same for one capture, which stays open, and whose profile keeps its tables. */
bool session_load_capture(struct session *session, const char *path, struct collector *collector,
                          struct open_capture *capture);

/* A view, with the sources that it borrows. All zeros can be released. */
struct loaded_view {
	struct collector collector;
	struct view view;
};

void loaded_view_start(struct loaded_view *loaded, struct session *session,
                       const struct view_options *options, struct view_needs needs);
void loaded_view_release(struct loaded_view *loaded);
/* Of the command's arguments, under its options. */
bool session_view(struct session *session, struct view_needs needs, struct loaded_view *loaded);
