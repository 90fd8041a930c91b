"""Packs, archives and binaries that change or go after the recording."""
import collections
import os
import re
import signal
import subprocess
import time

from recording import DWARF, MAZE, Live
from support import COLDFLAME, TESTDATA, parse_folded, read, share


class Symbols(Live):
    def test_a_pack_outlives_the_binaries_and_perf_reads_it(self):
        self.shell(f"gcc {MAZE}")
        for options in DWARF, "-g -z":
            self.record("./maze", options)
            before = self.coldflame("fold")
            self.coldflame("pack", "-o", "p.tar.zst")
            self.shell("mv maze gone; rm -rf .debug")
            self.assertEqual(self.coldflame("fold", "p.tar.zst", "--no-host-symbols"), before)
            self.shell("rm -rf out; mkdir out; tar xf p.tar.zst -C out")
            if options == DWARF:
                self.assertIn("via_alloca", self.shell("perf --buildid-dir out script -i out/perf.data -F ip,sym"))
            self.shell("mv gone maze; rm p.tar.zst")

    def test_perfs_own_archive_packed_or_not(self):
        self.build_shop()
        self.record("./shop 30", event="cpu-clock:u")
        theirs = self.perf_script()
        self.shell("perf archive; rm -r shop .debug; mkdir kept cache; mv perf.data.tar.bz2 kept; tar xf kept/* -C cache; "
                   "cp -r cache copy; find copy -type l -delete")
        self.assertEqual(self.status_of("/shop"), "missing")
        for path in "kept/perf.data.tar.bz2", "cache", "copy":
            self.assertEqual(self.fold("--perf-compat", "-s", path, "-v"), theirs, path)
            self.assertRegex(self.stderr, f"/shop: no such file(.|\n)*/shop: verified, using .*{path}.*/elf")

    def test_no_program_is_started_and_no_binary_is_opened_twice(self):
        self.build_shop()
        self.record("bash -c 'for i in {1..50}; do ./shop 1; done'", DWARF, "cpu-clock:u")
        # LeakSanitizer does not work under a tracer.
        stacks = parse_folded(self.shell(f"LSAN_OPTIONS=detect_leaks=0 strace -f -z -o calls -e trace=execve,execveat,openat "
                                         f"{COLDFLAME} fold --pid"))
        self.assertGreater(len({stack.split(";")[0] for stack in stacks if stack.endswith("scan_index;probe")}), 40)
        calls = read("calls").decode()
        self.assertEqual(calls.count("execve"), 1)
        opened = collections.Counter(re.findall(r'openat\(\w+, "([^"]*(?:/shop|/elf))"', calls))
        self.assertEqual(set(opened.values()), {1})

    def test_this_machines_file_only_while_it_is_the_recorded_one(self):
        self.build_shop()
        self.record("./shop 30", "-g -B")
        self.assertEqual(self.status_of("/shop"), "unverified")
        time.sleep(0.05)
        self.shell("touch shop")
        self.assertEqual(self.status_of("/shop"), "missing")
        self.assertEqual(self.status_of("/shop", "--symfs", "/"), "unverified")

    def test_a_deploy_during_the_recording(self):
        self.build_shop()
        self.record(f"sh -c './shop 60; cp {TESTDATA}/symbols/shop-nofp new; mv new shop'")
        self.assertEqual(share(self.fold(), "shop;.*(serve|draw_widget|scan_index)"), 0)
        self.assertRegex(self.stderr, "cannot be the file that ran|another build")

    def test_a_deleted_binary(self):
        self.build_shop()
        self.shell("cp shop kept")
        # Popen returns after the exec, and the program runs until it is killed, however late perf attaches.
        shop = subprocess.Popen(["./shop", "1000000"], start_new_session=True)
        self.addCleanup(shop.wait)
        # Its child too, which would hold the test driver's pipe open.
        self.addCleanup(os.killpg, shop.pid, signal.SIGKILL)
        os.remove("shop")
        # perf stops once the program has had another 30 ticks of CPU time.
        self.write("wait.sh", f"ticks() {{ cut -d' ' -f14 /proc/{shop.pid}/stat; }}; end=$(($(ticks) + 30)); "
                              "while [ $(ticks) -lt $end ]; do sleep 0.05; done")
        self.record("sh wait.sh", f"-g -p {shop.pid}", "cpu-clock:u")
        self.assertIn("shop (deleted)", self.shell("perf script --show-mmap-events"))
        self.assertGreater(share(self.fold("-s", "shop=kept"), "handle_request"), 0.3)
