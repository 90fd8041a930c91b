/*
 * Entries of a recorded chain that look like return addresses but follow no call, and so must not
 * be looked up at minus one. They matter only where they are the first byte of a function.
 */
#pragma once

#include "ingest/address_table.h"

/*
 * In a process, the start of a signal trampoline, to which the kernel makes a handler return. In
 * the kernel, the start of any function, since it may have been interrupted there.
 */
bool may_be_false_return(const struct binding *binding, const struct code_address *location);
