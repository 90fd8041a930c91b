/* The unwind rules of a module's files, made on demand and shared by all threads and captures. */
#pragma once

#include "symbols/binding.h"
#include "unwind/plain_rule.h"

/* Never null, and lasts as long as the files. Takes a lock: keep the result in a cache. */
const struct rule *cfi_rule(const struct binding *binding, u64 offset);
/* Takes no lock, but finds only what .eh_frame says in the usual way; else it is not plain. */
struct plain_row cfi_plain_row(const struct binding *binding, const struct arch *arch, u64 offset);
