/* Integer types, borrowed bytes and the small helpers that every other file uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t i32;
typedef int64_t i64;

#define NO_ID UINT32_MAX
#define KIB ((u64)1 << 10)
#define MIB ((u64)1 << 20)
#define GIB ((u64)1 << 30)
/* A fuzzer's inputs are small, and must cross the edges of buffers too. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define SHRUNK_FOR_FUZZING(size) ((size) / 256)
#else
#define SHRUNK_FOR_FUZZING(size) (size)
#endif
#define CACHE_LINE ((size_t)64)
#define NS_PER_SECOND ((u64)1000000000)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) ((u64)1 << (n))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* Calls NAME_release(&variable) when the variable goes out of scope. */
#define SCOPED(name) __attribute__((cleanup(name##_release)))

/* Borrowed bytes, with no terminator. */
struct bytes {
	const u8 *data;
	size_t size;
};

static inline struct bytes bytes_of(const char *string)
{
	return (struct bytes){(const u8 *)string, strlen(string)};
}

/* The part of the range that lies inside `whole`. */
static inline struct bytes bytes_slice(struct bytes whole, u64 offset, u64 size)
{
	if (offset >= whole.size)
		return (struct bytes){whole.data, 0};
	return (struct bytes){whole.data + offset, (size_t)MIN(size, whole.size - offset)};
}

static inline struct bytes bytes_from(struct bytes whole, u64 offset)
{
	return bytes_slice(whole, offset, UINT64_MAX);
}

static inline bool bytes_hold(struct bytes whole, u64 offset, u64 size)
{
	return offset <= whole.size && size <= whole.size - offset;
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool bytes_start_with(struct bytes whole, const char *prefix)
{
	return bytes_equal(bytes_slice(whole, 0, strlen(prefix)), bytes_of(prefix));
}

static inline bool bytes_end_with(struct bytes whole, const char *suffix)
{
	size_t size = strlen(suffix);

	return whole.size >= size &&
	       bytes_equal(bytes_from(whole, whole.size - size), bytes_of(suffix));
}

static inline bool starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *string, const char *suffix)
{
	return bytes_end_with(bytes_of(string), suffix);
}

/* Null equals nothing, so two unknown values never count as a match. */
static inline bool same_string(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

static inline const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

/* The builtin is a call into libgcc unless the build is for a particular CPU. */
static inline size_t count_bits(u64 bits)
{
	bits -= bits >> 1 & 0x5555555555555555;
	bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
	return (size_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

/* For input that is read once, and should not push the tables out of the cache. */
static ALWAYS_INLINE void prefetch_once(const u8 *start, size_t size)
{
	for (size_t at = 0; at < size; at += CACHE_LINE)
		__builtin_prefetch(start + at, 0, 0);
	__asm__ volatile(""); /* as below */
}

/* Without the asm, GCC finds that a function that only prefetches has no effect, and drops it. */
static ALWAYS_INLINE void prefetch(const void *address)
{
	__builtin_prefetch(address);
	__asm__ volatile("");
}

/* Sums of untrusted numbers stick at the top rather than wrap to something plausible. */
static inline u64 saturating_add(u64 a, u64 b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

static inline u64 saturating_product(u64 a, u64 b)
{
	u64 product;

	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline double share_of(u64 part, u64 whole)
{
	return whole ? (double)part / (double)whole : 0;
}
