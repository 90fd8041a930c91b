"""The names that other languages and tools write."""
import capture_writer as cw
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
