"""--split-unnamed, against the symbols that were stripped."""
import os

from built_programs import BuiltPrograms

SOURCE = "".join(f"int f{i}(volatile int *p) {{ return *p * {i + 3} + p[{i}]; }}\n" for i in range(5))


class SplitUnnamed(BuiltPrograms):
    def setUp(self):
        super().setUp()
        self.build("whole", SOURCE)
        self.shell("strip whole -o app")
        self.starts = sorted(self.symbols("whole").values())
        # The first and last byte of each function but the last, and the first of that one.
        self.capture("/bin/app", [*self.starts, *(start - 1 for start in self.starts[1:])])
        self.expected = {f"app;[app+{start:#x}]": 1 if start == self.starts[-1] else 2 for start in self.starts}

    def test_each_range_is_a_function(self):
        self.assertEqual(self.count("c.data", "-s", "app"), {"app;[app]": 9})
        self.assertEqual(self.count("c.data", "-s", "app", "--split-unnamed"), self.expected)
        self.assertEqual(self.count("c.data", "-s", "app", "--split-unnamed", "--hide", r"^\[app\]$"), {"app": 9})
        self.assertEqual(self.count("c.data", "-s", "app", "--split-unnamed", "--focus", r"^\[app\]$"), self.expected)

    def test_a_stored_profile_needs_no_binary(self):
        self.coldflame("export", "c.data", "-o", "early.cfp")
        self.assertEqual(self.count("early.cfp", "-s", "app", "--split-unnamed"), self.expected)
        self.coldflame("export", "c.data", "-s", "app", "-o", "c.cfp")
        os.remove("app")
        self.assertEqual(self.count("c.cfp"), {"app;[app]": 9})
        for options in [], ["--time", "0%,"]:
            self.assertEqual(self.count("c.cfp", "--split-unnamed", *options), self.expected)

    def test_top_advises_it_only_where_it_helps(self):
        for options, advises in ("-s app", True), ("-s app --split-unnamed", False), ("-s app=whole", False), ("", False):
            self.coldflame("top", "c.data", *options.split())
            self.assertEqual("--split-unnamed" in self.stderr, advises, options)

    def test_it_says_when_it_cannot(self):
        self.shell("objcopy -R .eh_frame app")
        self.assertEqual(self.count("c.data", "-s", "app", "--split-unnamed"), {"app;[app]": 9})
        self.assertIn("--split-unnamed has no effect", self.stderr)
