/* A batch's account of its inputs: the journal, the manifests of its shards, and their join. */
#pragma once

#include "cli/session.h"
#include "formats/manifest.h"

struct ledger {
	struct session *session;
	const struct batch_options *options;
	struct manifest manifest;
	int journal;
	bool has_failure; /* among the inputs that this run answers for */
};

struct ledger ledger_start(struct session *session);
void ledger_release(struct ledger *ledger);

/* Begins this shard's run. `earlier` gets the entries of past runs, finished or not. */
bool ledger_open(struct ledger *ledger, struct manifest *earlier);
/* Saves the entry at once, for the run that resumes this one. */
void ledger_journal(const struct ledger *ledger, const json_t *entry);
void ledger_add(struct ledger *ledger, const json_t *entry);
/* Writes this shard's manifest. The shard that ends last joins them all. */
bool ledger_close(struct ledger *ledger);

/* Instead of a run. Fails if a shard has not finished. */
bool ledger_join(struct ledger *ledger);
