"""A writer and a reader of recordings, made from docs/recording-format.md alone."""

import struct
import zlib
from dataclasses import dataclass

HEAD = b"PROFVIEW\r\n\x1a\n" + struct.pack("<I", 2)
(START, FACT, WARNING, NAME, FRAME, STACKS, ALLOCATION, PROMOTION, RELEASE, FINALISATION, READING,
 HANDOVER, END, HOLDER, HOLDING, HELD_SAMPLES, HEAP_SNAPSHOT) = range(1, 18)
MINOR, MAJOR, MALLOC = range(3)


def field(value):
    if isinstance(value, str):
        return field(len(value.encode())) + value.encode()
    if value < 0x80:
        return bytes([value])
    return bytes([value & 0x7F | 0x80]) + field(value >> 7)


def record(*fields):
    return b"".join(map(field, fields))


def packet(*records):
    content = b"".join(records)
    return struct.pack("<II", len(content), zlib.crc32(content)) + content


def start(parts=7, rate=1e-4):
    return record(START, parts, int.from_bytes(struct.pack("<d", rate), "little"))


def reading(step, *differences):
    codes = [2 * change if change >= 0 else -2 * change - 1 for change in differences]
    return record(READING, step, *codes, *[0] * (11 - len(codes)))


def preamble(parts=7, name="App.f"):
    """Has the stacks App.f, 1 back, and malloc's caller `grab` under it, 0 back."""
    return b"".join([
        start(parts), record(FACT, "ocaml", 0, "4.14"),
        *(record(NAME, text) for text in [name, "app.ml", "grab", "stubs.c"]),
        record(FRAME, 0, 1, 1, 1, 1, 2, 10, 3, 9), record(FRAME, 1, 3, 3, 1, 0, 4, 20, 0, 0),
        record(STACKS, 0, 2, 0, 1)])


def every_kind():
    """The records of a short run, without the preamble."""
    events = [record(WARNING, "beware"), record(FACT, "children", 1, "2")]
    for i in range(12):
        events += [reading(9000, 900_000, 900_000, 10, 300_000, 0, i % 2, 1, 5, 0, 80 * (i == 0)),
                   record(ALLOCATION, 5, i % 2, 1, 40_000, 4, i % 3),
                   record(ALLOCATION, 5, MALLOC, 0, 500_000, 6, 0)]
        events += [record(PROMOTION, 1, 1)] * (i % 2 == 0) + [record(RELEASE, 1, 1)] * (i % 4 == 0)
        events += [record(FINALISATION, 1, 0)] * (i % 3 == 0)
    return b"".join(events)


def heap_snapshots(count=8):
    """After the preamble: the list of App.kept gains 10 kB in each. App.gone is in the first."""
    events = [record(HOLDER, 0, "App.kept", "app.ml", 3), record(HOLDER, 1, "list", "", 0),
              record(HOLDER, 0, "App.gone", "", 0)]
    for i in range(1, count + 1):
        events += [record(HOLDING, 1, 16, 1, 0), record(HOLDING, 2, 10_000 * i, 100 * i, 50 * i),
                   record(HOLDING, 3, 800 * (i == 1), i == 1, 0),
                   record(HELD_SAMPLES, 2, 1, i), record(HELD_SAMPLES, 0, 1, 1),
                   record(HEAP_SNAPSHOT, 1000, i == count, 16 + 10_000 * i + 800 * (i == 1), 5000,
                          900 * i, 30)]
    return b"".join(events)


def packets(content):
    """The offset after each packet, and its records."""
    assert content.startswith(HEAD[:12]) and content[12] in (1, 2)
    offset = len(HEAD)
    while offset < len(content):
        size, checksum = struct.unpack_from("<II", content, offset)
        offset += 8 + size
        assert zlib.crc32(content[offset - size:offset]) == checksum
        yield offset, content[offset - size:offset]


@dataclass
class Block:
    born: int
    heap: int
    function: str  # the innermost
    size: int
    samples: int
    died: int | None = None
    finalised: bool = False


class Decoded:
    def __init__(self, content):
        self.names, self.functions, self.stacks = [None], [], [None]
        self.blocks, self.readings, self.time = [], [[0] * 11], 0
        self.roots, self.held = [None], {}  # for each holder
        for _, self.bytes in packets(content):
            self.at = 0
            while self.at < len(self.bytes):
                self.take(self.number())

    def number(self):
        value = shift = 0
        while True:
            byte = self.bytes[self.at]
            self.at, value, shift = self.at + 1, value | (byte & 0x7F) << shift, shift + 7
            if byte < 0x80:
                return value

    def numbers(self, count):
        return [self.number() for _ in range(count)]

    def text(self):
        size = self.number()
        self.at += size
        return self.bytes[self.at - size:self.at].decode()

    def take(self, kind):
        if ALLOCATION <= kind <= END or kind == HEAP_SNAPSHOT:
            self.time += self.number()
        if kind == START:
            self.rate = struct.unpack("<d", self.numbers(2)[1].to_bytes(8, "little"))[0]
        elif kind == FACT:
            self.text(), self.number(), self.text()
        elif kind == WARNING:
            self.text()
        elif kind == NAME:
            self.names.append(self.text())
        elif kind == FRAME:
            _, _, name, count = self.numbers(4)
            positions = self.numbers(5 * count)
            self.functions.append(self.names[positions and positions[0] or name])
        elif kind == STACKS:
            self.stacks += [self.functions[frame] for frame in self.numbers(self.numbers(2)[1])]
        elif kind == ALLOCATION:
            heap, stack, size, samples, _ = self.numbers(5)
            self.blocks.append(Block(self.time, heap, self.stacks[-1 - stack], size, samples))
        elif kind == PROMOTION:
            self.number()
        elif kind in (RELEASE, FINALISATION):
            block = self.blocks[-1 - self.number()]
            block.died, block.finalised = self.time, kind == FINALISATION
        elif kind == HOLDER:
            parent, name = self.number(), self.text()
            self.text(), self.number()
            self.roots.append(self.roots[parent] or name)
        elif kind == HOLDING:
            holder, size, _, _ = self.numbers(4)
            self.held[holder] = size
        elif kind == HELD_SAMPLES:
            self.numbers(3)
        elif kind == HEAP_SNAPSHOT:
            self.numbers(5)
        elif kind == READING:
            steps = [code >> 1 ^ -(code & 1) for code in self.numbers(11)]
            self.readings.append([a + b for a, b in zip(self.readings[-1], steps)])
