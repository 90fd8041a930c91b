"""pprof as input."""
import gzip

from support import Case


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """A protocol buffer, from pairs of a field's number and its value."""
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)


class Pprof(Case):
    def heap(self, *samples, second_id=2):
        """A heap profile of main, which calls grow. It follows pprof's profile.proto."""
        strings = [b"", b"objects", b"count", b"space", b"bytes", b"main", b"grow", b"heap.go"]
        fields = [(1, message((1, 1), (2, 2))), (1, message((1, 3), (2, 4)))]
        fields += [(2, message(*[(1, place) for place in stack], *[(2, value) for value in values])) for stack, values in samples]
        fields += [(4, message((1, place), (4, message((1, function), (2, 10 * function)))))
                   for place, function in ((1, 1), (second_id, 2))]
        fields += [(5, message((1, function), (2, 4 + function), (4, 7))) for function in (1, 2)]
        return self.write("in", gzip.compress(message(*fields, *[(6, string) for string in strings])))

    def test_the_last_sample_type_unless_another_is_named(self):
        self.heap(([2, 1], [3, 4096]), ([1], [1, 16]))
        self.assertEqual(self.fold("in"), {"main;grow": 4096, "main": 16})
        self.assertIn("<title>grow (4,096 bytes,", self.coldflame("svg", "in"))
        self.assertEqual(self.fold("in", "-e", "objects", "--by=line"),
                         {"main heap.go:10;grow heap.go:20": 3, "main heap.go:10": 1})
        self.assertEqual(self.fold("in", "--root=host"), {"in;main;grow": 4096, "in;main": 16})
        self.refuses("no sample type 'cpu'; it has objects, space", "fold", "in", "-e", "cpu")
        self.refuses("use the capture", "fold", "in", "--off-cpu")

    def test_what_cannot_be_right_is_refused(self):
        for pattern, sample in [("wrong number of values", ([1], [1])), ("location that is not there", ([9], [1, 16]))]:
            self.refuses(pattern, "fold", self.heap(sample))
        self.refuses("have one id", "fold", self.heap(([1], [1, 16]), second_id=1))
