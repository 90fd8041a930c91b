"""What perf's records mean, on hardware and with options that a test cannot record with."""
import collections
import random
import re
import struct

import capture_writer as cw
from capture_writer import CODE, TEXT, Capture, at
from support import SHOP, TESTDATA, Case, read

KALLSYMS = "".join(f"{TEXT + 0x100 * i:x} T {name}\n" for i, name in enumerate(["_text", "entry", "read", "copy", "_etext"]))
ENTRY, READ, COPY = TEXT + 0x110, TEXT + 0x210, TEXT + 0x310
MAIN, A, B, C = at(0, 1, 2, 3)
PROGRAM = 0x7f0000000000
ONLY_USER, ONLY_KERNEL = [cw.EXCLUDE_KERNEL, cw.EXCLUDE_HV], [cw.EXCLUDE_USER, cw.EXCLUDE_HV]


class Records(Case):
    def setUp(self):
        super().setUp()
        self.write("perf-7.map", cw.perf_map("main", "a", "b", "c"))
        self.write("kallsyms", KALLSYMS)

    def stacks(self, capture, *options):
        return self.fold(self.write("c.data", capture), *options)

    def with_program(self, functions, arch="x86_64", machine=62):
        """Its first function is at PROGRAM + 0x1000."""
        self.write("bin/program", cw.elf(*functions, machine=machine))
        capture = Capture(arch=arch).event().process()
        capture.mmap(7, PROGRAM, 0x2000, "/bin/program")
        return capture


