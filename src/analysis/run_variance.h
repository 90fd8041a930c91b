/* How much functions differ between runs of the same program. */
#pragma once

#include "analysis/comparison.h"
#include "analysis/row_table.h"

/* A function with fewer samples in a run says little about scale or variance. */
#define FEWEST_STEADY_SAMPLES 10
#define FEWEST_STEADY_FUNCTIONS 3

/* Those that have any weight. */
size_t count_runs(const struct view *view);
/* What one sample of an average run adds, if that run is scaled up to all the runs after. */
double sample_in_run(const struct comparison *comparison);

/* Both need the comparison's scale. The first fills in each difference too. */
void measure_runs(struct comparison *comparison, struct row_table *table);
/* With one run a side: most functions did not change, so their ratios show how runs differ. */
void infer_run_variance(struct comparison *comparison);
