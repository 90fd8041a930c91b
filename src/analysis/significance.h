/* The tests that tell a change from noise. */
#pragma once

#include "analysis/comparison.h"

/* A function whose share is so many times larger on one side is as good as absent on the other. */
#define ABSENT_RATIO 20

/* By how much the variance of its count exceeds that of independent samples. */
double dispersion(const struct comparison *comparison, const struct difference *difference);
/* The variance of after minus before, for a typical function of these scaled weights. */
double noise_variance(const struct comparison *comparison, double before, double after);

/* Gives each difference its p-value, margin and verdict. Returns how many functions were tested. */
size_t judge_differences(struct comparison *comparison);
/* The smallest changes that would have passed the same tests. */
void find_sensitivity(struct comparison *comparison, size_t tests);
/* Whether it has samples enough for any change to be significant. */
bool is_testable(const struct difference *difference);
