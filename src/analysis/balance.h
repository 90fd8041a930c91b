/* When a gain in one place and a loss in another are the same cost, which has only moved. */
#pragma once

#include <math.h>
#include <stdbool.h>

/* In standard deviations: a smaller loss may be chance, and excuses no gain. */
#define LEAST_EVIDENCE_OF_LOSS 2.5
/* A gain and a loss match within noise, and always within this part of their size. */
#define LEAST_TOLERANCE 0.05
/* Unrelated siblings may well come and go together, so no noise excuses more than this part. */
#define MOST_TOLERANCE_OF_SIBLINGS 0.15

/* The changes have opposite signs if they do. `noise` is how far from 0 chance may put the sum. */
static inline bool changes_cancel(double a, double b, double noise, double most_tolerance)
{
	double size = fmax(fabs(a), fabs(b));

	return fabs(a + b) <= fmin(fmax(noise, LEAST_TOLERANCE * size), most_tolerance * size);
}
