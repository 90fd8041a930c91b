"""For tests whose hand-written captures take their names from one perf map."""
import capture_writer as cw
from support import Case

SECOND = 10**9


class Named(Case):
    def setUp(self):
        super().setUp()
        self.write("perf-7.map", cw.perf_map("main", "a", "b", "c"))
