/* A typed growable array. All zeros is an empty one. Macros may evaluate the vector twice. */
#pragma once

#include "base/alloc.h"

#define VEC(type)                                                                                  \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

typedef VEC(u32) id_vec;
typedef VEC(u64) u64_vec;
typedef VEC(const char *) string_vec;

/* Returns the items, which may have moved. */
void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
	__attribute__((returns_nonnull));

#define vec_reserve(v, extra)                                                                      \
	((v)->items && (v)->capacity - (v)->count >= (extra)                                       \
	         ? (void)0                                                                         \
	         : (void)((v)->items = vec_grow((v)->items, &(v)->capacity, (v)->count + (extra),  \
	                                        sizeof(__typeof__(*(v)->items)))))

#define vec_push(v, ...) (vec_reserve(v, 1), (void)((v)->items[(v)->count++] = (__VA_ARGS__)))

#define vec_append(v, other)                                                                       \
	((other)->count ? (vec_reserve(v, (other)->count),                                         \
	                   memcpy((v)->items + (v)->count, (other)->items,                         \
	                          (other)->count * sizeof(__typeof__(*(v)->items))),               \
	                   (void)((v)->count += (other)->count))                                   \
	                : (void)0)

/* Appends zeros until there are at least `wanted` items. */
#define vec_extend_to(v, wanted)                                                                   \
	((v)->items && (v)->count >= (wanted)                                                      \
	         ? (void)0                                                                         \
	         : (vec_reserve(v, (wanted) - (v)->count),                                         \
	            memset((v)->items + (v)->count, 0,                                             \
	                   ((wanted) - (v)->count) * sizeof(__typeof__(*(v)->items))),             \
	            (void)((v)->count = (wanted))))

#define vec_last(v) ((v)->items[(v)->count - 1])

#define vec_each(item, v)                                                                          \
	for (__typeof__(*(v)->items) *(item) = (v)->items;                                         \
	     (item) && (item) < (v)->items + (v)->count; (item)++)

#define vec_sort(v, compare)                                                                       \
	((v)->count > 1 ? qsort((v)->items, (v)->count, sizeof(__typeof__(*(v)->items)), compare)  \
	                : (void)0)

#define vec_free(v) (free((v)->items), (v)->items = NULL, (void)((v)->count = (v)->capacity = 0))

/* For SCOPED(vec) on a vector of any type, whose first member is its memory. */
#define vec_release memory_release
