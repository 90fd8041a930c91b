"""Every kind of input, through every command and every view option.

To save time, each option goes through fold and two other commands. WHOLE_MATRIX=1 takes it through all.
"""
import itertools
import os
import re

from input_matrix import COMMANDS, FOR_ANY, Matrix
from support import SHOP, TESTDATA, read
from varied_capture import SYMBOL_FILES, varied_capture

FOR_SHOP = ["--pids 7420", "--tids 7419"]
FOR_VARIED = ["--pids 9", "--tids 8", *(f"--event sched:sched_switch {option}" for option in (
    "--field prev_state", "--where prev_state==1", "--weight prev_pid"))]
# They say how to run and what to write, not what is in the view.
NOT_OF_THE_VIEW = ("output format json symbols buildid-dir symfs kallsyms vmlinux debuginfod no-host-symbols jobs strict "
                   "guest-kallsyms max-spool quiet verbose help").split()


class Shop(Matrix):
    def setUp(self):
        super().setUp()
        self.convert(TESTDATA / "fp.data", SHOP, self.write("perf", read(TESTDATA / "fp.script.xz")))

    def test_every_option(self):
        self.check(["fold"], FOR_ANY + FOR_SHOP)

    def test_every_command(self):
        self.check(COMMANDS, [""])

    def test_flame_charts(self):
        del self.inputs["folded"]  # whose lines are taken to be in time order, as by flamegraph.pl
        self.check(["svg"], ["--flamechart", "--flamechart --reverse"])

    def test_the_order_of_inputs_changes_nothing(self):
        paths = [arguments[0] for arguments in self.inputs.values()]
        weight = self.fold(paths[0], *SHOP).total()
        for pair in itertools.combinations(paths, 2):
            self.assertEqual(self.fold(*pair, *SHOP).total(), 2 * weight, pair)
            for command in ["fold"], ["top", "--json"], ["svg"]:
                self.assertEqual(self.coldflame(*command, *pair, *SHOP), self.coldflame(*command, *pair[::-1], *SHOP), pair)

    def test_a_file_that_is_given_twice_counts_twice(self):
        self.assertEqual(self.fold("folded", "./folded").total(), 2 * self.fold("folded").total())

    def test_perf_compat_warns_only_where_it_has_no_effect(self):
        self.assertEqual(self.fold("script", "--perf-compat"), self.fold("perf", "--perf-compat"))
        self.assertEqual(self.stderr, "")
        self.fold("folded", "--perf-compat")
        self.assertIn("--perf-compat has no effect", self.stderr)


class Varied(Matrix):
    def setUp(self):
        super().setUp()
        for name, text in SYMBOL_FILES.items():
            self.write(name, text)
        self.convert(self.write("c.data", varied_capture()), [*SHOP, "--kallsyms", os.path.abspath("kallsyms")])

    def test_every_command_with_every_option(self):
        for place, command in enumerate(COMMANDS):
            stride = 1 if command == "fold" or os.environ.get("WHOLE_MATRIX") else 5
            with self.subTest(command):
                self.check([command], (FOR_ANY + FOR_VARIED)[place % stride::stride])

    def test_counts_of_pprof_outlast_a_list_of_samples(self):
        self.check(["export speedscope"], ["--weight samples"])


class Coverage(Matrix):
    def test_the_matrix_has_every_view_option(self):
        tested = " ".join(FOR_ANY + FOR_VARIED) + " "
        options = re.findall(r"^  (?:-., |    )--([a-z-]+)(?: ([a-z|]+\|[a-z]+))?", self.coldflame("fold", "--help"), re.M)
        self.assertGreater(len(options), len(NOT_OF_THE_VIEW))
        for name, choices in options:
            for choice in choices.split("|") if name not in NOT_OF_THE_VIEW else []:
                self.assertIn(f"--{name} {choice}".strip() + " ", tested)

    def test_the_matrix_has_every_command(self):
        commands = set(re.findall(r"^  ([a-z]+)  ", self.coldflame("--help"), re.M))
        self.assertEqual(commands - {"pack", "cache"}, {command.split()[0] for command in COMMANDS})
