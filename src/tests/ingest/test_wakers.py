"""--wakers and --latency, on captures whose times are known to the nanosecond."""
import capture_writer as cw
from capture_writer import Capture, at
from named_functions import SECOND, Named

SWITCH, SWITCH_CPU_WIDE, SWITCH_OUT, EXIT = 14, 15, 1 << 13, 4
HARD_INTERRUPT, SOFT_INTERRUPT = 0x08, 0x10
COMMON_FIELDS = [("unsigned char common_flags", 2, 1, 0), ("int common_pid", 4, 4, 1)]
KERNEL = ["_text", "try_to_wake_up", "hrtimer_wakeup", "disk_done", "asm_sysvec_call", "read", "sched_ttwu_pending",
          "__local_bh_enable_ip", "_etext"]


def kernel(*names):
    return [cw.TEXT + 0x100 * KERNEL.index(name) + 0x10 for name in names]


def switch(capture, time, tid, misc=0, pid=7, kind=SWITCH):
    capture.sideband(kind, bytes(8 * (kind == SWITCH_CPU_WIDE)), pid, tid, misc=misc, time=SECOND + time)


class Wakers(Named):
    def setUp(self):
        super().setUp()
        self.write("kallsyms", "".join(f"{cw.TEXT + 0x100 * i:x} T {name}\n" for i, name in enumerate(KERNEL)))

    def start(self, wakeup="sched:sched_waking", namespace=0):
        """In the tracepoints' fields, ids are greater by `namespace`."""
        self.namespace = namespace
        capture = self.capture = Capture().event("sched:sched_switch", 2, 33, cw.USUAL | cw.RAW, [cw.CONTEXT_SWITCH])
        capture.event(wakeup, 2, 34, cw.USUAL | cw.RAW).process().kernel()
        capture.tracepoint(33, [*COMMON_FIELDS, ("long prev_state", 8, 8, 1)])
        capture.tracepoint(34, [*COMMON_FIELDS, ("pid_t pid", 8, 4, 1)])
        capture.fork(7, 7, 8)
        capture.comm(7, "helper", 8)

    def wait(self, start, end, *wakeups, state=1):
        """Of thread 7. A wake-up is a time, the flags, and the kernel's frames above try_to_wake_up."""
        capture = self.capture
        capture.sample(at(1, 0), time=SECOND + start, tail=capture.raw(capture.pack("4xiq", 7 + self.namespace, state)))
        switch(capture, start, 7, SWITCH_OUT)
        for time, flags, *frames in wakeups:
            capture.sample(at(2, 0), kernel("try_to_wake_up", *frames), tid=8, event=1, time=SECOND + time,
                           tail=capture.raw(capture.pack("2xBxii", flags, 8 + self.namespace, 7 + self.namespace)))
        switch(capture, end, 7)

    def every_kind(self, **options):
        self.start(**options)
        self.wait(0, 100, (70, 0), (80, 0, "read"))
        self.wait(200, 300, (250, HARD_INTERRUPT, "hrtimer_wakeup", "asm_sysvec_call", "read"))
        self.wait(400, 500, (490, SOFT_INTERRUPT, "disk_done", "asm_sysvec_call", "read"))
        self.wait(600, 700, (620, SOFT_INTERRUPT, "__local_bh_enable_ip"))
        self.wait(800, 900)
        self.wait(1000, 1100, (1050, 0), state=0)
        return ["--kallsyms", "kallsyms", self.write("c.data", self.capture)]

    BY_THREAD = "app;main;a;[sleeping];[woken by thread];helper;main;b;try_to_wake_up"
    EXPECTED = {BY_THREAD: 70,
                "app;main;a;[sleeping];[woken by timer];asm_sysvec_call;hrtimer_wakeup;try_to_wake_up": 50,
                "app;main;a;[sleeping];[woken by interrupt];asm_sysvec_call;disk_done;try_to_wake_up": 90,
                "app;main;a;[sleeping];[woken by softirq];helper;main;b;__local_bh_enable_ip;try_to_wake_up": 20,
                "app;main;a;[sleeping];[waker unknown]": 100,
                "app;main;a;[runnable]": 30 + 50 + 10 + 80,
                "app;main;a;[preempted]": 100}

    def test_every_kind_of_waker(self):
        for options in {}, {"namespace": 5000}, {"wakeup": "sched:sched_wakeup"}:
            self.assertEqual(self.fold("--wakers", *self.every_kind(**options)), self.EXPECTED)

    def test_a_wakeup_that_was_passed_to_another_cpu_names_no_waker(self):
        self.start("sched:sched_wakeup")
        self.wait(0, 100, (70, 0, "sched_ttwu_pending"))
        self.assertEqual(self.fold("--wakers", "--kallsyms", "kallsyms", self.write("c.data", self.capture)),
                         {"app;main;a;[sleeping];[waker unknown]": 70, "app;main;a;[runnable]": 30})

    def test_filters_and_stored_profiles(self):
        capture = self.every_kind()
        self.coldflame("export", *capture, "-o", "c.cfp")
        cut = {self.BY_THREAD: 10, "app;main;a;[runnable]": 20}
        for words in capture, ["c.cfp"]:
            self.assertEqual(self.fold("--wakers", "--comms", "app", *words), self.EXPECTED)
            self.assertEqual(self.fold("--wakers", "--time", "60ns,90ns", *words), cut)
            self.assertEqual(self.fold("--wakers", "--focus", "^helper$", *words).total(), 70 + 20)
            self.assertEqual(self.count("--off-cpu", *words), {"app;main;a;[sleeping]": 5, "app;main;a;[preempted]": 1})
        self.coldflame("export", "c.cfp", "--time", "0ns,90ns", "--comms", "app", "-o", "excerpt.cfp")
        self.assertEqual(self.fold("--wakers", "excerpt.cfp"), {**cut, self.BY_THREAD: 70})
        self.assertEqual(self.fold("--off-cpu", "excerpt.cfp").total(), 90)
        self.assertEqual(self.fold("--wakers", "c.cfp", *capture).total(), 1200)

    def test_a_waker_stays_with_its_wait_among_workers(self):
        self.start()
        self.wait(0, 5)
        for time in range(10, 50_010, 10):
            self.wait(time, time + 5, (time + 3, 0))
        for jobs in 1, 4:
            stacks = self.fold("--wakers", "--jobs", jobs, "--kallsyms", "kallsyms", self.write("c.data", self.capture))
            self.assertEqual((stacks[self.BY_THREAD], stacks.total()), (15_000, 25_005))

    def test_a_missing_file_of_a_waker_is_warned_of_if_its_frames_are_shown(self):
        for flags, is_shown in (0, True), (HARD_INTERRUPT, False):
            self.start()
            capture = self.capture
            capture.mmap(7, 0x7000_0000, 0x1000, "/gone/waker.so")
            capture.sample(at(1, 0), time=SECOND, tail=capture.raw(capture.pack("4xiq", 7, 1)))
            switch(capture, 0, 7, SWITCH_OUT)
            capture.sample([0x7000_0010, *at(0)], kernel("try_to_wake_up"), tid=8, event=1, time=SECOND + 50,
                           tail=capture.raw(capture.pack("2xBxii", flags, 8, 7)))
            switch(capture, 100, 7)
            words = ["--kallsyms", "kallsyms", self.write("c.data", capture)]
            self.coldflame("export", *words, "-o", "c.cfp")
            for given in words, ["c.cfp"]:
                self.fold("--wakers", *given)
                self.assertEqual("waker.so" in self.stderr, is_shown, self.stderr)
            self.fold("--off-cpu", *words)
            self.assertNotIn("waker.so", self.stderr)

    def test_diff_and_batch(self):
        words = self.every_kind()
        self.coldflame("batch", "--wakers", "--format", "folded", "--out-dir", "out", *words)
        self.assertEqual(self.fold("out/c.data.folded"), self.EXPECTED)
        self.assertIn(f"{self.BY_THREAD} 70 70\n", self.coldflame("diff", "--wakers", "--format", "folded", *words, "c.data"))

    def test_without_wakeups(self):
        self.start("sched:other")
        self.wait(0, 100)
        self.refuses("sched_waking", "fold", "--wakers", self.write("c.data", self.capture))
        self.refuses("has no latency", "fold", "--latency", "c.data")


