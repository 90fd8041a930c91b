"""Time off the CPU."""
import capture_writer as cw
from capture_writer import Capture, at
from named_functions import SECOND, Named
from support import SHOP, TESTDATA, share


class Waits(Named):
    FIELDS = [("pid_t prev_pid", 8, 4, 1), ("long prev_state", 12, 8, 1), ("pid_t next_pid", 20, 4, 1)]

    def switches(self, *rows):
        capture = Capture().event("sched:sched_switch", 2, 33, cw.USUAL | cw.RAW).process()
        capture.tracepoint(33, self.FIELDS)
        for time, leaving, state, coming, function in rows:
            capture.sample(at(function), pid=leaving, time=SECOND + time,
                           tail=capture.raw(capture.pack("8xiqi", leaving, state, coming)))
        return self.write("c.data", capture)

    def test_system_wide_switches(self):
        self.switches((0, 7, 1, 0, 1), (100, 0, 0, 7, 0), (150, 7, 2, 0, 2), (170, 0, 0, 7, 0), (200, 7, 256, 0, 3),
                      (205, 0, 0, 7, 0), (300, 7, 1, 0, 1))
        self.assertEqual(self.fold("--off-cpu", "c.data"),
                         {"app;a;[sleeping]": 100, "app;b;[uninterruptible]": 20, "app;c;[preempted]": 5})
        self.assertIn("1 wait that had not ended", self.stderr)
        self.assertEqual(self.fold("--off-cpu", "c.data", "--time", "90ns,160ns").total(), 20)

    def test_counts_are_never_passed_off_as_time(self):
        self.switches((0, 7, 1, 0, 1), (9, 7, 1, 0, 1))
        self.refuses("not their ends.*; record with --switch-events as well", "fold", "--off-cpu", "c.data")
        self.refuses("record with", "fold", "--off-cpu", TESTDATA / "fp.data")
        self.refuses("-e cpu-clock", "fold", "--wall", "c.data")

    def test_recorded_waits(self):
        # By construction: 50 sleeps of 2 ms, each a little longer than asked.
        waits = self.fold("--off-cpu", *SHOP, TESTDATA / "wait.data.xz")
        self.assertTrue(100e6 <= share(waits, r"wait_for_disk;\[blocked\]") * waits.total() <= 130e6)
        self.assertEqual(self.fold("--wall", *SHOP, TESTDATA / "wait.data.xz"),
                         waits + self.fold(*SHOP, TESTDATA / "wait.data.xz"))
        self.assertIn("mostly off it", self.coldflame("svg", "--wall", *SHOP, TESTDATA / "wait.data.xz"))

    def test_perfs_own_event_in_both_layouts(self):
        old = Capture().event("offcpu-time", config=10).process()
        old.sample(at(1, 0), period=500, time=0xffffffff00000000)
        new = Capture().event("offcpu-time", config=10, fields=cw.USUAL & ~cw.CALLCHAIN | cw.RAW).process()
        new.sample(pid=0, tail=new.raw(new.pack("II", 7, 7) + new.words([500, 3, cw.USER, *at(1, 0), 0])))
        for capture in old, new:
            self.assertEqual(self.fold("--off-cpu", self.write("c.data", capture)), {"app;main;a;[blocked]": 500})

    def test_a_sample_of_the_switches_is_refused(self):
        by_frequency = Capture().event("sched:sched_switch", 2, 33, flags=[cw.FREQ, cw.CONTEXT_SWITCH])
        by_period = Capture().event("sched:sched_switch", 2, 33, flags=[cw.CONTEXT_SWITCH], period=100)
        for capture in by_frequency, by_period:
            capture.event().process().sample(at(1))
            self.coldflame("export", self.write("c.data", capture), "-o", "c.cfp")
            for words in ("--off-cpu", "c.data"), ("--wall", "c.data"), ("--off-cpu", "c.cfp"):
                self.refuses("without -F and -c.*cpu-clock/freq=99/", "fold", *words)

    def test_all_of_the_time_includes_a_wait_after_the_last_sample(self):
        capture = Capture().event("context-switches", config=3, flags=[cw.CONTEXT_SWITCH]).process()
        capture.sample(at(1), time=SECOND)
        capture.sideband(14, b"", 7, misc=0, time=3 * SECOND)
        self.assertEqual(self.fold("--off-cpu", "--time", "0%,100%", self.write("c.data", capture)).total(), 2 * SECOND)


class PerfsOwnWaits(Named):
    """perf record --off-cpu writes a long wait when it ends, and the short ones as totals after all else."""
    TOTAL = 0xffffffff00000000

    def setUp(self):
        super().setUp()
        self.capture = Capture().event("offcpu-time", config=10, fields=cw.USUAL & ~cw.CALLCHAIN | cw.RAW).process()

    def waited(self, stack, length, time, cpu=0):
        capture = self.capture
        nested = capture.pack("II", 7, 7) + capture.words([length, len(stack) + 1, cw.USER, *at(*stack), 0])
        capture.sample(time=time, cpu=cpu, tail=capture.raw(nested))

    def inputs(self):
        self.coldflame("export", self.write("c.data", self.capture), "-o", "c.cfp")
        return "c.data", "c.cfp"

    def test_a_wait_lies_before_its_sample(self):
        self.waited([1], 3 * SECOND, 5 * SECOND)
        self.waited([2], SECOND, 9 * SECOND)
        for path in self.inputs():
            self.assertEqual(self.fold("--off-cpu", "--time", "@2.5,@8.25", path),
                             {"app;a;[blocked]": 2.5 * SECOND, "app;b;[blocked]": 0.25 * SECOND})
            self.assertEqual(self.fold("--off-cpu", "--time", "0%,100%", path).total(), 4 * SECOND)

    def test_totals_have_no_time_and_no_cpu(self):
        self.waited([1], 4 * SECOND, 5 * SECOND, cpu=3)
        self.waited([2], 700, self.TOTAL)
        for path in self.inputs():
            self.assertEqual(self.fold("--off-cpu", "--root", "cpu", path),
                             {"cpu3;a;[blocked]": 4 * SECOND, "[unknown];b;[blocked]": 700})
            self.assertNotIn("short waits", self.stderr)
            for words in ("fold", "--time", "1,2"), ("fold", "--cpus", "0-3"), ("timeline",), ("export", "--time=1,2", "-od.cfp"):
                self.coldflame(*words, "--off-cpu", path)
                self.assertIn("leaves out the short waits", self.stderr)
            self.assertNotIn(";b;", self.coldflame("diff", "--off-cpu", "--time", "1,2", "--format", "folded", path))

    def test_32_frames_are_the_limit(self):
        self.waited([1] * 32, 7, self.TOTAL)
        self.waited([2] * 31, 3, self.TOTAL + 1)
        for path in self.inputs():
            cut = {stack.split(";")[1]: weight for stack, weight in self.fold("--off-cpu", path).items()}
            self.assertEqual(cut, {"[truncated]": 7, "b": 3})

    def test_totals_of_a_process_that_exited_long_before(self):
        self.capture.fork(1, 7, kind=4)
        for pid in range(100, 2200):
            self.capture.fork(1, pid)
            self.capture.fork(1, pid, kind=4)
        self.waited([1, 0], 5, self.TOTAL)
        self.assertEqual(self.fold("--off-cpu", self.write("c.data", self.capture)), {"app;main;a;[blocked]": 5})
