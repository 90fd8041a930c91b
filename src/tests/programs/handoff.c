/* One thread computes and then lets the other go on, which has been waiting for that. */
#include <pthread.h>
#include <semaphore.h>

#define ROUNDS 5

static sem_t ready;

__attribute__((noinline)) static void compute(void)
{
	for (volatile int i = 0; i < 8000000; i++)
		continue;
}

static void *produce(void *unused)
{
	for (int i = 0; i < ROUNDS; i++) {
		compute();
		sem_post(&ready);
	}
	return unused;
}

int main(void)
{
	pthread_t producer;

	sem_init(&ready, 0, 0);
	if (pthread_create(&producer, NULL, produce, NULL))
		return 1;
	for (int i = 0; i < ROUNDS; i++)
		sem_wait(&ready);
	return pthread_join(producer, NULL);
}
