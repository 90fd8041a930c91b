"""Prints the stacks of a .cfp's samples as folded text, by coldflame-cfp(5) and with no code of coldflame's.

Inlined calls are left out.
usage: stock_cfp_reader.py FILE, with protoc's cfp_pb2.py on PYTHONPATH
"""
import collections
import struct
import sys
import zlib

import cfp_pb2
import zstandard


def blocks_of(data):
    assert data[:24] == struct.pack("<II12sI", 0x184d2a5c, 16, b"coldflame", 1)
    assert data[-20:] == struct.pack("<IIQI", 0x184d2a5e, 12, len(data), zlib.crc32(data[:-4]))
    at = 24
    while at < len(data) - 20:
        magic, size, kind, length = struct.unpack_from("<IIII", data, at)
        assert (magic, size) == (0x184d2a5d, 8)
        block, = cfp_pb2.File.FromString(zstandard.decompress(data[at + 16:at + 16 + length])).blocks
        assert [field.number for field, _ in block.ListFields()] == [kind]
        yield block
        at += 16 + length


class Tables:
    def __init__(self):
        self.strings, self.functions, self.locations, self.threads, self.contexts, self.totals = [], [], [], [], [], []
        self.stacks, self.path, self.last_callees = [None], [], collections.Counter()

    def add(self, tables):
        self.strings += tables.strings
        self.functions += tables.functions.names
        line = 0
        for count in tables.locations.line_counts:
            self.locations.append(self.functions[tables.locations.functions[line] - 1])
            line += count
        self.add_stacks(tables.stacks)
        self.threads += [self.strings[name - 1].replace(b" ", b"_") for name in tables.threads.names]
        self.contexts += [self.threads[thread - 1] for thread in tables.contexts.threads]
        stack = 0
        for step, context in zip(tables.totals.stack_steps, tables.totals.contexts):
            stack += step
            frames = [self.locations[location] for location in self.stacks[stack]]
            self.totals.append(b";".join([self.contexts[context], *frames]))

    def add_stacks(self, stacks):
        steps = iter(stacks.location_steps)
        for climb in stacks.climbs:
            del self.path[len(self.path) - climb:]
            if self.path:
                caller = self.path[-1]
                self.last_callees[caller] = (self.last_callees[caller] + next(steps)) % 2**32
                self.path.append(self.last_callees[caller])
            else:
                self.path.append("root")
            self.stacks.append(self.path[1:])


for block in blocks_of(open(sys.argv[1], "rb").read()):
    if block.HasField("source"):
        profile = Tables()
    profile.add(block.tables)
    for total, weight in zip(block.samples.totals, block.samples.weights):
        print(profile.totals[total].decode(), weight * block.samples.weight_factor)
