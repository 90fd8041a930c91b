"""Totals at the edges of time ranges and of the range of numbers."""
import json
import shlex

from capture_writer import Capture, at, perf_map
from support import Case


class Totals(Case):
    def test_ranges_that_meet_share_no_sample(self):
        self.write("perf-7.map", perf_map("main"))
        capture = Capture().event().process()
        for second in range(1, 12):
            capture.sample(at(0), time=second * 10**9)
        self.write("c.data", capture)
        for ranges in (",5", "5,"), ("0%,50%", "50%,100%"), (",@6", "@6,"):
            self.assertEqual([self.fold("c.data", "--time", part)["app;main"] for part in ranges], [5, 6])
        self.assertEqual(self.fold("c.data", "--time", "@3,@3"), {"app;main": 1})

    def test_weights_that_overflow_are_refused(self):
        self.write("perf-7.map", perf_map("main", "work"))
        capture = Capture().event().process()
        for i in range(2):
            capture.sample(at(i), period=2**62)
        self.write("half.data", capture)
        for command in "fold", "top", "svg", "export":
            self.refuses("64 bits", command, "-q", "half.data", "half.data")
        self.assertEqual(sum(self.count("half.data", "half.data").values()), 4)

    def test_a_scale_beyond_all_reason_gives_valid_json(self):
        self.write("a.folded", "app;a 300\napp;b 200\n")
        for scale in "1e9:1", "1:1e9":
            text = self.coldflame("diff", "--json", "--scale", scale, "a.folded", "a.folded")
            self.assertGreater(json.loads(text, parse_constant=self.fail)["scale_factor"], 0)

    def test_a_burst_of_a_function_that_is_named_like_its_thread(self):
        self.write("perf-7.map", perf_map("main", "compact", "a", "b", "c"))
        capture = Capture().event().process(name="compact")
        for i in range(3000):
            capture.sample(at(1 if 1000 <= i <= 1400 else 2 + i % 3, 0), time=10**9 + i * 10**6)
        burst, = self.json("timeline", self.write("c.data", capture))["bursts"]
        self.assertEqual((burst["function"], burst["samples"]), ("compact", 401))
        words = shlex.split(burst["command"])
        self.assertEqual(self.fold("c.data", "--time", words[words.index("--time") + 1]), {"compact;main;compact": 401})
