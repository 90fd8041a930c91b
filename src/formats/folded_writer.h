/* Folded stacks: "thread;root;...;leaf weight", one line per stack, sorted bytewise. */
#pragma once

#include "base/writer.h"
#include "view/view.h"

/* Which frames get the suffixes _[k], _[j] and _[i]. */
struct marks {
	bool kernel, jit, inlined;
};

void write_folded(const struct view *view, struct marks marks, struct writer *writer);
/* Two weights on each line. Those of `before` are multiplied by `scale`. */
void write_folded_pair(const struct view *before, const struct view *after, double scale,
                       struct marks marks, struct writer *writer);
