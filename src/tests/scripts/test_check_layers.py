"""scripts/check-layers finds each kind of offence, and lets its harmless neighbours pass."""
import subprocess
import sys

from support import TESTS, Case

TABLE = """\t{"symbols", 's', GROUP},\n\t{"event", 'e', GROUP},\n\t{"time", 0, GROUP},\n"""


class CheckLayers(Case):
    def offences(self, files):
        for path, text in {"cli/option_table.c": TABLE, **files}.items():
            self.write(f"src/{path}", text)
        done = subprocess.run([sys.executable, TESTS.parent.parent / "scripts/check-layers", "src"],
                              capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (1 if done.stdout else 0, ""))
        return [line.split(": ")[0] for line in done.stdout.splitlines()]

    def test_includes_run_one_way(self):
        includes = '#include "base/vec.h"\n#include "model/profile.h"\n#include "cli/session.h"\n#include "../cli/session.h"\n'
        self.assertEqual(self.offences({"symbols/a.c": includes, "view/a.c": includes, "unheard_of/a.c": ""}),
                         ["symbols/a.c:2", "symbols/a.c:3", "symbols/a.c:4", "unheard_of/a.c:1", "view/a.c:3", "view/a.c:4"])

    def test_libelf_through_other_headers(self):
        self.assertEqual(self.offences({"base/a.h": '/* A. */\n#include "base/b.h"\n',
                                        "base/b.h": '/* B. */\n#include "base/a.h"\n#include <gelf.h>\n',
                                        "model/c.h": '/* C. */\n#include "base/a.h"\n',
                                        "objfile/d.h": '/* D. */\n#include "base/a.h"\n'}), ["model/c.h:2"])

    def test_comments(self):
        self.assertEqual(self.offences({"base/a.h": "#pragma once\n/*\n * Fine.\n */\n/* Stranded.\n */\n"}),
                         ["base/a.h:1", "base/a.h:5"])

    def test_flags(self):
        strings = ['"give it to --symbols"', '"add -" "s FILE"', '"perf record -g helps; so does -e"',
                   '"record with -e cpu-clock"', '"perf script --time"', '"--timeless, %-s"', '/* "--time" */']
        source = ";\n".join(strings)
        self.assertEqual(self.offences({"input/a.c": source, "cli/a.c": source}), ["input/a.c:1", "input/a.c:2", "input/a.c:3"])

    def test_a_table_of_flags_that_cannot_be_read(self):
        self.assertEqual(self.offences({"cli/option_table.c": "OPTION(time)"}), ["cli/option_table.c:1"])

    def test_ternaries(self):
        source = "a = b ? '?' : \"?\";\nf(a ? 1 : 2,\n  (struct s){0}, b ? 1 : 2);\nif (a ? b : c) {\n\td = e ? 1 : 2;\n}\n"
        self.assertEqual(self.offences({"base/a.c": source}), ["base/a.c:3"])
