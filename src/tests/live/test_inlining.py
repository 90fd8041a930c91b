"""Inlined frames and lines, against LLVM's."""
import json
import os
import re

from recording import PROGRAMS, Live
from support import share


class Inlining(Live):
    def compare_with_llvm(self):
        """Each sampled address of `words` must have LLVM's chain of inlined functions."""
        self.shell("mkdir -p only && cp words $(ls *.dwo) only")
        chains = {}
        # Only this binary is given, so every frame with a name is in it.
        for stack in self.fold("--by", "address", "--all", "--symfs", "only", "--buildid-dir", "only"):
            match = re.search(r" <([0-9a-f]+)>(_\[i\])?$", stack)
            if match:
                chains[match[1]] = [frame for frame in stack.split(";") if frame.endswith("_[i]")]
        self.assertNotIn("bad debug information", self.stderr)
        self.write("addresses", "".join(f"0x{address}\n" for address in chains))
        answers = self.shell("llvm-symbolizer --obj=words --output-style=JSON --functions=short <addresses")
        different = []
        for ours, answer in zip(chains.values(), answers.splitlines()):
            # LLVM gives bare names, and spells template arguments and closures its own way.
            theirs = [re.match(r"\W*(operator|\w*)", frame["FunctionName"])[1] for frame in json.loads(answer)["Symbol"]]
            if len(ours) != len(theirs) - 1 or not all(name in frame for name, frame in zip(theirs[-2::-1], ours)):
                different.append((ours, theirs))
        self.assertGreater(sum(map(bool, chains.values())), 30)
        self.assertLessEqual(len(different) / len(chains), 0.01, different[:2])
        print(f"# {len(chains) - len(different)} of {len(chains)} addresses have LLVM's chain")

    def test_cxx_in_every_form_of_debug_information(self):
        self.shell(f"g++ -O2 -g -c {PROGRAMS}/words.cc && g++ words.o -o words && cp words original")
        self.record("./words 0.6", "", "cpu-clock:u -F 9999")
        self.compare_with_llvm()
        plain = self.fold("-s", "original")
        self.assertGreater(share(plain, r"\(anonymous namespace\)::index_text;std::"), 0)
        for change in ("objcopy --compress-debug-sections=zlib words", "objcopy --compress-debug-sections=zstd words",
                       "cp words twin && dwz -m common words twin"):
            self.shell(f"rm -rf .debug; cp original words && {change}")
            self.assertEqual(self.fold(), plain, change)

    def test_a_large_file_is_read_by_several_threads(self):
        units = range(6)
        self.write("spin.h", "static inline void spin(void) { for (volatile int i = 0; i < 2e7; i++); }\n")
        for n in units:
            self.write(f"unit{n}.c", f'#include "spin.h"\nstatic inline void step{n}(void) {{ spin(); }}\n'
                                     f"void work{n}(void) {{ step{n}(); }}\n")
        self.write("main.c", "int main(void) {" + "".join(f"void work{n}(void); work{n}();" for n in units) + "}")
        # A unit with a variable whose value is 5 MB that do not compress.
        self.write("noise", os.urandom(5000000))
        self.write("large.s", """.section .debug_abbrev; abbreviations: .byte 1,0x11,1,0,0, 2,0x34,0,0x1c,4,0,0, 0
            .section .debug_info; .long end-start; start: .short 4; .long abbreviations; .byte 8, 1, 2
            .long 5000000; .incbin "noise"; .byte 0; end: .section .note.GNU-stack
            """)
        self.shell("gcc -O2 -g main.c unit?.c large.s -o original && cp original words")
        self.record("./words", "", "cpu-clock:u -F 9999")
        for change in ("true", "objcopy --compress-debug-sections=zlib words", "objcopy --compress-debug-sections=zlib-gnu words",
                       "cp words twin && dwz -m common words twin"):
            self.shell(f"rm -rf .debug; cp original words && {change}")
            stacks = self.fold("--by", "line", "-j4")
            for n in units:
                self.assertIn(f"words;work{n} unit{n}.c:3;step{n} unit{n}.c:2;spin spin.h:1", stacks, change)
            self.assertNotIn("bad debug information", self.stderr)
            self.assertEqual(stacks, self.fold("--by", "line", "-j1"), change)

    def test_dwarf_4_lto_and_split(self):
        for flags in "-gdwarf-4 -flto", "-gsplit-dwarf":
            with self.subTest(flags):
                self.shell(f"rm -rf .debug; g++ -O2 -g {flags} {PROGRAMS}/words.cc -o words")
                self.record("./words 0.6", "", "cpu-clock:u -F 9999")
                self.compare_with_llvm()

    def test_rust(self):
        self.shell(f"HOME={os.environ['HOME']} rustc -O -g {PROGRAMS}/words.rs -o words")
        self.record("./words", "", "cpu-clock:u -F 9999")
        self.compare_with_llvm()
