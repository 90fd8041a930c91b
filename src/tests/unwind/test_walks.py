"""The sources of stacks, and where a walk ends."""
import capture_writer as cw
from capture_writer import CODE, TEXT, Capture, at
from support import SHOP, TESTDATA, perf_stacks, read, share
from synthetic_stacks import KALLSYMS, Synthetic


class Walks(Synthetic):
    def test_a_call_that_ends_its_function(self):
        self.capture.sample([*at(3), CODE + 0x200])
        self.assertEqual(self.stacks(), {"app;a;c": 1})
        self.assertEqual(self.stacks("--perf-compat"), {"app;b;c": 1})

    def test_an_interrupt_at_a_functions_first_instruction(self):
        self.write("kallsyms", KALLSYMS)
        self.capture.kernel()
        self.capture.sample(kernel=[TEXT + 0x310, TEXT + 0x200])
        self.capture.sample(kernel=[TEXT + 0x410, TEXT + 0x300], period=2)
        self.assertEqual(self.stacks(), {"app;interrupted;asm_sysvec_timer": 1, "app;interrupted;schedule": 2})

    def test_the_depth_limit(self):
        self.capture.sample(at(*[1] * 127))
        self.capture.sample(at(*[1] * 126, 0))
        self.assertEqual(set(self.stacks()), {"app;[truncated]" + ";a" * 127, "app;main" + ";a" * 126})
        self.assertIn("perf_event_max_stack", self.stderr)
        self.capture.sample(at(*[1] * 300, 0))
        self.assertEqual(set(self.stacks()), {"app" + ";a" * 127, "app;main" + ";a" * 126, "app;main" + ";a" * 300})

    def test_lbr(self):
        self.capture = capture = Capture().event(fields=cw.USUAL | cw.BRANCHES, branches=1 << 11).process()
        entries = [at(2)[0], CODE + 0x300, 0, at(0)[0], CODE + 0x200, 0]
        capture.sample([*at(3), 0xbad], tail=capture.words([2, *entries]))
        self.assertEqual(self.stacks(), {"app;main;b;c": 1})

    def test_deferred_chains(self):
        self.capture = capture = Capture().event(flags=[cw.DEFER]).process()
        self.write("kallsyms", KALLSYMS)
        capture.kernel()
        for cookie in 1, 2, 2:
            capture.sample(chain=[cw.KERNEL, TEXT + 0x410, cw.DEFERRED, cookie])
        capture.sideband(22, capture.words([2, 3, cw.USER, *at(1, 0)]), pid=7)
        self.assertEqual(self.stacks(), {"app;[truncated];schedule": 1, "app;main;a;schedule": 2})

    def test_generated_code_is_unwound_by_guess(self):
        for arch, mask, sp, fp, pc, abi in ("x86_64", 0xff0fff, 7, 6, 8, 2), ("aarch64", 2**33 - 1, 31, 29, 32, 2):
            capture = Capture(arch=arch).event(fields=cw.USUAL | cw.REGS | cw.STACK, registers=mask, stack=48)
            registers = [0] * bin(mask).count("1")
            registers[sp], registers[fp], registers[pc] = 0x7000, 0x7010, at(2)[0]
            signature = 0x2a << 48 if arch == "aarch64" else 0
            stack = [0, 0, 0x7020, at(1)[0] | signature, 0, at(0)[0]]
            capture.process().sample(tail=capture.words([abi, *registers, 48, *stack, 48]))
            self.capture = capture
            self.assertEqual(self.stacks(), {"app;main;a;b": 1})
            self.assertEqual(self.json("info", "c.data")["guessed"], 1)

    def test_generated_code_without_a_frame_pointer_cuts_the_stack(self):
        self.capture = capture = Capture().event(fields=cw.USUAL | cw.REGS | cw.STACK, registers=0b111 << 6, stack=16).process()
        capture.sample(tail=capture.words([2, 5, 0x7000, *at(2), 16, *at(1, 0), 16]))
        self.assertEqual(self.stacks(), {"app;[truncated];b": 1})
        self.assertIn("neither unwind rules nor frame pointers", self.stderr)

    def test_a_small_copy_marks_exactly_the_stacks_that_perf_loses(self):
        capture = "--no-join", *SHOP, TESTDATA / "short-dwarf.data.xz"
        ours = self.fold("--no-inline", *capture)
        theirs = perf_stacks(read(TESTDATA / "short-dwarf.script.xz").decode())
        self.assertIn("dwarf,256", self.stderr)
        self.assertAlmostEqual(share(ours, "truncated"), 1 - share(theirs, ";(_start|thread_start);"))
        percent = 100 * share(ours, "truncated")
        self.assertIn(f"{percent:.1f}% of stacks are cut", self.stderr)
        self.assertIn(f"Health: {percent:.1f}% cut", self.coldflame("svg", *capture))
        for option, status in ("--strict", 3), (f"--strict={percent - 1}", 3), (f"--strict={percent + 1}", 0):
            self.coldflame("svg", *capture, option, status=status)

    def test_joined_stacks_are_those_that_perf_finds_in_a_large_copy(self):
        def user_stacks(stacks):
            return {stack.split(";", 1)[1] for stack in stacks if ";_start;" in stack}

        joined = self.fold("--no-inline", *SHOP, TESTDATA / "short-dwarf.data.xz")
        plain = self.fold("--no-inline", "--no-join", *SHOP, TESTDATA / "short-dwarf.data.xz")
        self.assertLess(share(joined, "truncated"), share(plain, "truncated"))
        self.assertLessEqual(user_stacks(joined - plain), user_stacks(perf_stacks(read(TESTDATA / "dwarf.script.xz").decode())))

    def test_warnings_about_stacks(self):
        for name, warning in ("nofp", "rebuild shop-nofp"), ("flat", "flat profile"), ("dwarf", "^$"), ("zstd", "^$"):
            self.fold(*SHOP, TESTDATA / f"{name}.data.xz")
            self.assertRegex(self.stderr, warning)
        self.assertEqual(share(self.fold(TESTDATA / "dwarf.data.xz"), "truncated"), 1)
        self.assertRegex(self.stderr, r"missing binary \(shop-nofp\)")

    def test_inlined_frames_and_lines(self):
        source = (TESTDATA / "shop.c").read_text().splitlines()
        line = next(number for number, text in enumerate(source, 1) if text.strip() == "probe();")
        stacks = self.fold("--all", "--by", "line", *SHOP, TESTDATA / "fp.data")
        self.assertAlmostEqual(share(stacks, rf"scan_index shop.c:{line};probe shop.c:\d+_\[i\]$"), 20 / 80, delta=0.04)
        self.assertEqual(share(self.fold("--no-inline", *SHOP, TESTDATA / "fp.data"), "probe"), 0)
