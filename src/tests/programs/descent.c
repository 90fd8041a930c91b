/*
 * Stacks of 12 KB under one or two callers whose frames are alike, with work at every level.
 * The argument has a letter for each step: l and r descend by left() and right(), t by right() in
 * a thread that has ended before the next step, x executes the program again for the rest, and
 * d descends 60 levels.
 */
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

static volatile long sink;

static void spin(long rounds)
{
	for (long i = 0; i < rounds; i++)
		sink += i;
}

/* The name lets a filter choose only samples that are cut. */
static void bottom(void)
{
	prctl(PR_SET_NAME, "bottom");
	spin(10000000);
	prctl(PR_SET_NAME, "descent");
}

/* NOLINTNEXTLINE(misc-no-recursion): it is what makes the stack deep */
static void descend(int levels)
{
	volatile char room[1000];

	room[0] = 0;
	spin(1000000);
	if (levels)
		descend(levels - 1);
	else
		bottom();
}

static void *left(void *unused)
{
	descend(11);
	return unused;
}

static void *right(void *unused)
{
	descend(11);
	return unused;
}

int main(int count, char **arguments)
{
	pthread_t thread;

	for (char *step = count > 1 ? arguments[1] : ""; *step; step++) {
		if (*step == 'l') {
			left(NULL);
		} else if (*step == 'r') {
			right(NULL);
		} else if (*step == 'd') {
			descend(60);
		} else if (*step == 't') {
			pthread_create(&thread, NULL, right, NULL);
			pthread_join(thread, NULL);
		} else if (*step == 'x') {
			/* The argument keeps its length, and so the stack its addresses. */
			for (char *done = arguments[1]; done <= step; done++)
				*done = '-';
			execv(arguments[0], arguments);
		}
	}
	return 0;
}
