"""Folded stacks and perf script text as input."""
from support import TESTDATA, Case, perf_stacks, read


class Text(Case):
    def folded(self, text, *options):
        return self.coldflame("fold", self.write("in", text), *options)

    def test_as_people_save_it(self):
        plain = "a;b 3\na;c d 2\n"
        for text in [plain.replace("\n", "\r\n"), "\ufeff" + plain, plain.encode("utf-16"), plain.replace("\n", "\r"),
                     "# note 1\n\na;c d\t2  \n a;b 1\na;b 2.0", "a;b 3e0\na;c d 2\n\x1a"]:
            self.assertEqual(self.folded(text), plain, text)
            self.assertEqual(self.stderr, "")

    def test_utf16_in_either_byte_order_and_with_a_broken_character(self):
        for encoding in "utf-16-le", "utf-16-be":
            text = "\ufeffa;\u00e9\U0001f525 3\r\na;x\ud800y 2\r\n".encode(encoding, "surrogatepass")
            self.assertEqual(self.folded(text), "a;x\ufffdy 2\na;\u00e9\U0001f525 3\n")

    def test_a_count_without_a_stack_keeps_its_weight(self):
        self.assertEqual(self.folded("a;b 6\n 4\n", "--strict"), "[unknown] 4\na;b 6\n")
        self.write("in", "a;b 6 1\n 4 2\n")
        self.assertEqual(self.coldflame("diff", "in", "--format=folded", "--scale=none"), "[unknown] 4 2\na;b 6 1\n")

    def test_a_differential_has_one_line_for_a_function_whose_suffix_changed(self):
        self.write("a", "m;load.llvm.111 60\nm;JS:~draw x.js:1 5\n")
        self.write("b", "m;load.llvm.222 70\nm;JS:*draw x.js:1 6\n")
        self.assertEqual(self.coldflame("diff", "a", "b", "--format=folded", "--scale=none"),
                         "m;JS:draw x.js:1 5 6\nm;load 60 70\n")

    def test_stacks_that_resemble_perf_script_are_stacks(self):
        for text in ["Error: 7 retry: 3\n", "app;wait 1.5: done 3\n", "add                  100\n", "main;PERF_RECORD_X 1\n"]:
            stack, weight = text.rsplit(None, 1)
            self.assertEqual(self.folded(text), f"{stack} {weight}\n")

    def test_weights_stay_exact(self):
        self.assertEqual(self.folded("a 1\nb .25\na 0.5\n"), "a 1.5\nb 0.25\n")
        self.assertEqual(self.folded("a 9007199254740993\n"), "a 9007199254740993\n")
        self.refuses("64 bits", "fold", self.write("in", f"a {2**63}\nb {2**63}\n"))

    def test_marks_and_odd_names_survive(self):
        text = "#hash;f_[k] 1\nm;frame 7 100\nm;g_[j];h_[i] 2\n"
        self.assertEqual(self.folded(text), text)

    def test_lines_are_sorted_bytewise(self):
        lines = [f"m;{name}{rest} 5" for name in ("a", "a b", "a!", "a<", "ab", "a (x)") for rest in ("", ";z")]
        self.assertEqual(self.folded("\n".join(lines)).splitlines(), sorted(lines))

    def test_two_columns(self):
        self.assertEqual(self.folded("m;a 10 30\nm;b 5 0\n"), "m;a 30\n")
        self.assertEqual(self.coldflame("diff", "in", "--format", "folded", "--scale", "none"), "m;a 10 30\nm;b 5 0\n")
        self.assertEqual(self.folded("worker 1 10\nworker 2 5\n"), "worker 1 10\nworker 2 5\n")

    def test_bad_lines_are_counted_and_the_first_is_shown(self):
        self.assertEqual(self.folded("a;b 1\na;c -1\noops\x1b\nb;c 2\n"), "a;b 1\nb;c 2\n")
        self.assertIn("2 lines cannot be read; the first is line 2: a;c -1", self.stderr)
        self.refuses("in: not a perf capture", "fold", self.write("in", "Dear all,\nthe report is on page 7\nBye\n"))

    def test_perf_script(self):
        for name in "fp", "flat", "group":
            path = TESTDATA / f"{name}.script.xz"
            self.assertEqual(self.fold(path), perf_stacks(read(path).decode(), "cpu-clock"))

    def test_perf_scripts_default_fields(self):
        text = ("# header\npool 1 worker  12 [003]  5.000001:     7 cycles:u: \n"
                "\t    1f inner+0x1 (inlined)\n\t    1f int ns::f<int (*)(char)>(int) const+0x1 (/a b (deleted))\n"
                "\t    2f [unknown] (/lib/libc.so.6)\n\n")
        self.assertEqual(self.folded(text, "--all"), "pool_1_worker;[libc.so.6];ns::f<int (*)(char)>;inner_[i] 7\n")

    def test_perf_script_without_times_and_with_a_choice_of_events(self):
        text = "".join(f"app 7 {period} {event}: \n\t1f {leaf} (/lib/liba.so)\n\t2f [unknown] (/lib/liba.so)\n\n"
                       for period, event, leaf in [(5, "cycles:u", "f"), (9, "page-faults", "g"), (2, "page-faults", "g")])
        self.assertEqual(self.folded(text), "app;[liba.so];g 11\n")
        self.assertEqual(self.folded(text, "-e", "cycles", "--addrs"), "app;[liba.so <2f>];f 5\n")
        self.assertEqual(self.folded(text, "--by=module", "--weight=samples"), "app;[liba.so] 2\n")
        self.assertEqual(self.folded(text, "--by=thread", "--pid"), "app-? 11\n")
        self.refuses("it has samples of cycles:u, page-faults", "fold", "in", "-e", "branches")

    def test_options_apply_as_far_as_text_allows(self):
        text = "web;a;b 1\ndb;a 2\n"
        for option, expected in ("--comms=db", "db;a 2\n"), ("--root=none", "a 2\na;b 1\n"), ("--by=thread", "db 2\nweb 1\n"):
            self.assertEqual(self.folded(text, option), expected)
        for option in "--by=module", "--by=line", "--off-cpu", "--pid":
            self.refuses("use the capture", "fold", "in", option)
        self.refuses("could be db, web", "fold", "in", "--comms=nope")
