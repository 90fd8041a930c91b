/* Which architecture a capture is from, also when its feature sections are lost. */
#pragma once

#include "perfdata/capture.h"

void capture_identify_arch(struct capture *capture);
