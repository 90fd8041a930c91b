"""--wakers against the times that a program measures, and --latency against perf."""
import os
import re
import subprocess

from recording import PROGRAMS, Live
from support import share

SLEEPS = 15  # of the main thread: five rounds of two answers and a timer


def has_every_event(script):
    """Whether each time that the main thread left the CPU it came back, and each sleep had its wake-up."""
    main = re.search(r"prev_comm=handoffs prev_pid=(\d+) \S+ prev_state=[ZX]", script)
    if not main:
        return False
    letters = {rf"prev_pid={main[1]} \S+ prev_state=R": "P", rf"prev_pid={main[1]} \S+ prev_state=[SD]": "S",
               rf" pid={main[1]} ": "W", rf"next_pid={main[1]} ": "R"}
    events = "".join(letter for line in script.splitlines() for pattern, letter in letters.items() if re.search(pattern, line))
    # The capture may begin within a wait, and a thread may be woken before it has left the CPU.
    return bool(re.fullmatch(r"W?R?(PR|SWR|W)*", events)) and events.count("SWR") >= SLEEPS


class Handoffs(Live):
    def setUp(self):
        super().setUp()
        self.shell(f"gcc -O1 -pthread -fno-omit-frame-pointer {PROGRAMS}/handoffs.c -o handoffs")

    def record_every_event(self):
        """Returns what the program printed. Some kernels drop an event now and then, and write no lost record for it."""
        record = "perf record -q --no-bpf-event -a -g -e sched:sched_switch -e sched:sched_waking -o perf.data --".split()
        if subprocess.run([*record, "true"], env=self.env, capture_output=True).returncode:
            self.skipTest("perf cannot record the scheduler here")
        for _ in range(10):
            printed = self.shell(f"{' '.join(record)} ./handoffs waits")
            if has_every_event(self.shell("perf script -G -F trace")):
                return printed
        self.skipTest("by perf script, this kernel dropped scheduler events from ten captures in a row")

    def test_each_waker_gets_its_time(self):
        measured = {name: int(time) for name, time in map(str.split, self.record_every_event().splitlines())}
        stacks = self.fold("--wakers", "--comms", "handoffs", "perf.data")

        def time_of(pattern):
            return share(stacks, pattern) * stacks.total()

        # The program cannot tell when a busy machine preempted it.
        preempted = time_of(r"\[preempted\]")
        shown = {"slow": time_of(r"by thread\];slow;.*wake"), "busy": time_of(r"by thread\];busy;.*wake"),
                 "timer": time_of(r"nanosleep.*by timer"), "runnable": time_of(r"futex.*\[runnable\]")}
        for name in measured:
            self.assertAlmostEqual(shown[name], measured[name], delta=0.03 * max(measured[name], 100e6) + preempted, msg=name)

    def test_latency_equals_perfs(self):
        perf = os.environ.get("NEW_PERF", "perf")
        if "--latency" not in self.shell(f"{perf} report -h 2>&1 || true"):
            self.skipTest("needs a perf with report --latency, on PATH or as NEW_PERF")
        self.record("./handoffs phases", "--switch-events")
        report = self.shell(f"{perf} report --latency --stdio -s symbol")
        stacks = self.fold("--latency", "perf.data")
        for function in "alone", "together":
            expected = float(re.search(rf"^ *([\d.]+)%.* {function}\b", report, re.M)[1])
            self.assertAlmostEqual(100 * share(stacks, f";{function}$"), expected, delta=0.5)
