/* Groups the functions of a view by namespace, package or crate. */
#pragma once

#include "view/view.h"

/*
 * A function that has none counts for its module. A package has one frame, even if its code is in
 * several modules, and calls within it are merged.
 */
void group_by_package(struct view *view);
