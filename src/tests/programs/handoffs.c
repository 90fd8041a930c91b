/*
 * handoffs waits     waits for two threads and a timer, and prints the nanoseconds of each
 * handoffs phases    works alone, and then as long in each of two threads
 * handoffs rally N   two threads on one CPU wake each other N times
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))
#define MS 1000000LL
#define ROUNDS 5

struct helper {
	const char *name;
	long long before, after; /* how long it sleeps before it answers, and works after */
	sem_t request;
	long long blocked, runnable; /* the main thread's times */
};

static sem_t answer, ball;
static long long answered_at;

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static inline __attribute__((always_inline)) void work(long long length)
{
	for (long long end = now(CLOCK_THREAD_CPUTIME_ID) + length;
	     now(CLOCK_THREAD_CPUTIME_ID) < end;)
		for (volatile int i = 0; i < 100000; i++)
			;
}

static void stay_on_this_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
}

NOINLINE static void pause_for(long long length)
{
	nanosleep(&(struct timespec){0, length}, NULL);
}

NOINLINE static void give_answer(void)
{
	answered_at = now(CLOCK_MONOTONIC);
	sem_post(&answer);
}

static void *serve(void *argument)
{
	struct helper *helper = argument;

	pthread_setname_np(pthread_self(), helper->name);
	for (int round = 0; round < ROUNDS; round++) {
		sem_wait(&helper->request);
		pause_for(helper->before);
		give_answer();
		work(helper->after);
	}
	return NULL;
}

NOINLINE static void ask(struct helper *helper)
{
	long long start = now(CLOCK_MONOTONIC);

	sem_post(&helper->request);
	sem_wait(&answer);
	helper->blocked += answered_at - start;
	helper->runnable += now(CLOCK_MONOTONIC) - answered_at;
}

static void waits(void)
{
	struct helper helpers[] = {{"slow", 60 * MS, 0}, {"busy", 20 * MS, 5 * MS}};
	pthread_t threads[2];

	stay_on_this_cpu();
	for (int i = 0; i < 2; i++) {
		sem_init(&helpers[i].request, 0, 0);
		pthread_create(&threads[i], NULL, serve, &helpers[i]);
	}
	/* So that it does not take the CPU from a thread that has woken it. */
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
	for (int round = 0; round < ROUNDS; round++) {
		ask(&helpers[0]);
		ask(&helpers[1]);
		pause_for(40 * MS);
	}
	for (int i = 0; i < 2; i++) {
		pthread_join(threads[i], NULL);
		printf("%s %lld\n", helpers[i].name, helpers[i].blocked);
	}
	printf("timer %lld\nrunnable %lld\n", ROUNDS * 40 * MS,
	       helpers[0].runnable + helpers[1].runnable);
}

NOINLINE static void alone(void)
{
	work(150 * MS);
}

NOINLINE static void *together(void *unused)
{
	work(150 * MS);
	return unused;
}

static void phases(void)
{
	pthread_t thread;
	cpu_set_t others;

	sched_getaffinity(0, sizeof(others), &others);
	stay_on_this_cpu();
	CPU_CLR(sched_getcpu(), &others);
	alone();
	pthread_create(&thread, NULL, together, NULL);
	/* A busy machine might run them in turns. With one CPU this fails, and does no harm. */
	pthread_setaffinity_np(thread, sizeof(others), &others);
	together(NULL);
	pthread_join(thread, NULL);
}

static void *return_ball(void *count)
{
	for (long i = 0; i < *(long *)count; i++) {
		sem_wait(&ball);
		sem_post(&answer);
	}
	return NULL;
}

static void rally(long count)
{
	pthread_t thread;

	stay_on_this_cpu();
	pthread_create(&thread, NULL, return_ball, &count);
	for (long i = 0; i < count; i++) {
		sem_post(&ball);
		sem_wait(&answer);
	}
	pthread_join(thread, NULL);
}

int main(int count, char **words)
{
	sem_init(&answer, 0, 0);
	sem_init(&ball, 0, 0);
	if (count == 2 && !strcmp(words[1], "waits"))
		waits();
	else if (count == 2 && !strcmp(words[1], "phases"))
		phases();
	else if (count == 3 && !strcmp(words[1], "rally"))
		rally(atol(words[2]));
	else
		return 2;
	return 0;
}
