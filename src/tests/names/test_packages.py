"""--by package."""
import capture_writer as cw
from capture_writer import Capture, at
from support import Case

PACKAGES = {
    "std::vector<a::B>::push_back": "std", "v8::internal::Heap::Scavenge": "v8", "Cart<int>::total": "Cart",
    "non-virtual thunk to shop::Cart::total": "shop", "std::operator<< <char>": "std",
    "core::fmt::write": "core", "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop": "alloc",
    "<&T as core::fmt::Debug>::fmt": "core", "words::main::{{closure}}": "words",
    "net/http.(*conn).serve": "net/http", "github.com/BurntSushi/toml.Decode": "github.com/BurntSushi/toml",
    "example.com/cart.Sum[go.shape.int]": "example.com/cart", "main.Run.func1": "main", "main.run.func1.2": "main",
    "runtime.goexit.abi0": "runtime",
    "java.util.HashMap::get": "java.util", "java/util/HashMap$Node.<init>": "java/util", "com.acme.Cart.total": "com.acme",
    "System.Collections.List`1[System.__Canon]::Add[OptimizedTier1]": "System.Collections",
    "JS:*parse /srv/my app/main.js:3:17": "/srv/my app/main.js", "JS:^ /srv/node_modules/a/node_modules/b/c.js:1:1": "b",
    "JS:~f /srv/node_modules/@scope/b/lib/c.js:1:1": "@scope/b", "JS:~get size node:internal/streams/state:9:2": "node:internal",
    "py::Cart.total:/srv/cart.py": "/srv/cart.py", "py::loads:/usr/lib/python3.12/json/decoder.py": "json",
    "py::f:/v/lib/python3.12/site-packages/six.py": "six", "total (shop/cart.py:12)": "shop/cart.py",
}
WITHOUT = ["main", "tcp_ack.constprop.0", "cfree@GLIBC_2.2.5", "(anonymous namespace)::rank", "operator new",
           "main::{lambda(int)#1}::operator()", "BytecodeHandler:Jump.ExtraWide", "RegExp:a.b", "I2C/C2I adapters",
           "a<b", "a::", "::", "a.", "JS:", "py::"]


class Packages(Case):
    def test_names(self):
        expected = {**PACKAGES, **{name: name for name in WITHOUT}}
        self.write("in", "".join(f"t{place};{name} 1\n" for place, name in enumerate(expected)))
        self.assertEqual(self.fold("in", "--by", "package"),
                         {f"t{place};{name}": 1 for place, name in enumerate(expected.values())})
        self.assertIn("--by package is incomplete", self.stderr)

    def test_calls_within_a_package_merge_and_the_rest_counts_for_its_module(self):
        capture = Capture().event().process()
        capture.sample(at(3, 2, 1, 0))
        capture.sample(at(4, 3, 1, 0))
        self.write("perf-7.map", cw.perf_map("main", "a::f", "a::g", "b::h", "a::i"))
        self.write("in", capture)
        self.assertEqual(self.count("in", "--by", "package"), {"app;[perf-*.map];a;b": 1, "app;[perf-*.map];a;b;a": 1})
        self.assertEqual(self.count("in", "--by", "package", "--hide", "^b::h$"), {"app;[perf-*.map];a": 2})
        self.assertEqual(self.count("in", "--by", "package", "--ignore", "^a::i$"), {"app;[perf-*.map];a;b": 1})
        self.assertEqual(self.count("in", "--by", "package", "--short-names"), self.count("in", "--by", "package"))
