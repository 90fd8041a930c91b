"""What Go's pprof, the binutils and a debuginfod server make or read."""
import re
import socket
import subprocess

import capture_writer as cw
from recording import PROGRAMS
from support import TESTDATA, Case, perf_stacks, read, share


class WithoutPerf(Case):
    def test_go_reads_our_pprof_and_we_read_gos(self):
        self.coldflame("export", "-s", TESTDATA / "symbols", TESTDATA / "fp.data", "-o", "ours.pb.gz")
        theirs = perf_stacks(read(TESTDATA / "fp.script.xz").decode())
        top = self.shell("go tool pprof -top -unit=ns -lines ours.pb.gz")
        self.assertIn(f"of {theirs.total()}ns total", top)
        self.assertRegex(top, r"probe .*shop.c:\d+ \(inline\)")
        self.shell(f"go run {PROGRAMS}/pool.go go.pb.gz")
        total = int(re.search(r"of (\d+)ns total", self.shell("go tool pprof -top -unit=ns go.pb.gz"))[1])
        self.assertEqual(self.fold("go.pb.gz").total(), total)
        self.assertGreater(share(self.fold("go.pb.gz"), r"main.\(\*Pool\).Get"), 0.5)

    def test_pprof_is_told_which_module_is_the_program(self):
        self.write("in", "a 7 1.0: 9 cycles:\n\t1 f (/lib/liba.so)\n\nb 8 2.0: 1 cycles:\n\t1 main (/bin/server)\n")
        self.coldflame("export", "in", "-o", "p.pb.gz")
        self.assertIn("File: server\n", self.shell("go tool pprof -top p.pb.gz"))

    def test_kernel_image_and_compressed_module(self):
        self.write("k.c", "void _text(void) {} static inline int inner(volatile int *p) { return *p * *p; }"
                          "int outer(int *p) { return inner(p); }")
        self.shell(f"gcc -O2 -g -c k.c -o my-fs.ko && ld -e 0 -Ttext={cw.TEXT:#x} my-fs.ko -o vmlinux && xz my-fs.ko")
        offset = int(re.search(r"(\w+) T outer", self.shell("nm vmlinux"))[1], 16) - cw.TEXT
        capture = cw.Capture().event().process()
        capture.kernel(text=cw.TEXT + 0x400000)
        capture.mmap(2**32 - 1, 0xffffffffc0000000, 0x1000, "[my_fs]", misc=1)
        capture.sample(kernel=[cw.TEXT + 0x400000 + offset])
        capture.sample(kernel=[0xffffffffc0000000 + offset], period=2)
        self.assertEqual(self.fold(self.write("c.data", capture), "--vmlinux", "vmlinux", "-s", "my-fs.ko.xz"),
                         {"app;outer;inner": 1, "app;outer": 2})

    def test_every_operation_of_an_unwind_expression(self):
        # By DWARF 5, section 2.5.1, each comes to 24: the size of the frame. 0x30 + n is the number n.
        programs = {"minus": "4f 37 1c", "mul": "34 36 1e", "and": "4e 49 1a", "or": "48 38 21", "xor": "4f 37 27",
                    "shl": "33 33 24", "shr": "08 60 32 25", "dup": "3c 12 22", "drop": "48 31 13", "nop": "48 96",
                    "swap": "37 4f 16 1c", "over": "38 38 14 22 22", "signed": "4f 09 f9 22", "deref": "77 00 06",
                    "bregx": "92 07 18 77 00 1c"}
        for name, code, truths in [("eq", "29", "010"), ("ge", "2a", "011"), ("gt", "2b", "001"), ("le", "2c", "110"),
                                   ("lt", "2d", "100"), ("ne", "2e", "101")]:
            for left, truth in zip(["09 ff", "31", "32"], truths):
                programs[f"{name}_{left[-2:]}"] = f"{left} 31 {code} 33 24 23 {24 - 8 * int(truth):02x}"
        bad = {"underflow": "22 22", "overflow": "30 " * 20, "outside": "30 06", "unknown": "48 48 e0"}

        def function(name, rule, body):
            return f".type {name}, @function; {name}: .cfi_startproc; {rule}; {body}; .cfi_endproc; .size {name}, . - {name}\n"

        source = "".join(function(name, ".cfi_undefined rip", "call *%rax; nop") for name in ("right", "wrong"))
        for name, program in {**programs, **bad}.items():
            # DW_CFA_def_cfa_expression, of rsp plus the program.
            code = bytes.fromhex(f"77 00 {program} 22")
            source += function(f"f_{name}", ".cfi_escape " + ",".join(map(str, [15, len(code), *code])), "ret")
        self.shell(f"gcc -nostdlib -static -Wl,--eh-frame-hdr,-e0 {self.write('rules.s', source)} -o rules")
        places = {name: int(address, 16) for address, name in re.findall(r"(\w+) t (\w+)", self.shell("nm rules"))}
        capture = cw.Capture().event(fields=cw.USUAL | cw.REGS | cw.STACK, registers=0b111 << 6, stack=48).process()
        capture.mmap(7, 0x401000, 0x1000, "/bin/rules", 0x1000)
        stack = [24, *(places[name] + 2 for name in ("wrong", "right", "wrong", "wrong", "wrong"))]
        for name in *programs, *bad:
            capture.sample(tail=capture.words([2, 1, 0x7000, places[f"f_{name}"], 48, *stack, 48]))
        self.assertEqual(set(self.fold(self.write("c.data", capture), "-s", "rules")),
                         {f"app;right;f_{name}" for name in programs} | {f"app;[truncated];f_{name}" for name in bad})

    def test_debuginfod(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.shell(f"mkdir served; cp {TESTDATA}/symbols/shop served")
        server = subprocess.Popen(["debuginfod", "-p", str(port), "-d", ":memory:", "-F", "served"], env=self.env,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(server.kill)
        self.env.update(DEBUGINFOD_URLS=f"http://127.0.0.1:{port}", DEBUGINFOD_CACHE_PATH="cache", no_proxy="127.0.0.1")
        for _ in range(100):
            self.shell("rm -rf cache; sleep 0.1")
            if self.status_of("shop", TESTDATA / "fp.data", "--debuginfod") == "verified":
                break
        self.assertGreater(share(self.fold(TESTDATA / "fp.data", "--debuginfod"), "probe"), 0.1)
        self.assertEqual(self.status_of("shop", TESTDATA / "fp.data"), "missing")
        self.assertEqual(self.status_of("shop", TESTDATA / "dwarf.data.xz", "--debuginfod"), "missing")
        self.assertNotIn("debuginfod:", self.stderr)
        server.kill()
        server.wait()
        self.shell("rm -rf cache")
        self.assertEqual(self.status_of("shop", TESTDATA / "fp.data", "--debuginfod"), "missing")
        self.assertIn("debuginfod:", self.stderr)
