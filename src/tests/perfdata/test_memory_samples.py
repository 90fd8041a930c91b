"""The samples of perf mem record. The numbers follow perf_event.h."""
from capture_writer import USUAL, Capture, at, perf_map
from support import Case

WEIGHT, DATA_SRC, WEIGHT_STRUCT = 1 << 14, 1 << 15, 1 << 24
LOAD, STORE, HIT, MISS, L1, L3, REMOTE = 2, 4, 2 << 5, 4 << 5, 8 << 5, 0x40 << 5, 1 << 37
NUMBERED_L2, NUMBERED_RAM, NO_NUMBER = 2 << 33, 13 << 33, 15 << 33


class MemorySamples(Case):
    def record(self, order="<"):
        capture = Capture(order).event("cpu/mem-loads,ldlat=30/P", 4, 1, USUAL | WEIGHT_STRUCT | DATA_SRC)
        capture.event("cpu/mem-stores/P", 4, 2, USUAL | WEIGHT_STRUCT | DATA_SRC).process()
        for event, latency, source in [(0, 40, LOAD | HIT | NUMBERED_L2), (0, 50, LOAD | HIT | NUMBERED_L2),
                                       (0, 300, LOAD | HIT | NUMBERED_RAM | REMOTE), (0, 70, LOAD | HIT | L3 | NO_NUMBER),
                                       (0, 9, LOAD | NO_NUMBER), (1, 5, STORE | MISS | L1)]:
            capture.sample(at(0), event=event, period=1000, tail=capture.words([latency | 7 << 32, source]))
        self.write("perf-7.map", perf_map("walk"))
        self.coldflame("export", self.write("perf.data", capture), "-o", "perf.cfp")
        return ["perf.data", "perf.cfp"]

    def test_latency_by_level(self):
        for order in "<>":
            for path in self.record(order):
                self.assertEqual(self.fold(path, "--weight", "latency", "--field", "level"),
                                 {"app;walk;level=L2": 90, "app;walk;level=remote RAM": 300, "app;walk;level=L3": 70,
                                  "app;walk;level=unknown": 9})

    def test_neighbours_that_differ_only_in_their_level_stay_apart(self):
        capture = Capture().event("cpu/mem-loads/P", 4, 1, USUAL | DATA_SRC).process()
        for level in [NUMBERED_L2] * 3 + [L3 | NO_NUMBER] * 4 + [NUMBERED_L2] * 2:
            capture.sample(at(0), tail=capture.words([LOAD | HIT | level]))
        self.write("perf-7.map", perf_map("walk"))
        self.assertEqual(self.fold(self.write("perf.data", capture), "--field", "level"),
                         {"app;walk;level=L2": 5, "app;walk;level=L3": 4})

    def test_loads_and_stores_together(self):
        for path in self.record():
            self.assertEqual(self.fold(path, "-e", "mem-*", "--weight", "instruction_latency", "--field", "operation"),
                             {"app;walk;operation=load": 35, "app;walk;operation=store": 7})
            self.assertEqual(self.fold(path, "-e", "mem-*", "--where", 'level ~ "*miss" || latency > 100'), {"app;walk": 2000})

    def test_only_what_was_recorded_is_a_field(self):
        capture = Capture().event("ibs_op//", 11, 0, USUAL | WEIGHT).process()
        capture.sample(at(0), tail=capture.words([1 << 33]))
        self.write("perf.data", capture)
        self.assertEqual(sum(self.fold("--weight", "latency").values()), 1 << 33)
        self.refuses("no field 'level'; it has latency", "fold", "--field", "level")