class Precise(Records):
    # The IP, the user and kernel chains where the interrupt arrived, and the stack at the IP.
    SKIDS = {"within a function": (B + 4, [B + 9, A, MAIN], [], "main;a;b"),
             "within a recursion": (B + 4, [B + 9, B, MAIN], [], "main;b;b"),
             "into a sibling": (B, [C, A, MAIN], [], "main;a;b"),
             "into a callee": (A + 4, [B, A, MAIN], [], "main;a"),
             "two calls down": (A + 4, [C, B, A, MAIN], [], "main;a"),
             "into the kernel": (B + 4, [B + 9, A, MAIN], [READ, ENTRY], "main;a;b"),
             "through a callee into the kernel": (A + 4, [B, A, MAIN], [ENTRY], "main;a"),
             "within the kernel": (READ + 4, [A, MAIN], [COPY, READ, ENTRY], "main;a;entry;read"),
             "out of the kernel": (ENTRY, [A, MAIN], [], "main;a;entry")}

    def check_skids(self, add_sample, **event):
        for skid, (ip, user, kernel, truth) in self.SKIDS.items():
            with self.subTest(skid):
                capture = Capture().event(**event).process()
                capture.kernel()
                add_sample(capture, ip, user, kernel)
                self.assertEqual(self.stacks(capture), {f"app;{truth}": 1})

    def test_frame_pointers(self):
        self.check_skids(lambda capture, ip, user, kernel: capture.sample(user, kernel, exact=ip))

    def test_deferred_chains(self):
        def add_sample(capture, ip, user, kernel):
            capture.sample(chain=[cw.KERNEL, *kernel, cw.DEFERRED, 5], exact=ip)
            capture.sideband(22, capture.words([5, 1 + len(user), cw.USER, *user]), pid=7)

        self.check_skids(add_sample, flags=[cw.DEFER])

    def test_lbr(self):
        def add_sample(capture, ip, user, kernel):
            entries = [word for caller in user[1:] for word in (caller, 0, 0)]
            capture.sample(user[:1], kernel, exact=ip, tail=capture.words([len(user) - 1, *entries]))

        self.check_skids(add_sample, fields=cw.USUAL | cw.BRANCHES, branches=1 << 11)

    def test_dwarf(self):
        def add_sample(capture, ip, user, kernel):
            stack = [word for i, caller in enumerate([*user[1:], 0]) for word in (0x7010 + 16 * i, caller)]
            tail = capture.words([2, 0x7000, 0x7000, user[0], 8 * len(stack), *stack, 8 * len(stack)])
            capture.sample(kernel=kernel, exact=ip, tail=tail)

        self.check_skids(add_sample, fields=cw.USUAL | cw.REGS | cw.STACK, registers=0b111 << 6, stack=64)

    def test_a_skid_that_has_returned_keeps_the_caller(self):
        call = b"\xe8" + struct.pack("<i", -0x25)
        capture = self.with_program([("callee", b"\x90" * 32), ("caller", call + b"\x90" * 27), ("other", b"\x90" * 32)])
        callee, caller, other = (PROGRAM + 0x1010 + 32 * i for i in range(3))
        capture.sample([caller, MAIN], exact=callee)
        capture.sample([other, MAIN], exact=callee, period=2)
        self.assertEqual(self.stacks(capture, "-s", "bin"), {"app;main;caller;callee": 1, "app;main;callee": 2})

    def test_equal_chains_in_a_run_stay_apart_by_their_ip_and_its_mark(self):
        capture = Capture().event().process()
        for _ in range(200):
            capture.sample([A, MAIN], exact=B)
            capture.sample([A, MAIN], exact=C)
            capture.sample([B], chain=[cw.USER, A, MAIN])
        self.assertEqual(self.stacks(capture), {"app;main;a": 200, "app;main;b": 200, "app;main;c": 200})
        self.assertEqual(self.stacks(capture, "--perf-compat"), {"app;main;a": 600})

    def test_lines_inlined_leaves_and_annotate_follow_the_ip(self):
        """Against samples that had no skid, at the addresses of a real recording."""
        script = read(TESTDATA / "fp.script.xz").decode()
        offsets = sorted({int(offset, 16) for offset in re.findall(r":\s*\n\s+([0-9a-f]+) parse_headers ", script)})
        self.assertGreater(len(offsets), 1)
        outputs = []
        for skids in False, True:
            capture = Capture().event().process()
            capture.mmap(7, PROGRAM + 0x1000, 0x1000, "/shop", 0x1000)
            for offset in offsets:
                capture.sample([PROGRAM + (offsets[0] if skids else offset)], exact=PROGRAM + offset if skids else None)
            self.write("c.data", capture)
            outputs.append([self.coldflame(*command, *SHOP, "c.data") for command in (
                ["fold"], ["fold", "--by=line"], ["fold", "--by=address"], ["annotate", "parse_headers"])])
        self.assertEqual(outputs[0], outputs[1])
        self.assertEqual(len(outputs[1][2].splitlines()), len(offsets))


