#include "analysis/statistics.h"

#include <math.h>

#define Z_95 1.96

double deviance(double observed, double expected)
{
	if (expected <= 0)
		return 0;
	return 2 *
	       ((observed > 0 ? observed * log(observed / expected) : 0) - (observed - expected));
}

double p_value(double z_squared, double degrees)
{
	double z = sqrt(MAX(z_squared, 0));

	/* Wallace's approximation takes Student's t to a normal deviate. */
	if (degrees > 0)
		z = sqrt(degrees * log1p(z * z / degrees)) * (8 * degrees + 1) / (8 * degrees + 3);
	return erfc(z / M_SQRT2);
}

double z_for(double p)
{
	double low = 0, high = 40;

	while (high - low > 1e-6) {
		double middle = (low + high) / 2;

		if (p_value(middle * middle, 0) > p)
			low = middle;
		else
			high = middle;
	}
	return high;
}

static int compare_doubles(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

double holm_threshold(const double *p_values, size_t count, double error_rate)
{
	SCOPED(vec) VEC(double) small = {0};
	double threshold = -1;

	for (size_t i = 0; i < count; i++)
		if (p_values[i] <= error_rate)
			vec_push(&small, p_values[i]);
	vec_sort(&small, compare_doubles);
	for (size_t i = 0; i < small.count && small.items[i] <= error_rate / (double)(count - i);
	     i++)
		threshold = small.items[i];
	return threshold;
}

double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_doubles);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double margin_of_error(double share, u64 samples)
{
	/* Agresti and Coull's, which does not shrink to nothing at the ends. */
	double count = (double)samples + Z_95 * Z_95;
	double middle = (share * (double)samples + Z_95 * Z_95 / 2) / count;

	return Z_95 * sqrt(middle * (1 - middle) / count);
}
