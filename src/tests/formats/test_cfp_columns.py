"""A stored profile of version 1 that has every column, against perf's reading and its programs' construction.

Its sources are recordings of tests/programs and of a stripped testdata/shop.c, a pprof that merges two of them, and
one arm64 sample from capture_writer.py. coldflame info shows how each was recorded.
"""
import re

import capture_writer as cw
from call_frames import ARM64, FUNCTION_BYTES, debug_frame
from cfp_frames import HEADER_BYTES, blocks_of, with_trailer
from support import TESTDATA, TESTS, Case, leaves, perf_stacks, read, share

SAMPLE = TESTDATA / "formats/profile-1-columns.cfp"
PERF_SCRIPT = read(TESTDATA / "formats/profile-1-columns.script.xz").decode()
RECORDED = ["waits.data", "phases.data", "descent.data", "words.data", "stripped.data"]
TABLES = ["Functions", "Locations", "Stacks", "Threads", "Contexts", "Totals", "Samples"]
# The nanoseconds that `handoffs waits` printed when it was recorded.
MEASURED = {"slow": 300825944, "busy": 104107224, "runnable": 7359832}


def times_in(script):
    return sorted(re.findall(r" (\d+\.\d{6})\d*: +(\d+) +cpu-clock", script))


def from_perf(*threads):
    stacks = perf_stacks(PERF_SCRIPT, "cpu-clock:u")
    return leaves({stack: weight for stack, weight in stacks.items() if stack.split(";")[0] in threads})


class EveryColumn(Case):
    def setUp(self):
        """Puts each source into a file of its name, since most options apply to only one of them."""
        super().setUp()
        data, sources = read(SAMPLE), []
        for kind, block in blocks_of(data):
            if kind == 1:
                sources.append(data[:HEADER_BYTES])
            sources[-1] += block
        for source in sources:
            whole = with_trailer(source)
            self.write(self.json("info", self.write("x.cfp", whole))["input"], whole)

    def test_no_column_of_the_schema_is_empty_or_all_zeros(self):
        schema = (TESTS.parent / "formats/cfp.proto").read_text()
        columns = {(table.lower(), column) for table in TABLES
                   for column in re.findall(r"repeated \w+ (\w+)", re.search(rf"message {table} {{.*?}}", schema, re.S)[0])}
        decoded = self.shell(f"zstd -dc <{SAMPLE} | protoc -I {TESTS.parent}/formats --decode=cfp.File cfp.proto")
        path, filled = [], set()
        for name, _, value in (line.strip().partition(" ") for line in decoded.splitlines()):
            if name == "}":
                path.pop()
            elif path and value not in ("0", '""'):
                filled.add((path[-1], name.rstrip(":")))
            if value == "{":
                path.append(name)
        self.assertIn(("contexts", "parallelisms"), columns)
        self.assertEqual(columns - filled, set())

    def test_it_opens_whole(self):
        states = {source["input"]: source["state"] for source in self.json("info", SAMPLE)["sources"]}
        self.assertEqual(states, dict.fromkeys([*RECORDED, "arm64.data", "merged.pb.gz"], "whole"))
        script = "".join(self.coldflame("export", "--format", "script", name) for name in RECORDED)
        self.assertEqual(len(times_in(script)), PERF_SCRIPT.count(" cpu-clock"))
        self.assertEqual(times_in(script), times_in(PERF_SCRIPT))
        self.assertEqual(leaves(self.fold("--no-inline", "descent.data")), from_perf("descent", "bottom"))

    def test_wakers(self):
        stacks = self.fold("--wakers", "--comms", "handoffs", "waits.data")
        patterns = {"slow": r"by thread\];slow;.*give_answer", "busy": r"by thread\];busy;.*give_answer", "runnable": "runnable"}
        for name, pattern in patterns.items():
            self.assertAlmostEqual(share(stacks, pattern) * stacks.total(), MEASURED[name], delta=0.5e6, msg=name)

    def test_fields_cpus_and_cgroups(self):
        woken = leaves(self.fold("-e", "sched:sched_waking", "--field", "comm", "waits.data"))
        self.assertEqual(woken, {"comm=slow": 5, "comm=busy": 5, "comm=handoffs": 10})
        self.assertEqual(self.fold("--cpus", "0", "--cgroups", "/", "waits.data"), self.fold("waits.data"))

    def test_latency(self):
        self.assertAlmostEqual(share(self.fold("phases.data"), "together"), 2 / 3, delta=0.03)
        self.assertAlmostEqual(share(self.fold("--latency", "phases.data"), "together"), 1 / 2, delta=0.03)

    def test_joins_and_lines(self):
        self.assertGreater(self.json("info", "descent.data")["joined"], 0.5)
        stacks = self.fold("--comms", "bottom", "descent.data")
        self.assertEqual(share(stacks, ";main;left" + ";descend" * 12 + ";bottom;spin$"), 1)
        self.assertEqual(share(self.fold("--comms", "bottom", "--by", "line", "descent.data"), r"spin \S*descent.c:1[56]$"), 1)

    def test_full_names(self):
        name = "std::_Rb_tree_insert_and_rebalance"
        parameters = "(bool, std::_Rb_tree_node_base*, std::_Rb_tree_node_base*, std::_Rb_tree_node_base&)"
        weight = from_perf("words")[name]
        self.assertGreater(weight, 0)
        self.assertEqual(leaves(self.fold("words.data"))[name], weight)
        self.assertEqual(leaves(self.fold("--full-names", "words.data"))[name + parameters], weight)

    def test_unwind_starts(self):
        # As nm gives thread_start, write_log and compress_block.
        stack = "log_writer;[shop-nofp+0x40114f];[shop-nofp+0x401380];[shop-nofp+0x4011d0]"
        self.assertEqual(self.fold("--split-unnamed", "--comms", "log writer", "stripped.data"),
                         {stack: from_perf("log_writer").total()})

    def test_hosts(self):
        stacks = self.fold("--root", "host", "merged.pb.gz")
        self.assertEqual(share(stacks, "^vm;"), 1)
        self.assertEqual(stacks.total(), from_perf("handoffs", "descent", "bottom").total())

    def test_the_caller_in_the_link_register(self):
        functions = [(name, bytes(FUNCTION_BYTES)) for name in ("main", "caller", "leaf")]
        self.write("program", cw.elf(*functions, machine=ARM64.machine, debug_frame=debug_frame(ARM64, [None, None, b""])))
        self.assertEqual(self.fold("arm64.data"), {"app;[program];[program]": 1})
        self.assertEqual(self.fold("arm64.data", "-s", "program"), {"app;main;caller;leaf": 1})
