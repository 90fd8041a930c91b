/* How a capture is to be read, and what the inputs of a run share. */
#pragma once

#include "base/pool.h"
#include "model/request.h"
#include "symbols/store.h"

/* Each turns off something in which we know better than perf script, to give its frames. */
struct perf_switches {
	bool keeps_remapped_text_anonymous; /* text on huge pages does not get its file back */
	bool walks_without_repairs;         /* and stops where perf does */
	bool looks_up_return_addresses;     /* as they are, not at minus one */
	bool leaves_stacks_cut;             /* and joins none */
	bool drops_clone_suffixes;          /* as perf's demangler does */
};

struct ingest_options {
	const struct request *request;
	struct perf_switches perf;
};

struct resources {
	struct pool *pool;
	struct symbol_store *symbols;
	struct progress *progress;
};
