/* Very different waits share a place such as epoll_wait, and only their callers tell them apart. */
#pragma once

#include "analysis/ranking.h"
#include "report/terminal.h"

/* If the function has much of the view's weight in waits: a line for each main way to it. */
void add_wait_callers(const struct view *view, const struct rank *rank,
                      const struct terminal *terminal, struct text *out);
