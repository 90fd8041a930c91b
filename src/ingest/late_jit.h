/* Tells apart the functions that a jitdump has at one address of a stored profile. */
#pragma once

#include "ingest/address_table.h"
#include "ingest/origin.h"
#include "model/profile.h"

/*
 * Gives a nameless location one copy for each function that its samples' times lead to, and counts
 * the samples anew. `addresses` is numbered as the profile's locations are, and stays so.
 */
void split_generated_code(const struct recalled_capture *recalled, struct resolver *resolver,
                          struct address_table *addresses, struct profile *profile);
