"""The fields of tracepoints."""
import capture_writer as cw
from capture_writer import Capture, at
from named_functions import Named


class Tracepoints(Named):
    def test_fields_in_either_byte_order(self):
        for order in "<>":
            capture = Capture(order).event("io:write", 2, 9, cw.USUAL | cw.RAW).process()
            capture.tracepoint(9, [("int ret", 8, 4, 1), ("__data_loc char[] file", 12, 4, 0)])
            for ret, name in (100, b"a.log"), (-5, b"a.log"), (20, b"b;db"):
                capture.sample(at(1), tail=capture.raw(capture.pack("8xiI", ret, len(name) + 1 << 16 | 16) + name + b"\0"))
            self.write("c.data", capture)
            self.assertEqual(self.fold("c.data", "--weight", "ret", "--field", "file"),
                             {"app;a;file=a.log": 100, "app;a;file=b:db": 20})
            for where, values in [("ret < 0", [-5]), ('file ~ "*.log" && !(ret == 100)', [-5]), ("ret & 0x10", [-5, 20]),
                                  ("file != a.log || ret>=100 && ret <= 100", [100, 20])]:
                self.assertEqual(set(self.fold("c.data", "--field", "ret", "--where", where)),
                                 {f"app;a;ret={value}" for value in values}, where)
            self.assertEqual(self.json("info", "c.data")["events"][0]["fields"], ["ret", "file"])
        self.refuses("it has ret, file", "fold", "c.data", "--field", "size")
        self.refuses("expected a number", "fold", "c.data", "--where", "ret > x")
