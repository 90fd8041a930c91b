/*
 * Corrects the skid of a precise sample. The hardware notes the address of the event, which is the
 * sample's IP. The stack is taken when the interrupt arrives, some instructions later.
 */
#pragma once

#include "unwind/unwinder.h"

/* Makes the sample's IP the leaf of a finished walk, and removes what was entered after it. */
void precise_correct_leaf(struct unwinder *unwinder, const struct sample_context *context,
                          struct walk *walk);