class Parts(Records):
    def check(self, events, choices):
        """Event n weighs 2^n. Each choice is the options, the events that they add, and the name of the sum."""
        capture = Capture()
        for name, config, flags in events:
            capture.event(name, 0, config, flags=flags)
        capture.process()
        for i in range(len(events)):
            capture.sample([MAIN], event=i, period=1 << i)
        for options, chosen, name in choices:
            with self.subTest(options):
                self.assertEqual(self.stacks(capture, *options.split()).total(), sum(1 << i for i in chosen))
                self.assertEqual(self.json("top", "c.data", *options.split())["event"], name)

    def test_twins(self):
        self.check([("cycles:u", 0, ONLY_USER)] * 2 + [("cycles/period=9/u", 0, ONLY_USER)],
                   [(options, [0, 1], "cycles:u") for options in ("", "-e cycles", "-e cycles:u")])

    def test_privilege_levels(self):
        self.check([("cycles:upp", 0, ONLY_USER), ("instructions:k", 1, ONLY_KERNEL), ("cycles:kpp", 0, ONLY_KERNEL),
                    ("cycles:h", 0, [cw.EXCLUDE_USER, cw.EXCLUDE_KERNEL])],
                   [("", [0, 2, 3], "cycles"), ("-e cycles", [0, 2, 3], "cycles"), ("-e cycles:k", [2], "cycles:kpp"),
                    ("-e cycles:upp", [0], "cycles:upp"), ("--perf-compat", [0], "cycles:upp")])

    def test_levels_that_overlap_are_not_added(self):
        self.check([("cycles:u", 0, ONLY_USER), ("cycles", 0, []), ("cycles:k", 0, ONLY_KERNEL)],
                   [("", [0, 2], "cycles"), ("-e cycles", [1], "cycles")])

    def test_levels_on_two_core_types(self):
        self.check([(f"{pmu}/cycles/{level}", kind << 32, flags) for level, flags in (("u", ONLY_USER), ("k", ONLY_KERNEL))
                    for pmu, kind in (("cpu_atom", 10), ("cpu_core", 4))],
                   [("", [0, 1, 2, 3], "cycles"), ("-e cycles:k", [2, 3], "cycles:k"),
                    ("-e cpu_core/cycles/", [1, 3], "cpu_core/cycles/"), ("-e cpu_atom/cycles/k", [2], "cpu_atom/cycles/k")])

    def test_twin_tracepoints_both_have_their_fields(self):
        capture = Capture()
        for _ in range(2):
            capture.event("io:done", 2, 77, cw.USUAL | cw.RAW)
        capture.process().tracepoint(77, [("int size", 4, 4, 1)])
        for event, size in (0, 10), (1, 200), (1, 3):
            capture.sample([MAIN], event=event, tail=capture.raw(struct.pack("<Ii", 77, size)))
        self.assertEqual(self.stacks(capture, "--weight", "size", "--where", "size > 5"), {"app;main": 210})


