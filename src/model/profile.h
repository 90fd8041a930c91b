/*
 * The model: what one source recorded, as tables, with no choice made about how to show it.
 * Readers fill it and views read it. Ids can depend on scheduling, so they never order output.
 *
 *	sample, slice -> total -> context -> event, thread, field values
 *	                       -> stack -> location -> mapping
 *	                                            -> lines -> function
 */
#pragma once

#include "model/sample_list.h"
#include "model/source.h"
#include "model/time_slices.h"

/* Names are as the input had them, and may hold any bytes. */
struct function {
	struct bytes name;      /* without return type and parameters */
	struct bytes full_name; /* equal to `name` unless full names were asked for */
};

/* One function at a location. */
struct line {
	u32 function; /* NO_ID if there is not even a placeholder such as "[unknown]" */
	u32 file;     /* an id in the strings; 0 if unknown */
	u32 number;
	bool is_inlined, is_nameless;
};

enum frame_kind {
	CODE_PROGRAM, /* also whatever text input does not mark as something else */
	CODE_LIBRARY,
	CODE_KERNEL,
	CODE_JIT,
	/* The rest are not code. A location has these kinds only where a view was written out and
	 * read again. */
	FRAME_GROUP,  /* the thread, or what else the stacks are grouped by */
	FRAME_MARKER, /* [truncated] */
	FRAME_FIELD,  /* the value of a tracepoint's field */
	FRAME_WAIT,   /* why a thread was off its CPU */
};

/* Unless addresses were asked for, one location may stand for all that have the same lines. */
struct location {
	u64 offset;         /* into the mapping; for a caller, one byte before the return address */
	u64 address;        /* as its file has it; for a caller, the return address */
	u64 function_start; /* likewise, of its symbol or generated function, with addresses */
	u64 unwind_start;   /* likewise, of its unwind range if it has no symbol; or 0 */
	u32 mapping;        /* among the source's, or NO_ID */
	u32 first_line, line_count; /* outermost first; there is at least one */
	u8 kind;                    /* an enum frame_kind */
	bool is_caller, is_in_kernel, has_symbol;
	bool is_outside_mapping; /* beyond the kernel's text, and so perhaps not the kernel's */
	bool is_unwound;         /* found by unwind rules, and not in a recorded chain */
	bool is_doubtful;        /* a caller that may be junk, and so is no evidence about files */
	/*
	 * A leaf whose binary is missing may have had its caller only in the link register. No
	 * stack has that location until the binary's unwind rules say so.
	 */
	bool has_possible_caller;
	u32 possible_caller;
};

#define TRUNCATED_NAME "[truncated]"

/* Why a stack has no more callers. */
enum stack_end {
	END_WHOLE,
	END_OF_CHAIN,      /* the kernel's walk of frame pointers stopped, which proves nothing */
	END_AT_LIMIT,      /* as long as a limit of the kernel or the CPU might allow */
	END_STACK_SHORT,   /* the caller lies beyond the copy of the stack */
	END_STACK_UNREAD,  /* the kernel copied less than was asked for */
	END_NO_FILE,       /* in a module whose binary is missing */
	END_NO_RULE,       /* in code with no unwind rule */
	END_NO_USER_CHAIN, /* a deferred chain never came */
	STACK_END_COUNT,
};

/* What lies above the outermost location of a stack. */
struct stack_root {
	u16 chain_depth; /* with END_AT_LIMIT, unless the limit is known and was reached; else 0 */
	u8 end;          /* an enum stack_end */
	bool is_guessed : 1; /* frame pointers stood in for missing unwind rules */
	bool is_joined : 1;  /* it was cut, and other samples gave its outer frames */
	u8 zero : 6;         /* so that there is no padding: a root is compared as a number */
};

/* Stack 0 is no stack. It is the parent of the roots, which are the stacks with no location. */
#define NO_STACK 0

/* A stack is its parent, which has a lower id, and one more location. Equal ones may recur. */
struct stack {
	u32 parent;
	union {
		u32 location;
		struct stack_root root;
	};
};

/* Names are ids in the strings. What is not known, or was not asked for, is NO_ID. */
struct profile_thread {
	u32 name, process_name;
	u32 pid, tid;
};

enum wait_reason {
	NOT_WAITING,
	WAIT_BLOCKED, /* the input does not tell sleep from disk */
	WAIT_SLEEPING,
	WAIT_UNINTERRUPTIBLE,
	WAIT_PREEMPTED,
	WAIT_REASON_COUNT,
};

/* What the kernel was running when it woke a thread. */
enum waker_kind {
	NO_WAKER, /* none was recorded */
	WAKER_THREAD,
	WAKER_INTERRUPT,
	WAKER_SOFTIRQ,
	WAKER_KIND_COUNT,
};

