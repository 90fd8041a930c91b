/* What was found in a fleet, as text, JSON and CSV. */
#pragma once

#include "analysis/fleet.h"
#include "base/writer.h"
#include "report/terminal.h"

void write_fleet_text(const struct fleet *fleet, const struct terminal *terminal,
                      struct writer *writer);
void write_fleet_json(const struct fleet *fleet, struct writer *writer);
/* The shares of the functions that were asked for, if any were; else the findings. */
void write_fleet_csv(const struct fleet *fleet, struct writer *writer);
