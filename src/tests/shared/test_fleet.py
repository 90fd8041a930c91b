"""Eight hosts over fourteen days, whose truths the scenarios' README lists."""
from shared_captures import SCENARIOS, Shared, symbols


class Fleet(Shared):
    def test_the_four_truths_and_no_other(self):
        report = self.json("fleet", SCENARIOS / "fleet", *symbols(SCENARIOS / "fleet/any"))
        self.assertEqual([(change["kind"], change["name"], change["at"]) for change in report["changes"]],
                         [("transient", "rotate_logs", "2026-03-04"), ("moved", "encode_header", "2026-03-12"),
                          ("regression", "verify_token", "2026-03-09")])
        self.assertEqual([(odd["host"], odd["name"]) for odd in report["outliers"]], [("web7", "read_slow_clock")])

    def days(self, first, last):
        return [SCENARIOS / f"fleet/2026-03-{day:02}" for day in range(first, last + 1)]

    def test_a_caller_that_only_some_captures_name(self):
        options = symbols(SCENARIOS / "fleet/any")
        report = self.json("fleet", *self.days(1, 3), *options)
        self.assertEqual((report["changes"], [odd["path"] for odd in report["outliers"]]),
                         ([], [["gateway", "main", "handle", "read_slow_clock"]]))
        (cause,) = self.json("diff", *self.days(3, 4), *options)["causes"]
        self.assertEqual(cause["path"], ["gateway", "main", "handle", "reply", "rotate_logs"])
        self.assertIn("only some captures have its names: libc.so.6", self.stderr)

    def test_drift_over_few_days_is_no_change(self):
        report = self.json("fleet", *self.days(6, 11), *symbols(SCENARIOS / "fleet/any"))
        self.assertEqual([change["name"] for change in report["changes"]], ["verify_token"])
