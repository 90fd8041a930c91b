"""--time over several inputs."""
import itertools

from capture_writer import Capture, at
from named_functions import SECOND, Named


class SeveralInputs(Named):
    def record(self, name, host, seconds, is_first=True):
        """The sample at second 100 + N weighs 2 ** N. Files of one host are one recording."""
        capture = Capture().event()
        capture.features[3] = capture.string(host)
        if is_first:
            capture.process()
        for second in seconds:
            capture.sample(at(0), time=(100 + second) * SECOND, period=1 << second)
        return self.write(name, capture)

    def check(self, inputs, seconds_by_range):
        for order in itertools.permutations(inputs):
            for time, seconds in seconds_by_range.items():
                self.assertEqual(self.fold(*order, "--time", time), {"app;main": sum(1 << n for n in seconds)}, (order, time))

    def test_each_recording_counts_from_its_own_start(self):
        inputs = self.record("a", "one", range(5)), self.record("b", "two", range(10, 19))
        self.check(inputs, {"1,3": [1, 2, 11, 12], ",50%": [0, 1, 10, 11, 12, 13], "6,": [16, 17, 18],
                            "@103,@112": [3, 4, 10, 11]})

    def test_a_series_counts_from_the_start_of_its_first_file(self):
        inputs = [self.record(f"s.{part}", "one", range(3 * part, 3 * part + 3), part == 0) for part in range(3)]
        self.check(inputs, {"2,4": [2, 3], "7,": [7, 8], "25%,75%": [2, 3, 4, 5], "@104,@107": [4, 5, 6]})
        self.refuses("range", "fold", *inputs, "--time", "20,30")
