"""Stacks of precise events, whose address is not where the registers were taken."""
import re
import struct

import capture_writer as cw
from capture_writer import Capture
from hardware_records import A, B, C, COPY, ENTRY, MAIN, PROGRAM, READ, Records
from support import SHOP, TESTDATA, read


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
