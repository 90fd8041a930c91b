"""What export writes, and what reads back from it."""
import json
import re

import capture_writer as cw
from support import SHOP, TESTDATA, Case, read


# Thread 7 works for 2 ms, with thread 8 beside it for the second, and after 3 s for one more.
STALL = "".join(f"p {tid} {time:.6f}: 1000000 cpu-clock:\n\t10 {name} (/p)\n\n"
                for tid, time, name in ((7, 1, "a"), (8, 1.001, "b"), (7, 1.001, "a"), (7, 4.002, "c")))


def timeline(text):
    """The leaves of a cpuprofile, each with its microseconds."""
    profile = json.loads(text)
    names = {node["id"]: node["callFrame"]["functionName"] for node in profile["nodes"]}
    return [(names[node], length) for node, length in zip(profile["samples"], profile["timeDeltas"][1:])]


class Export(Case):
    def test_pprof_and_script_read_back_as_the_capture(self):
        for name, options in ("fp.data", []), ("short-dwarf.data.xz", []), ("wait.data.xz", ["--wall"]):
            for output in "p.pb.gz", "p.txt":
                self.coldflame("export", *SHOP, TESTDATA / name, *options, "-o", output)
                for view in ["--all"], ["--weight=samples"], ["--no-inline"]:
                    self.assertEqual(self.fold(output, *view), self.fold(*SHOP, TESTDATA / name, *options, *view), (name, output))
        self.assertEqual(self.fold("p.pb.gz", "--by=line"), self.fold(*SHOP, TESTDATA / name, *options, "--by=line"))

    def test_an_export_keeps_its_units_its_waits_and_its_flaws(self):
        def seen(*arguments):
            info = self.json("info", *arguments, "--by=module")
            return (self.coldflame("top", *arguments), self.fold(*arguments, "--by=module"), info["truncated"],
                    info["unresolved"])

        for name, options in ("short-dwarf.data.xz", []), ("wait.data.xz", ["--wall"]), ("wait.data.xz", ["--off-cpu"]):
            for output in "p.pb.gz", "p.txt":
                self.coldflame("export", *SHOP, TESTDATA / name, *options, "-o", output)
                self.assertEqual(seen(output), seen(*SHOP, TESTDATA / name, *options), (name, options, output))

    def test_what_only_a_capture_knows_is_not_called_zero(self):
        capture = cw.Capture().event().process()
        capture.sample(cw.at(0))
        capture.sideband(2, capture.words([100, 87]))
        self.write("perf-7.map", cw.perf_map("main"))
        for command, output in ("export", "p.pb.gz"), ("export", "p.txt"), ("fold", "p.folded"):
            self.coldflame(command, self.write("c.data", capture), "-o", output)
            self.assertIsNone(self.json("info", output)["lost"])
            self.assertNotRegex(self.coldflame("info", output), r"lost|0\.0% +0\.0%")
            self.assertIn("Health: known only of a capture", self.coldflame("svg", output))
        info = self.json("info", "p.folded")
        self.assertEqual([info[key] for key in ("duration", "first_sample", "truncated", "unresolved")], [None] * 4)

    def test_script_has_each_sample_at_perfs_time(self):
        ours = self.coldflame("export", *SHOP, TESTDATA / "fp.data", "--format=script", "--no-inline")
        theirs = read(TESTDATA / "fp.script.xz").decode()
        sample = r"(\d+/\d+) +([\d.]+): +(\d+) cpu-clock:u: \n\t *([0-9a-f]+) (\w+)\S* \((.*)\)"
        self.assertEqual(sorted(re.findall(sample, ours)), sorted(re.findall(sample, theirs)))
        self.assertEqual(len(re.findall(sample, ours)), theirs.count("cpu-clock"))
        self.refuses("has no times", "export", self.write("stacks", "a 1\n"), "--format=script")

    def test_speedscope_has_each_thread_in_order(self):
        document = json.loads(self.coldflame("export", *SHOP, TESTDATA / "fp.data", "--format=speedscope", "--no-inline"))
        frames, profiles = [frame["name"] for frame in document["shared"]["frames"]], document["profiles"]
        self.assertEqual(sorted(profile["name"].split()[0] for profile in profiles), ["log_writer", "shop", "shop"])
        busy = sum(weight for p in profiles for stack, weight in zip(p["samples"], p["weights"]) if stack)
        self.assertEqual(busy, self.fold(*SHOP, TESTDATA / "fp.data").total())
        self.assertIn(["_start", "main", "reindex"], [[frames[i] for i in stack] for p in profiles for stack in p["samples"]])

    def test_script_has_perfs_addresses(self):
        frame = r"\t *([0-9a-f]+) (\w+)\S* \((/.*)\)"
        for name in "fp.data", "dwarf.data.xz":
            ours = self.coldflame("export", *SHOP, TESTDATA / name, "--format=script", "--no-inline")
            theirs = read(TESTDATA / f"{name.split('.')[0]}.script.xz").decode()
            self.assertEqual(sorted(re.findall(frame, ours)), sorted(re.findall(frame, theirs)), name)

    def test_script_has_offsets_in_generated_code(self):
        capture = cw.Capture().event().process()
        address = cw.at(0)[0] + 5
        capture.sample([address])
        self.write("perf-7.map", cw.perf_map("main"))
        start = int(read("perf-7.map").split()[0], 16)
        self.coldflame("export", self.write("c.data", capture), "-o", "c.cfp")
        for name in "c.data", "c.cfp":
            self.assertIn(f"{address:x} main+{address - start:#x} (/tmp/perf-7.map)",
                          self.coldflame("export", name, "--format=script"))

    def test_script_has_the_perf_map_of_each_process(self):
        text = "".join(f"p {pid}/{pid + 1} [003] 1.00000{pid}: 1 cpu-clock: \n\t7f00 run (/tmp/perf-{pid}.map)\n\n"
                       for pid in (4, 6))
        self.assertEqual(self.coldflame("export", self.write("text", text), "--format=script").split(), text.split())

    def test_speedscope_keeps_gaps_and_aligns_threads(self):
        profiles = json.loads(self.coldflame("export", self.write("text", STALL), "--format=speedscope"))["profiles"]
        self.assertEqual([[(len(stack), weight / 1e6) for stack, weight in zip(p["samples"], p["weights"])] for p in profiles],
                         [[(1, 1), (1, 1), (0, 3000), (1, 1)], [(0, 1), (1, 1)]])
        self.assertEqual([p["endValue"] / 1e6 for p in profiles], [3003, 3003])

    def test_cpuprofile_has_threads_in_turn_between_gaps(self):
        self.assertEqual(timeline(self.coldflame("export", self.write("text", STALL), "--format=cpuprofile")),
                         [("a", 1000), ("a", 1000), ("b", 1000), ("(idle)", 3000000), ("c", 1000)])

    def test_cycles_have_gaps_at_their_usual_rate(self):
        text = "".join(f"p 7 {time:.6f}: 2000000 cycles:u:\n\t10 a (/p)\n\n" for time in (1, 1.001, 1.002, 1.003, 2.004))
        self.assertEqual(timeline(self.coldflame("export", self.write("text", text), "--format=cpuprofile")),
                         [*[("a", 2000)] * 4, ("(idle)", 2000000), ("a", 2000)])
        self.assertEqual(timeline(self.coldflame("export", "text", "--weight=samples", "--format=cpuprofile")), [("a", 1000)] * 5)

    def test_cpuprofile_shows_a_count_as_milliseconds(self):
        self.assertEqual(timeline(self.coldflame("export", self.write("stacks", "m;b 2\nm;a 0.5\n"), "--format=cpuprofile")),
                         [("a", 500), ("b", 2000)])
        self.refuses("too large", "export", self.write("stacks", f"a {2 ** 60}\n"), "--format=cpuprofile")

    def test_cpuprofile_has_the_time_of_waits(self):
        for option in "--off-cpu", "--wall":
            arguments = *SHOP, TESTDATA / "wait.data.xz", option
            samples = timeline(self.coldflame("export", *arguments, "--format=cpuprofile"))
            self.assertAlmostEqual(sum(length for name, length in samples if name != "(idle)"),
                                   self.fold(*arguments).total() / 1000, delta=20)

    def test_a_merged_pprof_keeps_hosts(self):
        inputs = [self.write(host, f"# ========\n# hostname : {host}-host\n# ========\n{STALL}") for host in ("east", "west")]
        self.coldflame("export", *inputs, "-o", "both.pb.gz")
        self.coldflame("export", "both.pb.gz", "-o", "again.pb.gz")
        self.coldflame("batch", *inputs, "--out-dir=out", "--merge=batch.pb.gz")
        self.coldflame("export", "both.pb.gz", "-o", "both.cfp")
        for merged in "both.pb.gz", "again.pb.gz", "both.cfp", "batch.pb.gz":
            self.assertEqual(self.fold(merged, "--root=host", "--by=thread"), {"east-host": 4000000, "west-host": 4000000})
            self.assertEqual(self.stderr, "")
        self.coldflame("export", *inputs, "--hide=^[abc]$", "-o", "hidden.pb.gz")
        self.assertEqual(self.fold("hidden.pb.gz", "--root=host"), {"east-host": 4000000, "west-host": 4000000})

    def test_a_cut_profile_is_refused(self):
        self.coldflame("export", *SHOP, TESTDATA / "fp.data", "-o", "p.pb.gz")
        self.shell("gunzip <p.pb.gz | head -c 200 >cut")
        self.refuses("cut short or corrupt", "fold", "cut")