class Layouts(Records):
    def test_unknown_bits_that_may_displace_fields_fail_strict(self):
        for setting, event, tail in [("sample_type", {"fields": cw.USUAL | 1 << 40}, [0]),
                                     ("branch_sample_type", {"fields": cw.USUAL | cw.BRANCHES, "branches": 1 << 25}, [0, 0]),
                                     ("read_format", {"fields": cw.IP | cw.TID | cw.READ, "read_format": 1 << 9}, [1, 0])]:
            capture = Capture().event(**event).process()
            capture.sample([MAIN], tail=capture.words(tail))
            self.coldflame("fold", "--strict", self.write("c.data", capture), status=3)
            self.assertIn(f"does not know (in {setting})", self.stderr)

    def test_unknown_bits_that_shape_no_chosen_sample_are_harmless(self):
        capture = Capture().event(read_format=1 << 9, branches=1 << 25).event("other", 1, 2, cw.USUAL | 1 << 40).process()
        capture.sample([MAIN])
        self.assertEqual(self.stacks(capture, "--strict"), {"app;main": 1})

    def lbr_is_cut(self, capture, calls):
        for event, count in enumerate(calls):
            capture.sample([MAIN], event=event, period=1 << event, tail=capture.words([count, *[A, 0, 0] * count]))
        cut = sum(weight for stack, weight in self.stacks(capture).items() if "[truncated]" in stack)
        return [bool(cut >> event & 1) for event in range(len(calls))]

    def test_lbr_depth_of_the_cpu(self):
        for depth, calls, is_cut in (32, 16, False), (32, 32, True), (24, 24, True), (None, 16, True):
            capture = Capture().event("cycles", 0, fields=cw.USUAL | cw.BRANCHES, branches=1 << 11).process()
            if depth:
                capture.features[28] = capture.pack("I", 2) + b"".join(map(capture.string, ["x", "8", "branches", str(depth)]))
            self.assertEqual(self.lbr_is_cut(capture, [calls]), [is_cut], (depth, calls))

    def test_lbr_depth_of_each_core_type(self):
        units = [("cpu_core", 4, 32), ("cpu_atom", 10, 16)]
        for has_names in True, False:
            for calls, is_cut in ([16, 16], [False, True]), ([32, 16], [True, True]), ([20, 8], [False, False]):
                capture = Capture()
                capture.features[16] = capture.features[31] = capture.pack("I", len(units))
                for name, kind, depth in units:
                    capture.event(f"{name}/cycles/" if has_names else "cycles", 0, kind << 32, cw.USUAL | cw.BRANCHES,
                                  branches=1 << 11)
                    capture.features[16] += capture.pack("I", kind) + capture.string(name)
                    capture.features[31] += capture.pack("I", 1) + b"".join(map(capture.string, ["branches", str(depth), name]))
                self.assertEqual(self.lbr_is_cut(capture.process(), calls), is_cut, (has_names, calls))

    def test_registers_of_a_perf_or_a_task_of_another_width(self):
        for arch, mask, abi, fp, sp, pc in [("x86_64", 0xfff, 1, 6, 7, 8), ("i686", 0xff0fff, 2, 6, 7, 8),
                                            ("armv7l", 2**33 - 1, 2, 29, 31, 32)]:
            capture = Capture(arch=arch).event(fields=cw.USUAL | cw.REGS | cw.STACK, registers=mask, stack=32).process()
            registers = [0] * bin(mask).count("1")
            registers[fp], registers[sp], registers[pc] = 0x7000, 0x7000, B
            stack = struct.pack("<4I16x" if abi == 1 else "<4Q", 0x7000 + 8 * abi, A, 0, MAIN)
            capture.sample(tail=capture.words([abi, *registers, 32]) + stack + capture.words([32]))
            self.assertEqual(self.stacks(capture), {"app;main;a;b": 1}, arch)

    def test_the_pc_of_a_32_bit_task_on_arm64(self):
        for arch, count, pc in ("aarch64", 16, 15), ("armv8l", 16, 15), ("aarch64", 33, 32):
            capture = Capture(arch=arch).event(fields=cw.USUAL | cw.REGS | cw.STACK, registers=2**count - 1, stack=8)
            registers = [0] * count
            registers[13], registers[pc] = 0x7000, B
            capture.process().sample([A], chain=[], tail=capture.words([1, *registers, 8, 0, 8]))
            self.assertEqual(self.stacks(capture), {"app;[truncated];b": 1}, (arch, count))


class Trampolines(Records):
    def test_only_a_trampoline_is_returned_to_at_its_first_byte(self):
        for arch, machine, name in [("x86_64", 62, "__restore_rt"), ("aarch64", 183, "__kernel_rt_sigreturn"),
                                    ("riscv64", 243, "__vdso_rt_sigreturn"), ("x86_64", 62, "runtime.sigreturn.abi0")]:
            functions = [(function, bytes(32)) for function in ("before", name, "aborts", "after")]
            capture = self.with_program(functions, arch, machine)
            for _ in range(200):
                for address in 0x1020, 0x1060:
                    capture.sample([A, PROGRAM + address, MAIN])
            self.assertEqual(self.stacks(capture, "-s", "bin"), {f"app;main;{name};a": 200, "app;main;aborts;a": 200})


