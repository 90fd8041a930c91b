/* The tests that unit.c runs from other files. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* It needs those before it. */
#include <cmocka.h>

/* requests.c */
void reduced_profiles_of_recordings_give_the_same_views(void **unused);
void reduced_profiles_of_tracepoints_give_the_same_views(void **unused);
