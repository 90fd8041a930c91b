/* Makes one .cfp of the profiles that a collector takes. */
#pragma once

#include "base/spool.h"
#include "cli/output.h"

#define STORED_FORMAT "cfp"
#define STORED_SUFFIX ".cfp"

/* All zeros can be released. It must stay in place once it is started. */
struct storing {
	struct profile_observer observer;
	struct session *session;
	bool applies_options;
	struct cfp_writer *encoder;
	/* Nothing reaches the output before all inputs are read: they may have to be read again. */
	struct writer encoded;
	struct spool spooled; /* what came before `encoded` */
};

/* Fails if an option would give a wrong idea of what is stored. */
bool check_storing_options(struct session *session);

/* After the views were added to the collector. What the session's filters keep is stored. */
void storing_start(struct storing *storing, struct session *session, struct collector *collector);
/* After the inputs were loaded. */
bool storing_save(struct storing *storing, const char *path);
void storing_release(struct storing *storing);

/* The whole of a command that stores its inputs. */
enum exit_status store_inputs(struct session *session);
/* Joins stored profiles as they are. */
bool join_stored(struct session *session, const string_vec *parts, const char *path);
