"""Other people's captures, against perf's readings."""
from shared_captures import CAPTURES, Shared, capture, table


class Public(Shared):
    def test_every_event_of_every_capture(self):
        for name, _, events in table(CAPTURES / "public")[1:]:
            with self.subTest(name):
                counts = {event: int(count) for event, count in (part.rsplit(" ", 1) for part in events.split(", "))}
                info = self.json("info", *capture(f"public/{name}"))
                self.assertEqual({e["name"]: e["samples"] for e in info["events"] if e["samples"]}, counts)
                self.assertEqual(info["state"], "whole")
                for event in counts if not name.startswith("fibo") else []:
                    self.agrees(f"public/{name}", "--perf-compat", "--by=module", "-e", event,
                                flags=["--modules", "--event", event])
