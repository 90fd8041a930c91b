/* The shares by which a script can tell how much a result could see. */
#pragma once

#include "base/json.h"
#include "view/view.h"

/* What a source cannot tell is null. */
json_t *json_health(const struct view *view);
