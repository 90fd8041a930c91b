/* A batch's account of one run: it claims the folder, gathers the entries and publishes them. */
#pragma once

#include "batch/manifest.h"
#include "cli/batch_inputs.h"
#include "cli/batch_lock.h"

struct ledger {
	struct session *session;
	const struct batch_options *options;
	struct manifest manifest; /* of the inputs that this run answers for */
	struct batch_lock lock;
};

struct ledger ledger_start(struct session *session);
void ledger_release(struct ledger *ledger);

/* Begins this shard's run. All shards of one run have the same `options_fingerprint`. */
bool ledger_open(struct ledger *ledger, const struct batch_inputs *inputs, u64 options_fingerprint);
/* Before an output is replaced: the last run's manifest.json and index.html would misdescribe it.
 */
void ledger_withdraw(struct ledger *ledger);
/* Writes this shard's manifest. The shard that ends last joins them all. */
bool ledger_close(struct ledger *ledger);

/* Instead of a run. Fails if a shard has not finished. */
bool ledger_join(struct ledger *ledger);
