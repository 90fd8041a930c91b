#include "batch/workers.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/blob.h"
#include "base/clock.h"
#include "base/lines.h"

#define LONGEST_PACKET (64 * KIB)
/* The first byte of each packet of an answer. */
#define MORE_FOLLOWS '>'
#define WILL_CONTINUE '+'
#define WILL_EXIT '-'

struct worker {
	pid_t pid; /* 0 if it is not running */
	int socket;
	size_t job;
	bool is_busy;
	double deadline;
	struct text answer; /* as much as has come */
};

/* Resident, less what is mapped from files: the kernel can take that back, and workers share it. */
static u64 own_memory(void)
{
	SCOPED(blob) struct blob statm;
	struct error ignored;
	u64 pages[3] = {0};

	blob_open("/proc/self/statm", &statm, &ignored);
	struct bytes rest = statm.bytes;

	for (size_t i = 0; i < COUNT_OF(pages); i++, rest = trim_left(rest))
		take_decimal(&rest, &pages[i]);
	return (pages[1] - pages[2]) * (u64)getpagesize();
}

static bool send_answer(int socket, struct bytes answer, char ending)
{
	SCOPED(text) struct text packet = {0};

	do {
		packet.count = 0;
		text_add_char(&packet,
		              (char)(answer.size < LONGEST_PACKET ? ending : MORE_FOLLOWS));
		text_add_bytes(&packet, bytes_slice(answer, 0, LONGEST_PACKET - 1));
		answer = bytes_from(answer, LONGEST_PACKET - 1);
		if (send(socket, packet.items, packet.count, MSG_NOSIGNAL) <= 0)
			return false;
	} while (answer.size);
	return true;
}

static _Noreturn void serve(const struct process_jobs *jobs, int socket)
{
	struct text answer = {0};
	size_t job;

	for (bool goes_on = true; goes_on && recv(socket, &job, sizeof(job), 0) == sizeof(job);) {
		answer.count = 0;
		goes_on = jobs->run(jobs->context, job, &answer) && own_memory() <= jobs->memory;
		goes_on &= send_answer(socket, text_bytes(&answer),
		                       goes_on ? WILL_CONTINUE : WILL_EXIT);
	}
	_exit(0);
}

static bool start(struct worker *worker, const struct process_jobs *jobs)
{
	pid_t parent = getpid();
	int sockets[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets))
		return false;
	pid_t pid = fork();

	if (pid == 0) {
		close(sockets[0]);
		/* A worker that outlived a killed run would disturb the next run. */
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
			_exit(1);
		serve(jobs, sockets[1]);
	}
	close(sockets[1]);
	if (pid < 0)
		close(sockets[0]);
	else
		*worker = (struct worker){.pid = pid, .socket = sockets[0]};
	return pid > 0;
}

/* Returns its wait status. */
static int stop(struct worker *worker)
{
	int status = 0;

	kill(worker->pid, SIGKILL);
	close(worker->socket);
	waitpid(worker->pid, &status, 0);
	text_release(&worker->answer);
	*worker = (struct worker){0};
	return status;
}

static void assign(struct worker *worker, const struct process_jobs *jobs, size_t job)
{
	if (!worker->pid && !start(worker, jobs)) {
		struct error failure;

		error_set(&failure, "%s", strerror(errno));
		jobs->finish(jobs->context, job, (struct bytes){0}, &failure);
		return;
	}
	/* If the worker is gone, its socket will say so. */
	send(worker->socket, &job, sizeof(job), MSG_NOSIGNAL);
	worker->job = job;
	worker->is_busy = true;
	worker->deadline = seconds_now() + jobs->timeout;
}

static void stop_overdue(struct worker *worker, const struct process_jobs *jobs)
{
	size_t job = worker->job;
	struct error failure;

	stop(worker);
	error_set(&failure, "%g", jobs->timeout);
	failure.advice = ADVICE_ABOUT_TIMEOUT;
	jobs->finish(jobs->context, job, (struct bytes){0}, &failure);
}

static void collect(struct worker *worker, const struct process_jobs *jobs, u8 *buffer)
{
	ssize_t size = recv(worker->socket, buffer, LONGEST_PACKET, 0);
	struct error failure = {0};
	size_t job = worker->job;

	text_add_bytes(&worker->answer,
	               bytes_from((struct bytes){buffer, (size_t)MAX(size, 0)}, 1));
	if (size > 0 && buffer[0] == MORE_FOLLOWS)
		return;
	SCOPED(text) struct text answer = worker->answer;

	worker->answer = (struct text){0};
	worker->is_busy = false;
	if (size <= 0) {
		answer.count = 0;
		int status = stop(worker);

		error_set(&failure, "its worker was lost: %s",
		          WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
		                              : "out of memory, or a file shrank");
	} else if (buffer[0] == WILL_EXIT) {
		stop(worker);
	}
	jobs->finish(jobs->context, job, text_bytes(&answer), &failure);
}

void run_in_processes(const struct process_jobs *jobs)
{
	SCOPED(memory) struct worker *workers = NEW_ARRAY(struct worker, jobs->workers);
	SCOPED(memory) struct pollfd *polls = NEW_ARRAY(struct pollfd, jobs->workers);
	SCOPED(memory) u8 *buffer = NEW_ARRAY(u8, LONGEST_PACKET);

	for (size_t next = 0, busy = 1; busy;) {
		double wait = 1000;

		busy = 0;
		for (unsigned i = 0; i < jobs->workers; i++) {
			while (!workers[i].is_busy && next < jobs->count)
				assign(&workers[i], jobs, next++);
			polls[i] = (struct pollfd){workers[i].is_busy ? workers[i].socket : -1,
			                           POLLIN, 0};
			if (workers[i].is_busy)
				wait = MIN(wait, workers[i].deadline - seconds_now());
			busy += workers[i].is_busy;
		}
		if (busy)
			poll(polls, jobs->workers, (int)(1000 * MAX(wait, 0)) + 1);
		for (unsigned i = 0; i < jobs->workers; i++) {
			if (!workers[i].is_busy)
				continue;
			if (polls[i].revents)
				collect(&workers[i], jobs, buffer);
			else if (seconds_now() > workers[i].deadline)
				stop_overdue(&workers[i], jobs);
		}
	}
	for (unsigned i = 0; i < jobs->workers; i++)
		if (workers[i].pid)
			stop(&workers[i]);
}
