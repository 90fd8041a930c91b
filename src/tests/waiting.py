"""Captures of threads that wait at known places, as perf record -a -g -e cpu-clock -e sched:sched_switch has them."""
import capture_writer as cw
from support import Case

SECOND, MS = 10**9, 10**6
USER = "main lock_row next_job flush_log join serve poll wrapper renamed futex_wait".split()
KERNEL = "_text do_syscall_64 futex_wait schedule __schedule kthread worker_thread _etext".split()
FUTEX = "do_syscall_64;futex_wait;schedule;__schedule"


class Waiting(cw.Capture):
    """Stacks are names, root first, or user addresses, leaf first. Threads are 7 (app), 8 (writer) and 9 (logger)."""

    def __init__(self):
        super().__init__()
        self.event().event("sched:sched_switch", 2, 33, cw.USUAL | cw.RAW).process()
        self.tracepoint(33, [("pid_t prev_pid", 8, 4, 1), ("long prev_state", 12, 8, 1), ("pid_t next_pid", 20, 4, 1)])
        self.kernel()
        self.comm(7, "writer", 8)
        self.comm(7, "logger", 9)

    def add_stack(self, user, kernel, time, **rest):
        if isinstance(user, str):
            user = cw.at(*(USER.index(name) for name in reversed(user.split(";")) if name))
        self.sample(user, [cw.TEXT + 0x100 * KERNEL.index(name) + 0x10 for name in reversed(kernel.split(";")) if name],
                    time=SECOND + time, **rest)

    def run(self, stack, time, tid=7, kernel=""):
        self.add_stack(stack, kernel, time, tid=tid, period=MS)

    def wait(self, stack, start, length, tid=7, kernel=FUTEX, state=1):
        self.add_stack(stack, kernel, start, tid=tid, event=1, tail=self.raw(self.pack("8xiqi", tid, state, 0)))
        self.add_stack("", "__schedule", start + length, pid=0, event=1, tail=self.raw(self.pack("8xiqi", 0, 0, tid)))


class WaitingCase(Case):
    def save(self, name, capture):
        self.write("perf-7.map", cw.perf_map(*USER))
        self.write("kallsyms", "".join(f"{cw.TEXT + 0x100 * i:x} T {each}\n" for i, each in enumerate(KERNEL)))
        return self.write(name, capture)
