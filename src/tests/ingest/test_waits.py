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
        self.refuses("--switch-events", "fold", "--off-cpu", self.switches((0, 7, 1, 0, 1), (9, 7, 1, 0, 1)))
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
