"""Names from perf maps and jitdumps."""
import struct

import capture_writer as cw
from capture_writer import CODE, Capture, at
from synthetic_stacks import Synthetic


class GeneratedCode(Synthetic):
    def test_the_later_line_wins(self):
        self.write("perf-7.map", f"{CODE:x} 100 old\r\n0x{CODE:x} 0x20 Lcom/acme/Cart;::total\r\n")
        self.capture.sample([CODE + 0x10, CODE + 0x80])
        self.assertEqual(self.stacks("--jit"), {"app;old_[j];com.acme.Cart::total_[j]": 1})

    def test_memfd_and_a_containers_pid(self):
        self.capture.mmap(4242, CODE, 0x1000, "/memfd:doublemapper (deleted)", offset=0x5000)
        self.capture.sample(at(1), pid=4242)
        self.assertEqual(self.stacks("-s", "perf-4242.map=perf-7.map"), {":4242;a": 1})
        self.shell("mkdir maps; mv perf-7.map maps/perf-4242.map")
        self.assertEqual(self.stacks(), {":4242;[memfd:doublemapper]": 1})
        self.assertEqual(self.stacks("-s", "maps"), {":4242;a": 1})

    def test_pythons_names_stay_whole(self):
        names = ["py::<module>:/srv/a (1).py", "py::Outer.run:/srv/a (1).py", "py::f.<locals>.<genexpr>:<frozen os>"]
        self.write("perf-7.map", cw.perf_map(*names))
        self.capture.sample(at(2, 1, 0))
        self.assertEqual(self.stacks(), {";".join(["app", *names]): 1})

    def test_a_long_rust_name(self):
        # In the v0 scheme each N is one more level of the path, and I...E gives it the arguments u32 and u8.
        self.write("perf-7.map", cw.perf_map("_RINv" + "Nt" * 99 + "C4demo" + ("60" + "m" * 60) * 99 + "3runmhE"))
        self.capture.sample(at(0))
        self.assertEqual(self.stacks(), {"app;demo::" + ("m" * 60 + "::") * 99 + "run::<u32, u8>": 1})

    def test_a_jitdump_that_is_announced_after_its_code_was_mapped(self):
        # That is the order of Python's -X perf_jit.
        self.capture.mmap(7, 0x900000, 0x1000, "/run/app/jit-1.dump")
        self.capture.sample([CODE])
        self.write("root/run/app/jit-1.dump", cw.jitdump((1, CODE, "py::f:a.py")))
        self.assertEqual(self.stacks("--symfs", "root"), {"app;py::f:a.py": 1})

    def test_a_jitdump_that_counts_cycles(self):
        self.capture = capture = Capture().event().process()
        # time = 1000 + cycles * 512 / 2**10
        capture.add(79, capture.words([10, 512, 1000]), 0)
        for time in 50000, 52000:
            capture.sample([CODE], time=time, period=time)
        self.write("jit-7.dump", cw.jitdump((10, CODE, "first"), (100000, CODE, "second"), flags=1))
        self.assertEqual(self.stacks(), {"app;first": 50000, "app;second": 52000})

    def test_jitdump_by_time_in_either_byte_order(self):
        self.capture = Capture().event(flags=[cw.USE_CLOCKID]).process()
        for time, address in (20000, CODE), (40000, CODE), (60000, CODE + 0x800), (45000, CODE + 0x800):
            self.capture.sample([address + 4], time=time, period=time)
        for order in "<>":
            def record(kind, time, layout, *values):
                body = struct.pack(order + "8x" + layout, *values)
                return struct.pack(order + "IIQ", kind, 16 + len(body), time) + body

            self.write("jit-7.dump", struct.pack(order + "III28x", 0x4A695444, 1, 40)
                       + record(0, 10000, "QQQQ6s", CODE, CODE, 64, 1, b"first")
                       + record(0, 30000, "QQQQ7s", CODE, CODE, 64, 2, b"second")
                       + record(1, 50000, "QQQQQ", 0, CODE, CODE + 0x800, 64, 2) + b"cut")
            self.assertEqual(self.stacks(), {"app;first": 20000, "app;second": 100000, "app;[perf-7.map]": 45000})
            self.assertIn("cut short or corrupt", self.stderr)
