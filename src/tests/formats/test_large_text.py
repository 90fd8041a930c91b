"""Text that is longer than the blocks into which it is cut, and than the head of a compressed file or a pipe."""
import collections
import gzip
import os
import zlib
from pathlib import Path

from support import Case, parse_folded

HEAD_BYTES = 4 << 20
SAMPLES = 15000
NO_SPOOL = "--max-spool=1K"
# Long, so that few samples make a large text. In UTF-16, blocks end within its surrogate pairs.
MODULE = "/opt/" + "\U0001f525\u00e9" * 10 + "/lib.so"


def sample(n):
    """Its thread, period and functions, the outermost first. New ones appear until the end."""
    return f"app{n % 3}", 1 + n % 7, ["main", f"part{n // 100}", *[f"f{n % 11}"] * (n % 5)]


def record(n):
    comm, period, functions = sample(n)
    frames = "".join(f"\t{4096 + n % 13:16x} {name}+0x{n % 13:x} ({MODULE})\n" for name in reversed(functions))
    return f"{comm} {100 + n % 3:5} [00{n % 2}] {10 + n // 1000}.{n % 1000:03}000: {period:10} cycles: \n{frames}\n"


def stacks_of(numbers):
    stacks = collections.Counter()
    for comm, period, functions in map(sample, numbers):
        stacks[";".join([comm, *functions])] += period
    return stacks


RECORDS = [record(n) for n in range(SAMPLES)]
SCRIPT = "".join(RECORDS)
STACKS = stacks_of(range(SAMPLES))
NAMES = [f"main;{'outer' * 60};part{n // 100};f{n}x" for n in range(SAMPLES)]
FOLDED = "".join(f"{name} {n + 1}\n" for n, name in enumerate(NAMES))
DIFFERENTIAL = "".join(f"{name} 7 {n + 1}\n" for n, name in enumerate(NAMES))
WEIGHTS = {name: n + 1 for n, name in enumerate(NAMES)}


def compressed(data):
    return gzip.compress(data, 1)


