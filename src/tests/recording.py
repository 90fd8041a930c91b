"""For tests that build programs and record them with perf."""
import functools
import subprocess

from support import TESTDATA, TESTS, Case, perf_stacks

PROGRAMS = TESTS / "programs"
MAZE = f"-O2 -g -fno-builtin -fno-optimize-sibling-calls -fno-ipa-cp -fno-ipa-sra {PROGRAMS}/maze.c -o maze"
DWARF = "--call-graph dwarf,16384"


@functools.cache
def perf_can_record():
    probe = "perf record -q --no-bpf-event --no-buildid -e cpu-clock -o /dev/null true"
    return subprocess.run(probe, shell=True, capture_output=True).returncode == 0


class Live(Case):
    def setUp(self):
        super().setUp()
        if not perf_can_record():
            self.skipTest("perf cannot record here")

    def record(self, command, options="-g", event="cpu-clock -F 2999"):
        self.shell(f"perf record -q --no-bpf-event -e {event} {options} -o perf.data -- {command}")

    def build_shop(self):
        self.shell(f"gcc -O2 -g -nostdlib -static -fno-stack-protector -fno-omit-frame-pointer {TESTDATA}/shop.c -o shop")

    def perf_script(self, options=""):
        return perf_stacks(self.shell(f"perf script {options} --no-inline -F comm,pid,tid,time,period,event,ip,sym,dso"))
