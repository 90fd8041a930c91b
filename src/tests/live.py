"""Programs built and recorded here and now, checked against perf, LLVM and their own construction."""
import collections
import json
import os
import re
import socket
import subprocess
import time

import capture_writer as cw
from capture_writer import Capture
from support import COLDFLAME, TESTDATA, TESTS, Case, leaves, parse_folded, perf_stacks, read, share

PROGRAMS = TESTS / "programs"
MAZE = f"-O2 -g -fno-builtin -fno-optimize-sibling-calls -fno-ipa-cp -fno-ipa-sra {PROGRAMS}/maze.c -o maze"
DWARF = "--call-graph dwarf,16384"


class Live(Case):
    def setUp(self):
        super().setUp()
        if subprocess.run("perf record -q -e cpu-clock -o probe true", shell=True, env=self.env, capture_output=True).returncode:
            self.skipTest("perf cannot record here")

    def record(self, command, options="-g", event="cpu-clock -F 2999"):
        self.shell(f"perf record -q --no-bpf-event -e {event} {options} -o perf.data -- {command}")

    def build_shop(self):
        self.shell(f"gcc -O2 -g -nostdlib -static -fno-stack-protector -fno-omit-frame-pointer {TESTDATA}/shop.c -o shop")

    def perf_script(self, options=""):
        return perf_stacks(self.shell(f"perf script {options} --no-inline -F comm,pid,tid,time,period,event,ip,sym,dso"))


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
                    self.assertGreater(share(self.check_maze(f"-fuse-ld={linker} {kind}"), "main;via_plt;labs@plt$"), 0)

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


class Inlining(Live):
    def compare_with_llvm(self):
        """Each sampled address of `words` must have LLVM's chain of inlined functions."""
        self.shell("mkdir -p only && cp words $(ls *.dwo) only")
        chains = {}
        # Only this binary is given, so every frame with a name is in it.
        for stack in self.fold("--by", "address", "--all", "--symfs", "only", "--buildid-dir", "only"):
            match = re.search(r" <([0-9a-f]+)>(_\[i\])?$", stack)
            if match:
                chains[match[1]] = [frame for frame in stack.split(";") if frame.endswith("_[i]")]
        self.assertNotIn("bad debug information", self.stderr)
        self.write("addresses", "".join(f"0x{address}\n" for address in chains))
        answers = self.shell("llvm-symbolizer --obj=words --output-style=JSON --functions=short <addresses")
        different = []
        for ours, answer in zip(chains.values(), answers.splitlines()):
            # LLVM gives bare names, and spells template arguments and closures its own way.
            theirs = [re.match(r"\W*(operator|\w*)", frame["FunctionName"])[1] for frame in json.loads(answer)["Symbol"]]
            if len(ours) != len(theirs) - 1 or not all(name in frame for name, frame in zip(theirs[-2::-1], ours)):
                different.append((ours, theirs))
        self.assertGreater(sum(map(bool, chains.values())), 30)
        self.assertLessEqual(len(different) / len(chains), 0.01, different[:2])
        print(f"# {len(chains) - len(different)} of {len(chains)} addresses have LLVM's chain")

    def test_cxx_in_every_form_of_debug_information(self):
        self.shell(f"g++ -O2 -g -c {PROGRAMS}/words.cc && g++ words.o -o words && cp words original")
        self.record("./words 0.6", "", "cpu-clock:u -F 9999")
        self.compare_with_llvm()
        plain = self.fold("-s", "original")
        self.assertGreater(share(plain, r"\(anonymous namespace\)::index_text;std::"), 0)
        for change in ("objcopy --compress-debug-sections=zlib words", "objcopy --compress-debug-sections=zstd words",
                       "cp words twin && dwz -m common words twin"):
            self.shell(f"rm -rf .debug; cp original words && {change}")
            self.assertEqual(self.fold(), plain, change)

    def test_dwarf_4_lto_and_split(self):
        for flags in "-gdwarf-4 -flto", "-gsplit-dwarf":
            with self.subTest(flags):
                self.shell(f"rm -rf .debug; g++ -O2 -g {flags} {PROGRAMS}/words.cc -o words")
                self.record("./words 0.6", "", "cpu-clock:u -F 9999")
                self.compare_with_llvm()

    def test_rust(self):
        self.shell(f"HOME={os.environ['HOME']} rustc -O -g {PROGRAMS}/words.rs -o words")
        self.record("./words", "", "cpu-clock:u -F 9999")
        self.compare_with_llvm()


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
        stacks = parse_folded(self.shell(f"ASAN_OPTIONS=detect_leaks=0 strace -f -z -o calls -e trace=execve,execveat,openat "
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
        shop = subprocess.Popen(["./shop", "1000000"])
        self.addCleanup(shop.wait)
        self.addCleanup(shop.kill)
        os.remove("shop")
        # perf stops once the program has had another 30 ticks of CPU time.
        self.write("wait.sh", f"ticks() {{ cut -d' ' -f14 /proc/{shop.pid}/stat; }}; end=$(($(ticks) + 30)); "
                              "while [ $(ticks) -lt $end ]; do sleep 0.05; done")
        self.record("sh wait.sh", f"-g -p {shop.pid}", "cpu-clock:u")
        self.assertIn("shop (deleted)", self.shell("perf script --show-mmap-events"))
        self.assertGreater(share(self.fold("-s", "shop=kept"), "handle_request"), 0.3)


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
