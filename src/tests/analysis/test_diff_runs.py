"""diff of several runs, its causes, and the cost per request. The truths are by construction."""
import gzip
import lzma
import os
import pty
import random
import subprocess

import capture_writer as cw
import simulated_runs as simulated
from support import COLDFLAME, SHOP, TESTDATA, read
from svg_boxes import Graphs, folded

BASE = {"m;a": 4000, "m;p": 500, "m;p;b": 3000, "m;p;c": 2000, "m;d": 1000, "m;e": 1001, "m;q;copy": 1500, "m;r;copy": 1500}


class Causes(Graphs):
    def causes(self, changes, *options):
        self.write("before", folded(BASE))
        self.write("after", folded({stack: n for stack, n in {**BASE, **changes}.items() if n}))
        self.result = self.json("diff", "before", "after", "--scale=none", "--fail-on-regression=10", *options, status=(0, 3))
        found = {cause["name"]: cause["kind"] for cause in self.result["causes"]}
        self.assertEqual(self.status, 3 if "worse" in found.values() else 0)
        return found

    def test_a_change_is_reported_once(self):
        self.assertEqual(self.causes({"m;p;b": 6000}), {"b": "worse"})
        self.assertEqual(self.result["causes"][0]["path"], ["m", "p", "b"])
        self.assertEqual(self.causes({"m;p": 750, "m;p;b": 4500, "m;p;c": 3000}), {"p": "worse"})
        self.assertEqual(self.causes({"m;q;copy": 3000, "m;r;copy": 3000}), {"copy": "worse"})
        self.assertEqual(self.causes({"m;a": 8000, "m;d": 2000, "m;p;c": 1000}), {"a": "worse", "d": "worse", "c": "better"})

    def test_a_new_tree_of_small_callees(self):
        tree = {"m;p;log;copy": 300, **{f"m;p;log;part{i}": 100 for i in range(20)}}
        self.assertEqual(self.causes(tree), {"log": "worse"})
        self.assertEqual(self.causes(tree, "--reverse"), {"log": "worse"})
        self.assertEqual(self.causes({"m;log;copy": 2000}), {"log": "worse"})

    def test_recursion_counts_once(self):
        stacks = "m;walk", "m;walk;visit;walk", "m;walk;visit;walk;visit"
        self.assertEqual(self.causes(dict.fromkeys(stacks, 500)), {"walk": "worse"})
        self.assertEqual(self.result["causes"][0]["after"], 1500)

    def test_cost_that_only_moved(self):
        for changes, names in [({"m;d": 0, "m;renamed": 1000}, ["d", "renamed"]),
                               ({"m;a": 2500, "m;a;split": 1500}, ["a", "split"]),
                               ({"m;a": 0, "m;a1": 2500, "m;a2": 1500}, ["a", "a1", "a2"]),
                               ({"m;p;c": 0, "m;p": 2500}, ["c", "p"]),
                               ({"m;d": 0, "m;wrapper;d": 1000}, ["wrapper"]),
                               ({"m;p": 0, "m;p;b": 0, "m;p;c": 0, "m;n": 500, "m;n;b": 3000, "m;n;c": 2000}, ["p", "n"])]:
            self.assertEqual(self.causes(changes), dict.fromkeys(names, "moved"))

    def test_a_move_does_not_hide_added_cost(self):
        self.assertEqual(self.causes({"m;d": 0, "m;renamed": 1500})["renamed"], "worse")
        self.assertEqual(self.causes({"m;a": 3500, "m;a;split": 1500})["split"], "worse")
        self.assertIn("worse", self.causes({"m;d": 0, "m;wrapper;d": 1400}).values())

    def test_one_loss_makes_up_for_one_gain(self):
        for second in "m;a;two", "m;two":
            found = self.causes({"m;a": 2500, "m;a;one": 1500, second: 1500})
            self.assertEqual(sorted([found["one"], found["two"]]), ["moved", "worse"])
        self.assertEqual(set(self.causes({"m;a": 1000, "m;a;one": 1500, "m;a;two": 1500}).values()), {"moved"})

    def test_a_gate_behind_a_filter_says_what_it_misses(self):
        self.causes({"m;p;b": 6000}, "--focus=^b$")
        self.assertNotIn("the gate passes", self.stderr)
        self.assertEqual(self.causes({"m;p;b": 6000}, "--focus=^b$", "--scale=steady"), {})
        self.assertIn("the gate passes", self.stderr)

    def test_a_new_function_that_runs_in_one_stretch(self):
        self.write("perf-7.map", cw.perf_map("main", "compact", "a", "b", "c"))
        for name, stretch in ("before", []), ("after", range(900, 1000)):
            capture = cw.Capture().event().process()
            for tick in range(3000):
                capture.sample(cw.at(1 if tick in stretch else 2 + tick % 3, 0))
            self.write(name, capture)
        self.assertEqual([cause["name"] for cause in self.json("diff", "before", "after")["causes"]], ["compact"])


