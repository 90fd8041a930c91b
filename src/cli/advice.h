/* Words the advice that lower layers give without knowing the names of options. */
#pragma once

#include "base/error.h"

/* Makes the advice part of the message. */
void spell_out_advice(struct error *error);
/* The note with its advice. To be freed. */
char *note_in_words(const struct note *note);

/* Ends a message that asks for another recording. */
#define SEE_RECORDING "; see coldflame-recording(7)"
