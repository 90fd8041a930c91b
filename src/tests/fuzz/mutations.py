"""Random changes to a capture: to its bytes, its records and its wrapping."""
import gzip
import struct
from random import Random

from capture_parts import COMPRESSED, COMPRESSED2, PIPE_HEADER_SIZE, SAMPLE, Parts, zstd

# These outgrow the windows and rounds of the fuzzers' build several times.
LARGE_SIZES = [40 * 2**10, 100 * 2**10, 300 * 2**10]
LARGE_SHARE = 0.02
EDGES = [0, 1, 2, 7, 8, 9, 16, 64, 104, 255, 256, 4095, 4096, 65528, 2**20]
CONTEXT_MARKS = [-32, -128, -512, -640, -2048, -2176, -2560]
RECORD_KINDS = [*range(1, 23), *range(64, 86), *range(32768, 32778)]


def interesting(random: Random, old: int, bits: int, size: int) -> int:
    """A number for a field of so many bits, in a part that has `size` bytes."""
    top = 1 << bits - 1
    return random.choice([
        random.choice(EDGES), -random.choice(EDGES), random.choice([top - 1, top, top + 1, -1]), random.choice(CONTEXT_MARKS),
        old + random.choice([-8, -1, 1, 8]), old * 2, size + random.randrange(-16, 17), 1 << random.randrange(bits),
        random.getrandbits(bits)]) % 2**bits


def change_bytes(random: Random, data: bytes, order: str) -> bytes:
    """Keeps the size. Headers come first in every part, so the start gets more of the changes."""
    if len(data) < 8:
        return data
    data, kind = bytearray(data), random.random()
    place = random.randrange(min(len(data), random.choice([128, 1024, len(data)])) - 7)
    if kind < 0.25:
        data[place + random.randrange(8)] ^= 1 << random.randrange(8)
    elif kind < 0.85:
        width, layout = random.choice([(1, "B"), (2, "H"), (4, "I"), (4, "I"), (8, "Q"), (8, "Q")])
        place -= place % width
        [old] = struct.unpack_from(order + layout, data, place)
        struct.pack_into(order + layout, data, place, interesting(random, old, 8 * width, len(data)))
    else:
        size = min(random.choice([4, 16, 64, 512]), len(data) - place)
        source = random.randrange(len(data) - size + 1)
        fillings = [bytes(size), b"\xff" * size, random.randbytes(size), data[source:source + size]]
        data[place:place + size] = random.choice(fillings)
    return bytes(data)


def change_records(random: Random, parts: Parts, donor: Parts) -> None:
    """Changes the list in place."""
    records, kind = parts.records, random.random()
    # Samples are most of the records, but each of the others matters more.
    places = [random.randrange(len(records)) for _ in range(random.choice([1, 8]))]
    place = next((place for place in places if parts.kind(records[place]) != SAMPLE), places[0])
    record = records[place]
    if kind < 0.7:
        records[place] = change_bytes(random, record, parts.order)
    elif kind < 0.75:
        records[place] = struct.pack(parts.order + "I", random.choice(RECORD_KINDS)) + record[4:]
    elif kind < 0.82:
        size = min(max(len(record) + random.choice([-64, -16, -8, -1, 8, 64]), 8), 65535)
        records[place] = record[:6] + struct.pack(parts.order + "H", size) + record[8:size].ljust(size - 8, b"\0")
    elif kind < 0.88:
        del records[place:place + random.choice([1, 1, 5, 50])]
    elif kind < 0.94:
        target = random.randrange(len(records))
        records[target:target] = records[place:place + random.choice([1, 5])] * random.choice([1, 1, 20])
    else:
        start = random.randrange(len(donor.records) + 1)
        records[place:place] = donor.records[start:start + random.choice([1, 5, 50])]


def change_parts(random: Random, parts: Parts, donor: Parts) -> Parts:
    parts = parts._replace(records=list(parts.records))
    for _ in range(random.choice([1, 1, 1, 2, 2, 4, 8, 30])):
        where = random.random()
        if where < 0.08 and len(parts.head) > PIPE_HEADER_SIZE:
            # The magic number stays, since nothing is read without it.
            parts = parts._replace(head=parts.head[:8] + change_bytes(random, parts.head[8:], parts.order))
        elif where < 0.3 and parts.trailer:
            parts = parts._replace(trailer=change_bytes(random, parts.trailer, parts.order))
        elif parts.records:
            change_records(random, parts, donor)
    return parts


def change_whole(random: Random, data: bytes, donor: Parts) -> bytes:
    """What befalls a file, with no regard to its structure."""
    place, kind = random.randrange(len(data) + 1), random.randrange(5)
    if kind == 0:
        return data[:place]
    if kind == 1:
        return data[:place].ljust(len(data), b"\0")
    if kind == 2:
        return data[:place] + data[place + random.choice([1, 8, 4096]):]
    if kind == 3:
        other = donor.join()
        return data[:place] + other[random.choice([0, random.randrange(len(other) + 1)]):]
    return data[:place] + change_bytes(random, data[place:place + 1024], "<") + data[place + 1024:]


def wrap(random: Random, data: bytes) -> bytes:
    kind = random.random()
    if kind < 0.2:
        return gzip.compress(data, 1, mtime=0)
    frame_size = len(data) // random.choice([1, 1, 2, 7]) + 1
    return b"".join(zstd(data[start:start + frame_size]) for start in range(0, len(data), frame_size))


def mutate(random: Random, parts: Parts, donor: Parts, is_alone: bool) -> tuple[bytes, bool]:
    """The changed file, and whether to send it through a pipe. One that is part of a directory is not wrapped."""
    is_large = random.random() < LARGE_SHARE
    if is_large:
        parts = parts.lengthened(random.choice(LARGE_SIZES))
    parts = change_parts(random, parts, donor)
    if random.random() < (0.3 if is_large else 0.08):
        parts = parts.compressed(random.choice([COMPRESSED, COMPRESSED2]), random.choice([101, 4000, 65000]))
    data = parts.join()
    if random.random() < 0.15:
        data = change_whole(random, data, donor)
    if is_alone and random.random() < (0.6 if is_large else 0.08):
        data = wrap(random, data)
        if random.random() < 0.25:
            data = change_whole(random, data, donor)
    return data, is_alone and random.random() < (0.5 if is_large else 0.08)
