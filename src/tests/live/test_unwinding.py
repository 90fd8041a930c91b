"""Stacks of programs that are built and recorded here, against their own construction."""
import collections
import os
import re
import subprocess

from capture_writer import Capture
from recording import DWARF, MAZE, PROGRAMS, Live
from support import share


class Unwinding(Live):
    def check_maze(self, flags, command="./maze"):
        self.shell(f"gcc {flags} {MAZE}")
        self.record(command, DWARF, "cpu-clock:u -F 2999")
        stacks = self.count("--no-inline")
        own = collections.Counter({s: n for s, n in stacks.items() if re.search(r";(via_\w+|spin)\b", s)})
        self.assertGreater(share(own, r"^maze;_start;.*;main;via_"), 0.99, (flags, own))
        for path in (r"via_signal;.*;on_signal;spin", "via_alloca;spin", "via_realigned_stack;spin", "via_vdso;.*clock_gettime",
                     "via_last_call;finish;spin"):
            self.assertGreater(share(own, f";main;{path}"), 0.01, (flags, path, own))
        return own

    def test_every_linker_gives_the_same_stacks(self):
        for linker in "bfd", "lld", "mold":
            for kind in "-pie", "-fno-pie -no-pie":
                with self.subTest((linker, kind)):
                    # The stub is one jump, and some runs have no sample on it.
                    runs = (self.check_maze(f"-fuse-ld={linker} {kind}") for _ in range(4))
                    self.assertTrue(any(share(own, "main;via_plt;labs@plt$") > 0 for own in runs))

    def test_static(self):
        self.check_maze("-static")

    def test_compressed_debug_frame_only(self):
        self.check_maze("-fno-asynchronous-unwind-tables -gz")

    def test_a_32_bit_task(self):
        self.shell(f"gcc -m32 {MAZE}")
        if subprocess.run("./maze", shell=True).returncode:
            self.skipTest("this kernel runs no 32-bit programs")
        # perf does not keep the 32-bit vdso for us, so only stacks that stay out of it are whole.
        self.record("./maze", DWARF, "cpu-clock:u -F 2999")
        for path in "via_alloca;spin", "via_realigned_stack;spin", "via_last_call;finish;spin", "via_plt":
            self.assertGreater(share(self.count("--no-inline"), f"^maze;_start;.*;main;{path}"), 0.01)

    def test_lazy_binding(self):
        self.assertGreater(share(self.check_maze("-Wl,-z,lazy", "env LD_BIND_NOT=1 ./maze"), "via_plt;.+;.+;"), 0.01)

    def test_this_kernels_vdso_serves_a_capture_from_an_earlier_boot(self):
        self.shell(f"gcc {MAZE}")
        self.record("./maze", DWARF, "cpu-clock -F 2999")
        if "[kernel.kallsyms]" not in self.shell("perf buildid-list"):
            self.skipTest("the capture does not have the kernel's build id")
        self.shell("rm -r .debug && touch -d 2001-01-01 perf.data")
        self.assertEqual(self.status_of("[vdso]", "perf.data"), "verified")

    def test_debug_information_that_nests_without_end_is_given_up(self):
        """The function's declaration lies inside a thousand structs."""
        self.write("deep.s", """.globl _start; _start: .fill 64,1,0x90
            .section .debug_abbrev; .byte 1,0x11,1,0x11,1,0x12,7,0,0, 2,0x2e,0,0x47,0x13,0x11,1,0x12,7,0,0
            .byte 3,0x13,1,0,0, 4,0x2e,0,3,8,0,0, 0
            .section .debug_info; unit: .long end-unit-4; .short 4; .long 0; .byte 8, 1; .quad _start, 64
            .byte 2; .long declaration-unit; .quad _start, 64; .fill 1000,1,3
            declaration: .byte 4; .asciz "f"; .fill 1001,1,0; end:
            """)
        self.shell("gcc -nostdlib -static deep.s -o deep")
        capture = Capture().event().process()
        capture.mmap(7, 0x401000, 0x1000, "/deep", 0x1000)
        capture.sample([0x401004])
        self.assertEqual(self.fold("-s", "deep", self.write("c.data", capture)), {"app;_start": 1})
        self.assertIn("a unit is corrupt", self.stderr)

    def test_go_whole_and_stripped(self):
        # Stripped, it has no unwind rules, and frame pointers miss the caller of a leaf with no frame.
        for flags, caller in ("", "main.main.func1;"), ("-s -w", ""):
            self.shell(f"go build -ldflags '{flags}' -o pool {PROGRAMS}/pool.go")
            self.record("./pool", DWARF, "cpu-clock:u")
            self.assertGreater(share(self.count(), rf"^pool;runtime.goexit[^;]*;{caller}main.\(\*Pool\).Get$"), 0.9)

    def test_stripped_cgo(self):
        go = os.environ.get("GO", "go")
        self.shell(f"cp {PROGRAMS}/pool.go .")
        self.write("c.go", 'package main\n// int twice(int x) { return 2 * x; }\nimport "C"\nvar two = C.twice(1)\n')
        for mode in "exe", "pie":
            self.shell(f"{go} build -buildmode={mode} -ldflags '-s -w' -o pool pool.go c.go")
            self.record("./pool", event="cpu-clock:u")
            self.assertGreater(share(self.count(), r";main.\(\*Pool\).Get$"), 0.9, mode)
