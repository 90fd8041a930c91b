"""-e with a pattern, and --root event."""
from capture_writer import Capture, at, perf_map
from support import Case

READ, WRITE = "syscalls:sys_enter_read", "syscalls:sys_enter_write"


class SeveralEvents(Case):
    def setUp(self):
        super().setUp()
        capture = Capture().event().event(READ, 2, 1).event(WRITE, 2, 2).event("syscalls:sys_exit_read", 2, 3).process()
        for event, function, count in (0, 0, 2), (1, 0, 3), (2, 1, 5), (3, 0, 7):
            for _ in range(count):
                capture.sample(at(function), event=event)
        self.write("perf-7.map", perf_map("get", "put"))
        self.coldflame("export", self.write("perf.data", capture), "-o", "perf.cfp")

    def test_a_pattern_or_a_list_chooses_several(self):
        for path in "perf.data", "perf.cfp":
            for events in "syscalls:sys_enter_*", f"{WRITE},{READ}":
                self.assertEqual(self.fold(path, "-e", events, "--root", "event"), {f"{READ};get": 3, f"{WRITE};put": 5})
        self.assertEqual(self.fold("perf.data", "perf.cfp", "-e", "*enter*"), {"app;get": 6, "app;put": 10})
        self.assertEqual(self.json("top", "-e", "*enter*")["event"], "*enter*")

    def test_unlike_events_are_only_counted(self):
        self.refuses("cpu-clock and .* count different things.*--weight samples", "fold", "--root", "event")
        self.assertEqual(self.count("--root", "event", "--by", "thread"),
                         {"cpu-clock": 2, READ: 3, WRITE: 5, "syscalls:sys_exit_read": 7})

    def test_what_cannot_be_done_is_said(self):
        self.refuses("no samples of 'block:\\*'", "fold", "-e", "block:*")
        self.refuses("different fields", "fold", "-e", "*enter*", "--weight", "count")
        self.refuses("no event names", "fold", "--root", "event", self.write("a.folded", "a;b 1\n"))
