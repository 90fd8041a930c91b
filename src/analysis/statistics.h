/* Tests on sample counts. */
#pragma once

#include "base/vec.h"

/* The z within which 95% of a normal distribution lies. */
#define Z_95 1.96

/* The likelihood-ratio statistic of a count against its expectation. They add up to z squared. */
double deviance(double observed, double expected);
/* Two-sided. `degrees` of freedom are those of an estimated variance, or 0 if it is known. */
double p_value(double z_squared, double degrees);
/* The z whose two-sided p-value is this. */
double z_for(double p);
/* The two-sided p-value of Student's t, exact also far out and for few or fractional degrees. */
double student_p_value(double t, double degrees);
/* The t whose two-sided p-value is this. */
double student_t_for(double p, double degrees);
/* By Holm's method: the p-values up to the result are significant, all tests taken together. */
double holm_threshold(const double *p_values, size_t count, double error_rate);
/* Sorts the values. */
double median(double *values, size_t count);
/* Likewise. Of two middle values it takes the lower. */
double lower_median(double *values, size_t count);
/* Likewise. Between two values it interpolates. */
double quantile(double *values, size_t count, double rank);
/* Half the width of the 95% interval of a share that was measured with so many samples. */
double margin_of_error(double share, u64 samples);
