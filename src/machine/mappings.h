/* Works out which module a mapping record means, and lays it over the right address space. */
#pragma once

#include "machine/machine.h"

void map_in_kernel(struct machine *machine, const struct mapping_record *record);
void map_in_process(struct machine *machine, struct process *process,
                    const struct mapping_record *record);
void map_ksymbol(struct machine *machine, const struct ksymbol_record *record);
/* Makes the space of guests: one kernel at every address, but for the marker. */
void map_guest(struct machine *machine);
