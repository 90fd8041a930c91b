""".dwo and .dwp files give the frames and lines that the same program has with its DWARF whole."""
import os
import re

from built_programs import ALONE, BuiltPrograms
from support import share

UNIT = """extern volatile int sink; void other(int);
static inline __attribute__((always_inline)) void leaf_N(int i) { if (__builtin_expect(sink == i, 0)) other(i); sink += i; }
static inline __attribute__((always_inline)) void loop_N(int n) { for (int i = 0; i < n; i++) leaf_N(i * N); }
void first_N(int n) { loop_N(n); other(N); loop_N(sink); }
void second_N(int n) { leaf_N(n); other(n); leaf_N(N); }
"""


class SplitDwarf(BuiltPrograms):
    def build_units(self, compiler):
        """Leaves app, its .dwo files in build/, and c.data with a sample on every instruction. Returns the truth."""
        for number in "123":
            self.write(f"build/u{number}.c", UNIT.replace("N", number))
        self.write("rest.c", "volatile int sink; void other(int i) {}")
        for program, flags in ("whole", ""), ("app", "-gsplit-dwarf"):
            self.shell(f"(cd build; {compiler} -O2 -g {flags} -c u?.c) && gcc {ALONE} build/u?.o rest.c -o {program}")
        self.capture("/srv/app", [int(address, 16) for address in re.findall(r"^ +(\w+):", self.shell("objdump -d app"), re.M)])
        truth = self.lines("-s", "app=whole")
        self.assertGreater(share(truth, r"first_3 u3.c:4;loop_3 u3.c:3;leaf_3 u3.c:2$"), 0)
        return truth

    def lines(self, *options, capture="c.data"):
        stacks = self.fold(capture, "--by", "line", *options)
        self.assertNotRegex(self.stderr, "split DWARF|bad debug")
        return stacks

    def check(self, compiler, packager):
        self.need(compiler.split()[0], packager)
        truth = self.build_units(compiler)
        self.assertEqual(self.lines("-s", "app"), truth)
        self.shell(f"{packager} build/u?.dwo -o app.dwp && rm -r build")
        self.assertEqual(self.lines("-s", "app"), truth)
        return truth

    def test_gcc_4(self):
        self.check("gcc -gdwarf-4", "dwp")

    def test_clang_4(self):
        self.check("clang -gdwarf-4 -ffunction-sections", "llvm-dwp")

    def test_clang_5(self):
        self.check("clang -gdwarf-5", "llvm-dwp")

    def test_gcc_5_compressed(self):
        truth = self.build_units("gcc -gdwarf-5 -gz -ffunction-sections")
        self.shell("objcopy --compress-debug-sections app")
        self.assertEqual(self.lines("-s", "app"), truth)

    def test_a_package_under_any_name_or_in_an_archive(self):
        truth = self.check("gcc -gdwarf-4", "dwp")
        self.shell("tar czf a.tgz app.dwp; mv app.dwp renamed")
        for path in "renamed", "a.tgz":
            self.assertEqual(self.lines("-s", "app", "-s", path), truth)

    def test_a_pack_has_what_its_stacks_need(self):
        truth = self.build_units("gcc")
        self.coldflame("pack", "c.data", "-s", "app", "-o", "all.tar.zst")
        self.coldflame("pack", self.capture("/srv/app", [self.symbols("app")["first_2"]]), "-s", "app", "-o", "one.tar.zst")
        self.assertEqual(re.findall(r"u\d.dwo", self.shell("tar tf one.tar.zst")), ["u2.dwo"])
        self.shell("rm -r build app")
        self.assertEqual(self.lines("--no-host-symbols", capture="all.tar.zst"), truth)

    def test_another_builds_file_is_not_used_and_the_advice_works(self):
        truth = self.build_units("gcc")
        os.rename("build", "moved")
        self.write("build/u1.c", UNIT.replace("N", "9"))
        self.shell("cd build; gcc -O2 -g -gsplit-dwarf -c u1.c")
        self.assertEqual(share(self.fold("c.data", "-s", "app"), "leaf_"), 0)
        self.assertRegex(self.stderr, r"/srv/app: .*split DWARF, such as u1.dwo; .*\.dwo files, to -s")
        self.assertEqual(self.lines("-s", "app", "-s", "moved"), truth)
