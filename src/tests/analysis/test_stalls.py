"""What timeline finds among waits, and in the gaps between samples."""
from waiting import MS, Waiting, WaitingCase


def server(stalls=(), threads=(7,)):
    """For 3 s, 1 ms of work and 1 ms in poll; but 400 ms in lock_row at each of the stalls."""
    capture = Waiting()
    for tid in threads:
        ms = 0
        while ms < 3000:
            capture.run("main;serve", ms * MS, tid)
            place, length = ("main;lock_row", 400) if ms in stalls else ("main;poll", 1)
            capture.wait(place, ms * MS + 1, length * MS, tid)
            ms += 400 + 2 if ms in stalls else 2
    return capture


class Stalls(WaitingCase):
    def episodes(self, *words):
        return [(each["kind"], round(each["from"], 1), round(each["to"], 1), each["thread"], each["function"])
                for each in self.json("timeline", *words)["bursts"]]

    def test_a_stall_among_idle_threads(self):
        capture = server([1000], [8])
        capture.wait("main;join", 0, 3000 * MS)
        for tick in range(6):
            capture.wait("main;flush_log", tick * 500 * MS, 499 * MS, 9)
        self.coldflame("export", self.save("c.data", capture), "-o", "c.cfp")
        for path in "c.data", "c.cfp":
            for mode in "--off-cpu", "--wall":
                self.assertEqual(self.episodes(mode, path), [("stall", 1.0, 1.4, "writer", "lock_row")])
            self.assertEqual(self.episodes(path), [("stall", 1.0, 1.4, "writer", None)])
        report = self.json("timeline", "--off-cpu", "c.cfp")
        self.assertEqual([(round(w["to"] - w["from"], 3), w["tid"], w["site"], w["waker"]) for w in report["waits"][:8]],
                         [(3, 7, "join", None), *[(0.499, 9, "flush_log", None)] * 6, (0.4, 8, "lock_row", None)])
        self.assertAlmostEqual(sum(report["seconds"]), self.fold("--off-cpu", "c.data").total() / 1e9)
        self.assertLessEqual(max(report["seconds"]), 3.001 * report["step"])
        self.assertRegex(self.coldflame("timeline", "--wall", "c.data"),
                         r"-#{13,15}-(.|\n)*writer \(8\) waited 400 ms in lock_row")
        self.assertIn("waited 400 ms in lock_row", self.coldflame("timeline", "--wall", "c.data", "--format=svg"))
        self.assertEqual(self.episodes("--off-cpu", "--weight", "samples", "c.data"), [])

    def test_threads_that_stall_together_and_twice(self):
        self.save("c.data", server([500, 2002], [7, 8]))
        self.assertEqual([each[:3] for each in self.episodes("c.data")], [("stall", 0.5, 0.9), ("stall", 2.0, 2.4)])
        self.assertIn("like 1 more thread", self.coldflame("timeline", "--off-cpu", "c.data"))

    def test_a_stall_on_a_crowded_machine(self):
        capture = Waiting()
        for ms in [*range(0, 1000, 100), *range(1400, 2400, 100)]:
            capture.run("main;serve", ms * MS)
            capture.wait("main;serve", (ms + 10) * MS, 89 * MS, state=0)
            if ms == 900:
                capture.wait("main;lock_row", 1000 * MS, 399 * MS)
        self.save("c.data", capture)
        for mode in "--off-cpu", "--wall":
            self.assertEqual([each for each in self.episodes(mode, "c.data") if each[0] == "stall"],
                             [("stall", 1.0, 1.4, "app", "lock_row")])

    def test_routine_is_no_stall(self):
        capture = Waiting()
        for ms in range(0, 6000, 2):
            if ms % 500 < 300:
                capture.run("main;serve", ms * MS)
            elif ms % 500 == 300:
                capture.wait("main;poll", ms * MS, 199 * MS)
        for words in (self.save("c.data", capture),), ("c.data", "--wall"):
            self.assertNotIn("stall", [each[0] for each in self.episodes(*words)])
        self.assertEqual(self.episodes("--wall", self.save("c.data", server())), [])

    def test_a_burst_of_short_waits(self):
        capture = Waiting()
        for ms in range(0, 5000, 4):
            capture.wait("main;lock_row" if 2000 <= ms < 2400 else "main;poll", ms * MS, 3 * MS, 8)
        self.assertEqual(self.episodes("--off-cpu", self.save("c.data", capture)), [("burst", 2.0, 2.4, "writer", "lock_row")])
