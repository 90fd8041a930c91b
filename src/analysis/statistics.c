#include "analysis/statistics.h"

#include <math.h>

/* Beyond so many, Student's t is as good as normal. */
#define MOST_DEGREES 1e6
#define MOST_FRACTION_STEPS 10000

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

/* The regularised incomplete beta function by DLMF 8.17.22, which converges fast below the mean. */
static double lower_incomplete_beta(double a, double b, double x)
{
	int sign;
	double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
	double fraction = 1, numerators = 1, denominators = 0;

	/* Lentz's method keeps the ratios of successive numerators and denominators. */
	for (int step = 1; step < MOST_FRACTION_STEPS; step++) {
		double m = floor(step / 2.0);
		double term = step % 2 ? -(a + m) * (a + b + m) : m * (b - m);

		term *= x / ((a + step - 1) * (a + step));
		denominators = 1 / (1 + term * denominators);
		numerators = 1 + term / numerators;
		fraction *= numerators * denominators;
		if (fabs(numerators * denominators - 1) < 1e-13)
			break;
	}
	return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction);
}

double student_p_value(double t, double degrees)
{
	degrees = MIN(degrees, MOST_DEGREES);
	double a = degrees / 2, b = 0.5, x = degrees / (degrees + t * t);

	if (x < (a + 1) / (a + b + 2))
		return lower_incomplete_beta(a, b, x);
	return 1 - lower_incomplete_beta(b, a, t * t / (degrees + t * t));
}

double student_t_for(double p, double degrees)
{
	double low = 0, high = 2;

	while (student_p_value(high, degrees) > p)
		high *= 2;
	while (high - low > 1e-7 * high) {
		double middle = (low + high) / 2;

		if (student_p_value(middle, degrees) > p)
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

double lower_median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_doubles);
	return count ? values[(count - 1) / 2] : 0;
}

double quantile(double *values, size_t count, double rank)
{
	double place = rank * (double)(count - 1);
	size_t below = (size_t)place, above = MIN(below + 1, count - 1);

	qsort(values, count, sizeof(*values), compare_doubles);
	return values[below] + (place - (double)below) * (values[above] - values[below]);
}

double margin_of_error(double share, u64 samples)
{
	/* Agresti and Coull's, which does not shrink to nothing at the ends. */
	double count = (double)samples + Z_95 * Z_95;
	double middle = (share * (double)samples + Z_95 * Z_95 / 2) / count;

	return Z_95 * sqrt(middle * (1 - middle) / count);
}