class LargeText(Case):
    def every_way(self, text, *options, command="fold", spool=NO_SPOOL, status=0):
        """What a file, a compressed file and a pipe all give."""
        data = text.encode() if isinstance(text, str) else text
        self.assertGreater(len(data), HEAD_BYTES + (1 << 19))
        results = []
        for content, jobs in (None, 3), (compressed(data), 4), (data, 1):
            path = self.write("stdin", content) if content else "-"
            output = self.coldflame(command, path, f"-j{jobs}", spool, *options, stdin=b"" if content else data,
                                    status=status)
            results.append((output, self.stderr))
        self.assertEqual(len(set(results)), 1, [stderr for _, stderr in results])
        return output

    def stacks(self, text, *options, **keywords):
        return parse_folded(self.every_way(text, *options, **keywords))

    def test_script_and_folded_text_need_no_temporary_space(self):
        for text, expected in (SCRIPT, STACKS), (FOLDED, WEIGHTS):
            self.assertEqual(self.stacks(text), expected)
            self.assertEqual(self.stderr, "")

    def test_encodings_and_line_ends(self):
        windows = "\ufeff" + SCRIPT.replace("\n", "\r\n")
        mac = "\ufeff" + SCRIPT.replace("\n", "\r")
        for data in windows.encode(), windows.encode("utf-16-le"), mac.encode(), mac.encode("utf-16-be"):
            self.assertEqual(self.stacks(data), STACKS)
            self.assertEqual(self.stderr, "")

    def test_no_utf16_character_is_broken_between_blocks(self):
        name = "m;" + "\U0001f525" * 50 + "\u20ac"
        self.assertEqual(self.stacks((f"{name} 1\n" * 25000).encode("utf-16")), {name: 25000})

    def test_filters(self):
        for option, keeps in [("--comms=app1", lambda n: n % 3 == 1), ("--cpus=1", lambda n: n % 2),
                              ("--time=2,14.5", lambda n: 2000 <= n < 14500), ("--time=50%,", lambda n: n >= 7500),
                              ("--focus=^part149$", lambda n: n >= 14900)]:
            self.assertEqual(self.stacks(SCRIPT, option), stacks_of(filter(keeps, range(SAMPLES))), option)

    def test_several_inputs(self):
        data = SCRIPT.encode()
        self.assertEqual(self.fold(self.write("a.gz", compressed(data)), "-", self.write("b", data), NO_SPOOL, stdin=data),
                         STACKS + STACKS + STACKS)

    def test_bad_lines_are_numbered_from_the_start(self):
        start = "".join(RECORDS[:14000])
        text = start + "oops\n" + "".join(RECORDS[14000:]) + "again\n"
        self.assertEqual(self.stacks(text), STACKS)
        self.assertIn(f"2 lines cannot be read; the first is line {len(start.splitlines()) + 1}: oops", self.stderr)
        self.assertEqual(self.stacks(FOLDED + "oops\n" + FOLDED), {name: 2 * n for name, n in WEIGHTS.items()})
        self.assertIn(f"1 line cannot be read; the first is line {SAMPLES + 1}: oops", self.stderr)

    def test_callers_that_repeat_are_read_as_they_were_the_first_time(self):
        def chain(*lines):
            return "app 7 1.000000: 1 cycles: \n" + "".join(f"\t{line}\n" for line in lines) + "\n"

        callers = "2f outer (/a)", "3f main (/a)"
        text = (chain("1f leaf (/a)", *callers) + chain("2f inner (inlined)", *callers) +
                chain("1f inner (inlined)", "1f leaf (/a)", *callers) + chain("1f leaf (/a)", "oops", *callers) +
                chain("1f leaf (/a)", callers[0], "", callers[1]))
        self.assertEqual(self.fold(self.write("in", text * 5000), "--all", "-j3"),
                         {"app;main;outer;leaf": 10000, "app;main;outer;inner_[i]": 5000,
                          "app;main;outer;leaf;inner_[i]": 5000, "app;outer;leaf": 5000})
        self.assertIn("10000 lines cannot be read; the first is line 19", self.stderr)

    def test_the_first_of_two_errors_is_reported(self):
        too_deep = "f;" * 20000 + "f 1\n"
        self.assertEqual(self.every_way(FOLDED + too_deep + FOLDED[:300000] + too_deep, status=1), "")
        self.assertIn(f"line {SAMPLES + 1} has more than 16384 frames", self.stderr)

    def test_a_fraction_on_the_last_line(self):
        self.assertEqual(self.stacks(FOLDED + "last 0.25"), {**WEIGHTS, "last": 0.25})

    def test_the_last_line_decides_whether_there_are_two_columns(self):
        self.assertEqual(self.stacks(DIFFERENTIAL, spool="--max-spool=1M"), WEIGHTS)
        self.assertEqual(self.stacks(DIFFERENTIAL + "last 5\n", spool="--max-spool=1M"),
                         {"last": 5, **{f"{name} 7": n for name, n in WEIGHTS.items()}})
        self.assertEqual(self.fold(self.write("in", compressed(DIFFERENTIAL.encode())), NO_SPOOL), WEIGHTS)
        self.refuses("raise --max-spool", "fold", "-", NO_SPOOL, stdin=DIFFERENTIAL.encode())

    def test_the_last_header_decides_whether_names_end_in_ids(self):
        text = f"worker 7 1.000000: cycles: \n\t1f f ({MODULE})\n\n" * 50000
        self.assertEqual(self.stacks(text), {"worker;f": 50000})
        self.assertEqual(self.stacks(text + "main 2.000000: cycles: \n\t1f f (/a)\n"), {"worker_7;f": 50000, "main;f": 1})

    def test_comments_that_are_longer_than_the_head(self):
        self.assertEqual(self.stacks(f"# {'-' * 99}\n" * 50000 + RECORDS[1], spool="--max-spool=1M"), stacks_of([1]))

    def test_a_line_that_is_longer_than_the_head(self):
        name = ";".join(["f" * 500] * 10000)
        self.assertEqual(self.stacks(f"a 1\n{name} 2\nb 3\n", spool="--max-spool=1M"), {"a": 1, name: 2, "b": 3})

    def test_the_limit_on_text_without_a_stack(self):
        os.truncate(self.write("in", FOLDED), 300 << 20)
        self.refuses("in: has over 256 MiB of text in which no stack starts", "fold", "in")

    def test_a_cut_file_gives_what_can_be_decoded(self):
        packer = zlib.compressobj(1, wbits=31)
        self.write("in", packer.compress("".join(RECORDS[:14000]).encode()) + packer.flush(zlib.Z_FULL_FLUSH))
        for jobs in 1, 3:
            self.assertEqual(self.fold("in", f"-j{jobs}", NO_SPOOL, "--strict", status=3), stacks_of(range(14000)))
            self.assertIn("the compressed file is cut", self.stderr)

    def test_a_corrupt_file_is_refused(self):
        data = bytearray(compressed(SCRIPT.encode()))
        data[-6] ^= 1
        for jobs in 1, 3:
            self.refuses("in: the compressed file is corrupt", "fold", self.write("in", data), f"-j{jobs}", "-o", "out")
            self.assertFalse(Path("out").exists())
