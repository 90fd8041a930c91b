"""An option that will not do what it says gets a warning, and leaves the exit status alone."""
import os
import shlex
import subprocess
from pathlib import Path

from capture_writer import Capture, at, perf_map
from support import COLDFLAME, SHOP, TESTDATA, Case

FP = TESTDATA / "fp.data"


class Options(Case):
    def complaints(self, *arguments):
        self.result = self.coldflame(*arguments)
        return [line for line in self.stderr.splitlines() if "no effect" in line or "although the name" in line]

    def test_an_idle_option_is_named_and_changes_nothing(self):
        for command, option in [
                ("svg", "--kernel"), ("top", "--jit"), ("export --format script", "--all"), ("timeline", "--kernel"),
                ("annotate serve", "--by=module"), ("annotate serve", "--root=none"), ("annotate serve --json", "--source-dir=."),
                ("info", "--by=line"), ("info", "--hide=main"), ("info", "--ignore=parse"),
                ("fold --root none", "--pid"), ("fold --by module", "--full-names"), ("fold --by address", "--addrs"),
                (f"diff {FP} --format text", "--fontsize=20"), (f"diff {FP} --json", "--title=x"), (f"diff {FP}", "--colors=hot"),
                (f"diff {FP} --format folded", "--min-change=5"), ("diff --time 0,50% --json", "--after-symbols=.")]:
            with self.subTest(command=command, option=option):
                self.assertEqual(self.complaints(*command.split(), FP, *SHOP), [])
                without = self.result
                self.assertRegex("\n".join(self.complaints(*command.split(), FP, *SHOP, option)),
                                 f"^coldflame: warning: {option.split('=')[0]} has no effect [^\n]*$")
                self.assertEqual(self.result, without)

    def test_an_option_that_works_gets_none(self):
        for command in ["fold --all", f"diff {FP} --format folded --kernel", f"diff {FP} --format text --reverse",
                        "svg --title x --flame",
                        "fold --root process --pid", "fold --hide a --hide b", "top -n 3 -n 3", "top --json --format json",
                        "batch --out-dir a --format top,folded --jit", "batch --out-dir b --format top --merge b.svg --title x"]:
            self.assertEqual(self.complaints(*command.split(), FP, *SHOP), [], command)

    def test_batch_and_cache(self):
        self.assertRegex(self.complaints("batch", FP, "--out-dir", "out", "--format", "pprof", "--title", "x")[0], "--title")
        self.assertRegex(self.complaints("batch", "--join", "--out-dir", "out", "--comms", "x")[0], "--comms .* --join")
        self.assertEqual(self.complaints("batch", "--join", "--out-dir", "out", "--merge", "all.svg", "--title", "x"), [])
        self.assertEqual(len(self.complaints("cache", "add", TESTDATA / "symbols/shop", "-o", "x.svg")), 1)
        self.assertRegex(self.complaints("cache", "list", ".debug", "--buildid-dir", ".")[0], "--buildid-dir")

    def test_the_later_of_two_values_wins(self):
        for command, earlier, later in [("top", "--limit 1", "--limit 2"), ("top", "--format csv", "--json"),
                                        ("svg", "--flame", "--inverted"),
                                        ("fold", "--comms x", "--comms shop"), ("fold", "--time 0,10%", "--time 0,50%")]:
            alone = self.coldflame(command, FP, *later.split())
            [warning] = self.complaints(command, FP, *earlier.split(), *later.split())
            self.assertIn(f"{earlier} has no effect", warning)
            self.assertEqual(self.result, alone)

    def test_a_name_that_promises_another_format(self):
        for command in ["timeline -o t.csv", "fold -o f.svg", "svg -o g.png", "top --json -o t.csv", "export -o e.svg",
                        "pack -o p.tar.gz",
                        "fold -o f.folded.gz", "batch --out-dir out --merge all.json"]:
            self.assertEqual(len(self.complaints(*command.split(), FP)), 1, command)
        for command in ["timeline -o t.svg", "fold -o f.txt", "svg -o g", "export -o e.json", "export -o e.pb.gz",
                        "pack -o p.tar.zst"]:
            self.assertEqual(self.complaints(*command.split(), FP), [], command)

    def test_an_option_before_the_command(self):
        self.refuses("command comes before", "-s", "fold", "-v", "top", FP, status=2)
        self.assertIn("<svg", self.coldflame("--title", "top", FP))


class OddNames(Case):
    def test_patterns_match_a_name_that_is_cut_inside_a_character(self):
        self.write("perf-7.map", perf_map("main", "other").encode().replace(b"other", b"caf\xe9"))
        capture = Capture().event()
        capture.process(7, "worker-1")
        capture.comm(7, "worker-日本語".encode()[:15], 8)
        for tid, function in (7, 0), (8, 0), (8, 1):
            capture.sample(at(function), tid=tid)
        self.write("perf.data", capture)
        for option, pattern, samples in [("--comms", "worker.*", 3), ("--comms", r"worker-日本\xe8\xaa", 2),
                                         ("--comms", "w.*本..", 2),
                                         ("--focus", "^caf.$", 1), ("--focus", os.fsdecode(b"f\xe9"), 1),
                                         ("--ignore", r"\xe9", 2)]:
            self.assertEqual(sum(self.count(option, pattern).values()), samples, pattern)
        self.assertRegex(self.coldflame("fold", "--rename", r"\xe9=e"), ";cafe ")

    def test_the_commands_of_timeline_can_be_pasted(self):
        def record(name, times):
            capture = Capture().event()
            capture.process()
            for i in times:
                capture.sample(at(1, 0) if 1200 < i < 1600 else at(2, 0), time=10**9 + i * 10**6)
            return self.write(name, capture)

        self.write("perf-7.map", perf_map("main", "compact", "serve"))
        series = [record(f"s.{part}", range(1500 * part, 1500 * part + 1500)) for part in range(2)]
        odd = [[record(name, range(3000))] for name in (os.fsdecode(b"caf\xe9"), "it's $HOME\t\\x41", "-x", "two\nlines")]
        for inputs in series, *odd:
            commands = [line for line in self.coldflame("timeline", "--",
                                                        *inputs).splitlines() if line.startswith("  coldflame ")]
            self.assertEqual([command.split()[1] for command in commands], ["svg"] if inputs is series else ["svg", "diff"])
            for command in commands:
                shell = "bash" if "\n" in inputs[0] else "sh"
                subprocess.run([shell, "-c", command.replace("coldflame", shlex.quote(COLDFLAME), 1) + " -q -o out"],
                               env=self.env, check=True)
                self.assertIn(b"compact", Path("out").read_bytes())