class Runs(Graphs):
    def folder(self, name, costs_of_a, factor=1):
        for run, cost in enumerate(costs_of_a):
            self.write(f"{name}/{run}.folded", folded({stack: round(n * factor) for stack, n in {**BASE, "m;a": cost}.items()}))
        return name

    def test_the_variance_comes_from_the_runs(self):
        steady = self.json("diff", self.folder("b", [3950, 4000, 4050]), self.folder("a", [5150, 5250, 5200, 5200]))
        (cause,) = steady["causes"]
        self.assertEqual((steady["runs"], cause["name"], round(cause["change"], 3)), ([3, 4], "a", 0.3))
        self.assertTrue(0.2 < cause["interval"][0] < 0.3 < cause["interval"][1] < 0.4)
        self.assertRegex(self.named("diff", "b", "a")["a"]["tip"], r"\+30%, 95%: \+2\d% to \+3\d%")
        self.assertEqual(self.json("diff", self.folder("b", [3000, 4000, 5000]), "a")["causes"], [])

    def test_the_title_tells_the_sides_apart(self):
        before, after = self.folder("ci/main", [4000, 4050]), self.folder("ci/main2", [6000, 6100])
        self.coldflame("export", f"{before}/0.folded", "-o", "old.cfp")
        self.coldflame("export", f"{before}/0.folded", "-o", "new.cfp")
        for sides, title in [((before, after), "main/0.folded and 1 more → main2/0.folded and 1 more"),
                             ((f"{before}/0.folded", f"{after}/0.folded"), "main/0.folded → main2/0.folded"),
                             ((f"{before}/0.folded", f"{after}/1.folded"), "0.folded → 1.folded"),
                             (("old.cfp", "new.cfp"), "old.cfp → new.cfp"),
                             ((TESTDATA / "fp.data", "--time=50%,"), "fp.data")]:
            self.assertIn(f"<title>{title}</title>", self.coldflame("diff", *sides, "--format=html"))

    def test_an_odd_run_does_not_hide_growth_silently(self):
        self.json("diff", self.folder("b", [3950, 4000, 4050]), self.folder("a", [6000, 6100, 60000]))
        self.assertIn("a adds 138% to the total, but differs too much", self.stderr)

    def test_runs_may_be_named_in_any_order(self):
        expected = self.json("diff", self.folder("b", [3950, 4050]), self.folder("a", [6000, 6100]))
        self.write("b/README", "Recorded on Monday.\n")
        self.assertEqual(self.json("diff", "--after", "a/1.folded", "--before", "b", "--after", "a/0.folded"), expected)
        self.assertIn("b/README: does not look like a profile", self.stderr)
        self.refuses("go together", "diff", "--before", "b", "a", status=2)
        self.refuses("twice", "diff", "--before=a", "--before=a/0.folded", "--after=a")
        self.refuses("a/1.folded", "diff", "a/0.folded", "a", "-o", "a/1.folded", status=(1, 2))

    def test_a_run_that_is_compressed_twice(self):
        expected = self.json("diff", self.folder("b", [3950, 4050]), self.folder("a", [6000, 6100]))
        self.write("a/1.xz.gz", gzip.compress(lzma.compress(read("a/1.folded"))))
        os.remove("a/1.folded")
        self.assertEqual(self.json("diff", "b", "a"), expected)

    def test_the_out_dir_of_a_batch(self):
        inputs = [TESTDATA / "fp.data", TESTDATA / "zstd.data.xz"]
        self.coldflame("batch", *SHOP, *inputs, "--out-dir", "pictures")
        self.refuses("--format cfp", "diff", "pictures", inputs[0])
        self.coldflame("batch", *SHOP, *inputs, "--out-dir", "out", "--format", "cfp,folded,svg")
        result = self.json("diff", *SHOP, "out", TESTDATA / "slow.data.xz")
        self.assertEqual((result["runs"], [cause["name"] for cause in result["causes"]]), ([2, 1], ["parse_headers"]))

    def test_periods_are_judged_by_their_runs(self):
        result = self.json("diff", self.folder("b", [3950, 4000, 4050], 1234.567), self.folder("a", [5900, 6000, 6100], 1234.567))
        self.assertEqual((result["noise_judged"], [cause["name"] for cause in result["causes"]]), (True, ["a"]))

    def test_per_request(self):
        sides = self.folder("b", [4000, 4000]), self.folder("a", [4000, 4000, 4000], 2)
        cost = self.json("diff", *sides, "--scale=100:160")["per_request"]
        self.assertEqual((cost["before"], cost["after"], cost["change"]), (145.01, 181.2625, 0.25))
        text = self.coldflame("diff", *sides, "--scale=100:160", "--fail-on-regression=20", "--format=text", status=3)
        self.assertRegex(text, r"Per request: 145 counts before, 181.3 counts after, \+25% \(")
        self.coldflame("diff", *sides, "--scale=100:200", "--fail-on-regression=1")

    def test_a_terminal_gets_the_verdict_with_the_graph(self):
        sides = self.folder("b", [3950, 4050]), self.folder("a", [6000, 6100])
        screen, terminal = pty.openpty()
        subprocess.run([COLDFLAME, "diff", *sides], stdout=terminal, stderr=subprocess.DEVNULL, env=self.env, check=True)
        self.assertRegex(os.read(screen, 4096).decode(), r"(?s)causes: worse.*\+51%")
        self.assertTrue(os.path.exists("a.diff.svg"))
        os.close(screen)
        os.close(terminal)

    def test_equal_runs_seldom_report_anything(self):
        generator = random.Random(2)
        for noise in simulated.normal, simulated.heavy_tailed:
            results = [simulated.compare(generator, 5, generator.choice([1000, 30000]), noise) for _ in range(40)]
            self.assertLessEqual(sum(map(simulated.reports_anything, results)), 2)

    def test_twice_the_stated_smallest_change_is_found(self):
        generator = random.Random(3)
        for runs in 1, 5:
            least = simulated.compare(generator, runs, 2000, simulated.normal)
            new = {"main;added": 2 * least["detectable_if_new"] * sum(simulated.COSTS.values())}
            grown = {"main;group0;f0": 1 + 2 * least["detectable_in_widest"]}
            for change, name in (new, "added"), (grown, "f0"):
                result = simulated.compare(generator, runs, 2000, simulated.normal, {**simulated.COSTS, **change})
                self.assertIn(name, [cause["name"] for cause in result["causes"]])
