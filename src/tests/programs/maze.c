/* Spends about equal time in each of the places that are hard to unwind from. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FUNCTION __attribute__((noinline)) static
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

FUNCTION void spin(void)
{
	for (unsigned long left = 60000000; left; left--)
		KEEP(left);
}

FUNCTION void on_signal(int number)
{
	spin();
	KEEP(number);
}

FUNCTION void via_signal(void)
{
	signal(SIGUSR1, on_signal);
	KEEP(raise(SIGUSR1));
}

FUNCTION void via_alloca(size_t size)
{
	char *room = memset(alloca(size), 1, size);

	spin();
	KEEP(room);
}

FUNCTION void via_realigned_stack(size_t size)
{
	char block[64] __attribute__((aligned(64)));

	KEEP(alloca(size));
	spin();
	KEEP(block);
}

FUNCTION void via_vdso(void)
{
	struct timespec now;

	for (int i = 0; i < 1000000; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

FUNCTION void via_plt(void)
{
	/* That variable makes every call go through the lazy-binding trampoline. */
	int calls = getenv("LD_BIND_NOT") ? 1000000 : 20000000;

	for (int i = 0; i < calls; i++)
		KEEP(labs(i));
}

__attribute__((noreturn)) FUNCTION void finish(void)
{
	spin();
	exit(0);
}

/* Its call is its last instruction. */
__attribute__((noreturn)) FUNCTION void via_last_call(void)
{
	finish();
}

int main(int count, char **words)
{
	KEEP(words);
	via_signal();
	via_alloca((size_t)count * 100);
	via_realigned_stack((size_t)count * 100);
	via_vdso();
	via_plt();
	via_last_call();
}
