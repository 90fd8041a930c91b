/* Words the advice that lower layers give without knowing the names of options. */
#pragma once

#include "base/error.h"

/* Makes the advice part of the message. */
void spell_out_advice(struct error *error);
