"""A plain decoder of sound memtrace traces, which shares nothing with profview's.

It is the source of the brute-force answers. test_corpus.py holds it to the expected files too.
"""

import collections
import dataclasses
import functools
import struct

Event = collections.namedtuple("Event", "time kind block")
Frame = collections.namedtuple("Frame", "function file line")


@dataclasses.dataclass
class Block:
    """Times are in microseconds, and None for what never happened."""
    stack: tuple  # of frames, outermost first
    samples: int
    length: int
    heap: str
    domain: int
    allocated: int
    promoted: int = None
    collected: int = None

    @property
    def words(self):
        """Those that could be sampled. Only a block in OCaml's heap has a header."""
        return self.length + (self.heap != "external")


class Bytes:
    def __init__(self, data, at):
        self.data, self.at = data, at

    def take(self, size, signed=False):
        self.at += size
        return int.from_bytes(self.data[self.at - size:self.at], "little", signed=signed)

    def vint(self):
        first = self.take(1)
        return first if first < 253 else self.take(2 << (first - 253), signed=first > 253)

    def string(self):
        start, self.at = self.at, self.data.index(0, self.at) + 1
        return self.data[start:self.at - 1].decode()


class Domain:
    def __init__(self):
        self.files = []  # of (name, function names)
        self.code = collections.defaultdict(int)
        self.next = collections.defaultdict(int)
        self.stack = []

    def frame(self, data):
        packed = data.take(6)
        file_index, name_index = packed >> 38 & 31, packed >> 43 & 31
        if file_index < 31:
            self.files.insert(0, self.files.pop(file_index))
        else:
            inherited = self.files.pop()[1] if len(self.files) == 31 else []
            self.files.insert(0, (data.string(), inherited))
        file, names = self.files[0]
        names.insert(0, names.pop(name_index) if name_index < 31 else data.string())
        del names[31:]
        return Frame(names[0], file, packed & 0xFFFFF)

    def backtrace(self, data, prefix, count):
        slots, fresh = [0], []
        for _ in range(count):
            slot, tag = divmod(data.take(2), 4)
            self.next[slots[-1]] = slot
            if tag == 3:
                self.code[slot] = data.take(8)
            run = data.take(1) if tag == 2 else tag == 1
            for step in range(run + 1):
                slots.append(self.next[slots[-1]] if step else slot)
                fresh.append(self.code[slots[-1]])
        if prefix <= len(self.stack):
            self.stack[prefix:] = fresh
        return self.stack


class Trace:
    def __init__(self, content):
        self.frames, self.by_id, self.events = {}, {}, []
        self.domains = collections.defaultdict(Domain)
        self.packets = []  # where each starts
        (self.start,) = struct.unpack_from("<Q", content, 8)
        at = 0
        while at < len(content):
            self.packets.append(at)
            at = self.packet(content, at)
        self.events.sort(key=lambda event: event.time)
        self.blocks = list(self.by_id.values())
        self.duration = self.events[-1].time if self.events else 0

    def packet(self, content, at):
        _, bits, begin, _, _, version, _ = struct.unpack_from("<IIQQIHQ", content, at)
        data, end = Bytes(content, at + 38), at + bits // 8
        self.domain = data.take(2) if version == 3 else 0
        data.take(12)
        self.next_id, _ = data.take(8), data.take(8)
        if at == 0:
            self.rate, self.word_bits = struct.unpack_from("<dB", content, data.at + 4)
            return end
        while data.at < end:
            header = data.take(4)
            self.event(data, header >> 25, begin + (header - begin) % 2**25 - self.start)
        return end

    def event(self, data, kind, time):
        domain = self.domains[self.domain]
        if kind == 1:
            code = data.take(8)
            self.frames[code] = [domain.frame(data) for _ in range(data.take(1))]
        elif kind in (3, 4):
            block = self.by_id[self.next_id - 1 - data.vint()]
            name = "promoted" if kind == 3 else "collected"
            setattr(block, name, time)
            self.events.append(Event(time, name, block))
        else:
            length, samples, source = ((data.vint(), data.vint(), data.take(1)) if kind == 2
                                       else (kind - 100, 1, 0))
            codes = domain.backtrace(data, data.vint(), data.take(2 if kind == 2 else 1))
            stack = tuple(frame for code in codes for frame in self.frames[code])
            block = Block(stack, samples, length, ("minor", "major", "external")[source],
                          self.domain, time)
            self.by_id[self.next_id] = block
            self.next_id += 1
            self.events.append(Event(time, "allocated", block))


@functools.cache
def decode(path):
    return Trace(path.read_bytes())
