"""The names that other languages and tools write, and which of this machine's files may give names."""
import os
import platform
import struct
import time

import capture_writer as cw
from built_programs import ALONE, BuiltPrograms
from capture_writer import Capture
from support import Case


class Readable(Case):
    def check(self, name, frames, *options):
        """In a perf map, a jitdump and the text of perf script."""
        capture = Capture().event().process()
        capture.sample([cw.CODE])
        self.write("map/perf-7.map", cw.perf_map(name))
        self.write("dump/jit-7.dump", cw.jitdump((1, cw.CODE, name)))
        for path in (self.write("map/c.data", capture), self.write("dump/c.data", capture),
                     self.write("script", f"app 7 1.0: 1 cycles:\n\t10000 {name}+0x4 (/bin/app)\n")):
            self.assertEqual(self.fold(path, *options), {f"app;{frames}": 1}, path)

    def test_a_chain_of_inlined_methods(self):
        for chain in "La/B;::c->La/D;::<init>->La/E;::f", "La/B;c(I)J->La/D;<init>()V->La/E;f()V", "a.B::c->a.D::<init>->a.E::f":
            self.check(chain, "a.B::c;a.D::<init>;a.E::f")
            self.check(chain, "a.B::c", "--no-inline")
        self.check("a.B::c->a.D::e", "a.B::c->a.D::e", "--perf-compat")
        self.assertEqual(self.fold("script", "--all"), {"app;a.B::c;a.D::e_[i]": 1})

    def test_other_arrows_are_no_chain(self):
        for name in "a::P::operator->", "a::P::operator->*", "a::call<fn() -> b::C>", "JS:a.b->c.d", "RegExp:a.->b.":
            self.check(name, name)
        self.check("a::P::operator->() const", "a::P::operator->")

    def test_ocaml(self):
        for symbol in "camlStdlib__List__add_12", "camlStdlib__List.add_12", "camlStdlib__List$add_12":
            self.check(symbol, "Stdlib.List.add_12")
        for symbol in "camlStdlib__$40_12", "camlStdlib.$40_12", "camlStdlib$$$40_12":
            self.check(symbol, "Stdlib.@_12")
        self.check("caml_call__gc", "caml_call__gc")

    def test_half_demangled_rust(self):
        self.check("_$LT$a..B$u20$as$u20$c..D$GT$::f::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef",
                   "<a::B as c::D>::f::{{closure}}")
        self.check("a::f::h0123456789abcdef (.llvm.12)", "a::f")
        self.check("a::B$LT$T$GT$::f::h0123456789abcdef", "a::B<T>::f::h0123456789abcdef", "--full-names")
        self.check("a::hash", "a::hash")

    def test_a_clone_has_one_name_whoever_demangled_it(self):
        for name in "_Z1fIiEvi.isra.0.cold", "void f<int>(int) (.isra.0.cold)", "void f<int>(int) [clone .isra.0] [clone .cold]":
            self.check(name, "f<int> [clone .isra.0.cold]")
        self.check("a::f(int) const@plt", "a::f@plt")


class Go(BuiltPrograms):
    def stacks(self, module_data, flags=ALONE):
        """C code comes first, and the table, as Go 1.26 writes it, does not say where Go's starts."""
        self.write("go.s", f"""c_code: .fill 32,1,0x90; text: .fill 64,1,0x90
            .section .gopclntab,"a"; table: .long 0xfffffff1; .byte 0,0,1,8; .quad 2, 0, 0, names-table, 0, 0, 0, index-table
            names: .asciz "main.a", "main.b"; index: .long 0, a-index, 32, b-index, 64; a: .long 0, 0; b: .long 32, 7
            .data; .balign 8; .quad table; .fill 19,8,0; .quad {module_data}
            """)
        self.shell(f"gcc {flags} -s go.s -o app")
        return self.fold(self.capture("/app", [0x401004, 0x401024, 0x401024]), "-s", "app")

    def test_the_start_of_the_text_comes_from_the_module_data(self):
        for flags in ALONE, "-nostdlib -shared":
            self.assertEqual(self.stacks("text, text+64, text", flags), {"app;[app]": 1, "app;main.a": 2})

    def test_no_names_if_that_disagrees_with_the_table(self):
        self.assertEqual(self.stacks("text, text+64, c_code"), {"app;[app]": 3})
        self.assertIn(".gopclntab", self.stderr)


class ThisMachine(BuiltPrograms):
    def record(self, program="app"):
        """A capture made here and now, which knows the program by its inode alone."""
        self.build(program)
        status, capture = os.stat(program), Capture().event().process()
        capture.features.update({3: capture.string(platform.node()), 4: capture.string(platform.release())})
        capture.sideband(10, struct.pack("<IIQQQIIQQII", 7, 7, 0x401000, 0x1000, 0x1000, os.major(status.st_dev),
                                         os.minor(status.st_dev), status.st_ino, 0, 5, 2)
                         + cw.padded(os.path.abspath(program)), 7)
        capture.sample([self.symbols(program)["work"]])
        self.write("c.data", capture)
        self.assertEqual(self.fold("c.data"), {"app;work;inner": 1})
        # File times advance only with the kernel's tick.
        time.sleep(0.03)

    def test_a_link_or_chmod_takes_no_names(self):
        for change in "chmod 700 app", "chown $(id -u) app", "ln app link":
            self.record()
            self.shell(change)
            self.assertEqual(self.fold("c.data"), {"app;work;inner": 1}, change)

    def test_a_file_rewritten_in_place_gives_none(self):
        for change in "cat other >app", "cat other >app; ln app link", "touch -d 2001-01-01 other; cp -p other app":
            self.record()
            self.shell(f"objcopy --redefine-sym work=wrong app other; {change}")
            if "cp -p" not in change or int(self.shell("stat -c %W app")):
                self.assertEqual(self.fold("c.data"), {"app;[app]": 1}, change)

    def test_an_injected_file_without_program_headers(self):
        self.write("j.s", '.type "La/B;c(I)J",@function; "La/B;c(I)J": .fill 16,1,0x90; .size "La/B;c(I)J",16')
        self.shell("gcc -nostdlib -shared j.s -o jitted-7-1.so")
        with open("jitted-7-1.so", "r+b") as file:
            for offset, size in (32, 8), (56, 2):  # e_phoff, e_phnum
                file.seek(offset)
                file.write(bytes(size))
        self.assertEqual(self.fold(self.capture("/tmp/jitted-7-1.so", [0x401004], 16), "-s", "."), {"app;a.B::c": 1})
