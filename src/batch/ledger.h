/* A batch's account of one run: it claims the folder, gathers the entries and publishes them. */
#pragma once

#include "batch/inputs.h"
#include "batch/lock.h"
#include "batch/manifest.h"

struct ledger {
	const struct batch *batch;
	const struct batch_options *options;
	struct manifest manifest; /* of the inputs that this run answers for */
	struct batch_lock lock;
};

struct ledger ledger_start(const struct batch *batch);
void ledger_release(struct ledger *ledger);

/* Begins this shard's run. All shards of one run have the same `options_fingerprint`. */
bool ledger_open(struct ledger *ledger, const struct batch_inputs *inputs, u64 options_fingerprint);
/* Deletes manifest.json and index.html, which would misdescribe an output that is replaced. */
void ledger_withdraw(struct ledger *ledger);
/* Writes this shard's manifest. The shard that ends last joins them all. */
bool ledger_close(struct ledger *ledger);

/* Instead of a run. Fails if a shard has not finished. */
bool ledger_join(struct ledger *ledger);
