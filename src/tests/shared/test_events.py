"""--with and memory samples, against perf report."""
import collections
import re
import shutil
import unittest

from shared_captures import CAPTURES, Shared, capture, symbols
from support import read

HARDWARE = ["group_desc-4.14", "hw_and_sw-3.4", "piped.hw_and_sw-3.4", "armv7-3.4", "i686-3.4", "lost_samples-4.4",
            "busy.1-3.4", "forkexit-3.4", "systemwide.1-3.4", "throttle-3.8"]


@unittest.skipUnless(shutil.which("perf"), "needs perf")
class Events(Shared):
    def report(self, path, options):
        """For each event, the rows of perf report: their fields, split."""
        self.write("copy.data", read(path))
        text = self.shell(f"perf report -f -i copy.data --stdio --no-children --no-group -g none -t '|' {options}")
        parts = re.split(r"^# Samples: .* of events? '(.*)'$", text, flags=re.M)[1:]
        return {event: [[cell.strip() for cell in line.split("|")]
                        for line in body.splitlines() if "|" in line and line[0] != "#"]
                for event, body in zip(parts[::2], parts[1::2])}

    def periods(self, path, key, options=""):
        sums = collections.defaultdict(collections.Counter)
        for event, rows in self.report(path, f"--show-total-period --sort {key} {options}").items():
            for _, period, name, *_ in rows:
                sums[event][re.sub(r"^\[.\] ", "", name).replace(" ", "_")] += int(period)
        return sums

    def compare(self, arguments, periods, chosen, names):
        others = [event for event in periods if event != chosen]
        top = self.json("top", *arguments, "-e", chosen, *(f"--with={event}" for event in others))
        rows = {row["name"]: row for row in top["functions"]}
        self.assertTrue(others and names)
        for name in names:
            own = periods[chosen][name]
            self.assertAlmostEqual(rows[name]["self"], own / periods[chosen].total(), 5, name)
            for event, beside in zip(others, rows[name]["with"], strict=True):
                self.assertAlmostEqual(beside["self"], periods[event][name] / periods[event].total(), 5, (event, name))
                if own:
                    ratio = periods[event][name] / own
                    self.assertAlmostEqual(beside["ratio"], ratio, delta=ratio * 1e-5, msg=(event, name))

    def test_functions_of_separate_events_and_of_a_group(self):
        for name in "two-events", "two-events-exact", "group-read":
            arguments = capture(f"scenarios/multi-event/{name}")
            self.shell(f"rm -rf .debug && cp -r {symbols(arguments[-1])[2]} .debug")
            periods = self.periods(arguments[-1], "sym")
            for chosen in periods:
                with self.subTest(name, event=chosen):
                    names = {name for name in ("crunch", "touch_pages") if any(name in sums for sums in periods.values())}
                    self.compare([*arguments, "--no-inline"], periods, chosen, names)

    def test_threads_of_hardware_events(self):
        for name in HARDWARE:
            with self.subTest(name):
                periods = self.periods(CAPTURES / f"public/{name}.data.xz", "comm")
                self.compare(["copy.data", "--no-host-symbols", "--by=thread"], periods, min(periods),
                             set().union(*periods.values()))

    def test_latency_by_level(self):
        path = CAPTURES / "public/weight_struct.data.xz"
        expected = collections.Counter()
        for _, samples, level, latency, *_ in next(iter(self.report(path, "--mem-mode -n --sort mem,local_weight").values())):
            expected["level=" + re.match(r"(?:Local )?(\w+)", level)[1]] += int(samples) * int(latency)
        self.assertGreater(len(expected), 1)
        self.assertEqual(self.fold(path, "--weight=latency", "--field=level", "--by=thread", "--root=none"), expected)
