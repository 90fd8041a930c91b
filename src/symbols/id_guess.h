/* The build id that a module probably has, for a capture whose table of ids is still to come. */
#pragma once

#include "symbols/search.h"

/* Empty if nothing suggests one. The module is that of the search's binding. */
struct build_id guess_build_id(const struct search *search);
