/*
 * Runs a program's main() many times, each in a fork, which saves loading its libraries again. It
 * is linked with the program's own objects and --wrap=main.
 *
 *   usage: fork-server SECONDS
 *
 * A line of standard input asks for one run. Its fields are separated by tabs: the file to send
 * through a pipe, and then the arguments. The run's messages go to the file "stderr", and SIGALRM
 * ends it after SECONDS. Its wait status is the answer, as a line of standard output.
 */

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"

#define MOST_FIELDS 64
#define LARGEST_FILE (1024 * MIB)
#define MOST_MEMORY (2048 * MIB)

int program_main(int argc, char **argv) __asm__("__real_main");
int server_main(int argc, char **argv) __asm__("__wrap_main");

static void set_limit(unsigned resource, rlim_t most)
{
	if (setrlimit(resource, &(struct rlimit){most, most}))
		err(1, "setrlimit");
}

static void redirect(int fd, const char *path)
{
	int opened = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);

	if (opened < 0 || dup2(opened, fd) < 0)
		err(1, "%s", path);
	close(opened);
}

/* Stops early if the run has ended, or wants no more. */
static void send_file(const char *path, int pipe_end)
{
	FILE *file = fopen(path, "rb");
	char block[64 * KIB];
	size_t size;

	if (!file)
		err(1, "%s", path);
	do
		size = fread(block, 1, sizeof(block), file);
	while (size && write(pipe_end, block, size) == (ssize_t)size);
	fclose(file);
}

static int run(const char *piped, int argc, char **argv, unsigned seconds)
{
	int ends[2], status;

	if (pipe(ends))
		err(1, "pipe");
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (pid == 0) {
		dup2(ends[0], STDIN_FILENO);
		close(ends[0]);
		close(ends[1]);
		redirect(STDOUT_FILENO, "/dev/null");
		redirect(STDERR_FILENO, "stderr");
		signal(SIGPIPE, SIG_DFL);
		alarm(seconds);
		exit(program_main(argc, argv));
	}
	close(ends[0]);
	if (*piped)
		send_file(piped, ends[1]);
	close(ends[1]);
	if (waitpid(pid, &status, 0) != pid)
		err(1, "waitpid");
	return status;
}

int server_main(int argc, char **argv)
{
	char line[16 * KIB];

	if (argc != 2)
		errx(2, "usage: fork-server SECONDS");
	unsigned seconds = (unsigned)strtoul(argv[1], NULL, 10);

	signal(SIGPIPE, SIG_IGN);
	/* Clearing a huge page takes a good part of a short run. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	set_limit(RLIMIT_CORE, 0);
	set_limit(RLIMIT_FSIZE, LARGEST_FILE);
	/* A sanitizer reserves terabytes. */
	if (!HAS_SANITIZERS)
		set_limit(RLIMIT_DATA, MOST_MEMORY);
	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line, *words[MOST_FIELDS + 1] = {argv[0]};
		int count = 1;

		line[strcspn(line, "\n")] = '\0';
		const char *piped = strsep(&rest, "\t");

		while (rest && count < MOST_FIELDS)
			words[count++] = strsep(&rest, "\t");
		dprintf(STDOUT_FILENO, "%d\n", run(piped, count, words, seconds));
	}
	return 0;
}