class Jitdumps(Records):
    def test_times_count_only_on_a_common_clock(self):
        monotonic, cycles = 0, 1
        for dump_clock, clock, name in [(monotonic, 1, "old"), (cycles, None, "old"), (cycles, 1, "new"),
                                        (monotonic, None, "new"), *((monotonic, other, "new") for other in (0, 4, 7, 11))]:
            capture = Capture().event(flags=[] if clock is None else [cw.USE_CLOCKID], clock=clock or 0).process()
            capture.add(79, capture.words([0, 1, 0]), 0)
            capture.sample([CODE], time=50000)
            self.write("jit-7.dump", cw.jitdump((10, CODE, "old"), (90000, CODE, "new"), flags=dump_clock))
            self.assertEqual(self.stacks(capture), {f"app;{name}": 1}, (dump_clock, clock))

    def test_code_that_is_replaced_over_and_over(self):
        """The loads overlap, cross pages, and are not quite in time order."""
        generator, truth = random.Random(1), collections.Counter()
        loads = [(10000 + 10 * i + generator.randrange(50), CODE + 0xe00 + generator.randrange(0x400), f"f{i}")
                 for i in range(1500)]
        self.write("jit-7.dump", cw.jitdump(*loads))
        loads.sort(key=lambda load: load[0])
        capture = Capture().event(flags=[cw.USE_CLOCKID]).process()
        for time in range(9000, 26000, 17):
            address = CODE + 0xdf0 + generator.randrange(0x460)
            capture.sample([address], time=time)
            names = [name for loaded, start, name in loads if loaded <= time and start <= address < start + 64]
            truth[f"app;{names[-1] if names else '[perf-7.map]'}"] += 1
        self.assertEqual(self.stacks(capture), truth)


class Injected(Records):
    """perf inject -B writes each mapping anew, from what perf has made of it."""

    def test_the_kernel_has_no_reference_symbol(self):
        for path in "[kernel.kallsyms]", "/usr/lib/debug/boot/vmlinux-6.1.0":
            from_stext = KALLSYMS.replace("_text", "_stext")
            for kallsyms in KALLSYMS, from_stext, f"{TEXT - 0x10000:x} T _text\n{from_stext}":
                self.write("kallsyms", kallsyms)
                capture = Capture().event().process()
                capture.mmap(7, TEXT, 0x100000, path, misc=1)
                capture.sample([MAIN], [READ, ENTRY])
                self.assertEqual(self.stacks(capture), {"app;main;entry;read": 1})

    def test_generated_code_and_bpf_programs_have_perfs_names(self):
        capture = Capture().event()
        capture.comm(7, "app")
        capture.kernel()
        capture.mmap(7, CODE, 0x1000, "/tmp/perf-7.map", CODE)
        capture.mmap(7, TEXT + 0x40000000, 0x80, "bpf_prog_1_filter", misc=1)
        capture.sample([A, MAIN], [TEXT + 0x40000010, ENTRY])
        self.assertEqual(self.stacks(capture), {"app;main;a;entry;bpf_prog_1_filter": 1})

    def test_mappings_first_met_as_callers_have_wrong_modes(self):
        for mode in 3, 5:
            capture = Capture().event()
            capture.comm(7, "app")
            capture.mmap(7, TEXT, 0x100000, "[kernel.kallsyms]", misc=1 << 14 | mode, protection=0)
            capture.mmap(7, CODE, 0x1000, "/tmp/perf-7.map", CODE, misc=1 << 14 | mode)
            capture.sample([MAIN], [ENTRY])
            self.assertEqual(self.stacks(capture), {"app;main;entry": 1})


class Series(Records):
    def test_forked_processes_keep_their_own_mappings_in_the_next_file(self):
        generator, truth = random.Random(1), collections.Counter()
        first, second, pages = Capture().event().process(), Capture().event(), {7: {}}
        for step in range(600):
            pid = generator.choice(list(pages))
            if step % 40 == 39:
                first.fork(pid, 100 + step)
                pages[100 + step] = dict(pages[pid])
                continue
            start, size = generator.randrange(1000, 1200), generator.randrange(1, 9)
            first.mmap(pid, start << 12, size << 12, f"/lib{step}")
            pages[pid].update(dict.fromkeys(range(start, start + size), f"lib{step}"))
        first.sample([MAIN])
        truth["app;main"] += 1
        second.time = first.time
        for pid, modules in pages.items():
            for page in range(1000, 1210):
                second.sample([page << 12], pid=pid, period=page)
                truth[f"app;[{modules.get(page, 'unknown')}]"] += page
        self.assertEqual(self.fold(self.write("c.0", first), self.write("c.1", second)), truth)
