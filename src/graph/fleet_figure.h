/* A quantity in HTML: a chart over the steps, and under it a grid of hosts by steps. */
#pragma once

#include "analysis/fleet.h"
#include "base/text.h"

/* The finding is marked in the chart, and may be null. */
void add_share_figure(struct text *out, const struct fleet *fleet,
                      const struct fleet_shares *shares, const struct fleet_finding *finding);
/* Only the grid, of how many samples there are. */
void add_sample_figure(struct text *out, const struct fleet *fleet);
/* Such as "12.5%". */
void add_percentage(struct text *out, double share);
