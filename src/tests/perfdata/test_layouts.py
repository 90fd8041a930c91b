"""Sample layouts: unknown bits, branch stacks and registers of other widths."""
import struct

import capture_writer as cw
from capture_writer import Capture
from hardware_records import A, B, MAIN, Records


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
