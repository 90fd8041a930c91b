"""DWARF stacks through generated code that has unwind records and no frame pointer."""
import capture_writer as cw
from capture_writer import CODE, Capture
from runtime_files import eh_frame, jitdump
from support import Case

OUTER, INNER = CODE, CODE + 0x100
WHOLE = "app;[truncated];outer;inner"


class JitdumpRules(Case):
    def setUp(self):
        super().setUp()
        self.capture = Capture().event(fields=cw.USUAL | cw.REGS | cw.STACK, registers=0b111 << 6, stack=32,
                                       flags=[cw.USE_CLOCKID]).process()

    def sample(self, address, frame_words, time=None):
        stack = [OUTER + 0x10 if i == frame_words else 5 for i in range(4)]
        self.capture.sample(time=time, tail=self.capture.words([2, 5, 0x7000, address, 32, *stack, 32]))

    def stacks(self, *inner):
        self.write("jit-7.dump", jitdump((1, OUTER, "outer", b""), *inner))
        return self.fold(self.write("c.data", self.capture))

    def test_each_row_in_the_forms_of_python_and_v8(self):
        self.sample(INNER + 3, 0)
        self.sample(INNER + 4, 2)
        for version in 1, 3:
            self.assertEqual(self.stacks((1, INNER, "inner", eh_frame(16, version))), {WHOLE: 2})

    def test_replaced_code_has_its_own_rules(self):
        self.sample(INNER + 9, 1, time=50000)
        self.sample(INNER + 9, 3, time=70000)
        self.assertEqual(self.stacks((1, INNER, "inner", eh_frame(8)), (60000, INNER, "inner", eh_frame(24))), {WHOLE: 2})

    def test_a_record_describes_only_the_next_load(self):
        self.sample(INNER + 9, 1)
        self.write("jit-7.dump", jitdump((1, OUTER, "outer", eh_frame(8))) + cw.jitdump((2, INNER, "inner"))[40:])
        self.assertEqual(self.fold(self.write("c.data", self.capture)), {"app;[truncated];inner": 1})

    def test_a_cut_description_is_not_used(self):
        self.sample(INNER + 9, 1)
        self.assertEqual(self.stacks((1, INNER, "inner", eh_frame(8)[:-1])), {"app;[truncated];inner": 1})

    def test_from_a_pack(self):
        self.sample(INNER + 9, 1)
        self.stacks((1, INNER, "inner", eh_frame(8)))
        self.coldflame("pack", "c.data", "-o", "c.tar.zst")
        self.shell("rm jit-7.dump")
        self.assertEqual(self.fold("c.tar.zst"), {WHOLE: 1})
