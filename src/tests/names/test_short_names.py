"""Names that are shortened: by an option, or because they do not fit."""
import html
import json
import os
import pty
import random
import re
import subprocess
import termios

from support import COLDFLAME, TESTS, Case

ROWS = json.loads((TESTS / "names/short_names.json").read_text())["rows"]


class ShortNames(Case):
    def labels(self, names, columns):
        """Of a picture in which each name has a box of that many columns."""
        self.write("f", ";".join(names) + " 1\n")
        picture = self.coldflame("svg", "f", "--width", 26 + 6.02 * (columns + 0.5), "--fontsize", 10)
        return [html.unescape(label) for label in re.findall(r"/><text[^>]*>([^<]*)</text></g>", picture)[1:]]

    def test_the_option_takes_all_steps_but_the_last(self):
        self.write("f", ";".join(row[0] for row in ROWS) + " 1\n")
        [stack] = self.fold("f", "--short-names")
        self.assertEqual(stack.split(";"), [row[3] for row in ROWS])

    def test_a_label_is_the_longest_form_that_fits(self):
        self.maxDiff = None
        for columns in range(14, 64, 3):
            expected = [next((form for form in row if len(form) <= columns), row[-1][:columns - 1] + "…") for row in ROWS]
            self.assertEqual(self.labels([row[0] for row in ROWS], columns), expected, columns)

    def test_equal_names_merge_after_the_filters(self):
        self.write("f", "main;a::B<int>::f 1\nmain;a::B<char>::f 2\nmain;a::C<int>::f 4\n")
        self.assertEqual(self.fold("f", "--short-names"), {"main;B::f": 3, "main;C::f": 4})
        self.assertEqual(self.fold("f", "--short-names", "--focus", "<int>"), {"main;B::f": 1, "main;C::f": 4})

    def test_any_punctuation_leaves_a_name(self):
        pieces, choose = [*"<>()[]{}.:/ -@aB1é", "::", "operator", "JS:", "py::", " const::", " as "], random.Random(1)
        self.write("f", "".join(f"main;{''.join(choose.choices(pieces, k=choose.randint(1, 9)))};end 1\n" for _ in range(5000)))
        stacks = self.fold("f", "--short-names", "--merge-tiers")
        self.assertEqual(stacks.total(), 5000)
        self.assertEqual([stack for stack in stacks if ";;" in stack], [])

    def test_a_terminal_shows_the_function_and_its_module(self):
        name = "std::vector<" + "std::string, " * 9 + "int>::push_back"
        self.write("s", f"app 7 1.0: 1 cycles:\n\t10 {name}+0x4 (/bin/app)\n")
        self.assertIn(f"{name}  (app)", self.coldflame("top", "s"))
        for columns, shown in (70, "std::vector::push_back  (app)"), (52, "push_back  (app)"):
            ours, theirs = pty.openpty()
            termios.tcsetwinsize(theirs, (24, columns))
            subprocess.run([COLDFLAME, "top", "s"], stdout=theirs, env=self.env, check=True)
            text = os.read(ours, 9999).decode()
            self.assertRegex(text, rf"[ m]{re.escape(shown)}")


class Tiers(Case):
    def test_tiers_merge_only_when_asked(self):
        for merged, tiers in [("JS:f a.js:1:2", [f"JS:{mark}f a.js:1:2" for mark in ("~", "^", "+", "*", "*'")]),
                              ("JS:f a.js:1", ["LazyCompile:*f a.js:1", "InterpretedFunction:f a.js:1"]),
                              ("B::f", ["B::f[QuickJitted]", "B::f[OptimizedTier1OSR]"]),
                              ("B.f_[j]", ["B.f_[0]", "B.f_[1]", "B.f_[j]"])]:
            self.write("f", "".join(f"main;{name} 1\n" for name in tiers))
            self.assertEqual(self.fold("f", "--merge-tiers"), {f"main;{merged}": len(tiers)})
            self.assertEqual(len(self.fold("f")), len(tiers))

    def test_other_names_stay(self):
        self.write("f", "Function::call;operator*;a[Tiers.x] 1\n")
        self.assertEqual(self.fold("f", "--merge-tiers"), self.fold("f"))

    def test_the_modules_of_perf_inject_merge(self):
        self.write("s", "".join(f"app 7 1.0: 1 cycles:\n\t10 JS:{mark}f+0x4 (/tmp/jitted-7-{i}.so)\n\n"
                                for i, mark in enumerate("~*")))
        [function] = self.json("top", "s", "--merge-tiers")["functions"]
        self.assertEqual((function["name"], function["self"]), ("JS:f", 1))
