"""Fresh recordings, against perf's own reading of them."""
import collections
import re
import subprocess

from recording import Live
from support import COLDFLAME, leaves, share


class AgainstPerf(Live):
    def test_frame_pointers_with_the_kernel_and_many_processes(self):
        self.build_shop()
        self.record("bash -c 'for i in {1..150}; do ./shop 1; done'")
        ours, theirs = self.fold("--perf-compat"), self.perf_script()
        self.assertEqual(ours.total(), theirs.total())
        self.assertGreater((ours & theirs).total() / theirs.total(), 0.99, (ours - theirs).most_common(3))

    def test_top_equals_perf_report(self):
        self.build_shop()
        self.record("./shop 150", event="cpu-clock:u -F 2999")
        ours = {row["name"]: row for row in self.json("top", "--no-inline")["functions"]}
        rows = re.findall(r"([\d.]+)% +([\d.]+)% +\[\.\] (\w+)", self.shell("perf report --stdio -s sym -g none --no-inline"))
        selves = re.findall(r"([\d.]+)% +\[\.\] (\w+)", self.shell("perf report --stdio -s sym -g none --no-children"))
        self.assertGreater(min(len(rows), len(selves)), 5)
        for total, _, name in rows:
            self.assertAlmostEqual(100 * ours[name]["total"], float(total), delta=0.1)
        for own, name in selves:
            self.assertAlmostEqual(100 * ours[name]["self"], float(own), delta=0.1)

    def test_annotate_equals_perf_annotate(self):
        self.build_shop()
        self.record("./shop 150", "", "cpu-clock:u -F 2999")
        theirs = re.findall(r"^ +([\d.]+) *: +([0-9a-f]+):", self.shell("perf annotate --stdio -s draw_widget"), re.M)
        ours = {row["address"]: 100 * row["share"] for row in self.json("annotate", "draw_widget")["instructions"]}
        self.assertGreater(len(theirs), 5)
        for percent, address in theirs:
            self.assertAlmostEqual(ours["0x" + address], float(percent), delta=0.02)

    def test_live_pipe_per_thread_and_a_series(self):
        self.build_shop()
        record = "perf record -q --no-bpf-event -e cpu-clock:u -g"
        self.assertIn("serve;handle_request", self.shell(f"{record} -o - ./shop 40 | {COLDFLAME} fold -"))
        self.shell(f"{record} --per-thread -o perf.data ./shop 40")
        self.assertEqual(self.count().total(), len(self.shell("perf script -G -F ip").splitlines()))
        self.shell(f"{record} -m 8 --switch-output=20K -o part sh -c './shop 300; true'")
        parts = self.shell("ls part.*").split()
        self.assertGreater(len(parts), 1)
        stacks = self.count(*parts)
        self.assertEqual(stacks.total(), sum(len(self.shell(f"perf script -G -F ip -i {p}").splitlines()) for p in parts))
        self.assertGreater(share(stacks, ";(main|write_log);"), 0.99)

    def test_a_tracepoints_fields(self):
        if subprocess.run("perf record -q -e raw_syscalls:sys_enter -o probe true", shell=True, capture_output=True).returncode:
            self.skipTest("no access to tracepoints")
        self.build_shop()
        self.record("./shop 20 wait", "-g", "raw_syscalls:sys_enter")
        theirs = collections.Counter(f"id={number}" for number in re.findall(r"NR (\d+)", self.shell("perf script -G")))
        self.assertEqual(leaves(self.fold("--field", "id")), theirs)
        self.assertEqual(theirs["id=35"], 20)
