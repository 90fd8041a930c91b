/* What a writer is told besides the view. */
#pragma once

#include "base/writer.h"
#include "view/view.h"

/* Which frames of folded text get the suffixes _[k], _[j] and _[i]. */
struct marks {
	bool kernel, jit, inlined;
};

struct write_options {
	struct marks marks;
	const char *comment; /* for a format that has room for one; null or empty for none */
};
