"""Inputs that do not tell the same things, added up or compared."""
from support import Case


def script(*stacks, period="1000 "):
    """perf script text with one sample of each stack, whose frames are given leaf first."""
    return "".join(f"app 7 {i + 1}.000000: {period}cpu-clock:\n" + "".join(f"\t{frame}\n" for frame in stack) + "\n"
                   for i, stack in enumerate(stacks))


MAIN = "104e main+0xe (/opt/app)"
PLAIN = ["1177 work+0x17 (/opt/app)", MAIN]
INLINED = ["1177 step+0x17 (inlined)", *PLAIN]


class UnlikeInputs(Case):
    def test_a_frame_alone_at_its_address_is_not_inlined(self):
        # perf prints a clone such as hot.constprop.0 like this.
        self.write("a", script(["1125 hot+0x25 (inlined)", MAIN]))
        self.assertEqual(self.count("a", "--no-inline"), {"app;main;hot": 1})
        self.assertEqual(self.count("a", "--by", "module"), {"app;[app];[unknown]": 1})

    def test_inlined_frames_in_one_input_only(self):
        self.write("with", script(INLINED)), self.write("without", script(PLAIN))
        for command in ["fold"], ["diff", "--json"]:
            for inputs in ("with", "without"), ("without", "with"):
                self.coldflame(*command, *inputs)
                self.assertIn("with has inlined frames and without has none", self.stderr)
                self.coldflame(*command, *inputs, "--no-inline")
                self.assertNotIn("has none", self.stderr)

    def test_units(self):
        self.write("time", script(PLAIN)), self.write("counts", script(PLAIN, period="")), self.write("folded", "app;f 3\n")
        self.refuses("one counts samples and the other nanoseconds", "diff", "counts", "time", "--json")
        self.assertEqual(self.json("diff", "counts", "time", "--weight", "samples")["total_change"], 0)
        self.fold("time", "folded")
        self.assertIn("folded does not say what its weights count", self.stderr)

    def test_a_missing_host_is_told(self):
        self.assertEqual(self.count(self.write("a", script(PLAIN)), "--root", "host"), {"a;main;work": 1})
        self.assertIn("has no host name", self.stderr)