class Latency(Named):
    def phases(self, kind=SWITCH, period=3001):
        """Function a runs alone, b beside a thread and then beside another process too, and c after both have gone."""
        capture = Capture().event(flags=[cw.CONTEXT_SWITCH]).process()
        capture.fork(7, 7, 8)
        capture.fork(7, 9)
        capture.sample(at(1), period=period, time=SECOND)
        switch(capture, 10, 8, kind=kind)
        capture.sample(at(2), period=period, time=SECOND + 20)
        capture.sample(at(2), period=period, time=SECOND + 21)
        switch(capture, 30, 9, pid=9, kind=kind)
        capture.sample(at(2), period=period, time=SECOND + 40)
        switch(capture, 50, 8, SWITCH_OUT, kind=kind)
        capture.fork(7, 9, kind=EXIT)
        capture.sample(at(3), period=period, time=SECOND + 2000)
        return self.write("c.data", capture)

    def test_each_sample_is_divided_by_the_running_threads(self):
        self.coldflame("export", self.phases(), "-o", "c.cfp")
        for path in "c.data", "c.cfp":
            self.assertEqual(self.fold("--latency", path), {"app;a": 3001, "app;b": 1500 + 1500 + 1000, "app;c": 3001})
            self.assertEqual(self.fold("--latency", "--tids", 7, "--time", "21ns,45ns", path), {"app;b": 2500})
            self.assertEqual(self.fold(path).total(), 5 * 3001)

    def test_on_the_whole_machine_each_process_is_a_program(self):
        self.assertEqual(self.fold("--latency", self.phases(SWITCH_CPU_WIDE))["app;b"], 3 * 1500)

    def test_diff_and_batch(self):
        self.coldflame("batch", "--latency", "--format", "folded", "--out-dir", "out", self.phases())
        self.assertEqual(self.fold("out/c.data.folded")["app;b"], 4000)
        self.assertIn("app;b 4000 4000\n", self.coldflame("diff", "--latency", "--format", "folded", "c.data", "c.data"))

    def test_the_margin_is_that_of_the_few_serial_samples(self):
        capture = Capture().event(flags=[cw.CONTEXT_SWITCH]).process()
        for i in range(100):
            capture.sample(at(1), period=32000, time=SECOND + i)
        for tid in range(8, 39):
            switch(capture, 200, tid)
        for i in range(3200):
            capture.sample(at(2), period=32000, time=SECOND + 300 + i)
        row = self.json("top", "--latency", self.write("c.data", capture))["functions"][0]
        self.assertEqual(row["self"], 0.5)
        # The standard error of a / (a + b), for independent counts.
        self.assertAlmostEqual(row["margin"], 1.96 * 0.25 * (1 / 100 + 1 / 3200) ** 0.5, delta=0.002)

    def test_timeline_finds_a_gap(self):
        capture = Capture().event(flags=[cw.CONTEXT_SWITCH]).process()
        switch(capture, 0, 7)
        for ms in [*range(0, 1001, 5), *range(1400, 2400, 5)]:
            capture.sample(at(1), period=5 * 10**6, time=SECOND + ms * 10**6)
        stall, = self.json("timeline", "--latency", self.write("c.data", capture))["bursts"]
        self.assertEqual((stall["kind"], stall["from"], stall["to"]), ("stall", 1.0, 1.4))
        self.assertIn("count samples", self.stderr)

    def test_what_cannot_be_divided(self):
        self.refuses("weigh too little", "fold", "--latency", self.phases(period=1))
        self.refuses("excludes", "fold", "--latency", "--weight", "samples", "c.data", status=2)
        capture = Capture().event().process()
        capture.sample(at(0))
        self.refuses("see coldflame-recording", "fold", "--latency", self.write("c.data", capture))
        self.refuses("--switch-events", "fold", "--latency", self.write("c.data", capture))
