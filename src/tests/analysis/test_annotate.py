"""Samples by instruction and source line."""
import re

from support import SHOP, TESTDATA, Case, read


class Annotate(Case):
    def test_counts_equal_perfs_addresses(self):
        theirs = re.findall(r":.*\n\t *([0-9a-f]+) sort_rows ", read(TESTDATA / "fp.script.xz").decode())
        rows = self.json("annotate", "sort_rows", *SHOP, TESTDATA / "fp.data")["instructions"]
        self.assertEqual({row["address"][-3:]: row["samples"] for row in rows if row["samples"]},
                         {address[-3:]: theirs.count(address) for address in theirs})

    def test_targets_inlining_and_ambiguity(self):
        self.assertIn("<parse_headers>", self.coldflame("annotate", "handle_request", *SHOP, TESTDATA / "fp.data"))
        self.assertRegex(self.coldflame("annotate", "probe", *SHOP, TESTDATA / "fp.data"), r"^scan_index(.|\n)*inlined probe")
        self.refuses("could be 2 functions.*scan_index@0x.*sort_rows@0x", "annotate", "^s.*_", *SHOP, TESTDATA / "fp.data")
        for name in re.search(r"sort_rows@0x\w+", self.stderr)[0], "sort_rows@shop":
            self.assertEqual(self.json("annotate", name, *SHOP, TESTDATA / "fp.data")["function"], "sort_rows")
        self.refuses("no function with samples matches 'nope'.*draw_widget", "annotate", "nope", *SHOP, TESTDATA / "fp.data")
        self.refuses("needs a capture", "annotate", "sort_rows", TESTDATA / "fp.script.xz")
