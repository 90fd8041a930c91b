"""Runs the examples of coldflame-recording(7) as they are printed, and holds the messages to that page."""
import os
import re
import subprocess
from pathlib import Path

from recording import PROGRAMS, Live
from support import COLDFLAME, TESTS, Case

PAGE = re.sub(r"\\f[BR]|\\e\n +", "", (TESTS.parent.parent / "man/coldflame-recording.7").read_text().replace("\\-", "-"))
# By section, the commands of each example.
EXAMPLES = {title: [re.findall(r"^\$ (.*)", block, re.M) for block in re.findall(r"^\.EX$(.*?)^\.EE$", text, re.M | re.S)]
            for title, text in re.findall(r"^\.SS (.*?)$(.*?)(?=^\.S[SH] )", PAGE, re.M | re.S)}
SOURCES = {
    "app.c": (PROGRAMS / "handoff.c").read_text(),
    "app.go": (PROGRAMS / "pool.go").read_text(),
    "app.rs": "#[inline(never)] fn compute() { for i in 0..100_000_000u64 { unsafe { std::ptr::read_volatile(&i); } } }\n"
              "fn main() { compute() }",
    "App.java": "package shop; class App { static long compute(long x) { for (int i = 0; i < 999; i++) x = x * x + i; return x; }"
                "public static void main(String[] a) { long x = 1; for (int i = 0; i < 200000; i++) x = compute(x); "
                "System.out.print(x); } }",
    "app.js": "function compute() { let x = 1; for (let i = 0; i < 5e7; i++) x = (x * 3 + i) | 0; return x; } compute();",
    "app.py": "def compute():\n    for i in range(5000000): pass\ncompute()",
}
WAIT = r"\b(sem_wait|__new_sem_wait\w*|\w*futex\w*)\b"
# What each section's output must show, by the construction of those programs.
ANSWERS = {
    "CPU": r"compute  \(app\)",
    "Waiting": WAIT,
    "Wall time": rf"(?s)(?=.*compute).*{WAIT}",
    "Wakers": r"(?m)^app;.*futex.*;\[woken by thread\];.*futex_wake",
    "Latency": r"compute  \(app\)",
    "Ratios": r"(?s)(instr|page-faults).*compute  \(app\)",
    "C and C++": r"produce  \(app\)",
    "Go": r"\d  main  \(app\)",
    "Rust": r"(?m)\d  app$",
    "JVM": r"\d  shop  \(perf-",
    "Node": r"JS:compute \S*app.js",
    "Python": r"py::compute:\S*app.py",
}
# If an example has the first, this machine can run it only if the second succeeds.
PROBES = {
    "sched:": "perf record -e sched:sched_switch -o probe true",
    "context-switches": "perf record -e context-switches:k -o probe true",
    " -a ": "perf record -a -e dummy -o probe true",
    "{cycles": "perf record -e '{cycles,instructions}:S' -o probe true",
    "-g --off-cpu": "perf record --off-cpu -o probe true && perf evlist -i probe | grep offcpu-time",
    "go build": "go version",
    "rustc": "rustc -V",
    " java ": "javac --release 17 -d . App.java",
    " node ": "node -v",
    "-X perf": "python3 -c 'import sys; sys.activate_stack_trampoline'",
    "-X perf_jit": "python3 -c 'import sys; assert sys.version_info >= (3, 13)'",
    "-g python3": "python3 -m sysconfig | grep no-omit-frame-pointer",
}


class Examples(Live):
    def setUp(self):
        super().setUp()
        os.mkdir("bin")
        os.symlink(COLDFLAME, "bin/coldflame")
        self.env["PATH"] = f"{Path('bin').absolute()}:{self.env['PATH']}"
        self.env.setdefault("RUSTUP_HOME", str(Path.home() / ".rustup"))
        # Copying the runtimes into an empty cache would take most of the time.
        self.write(".perfconfig", "[record]\nbuild-id = no-cache\n")
        for name, text in SOURCES.items():
            self.write(name, text)

    def remove_perf_maps(self):
        for pid in re.findall(r"/tmp/perf-(\d+)\.map", self.coldflame("info", "--json")):
            Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)
            Path(f"/tmp/jit-{pid}.dump").unlink(missing_ok=True)

    def run_example(self, title, commands):
        for word, probe in PROBES.items():
            if word in " ".join(commands) and subprocess.run(probe, shell=True, env=self.env, capture_output=True).returncode:
                self.skipTest(f"this fails here: {probe}")
        if commands[0].startswith("perf record") and "./app" in commands[0]:
            self.shell("cc -O0 -pthread app.c -o app")
        for command in commands[:-1]:
            # Into a pipe, perf record would write the capture.
            self.shell(f"{command} >/dev/null")
        self.addCleanup(self.remove_perf_maps)
        self.assertRegex(self.shell(commands[-1]), ANSWERS[title])


def add_example(title, number, commands):
    name = re.sub(r"\W+", "_", f"test_{title}_{number}".lower())
    setattr(Examples, name, lambda self: self.run_example(title, commands))


for section, examples in EXAMPLES.items():
    for place, example in enumerate(examples, 1):
        add_example(section, place, example)


def options_in(text):
    """Such as "-g" or "-e cpu-clock". A size that follows a comma is the user's to choose."""
    return re.findall(r"(?<!\S)(?:(?:-e|-k|--call-graph) [\w:/=-]+|--?[a-zA-Z][\w-]*)", text)


class Messages(Case):
    def test_every_section_has_an_example_and_an_answer(self):
        self.assertEqual({title for title, examples in EXAMPLES.items() if examples}, set(ANSWERS))

    def test_what_a_message_says_to_record_with_is_on_one_line_of_the_page(self):
        lines = [" ".join(options_in(line)) + " " for line in PAGE.splitlines()]
        quoted = []
        for path in TESTS.parent.glob("*/*.c"):
            text = re.sub(r'"\s+"', "", path.read_text())
            for advice in re.findall(r'(?:record with(?:out)?|; perf record) ([^";]*)', text):
                quoted += filter(None, map(options_in, re.split(r",? (?:and|or|as) |, ", re.sub(r", and print.*", "", advice))))
        self.assertGreater(len(quoted), 15)
        for options in quoted:
            self.assertTrue(any(all(re.search(rf"(?<!\S){re.escape(option)}[ /]", line) for option in options)
                                for line in lines), options)
