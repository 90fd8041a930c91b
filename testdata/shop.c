/*
 * A pretend web shop whose profile is known by construction. It uses no library, so its captures
 * resolve from its own binary alone. x86_64 only.
 *
 *   usage: shop ROUNDS [slow|burst|wait]
 *
 * Units of work in each round:
 *   main thread   serve > handle_request > parse_headers 10, render_page > draw_widget x6 24,
 *                                          query_database > scan_index 20 (in the inlined probe)
 *                                                         > sort_rows 6
 *   "log writer"  write_log > compress_block 15
 *   forked child  reindex 5
 * "slow" makes parse_headers 20. "burst" adds 600 units of collect_garbage halfway.
 * "wait" sleeps 2 ms in wait_for_disk after each round.
 */
#define FUNCTION __attribute__((noipa)) static
#define INLINED __attribute__((always_inline)) static inline
/* Keeps a frame, and keeps the last call from becoming a jump. */
#define KEEP() __asm__ volatile("" : : "r"(__builtin_frame_address(0)) : "memory")
#ifdef WITHOUT_FRAME_POINTERS
#undef KEEP
#define KEEP() __asm__ volatile("" : : : "memory")
#endif

enum { NANOSLEEP = 35, FORK = 57, WAIT4 = 61, PRCTL = 157, FUTEX = 202 };

static long rounds;
static char mode;
static volatile int writer_running = 1;
static char writer_stack[16384] __attribute__((aligned(16)));

int main(int count, char **words);
void write_log(void);
void start_writer(char *stack, volatile int *running);

INLINED long system_call(long number, long a, long b, long c)
{
	register long d __asm__("r10") = 0;

	__asm__ volatile("syscall"
	                 : "+a"(number)
	                 : "D"(a), "S"(b), "d"(c), "r"(d)
	                 : "rcx", "r11", "memory");
	return number;
}

/* A macro, so that the time is the caller's own. */
#define WORK(units)                                                                                \
	for (unsigned long x = 3, left = 40000UL * (units); left; left--)                          \
	__asm__ volatile("imul %0, %0\ninc %0" : "+r"(x))

INLINED void probe(void)
{
	WORK(20);
}

FUNCTION void parse_headers(void)
{
	WORK(mode == 's' ? 20 : 10);
	KEEP();
}
FUNCTION void scan_index(void)
{
	probe();
	KEEP();
}
FUNCTION void sort_rows(void)
{
	WORK(6);
	KEEP();
}
FUNCTION void compress_block(void)
{
	WORK(15);
	KEEP();
}
FUNCTION void reindex(void)
{
	WORK(5);
	KEEP();
}
FUNCTION void collect_garbage(void)
{
	WORK(600);
	KEEP();
}
FUNCTION void query_database(void)
{
	scan_index();
	sort_rows();
	KEEP();
}

/* NOLINTNEXTLINE(misc-no-recursion): the graph is to show a tower */
FUNCTION void draw_widget(int depth)
{
	WORK(4);
	if (depth > 1)
		draw_widget(depth - 1);
	KEEP();
}

FUNCTION void render_page(void)
{
	draw_widget(6);
	KEEP();
}
FUNCTION void handle_request(void)
{
	parse_headers();
	query_database();
	render_page();
	KEEP();
}

FUNCTION void wait_for_disk(void)
{
	long duration[] = {0, 2000000};

	system_call(NANOSLEEP, (long)duration, 0, 0);
	KEEP();
}

FUNCTION void serve(void)
{
	for (long round = 0; round < rounds; round++) {
		handle_request();
		if (mode == 'b' && round == rounds / 2)
			collect_garbage();
		if (mode == 'w')
			wait_for_disk();
	}
	KEEP();
}

void write_log(void)
{
	system_call(PRCTL, 15, (long)"log writer", 0);
	for (long round = 0; round < rounds; round++)
		compress_block();
	KEEP();
}

int main(int count, char **words)
{
	for (const char *digit = count > 1 ? words[1] : "1"; *digit; digit++)
		rounds = 10 * rounds + *digit - '0';
	if (count > 2)
		mode = words[2][0];
	if (mode != 'b' && system_call(FORK, 0, 0, 0) == 0) {
		for (long round = 0; round < rounds; round++)
			reindex();
		return 0;
	}
	if (mode != 'b')
		start_writer(writer_stack + sizeof(writer_stack), &writer_running);
	serve();
	while (mode != 'b' && writer_running)
		system_call(FUTEX, (long)&writer_running, 0, 1);
	system_call(WAIT4, -1, 0, 0);
	KEEP();
	return 0;
}

__asm__(".text\n.globl _start\n.type _start, @function\n_start:\n.cfi_startproc\n.cfi_undefined "
        "rip\n"
        "xor %ebp, %ebp\nmov (%rsp), %edi\nlea 8(%rsp), %rsi\ncall main\n"
        "mov %eax, %edi\nmov $231, %eax\nsyscall\n.cfi_endproc\n.size _start, . - _start\n"
        /* clone(VM | FS | FILES | SIGHAND | THREAD | CHILD_CLEARTID) */
        ".type start_writer, @function\nstart_writer:\n.cfi_startproc\n"
        "mov %rsi, %r10\nmov %rdi, %rsi\nmov $0x210f00, %edi\nmov $56, %eax\nsyscall\n"
        "test %eax, %eax\njz thread_start\nret\n.cfi_endproc\n.size start_writer, . - "
        "start_writer\n"
        ".type thread_start, @function\nthread_start:\n.cfi_startproc\n.cfi_undefined rip\n"
        "xor %ebp, %ebp\ncall write_log\nmov $60, %eax\nsyscall\n.cfi_endproc\n"
        ".size thread_start, . - thread_start\n");
