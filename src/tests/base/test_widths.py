"""Names are shortened by the columns that Unicode gives their characters."""
import json

from support import Case, read


class Widths(Case):
    def shortened(self, name):
        """A batch's manifest has 100 columns for the widest function."""
        self.coldflame("batch", "--out-dir=out", "--format=folded", self.write("in", f"app;{name} 1\n"))
        return json.loads(read("out/manifest.json"))["inputs"][0]["widest"].removesuffix(" 100%")

    def test_wide_narrow_and_combining_characters(self):
        for character, columns in ("a", 1), ("漢", 2), ("\u1100", 2), ("\ufb01", 1), ("\uff76", 1), ("e\u0301", 1), ("🔥", 2):
            with self.subTest(character):
                fitting = character * (100 // columns)
                self.assertEqual(self.shortened(fitting), fitting)
                self.assertEqual(self.shortened(fitting + character), character * (99 // columns) + "…")