/* All zeros for NO_WAKER. For an interrupt, the thread and the outer frames are what it struck. */
struct waker {
	u32 kind; /* an enum waker_kind */
	u32 thread, stack;
};

/* A wait that has a waker is in a profile twice: whole, and as its two parts. */
enum wait_part {
	WAIT_WHOLE,
	WAIT_BEFORE_WAKEUP,
	WAIT_AFTER_WAKEUP, /* the thread was runnable; this part has no waker */
	WAIT_PART_COUNT,
};

/* All that samples have besides their stack, time and weight. NO_ID as in a thread. */
struct context {
	u32 event, thread, cpu;
	u32 cgroup; /* an id in the strings */
	u32 values; /* of the event's fields: an id in `field_values` */
	u32 wait;   /* an enum wait_reason; the weight of a wait is its length */
	u32 host;   /* an id in the strings; 0 unless the source has HAS_SAMPLE_HOSTS */
	u32 part;   /* an enum wait_part */
	struct waker waker;
	u32 parallelism; /* how many of the program's threads were running; 0 if unknown */
};

/* The samples of one context and stack. Equal pairs may recur. */
struct total {
	u32 context, stack;
	struct amount amount;
};

/* A table of distinct rows, for the small ones. */
#define DISTINCT(type)                                                                             \
	struct {                                                                                   \
		VEC(type) rows;                                                                    \
		struct index index;                                                                \
	}

struct profile {
	struct source source;
	/* The reader has left out and weighed samples as the request's query says. */
	bool has_query_applied;

	struct interner strings; /* id 0 is the empty string */
	struct arena names;      /* of the functions */
	VEC(struct function) functions;
	VEC(struct line) lines;
	VEC(struct location) locations;
	VEC(struct stack) stacks;
	DISTINCT(struct profile_thread) threads;
	struct interner field_values; /* each an array of u64, one for each field */
	DISTINCT(struct context) contexts;
	VEC(struct total) totals;

	/* Only if they were asked for. A profile has at most one of the two. */
	bool keeps_slices, keeps_samples;
	struct time_slices time_slices;
	struct slice_table slices;
	struct sample_list samples; /* nearly in time order */

	/* Of what profile_stack() and profile_count() have added. */
	struct index stack_index, total_index;
};

struct profile *profile_create(const char *name);
/* Frees all but the source. */
void profile_drop_tables(struct profile *profile);
void profile_destroy(struct profile *profile);

/* These append, so a reader remembers what it has added. Names are copied. */
u32 profile_add_function(struct profile *profile, struct bytes name, struct bytes full_name);
u32 profile_add_location(struct profile *profile, struct location location,
                         const struct line *lines, size_t line_count);

/* These find the row, and add it only if it is new. */
u32 profile_stack_root(struct profile *profile, struct stack_root root);
u32 profile_stack(struct profile *profile, u32 parent, u32 location);
u32 profile_thread(struct profile *profile, struct profile_thread thread);
u32 profile_context(struct profile *profile, struct context context);

/* Adds to the slices or the samples, if those are kept, but not to its total. */
void profile_keep_sample(struct profile *profile, struct profile_sample sample);
/* Adds to the totals, and to the slices or the samples if those are kept. */
void profile_count(struct profile *profile, u32 context, u32 stack, u64 time, struct amount amount);

static inline struct context plain_context(u32 event, u32 thread)
{
	return (struct context){event, thread, NO_ID, NO_ID, NO_ID, NOT_WAITING};
}

static inline bool stack_is_root(const struct stack *stack)
{
	return stack->parent == NO_STACK;
}

static inline const struct line *location_lines(const struct profile *profile,
                                                const struct location *location)
{
	return profile->lines.items + location->first_line;
}

/* Null if the context has none. */
static inline const u64 *context_values(const struct profile *profile,
                                        const struct context *context)
{
	if (context->values == NO_ID)
		return NULL;
	return (const u64 *)(const void *)profile->field_values.strings.items[context->values].data;
}

/* Empty for NO_ID. */
static inline struct bytes profile_string(const struct profile *profile, u32 id)
{
	return profile->strings.strings.items[id == NO_ID ? 0 : id];
}

/* The length of a wait is its weight, so a time range can cut it. */
bool context_is_wait(const struct profile *profile, const struct context *context);
/* Empty if unknown. A killed recording does not name its host, so the file's name stands in. */
struct bytes context_host(const struct profile *profile, const struct context *context);
/* Such as "[sleeping]". */
const char *wait_reason_name(enum wait_reason reason);
/* Tells a library from a program, and both from perf inject's files, by the base name. */
enum frame_kind kind_of_user_module(struct bytes name);
