"""pprof as input."""
import gzip
import io

from support import Case


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """A protocol buffer, from pairs of a field's number and its value."""
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)


def fields_of(data):
    """The inverse of message()."""
    stream = io.BytesIO(data)

    def number():
        byte = stream.read(1)[0]
        return byte if byte < 128 else byte - 128 + (number() << 7)

    fields = []
    while stream.tell() < len(data):
        key, value = number(), number()
        fields.append((key >> 3, stream.read(value) if key & 2 else value))
    return fields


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

    def test_an_export_keeps_the_sample_type_and_its_unit(self):
        self.coldflame("export", self.heap(([2, 1], [3, 4096])), "-o", "again.pb.gz")
        profile = fields_of(gzip.open("again.pb.gz").read())
        strings = [value for number, value in profile if number == 6]
        types = [[strings[index] for _, index in fields_of(value)] for number, value in profile if number == 1]
        self.assertEqual(types, [[b"space", b"bytes"]])

    def test_negative_values_are_left_out_with_a_warning_for_their_type_alone(self):
        self.heap(([2, 1], [3, 4096]), ([1], [1, -16]))
        self.assertEqual(self.fold("in"), {"main;grow": 4096})
        self.assertIn("1 stack with a negative space", self.stderr)
        self.assertEqual(self.fold("in", "-e", "objects"), {"main;grow": 3, "main": 1})
        self.assertNotIn("negative", self.stderr)

    def test_labels_give_threads_and_cpus(self):
        strings = [b"", b"samples", b"count", b"main", b"thread", b"pool", b"pid", b"tid", b"cpu", b"3"]
        samples = [message((1, 1), (2, count), (3, message((1, 4), (2, 5))), (3, message((1, 6), (3, 40))),
                           (3, message((1, 7), (3, tid))), (3, message((1, 8), (2, 9)))) for tid, count in ((41, 2), (42, 5))]
        self.write("in", message((1, message((1, 1), (2, 2))), *[(2, sample) for sample in samples],
                                 (4, message((1, 1), (4, message((1, 1))))), (5, message((1, 1), (2, 3))),
                                 *[(6, string) for string in strings]))
        self.assertEqual(self.fold("in", "--tid"), {"pool-40/41;main": 2, "pool-40/42;main": 5})
        self.assertEqual(self.fold("in", "--tids=42", "--root=cpu"), {"cpu3;main": 5})

    def test_what_cannot_be_right_is_refused(self):
        for pattern, sample in [("wrong number of values", ([1], [1])), ("location that is not there", ([9], [1, 16]))]:
            self.refuses(pattern, "fold", self.heap(sample))
        self.refuses("have one id", "fold", self.heap(([1], [1, 16]), second_id=1))
