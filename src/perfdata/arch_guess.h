/* Which architecture a capture is from, also when its feature sections are lost. */
#pragma once

#include "perfdata/sideband.h"

void capture_identify_arch(struct capture *capture);

/* Returns whether to go on. */
typedef bool mapping_visitor(void *context, const struct mapping_record *mapping);
/* Those among its first few thousand records. A feed is not read past its head. */
void capture_visit_first_mappings(const struct capture *capture, mapping_visitor *visit,
                                  void *context);
