"""The inputs, labels and outputs of fleet."""
import csv
import io
import json
import shutil
from pathlib import Path

from capture_writer import Capture, at, perf_map
from support import COLDFLAME, Case

SECOND = 10**9
DAYS = [f"2026-03-0{day}" for day in range(1, 5)]


def capture(host, slow, event="cpu-clock", clock=None):
    """Four functions with 240 samples in all, and 120 of a fifth if it is slow."""
    made = Capture().event(event).process()
    made.features[3] = made.string(host)
    if clock:
        made.features[29] = made.pack("IIQQ", 1, 1, clock * SECOND, 0)
    for function in [1, 2] * 60 + [3] * 59 + [4] * 61 + [5] * 120 * slow:
        made.sample(at(function, 0))
    return made


class Fleet(Case):
    def setUp(self):
        super().setUp()
        self.write("symbols/perf-7.map", perf_map("main", "a", "b", "c", "d", "=slow"))
        for day in DAYS:
            for host in "web9", "web10", "web11":
                self.write(f"it's/{day}/{host}.data", capture(host, day >= DAYS[2]))

    def fleet(self, *arguments, **options):
        return self.json("fleet", "-s", "symbols", *arguments, **options)

    def finds_the_regression(self, report):
        self.assertEqual((report["steps"], report["hosts"], report["outliers"]), (DAYS, ["web9", "web10", "web11"], []))
        (change,) = report["changes"]
        self.assertEqual([change[key] for key in ("name", "kind", "at", "before", "change")],
                         ["=slow", "regression", DAYS[2], 0, None])
        self.assertAlmostEqual(change["after"], 1 / 3, 5)
        return change

    def test_the_command_shows_the_finding(self):
        change = self.finds_the_regression(self.fleet("it's", "--hide", "^main$"))
        self.assertEqual(change["path"], ["app", "=slow"])
        shown = json.loads(self.shell(change["command"].replace("coldflame", str(COLDFLAME), 1) + " --json"))
        self.assertEqual([(cause["name"], cause["path"]) for cause in shown["causes"]], [("=slow", change["path"])])

    def test_the_results_of_a_batch(self):
        for kind in "cfp", "pprof", "folded":
            self.coldflame("batch", "it's", "-s", "symbols", "--out-dir", kind, "--format", kind)
            self.finds_the_regression(self.json("fleet", kind))

    def test_hidden_frames_are_not_found(self):
        for option in ["--hide-kind", "jit"], ["--hide-module", "perf-"]:
            self.assertEqual(self.fleet("it's", *option)["changes"], [], option)
        self.finds_the_regression(self.fleet("it's", "--hide-kind", "kernel"))

    def test_a_merged_profile(self):
        self.coldflame("batch", "it's", "-s", "symbols", "--out-dir", "out", "--merge", "all.cfp")
        self.assertIn("web10.data", self.finds_the_regression(self.json("fleet", "all.cfp"))["command"])
        shutil.rmtree("it's")
        self.assertIsNone(self.finds_the_regression(self.json("fleet", "all.cfp"))["command"])

    def test_what_is_left_out(self):
        whole = Path(f"it's/{DAYS[0]}/web9.data").read_bytes()
        self.write(f"it's/{DAYS[0]}/web9.data", whole[:len(whole) * 3 // 4])
        self.write(f"it's/{DAYS[1]}/web9.data", whole[:30])
        self.write(f"it's/{DAYS[2]}/web10.data", capture("web10", True, "page-faults"))
        self.write("it's/undated.data", capture("web10", True))
        report = self.fleet("it's", "--host", r"(web\d+|undated)", "--strict", status=3)
        self.finds_the_regression(report)
        self.assertEqual([left["path"][5:] for left in report["left_out"]],
                         [f"{DAYS[1]}/web9.data", f"{DAYS[2]}/web10.data", "undated.data"])
        self.assertIn("page-faults", report["left_out"][1]["reason"])
        self.assertEqual([flawed["path"][5:] for flawed in report["flawed"]], [f"{DAYS[0]}/web9.data"])
        self.assertIn("left out 3 inputs", self.stderr)

    def test_steps_and_hosts(self):
        paths = [self.write(path, capture("h", False, clock=86400 * 365)) for path in
                 ("2020-01-01/20260309.data", "perf.data.2026031012000000", "123456789012.data")]
        self.assertEqual(self.fleet(*paths)["steps"], ["1971-01-01", "2026-03-09", "2026-03-10"])
        report = self.fleet("it's", "--step", r"web(\d+)", "--host", r"-0\d/")
        self.assertEqual((report["steps"], len(report["hosts"])), (["9", "10", "11"], 4))

    def test_shares_of_a_function(self):
        table = self.coldflame("fleet", "it's", "-s", "symbols", "--function=slow", "--format=csv")
        rows = csv.DictReader(io.StringIO(table))
        self.assertEqual([(row["name"], row["step"], row["share"]) for row in rows if row["host"] == "web9"],
                         [("'=slow", day, share) for day, share in zip(DAYS, ["0.000000"] * 2 + ["0.333333"] * 2)])
        self.assertRegex(self.coldflame("fleet", "it's", "-s", "symbols", "--function=^a$"), DAYS[0] + r"( +25\.0%){4}\n")

    def test_filters_and_jobs(self):
        self.assertEqual(self.fleet("it's", "--ignore", "slow")["changes"], [])
        self.assertEqual(self.fleet("it's", "-j1", "--hide", "nothing"), self.fleet("it's", "-j3", "--hide", "nothing"))
        self.assertIn("--hide nothing matches no frame", self.stderr)

    def test_an_input_with_many_stacks(self):
        self.write("many.folded", "".join(f"main;function{i} 1\n" for i in range(10000)))
        (function,) = self.json("fleet", "many.folded", "--function", "n9999$")["functions"]
        self.assertEqual(function["by_step"], [0.0001])

    def test_refusals(self):
        self.refuses("--step: .* not a regular expression", "fleet", "it's", "--step", "(", status=2)
        self.refuses("web9.data: --host matches nothing", "fleet", "it's", "--host", "db")
        self.refuses("no function of any input matches", "fleet", "it's", "--function", "absent")
        self.refuses("web9.data", "fleet", "it's", "-o", f"it's/{DAYS[0]}/web9.data")
