"""The bursts that timeline finds."""
import html
import re

from capture_writer import Capture, at
from named_functions import SECOND, Named
from support import COLDFLAME, SHOP, TESTDATA, TESTS, read


class Timeline(Named):
    def test_a_recorded_burst(self):
        text = read(TESTDATA / "burst.script.xz").decode()
        start = float(re.search(r"([\d.]+):", text)[1])
        times = [float(time) - start for time in re.findall(r"([\d.]+):.*\n\t.* collect_garbage", text)]
        (burst,) = self.json("timeline", *SHOP, TESTDATA / "burst.data.xz")["bursts"]
        self.assertEqual(burst["function"], "collect_garbage")
        self.assertAlmostEqual(burst["from"], times[0], delta=0.003)
        self.assertAlmostEqual(burst["to"], times[-1], delta=0.003)
        isolated = self.shell(burst["command"].replace("coldflame svg", f"{COLDFLAME} top --json"))
        self.assertRegex(isolated, r'"name": "collect_garbage",\s*"module": "shop",\s*"self": (1\.0|0\.9)')
        self.assertIn("collect_garbage is in", self.coldflame("timeline", *SHOP, TESTDATA / "burst.data.xz", "--format=svg"))

    def test_a_burst_of_rate_alone_and_none_at_all(self):
        for extra, expected in (0, []), (9, [(4, 4.5, "a")]):
            capture = Capture().event().process()
            for tick in range(1000):
                for part in range(1 + extra * (400 <= tick < 450)):
                    capture.sample(at(1, 0), time=SECOND + tick * 10**7 + part * 10**6)
            bursts = self.json("timeline", self.write("c.data", capture))["bursts"]
            self.assertEqual([(round(b["from"], 1), round(b["to"], 1), b["function"]) for b in bursts], expected)

    def test_bursts_come_in_order_and_are_marked(self):
        capture = Capture().event().process()
        for tick in range(2000):
            capture.sample(at(2 if 400 <= tick < 500 else 3 if 1200 <= tick < 1400 else 1, 0), time=SECOND + tick * 10**7)
        bursts = self.json("timeline", self.write("c.data", capture))["bursts"]
        self.assertEqual([(round(b["from"], 1), round(b["to"], 1), b["function"]) for b in bursts], [(4, 5, "b"), (12, 14, "c")])
        self.assertRegex(self.coldflame("timeline", "c.data"), r"\n-{20}\^{5}-{35}\^{10}-{30}\n")

    def test_the_manuals_walk_through(self):
        page = (TESTS.parent.parent / "man/coldflame-incident.7").read_text().replace("\\-", "-")
        self.shell(f"xz -dc {TESTDATA}/burst.data.xz >incident.data; cp -r {TESTDATA}/symbols {TESTDATA}/shop.c .")
        commands = re.findall(r"^\$ coldflame (.*)", page, re.M)
        self.assertGreaterEqual(len(commands), 6)
        outputs = [html.unescape(self.shell(f"{COLDFLAME} {command}")) for command in commands]
        annotated = next(output for command, output in zip(commands, outputs) if command.startswith("annotate"))
        self.assertRegex(annotated, r"collect_garbage in shop(.|\n)*WORK\(600\)(.|\n)*imul")
