/* The marks by which JIT compilers say how far they optimised a function. */
#pragma once

#include "base/text.h"

/* Of V8's "JS:*" or the like at the start of a name; 0 if it has none. */
size_t v8_prefix_size(struct bytes name);
/* Of .NET's "[OptimizedTier1]" or the like at the start of the text; 0 if it has none. */
size_t dotnet_tier_size(struct bytes text);
/* The name that the function has in every tier. */
void add_without_tier(struct text *out, struct bytes name);
