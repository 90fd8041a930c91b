"""Eight hosts over fourteen days, whose truths the scenarios' README lists."""
from shared_captures import SCENARIOS, Shared, symbols


class Fleet(Shared):
    def test_the_four_truths_and_no_other(self):
        report = self.json("fleet", SCENARIOS / "fleet", *symbols(SCENARIOS / "fleet/any"))
        self.assertEqual([(change["kind"], change["name"], change["at"]) for change in report["changes"]],
                         [("transient", "rotate_logs", "2026-03-04"), ("moved", "encode_header", "2026-03-12"),
                          ("regression", "verify_token", "2026-03-09")])
        self.assertEqual([(odd["host"], odd["name"]) for odd in report["outliers"]], [("web7", "read_slow_clock")])
