"""Recorded scenarios, against the truths in their READMEs."""
import collections
import itertools
import json
import re
from pathlib import Path

from shared_captures import SCENARIOS, Shared, capture, symbols
from support import SANITIZED, leaves, read, share


class Scenarios(Shared):
    def test_containers_and_damage(self):
        for name, samples in {"containers/zstd": 1040, "containers/pipe": 1049, "containers/pipe-zstd": 1049,
                              "containers/threads": 1055, "damaged/whole": 1225, "damaged/killed": 1172,
                              "damaged/killed-z": 1295, "damaged/cut-in-data": 760, "damaged/zero-tail": 760,
                              "damaged/cut-in-features": 1225, "damaged/cut-pipe": 613, "batch/host23": 35,
                              "multi-event/two-events": 581, "multi-event/group-read": 462}.items():
            self.assertEqual(self.count(*capture("scenarios/" + name)).total(), samples, name)
            for reference in SCENARIOS.glob(f"{name}.*script.xz"):
                self.agrees("scenarios/" + name, "--perf-compat", reference=reference.name[reference.name.index("."):])
        series = sorted(SCENARIOS.glob("containers/series.data.*"))
        stacks = self.count(*symbols(series[0]), *series)
        self.assertEqual(stacks.total(), 2730)
        self.near(stacks, {"main;step;load_rows": 0.6})
        for name, cause in ("killed-default-buffer", "first flush"), ("cut-in-header", "header"), ("empty", "empty"):
            self.refuses(cause, "fold", *capture("scenarios/damaged/" + name))
        faults = self.fold(*capture("scenarios/multi-event/two-events-exact"), "-e", "page-faults")
        self.assertEqual((faults.total(), leaves(faults)["touch_pages"]), (2048, 2000))

    def test_moved(self):
        files, truth = SCENARIOS / "moved/files", {"serve;parse_request": 0.5, "serve;checksum": 0.3, "serve;write_log": 0.2}
        for name in "buildid", "buildid-mmap", "stripped", "minidebug":
            # Three standard errors, for some 540 samples.
            self.near(self.fold(*capture("scenarios/moved/" + name)), truth, 0.065)
        for name in "buildid", "buildid-mmap":
            self.assertEqual(self.status_of("/app", SCENARIOS / f"moved/{name}.data", "-s", f"app={files}/app.v2"), "mismatch")
        self.near(self.fold(*capture("scenarios/moved/nobuildid")), {"serve|tls_handshake": 0}, 0)
        self.near(self.fold(*capture("scenarios/moved/nobuildid"), "-s", f"app={files}/app.v1"), truth)
        self.shell(f"mkdir 1 2; cp {files}/libmid.so.v1 1/libmid.so; cp {files}/libmid.so.v2 2/libmid.so")
        midstack = [*capture("scenarios/moved/midstack"), "-s", "1", "-s", "2"]
        self.near(self.fold(*midstack), {"retry_loop|flush_cache": 0}, 0)
        self.near(self.fold(*midstack, "-s", "libmid.so=1/libmid.so"), {"main;dispatch;retry_loop;callback": 1})
        self.assertEqual(self.status_of("libmid", *midstack, "-s", "libmid.so=1/libmid.so"), "unverified")

    def test_stumps(self):
        for name in "dwarf-too-small", "recursion-fp":
            self.near(self.fold(*capture("scenarios/stumps/" + name)), {"truncated": 0.5})
        self.near(self.fold(*capture("scenarios/stumps/recursion-dwarf")), {"main;caller_a(;descend){201}(;|$)": 0.5})
        self.fold(*capture("scenarios/stumps/no-fp"))
        self.assertIn("rebuild deep-nofp", self.stderr)
        self.near(self.fold(*capture("scenarios/stumps/no-fp-dwarf")), {"truncated": 0}, 0)
        self.assertEqual(self.stderr, "")

    def test_jit(self):
        for name, hashing, mixing in ("node-map", 0.602, 0.199), ("node-jitdump", 0.583, 0.215), ("java-map", 0.662, 0.221):
            self.near(self.fold(*capture("scenarios/jit/" + name)), {"hashLoop[^;]*$": hashing, "mixLoop[^;]*$": mixing}, 0.005)

    def test_names(self):
        threads = self.count(*capture("scenarios/names/comms"), "--by=thread")
        self.assertEqual(sum(71 <= count <= 76 for count in threads.values()), 15)
        for name, expected in {
                "cxx": ["(anonymous namespace)::hidden", "db::Ptr::operator->", "db::Callback<void (int)>::invoke", "db::put"],
                "rust-legacy": ["<[u8: 4] as rs::Codec>::encode", "rs::größe"], "rust-v0": ["rs::generic::<u64>", "rs::größe"],
                "gonames": ["main.(*Server).Handle", "main.Map[go.shape.struct { main.a int: main.b string }_0]"]}.items():
            found = leaves(self.count(*capture("scenarios/names/" + name), "--no-inline"))
            self.assertTrue(all(found[leaf] > 60 for leaf in expected), found)

    def changes(self, before, after):
        result = self.json("diff", *capture("scenarios/diff/" + before), capture("scenarios/diff/" + after)[-1])
        return {entry["name"]: entry["change"] for entry in result["regressions"] + result["improvements"]}

    def test_diff(self):
        same = ["a1", "a2", "a3", "short", "lowrate"]
        for before, after in [(a, b) for a in same for b in same if a != b] + [("dense-a1", "dense-a2")]:
            self.assertEqual(self.changes(before, after), {}, (before, after))
        (name, change), = self.changes("dense-a1", "dense-slower").items()
        self.assertTrue(name == "parse" and 0.25 <= change <= 0.4)
        self.assertEqual(self.changes("a1", "changed"), {"audit_log": None, "legacy_auth": -1})
        for name in same + ["slower", "changed", "dense-a1", "dense-a2", "dense-slower"]:
            self.agrees("scenarios/diff/" + name, "--perf-compat")

    def test_runs(self):
        before, control, after = (sorted((SCENARIOS / "runs" / side).iterdir()) for side in ("before", "control", "after"))

        def first_cause(old, new):
            sides = [f"--before={run}" for run in old] + [f"--after={run}" for run in new]
            causes = self.json("diff", *sides, "--fail-on-regression=10", status=(0, 3))["causes"]
            return causes[0]["name"] if causes else None

        slow_log = "slowlogPushCurrentCommand", "slowlogPushEntryIfNeeded"
        self.assertIn(first_cause(before, after), slow_log)
        self.assertEqual(self.status, 3)
        if SANITIZED:
            return  # The rest counts the verdicts of 200 more such runs.
        self.assertGreaterEqual(sum(first_cause([old], [new]) in slow_log for old in before for new in after), 24)
        equal = before + control
        # Each split stands for its mirror image too.
        splits = [(old, set(equal) - set(old)) for old in itertools.combinations(equal, 5) if equal[0] in old]
        self.assertLessEqual(sum(bool(first_cause(*split)) for split in splits), 0.05 * len(splits))
        self.assertLessEqual(sum(bool(first_cause([old], [new])) for old, new in itertools.combinations(equal, 2)), 9)

    def test_batch(self):
        options = [SCENARIOS / "batch", "--out-dir", "out", *symbols(SCENARIOS / "batch/host01.data")]
        self.coldflame("batch", *options, self.write("empty", ""), self.write("text", "hello\n"), status=1)
        entries = json.loads(read("out/manifest.json"))["inputs"]
        self.assertEqual(collections.Counter(entry["status"] for entry in entries), {"ok": 49, "recovered": 1, "failed": 2})
        self.assertEqual([entry["samples"] for entry in entries if "host23" in entry["path"]], [35])
        self.assertEqual((sum(entry["samples"] for entry in entries), len(list(Path("out").rglob("*.svg")))), (2891 + 35, 50))

    def test_spike(self):
        (burst,) = self.json("timeline", *capture("scenarios/spike/spike"))["bursts"]
        self.assertTrue(burst["function"] == "compact" and abs(burst["from"] - 2.014) < 0.05 and abs(burst["to"] - 2.3) < 0.05)
        self.assertEqual(self.json("timeline", *capture("scenarios/diff/a1"))["bursts"], [])

    def test_off_cpu(self):
        for name in "switch", "switch-and-cpu", "switch-libc-dwarf":
            waits = self.fold(*capture("scenarios/offcpu/" + name), "--off-cpu")
            truth_text = read(SCENARIOS / f"offcpu/{name}.truth.txt").decode()
            rows = re.findall(r"^(\w+) +(blocked|preempted) +\d+ x +([\d.]+)", truth_text, re.M)
            for function, state, truth in (row for row in rows if row[0] != "other"):
                pattern = f";{function};.*" + (r"\[preempted\]" if state == "preempted" else r"\[sleeping\]")
                self.assertAlmostEqual(share(waits, pattern) * waits.total() / 1e6, float(truth), delta=0.1)
        self.refuses("--switch-events", "fold", "--off-cpu", *capture("scenarios/offcpu/switch-no-switch-events"))
