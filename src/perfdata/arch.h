/* Which architecture a capture is from, also when its feature sections are lost. */
#pragma once

#include "perfdata/capture.h"

void arch_identify(struct capture *capture);
