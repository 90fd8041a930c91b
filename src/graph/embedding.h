/* How data gets into a document for its script: deflated, and then in base 64. */
#pragma once

#include "base/text.h"

/* In zlib's format. */
void add_deflated(struct text *out, struct bytes plain);
void add_base64(struct text *out, struct bytes bytes);
