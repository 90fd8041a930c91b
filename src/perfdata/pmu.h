/* The feature sections about performance monitoring units, which tell how deep their LBR is. */
#pragma once

#include "base/cursor.h"
#include "perfdata/capture.h"

void pmu_read_types(struct capture *capture, struct cursor *cursor);
/* Of the one unit named cpu, on a machine with one core type. */
void pmu_read_cpu_capabilities(struct capture *capture, struct cursor *cursor);
/* Of each of the other units, such as cpu_core and cpu_atom. */
void pmu_read_capabilities(struct capture *capture, struct cursor *cursor);

/* Once the features are read and the events have their names. */
void pmu_assign_lbr_depths(struct capture *capture);
