"""What export writes, and what reads back from it."""
import json
import re

import capture_writer as cw
from support import SHOP, TESTDATA, Case, read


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
        sample = r"(\d+) +([\d.]+): +(\d+) cpu-clock:u: \n\t *[0-9a-f]+ (\w+) \((.*)\)"
        self.assertEqual(sorted(re.findall(sample, ours)), sorted(re.findall(sample, theirs)))
        self.assertEqual(len(re.findall(sample, ours)), theirs.count("cpu-clock"))
        self.refuses("has no times", "export", self.write("stacks", "a 1\n"), "--format=script")

    def test_speedscope_has_each_thread_in_order(self):
        document = json.loads(self.coldflame("export", *SHOP, TESTDATA / "fp.data", "--format=speedscope", "--no-inline"))
        frames, profiles = [frame["name"] for frame in document["shared"]["frames"]], document["profiles"]
        self.assertEqual(sorted(profile["name"].split()[0] for profile in profiles), ["log_writer", "shop", "shop"])
        self.assertEqual(sum(sum(profile["weights"]) for profile in profiles), self.fold(*SHOP, TESTDATA / "fp.data").total())
        self.assertIn(["_start", "main", "reindex"], [[frames[i] for i in stack] for p in profiles for stack in p["samples"]])

    def test_a_cut_profile_is_refused(self):
        self.coldflame("export", *SHOP, TESTDATA / "fp.data", "-o", "p.pb.gz")
        self.shell("gunzip <p.pb.gz | head -c 200 >cut")
        self.refuses("cut short or corrupt", "fold", "cut")
