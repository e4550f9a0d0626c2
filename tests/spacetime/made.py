"""Writes Spacetime profiles by hand, for the cases that no real one has."""

import struct
from collections import Counter
from dataclasses import dataclass

from harness import run

DIRECT, INDIRECT, ALLOCATION = range(3)


class Block(list):
    """An OCaml block. Writing the same one twice gives a reference."""

    def __init__(self, *fields, tag=0):
        super().__init__(fields)
        self.tag = tag


@dataclass
class Address:
    value: int


@dataclass
class Raw:
    """Bytes that go into a body as they are."""
    data: bytes


def linked(items):
    result = 0
    for item in reversed(list(items)):
        result = Block(item, result)
    return result


def scalar(item, wide):
    if isinstance(item, Raw):
        return item.data
    if isinstance(item, Address):
        return b"\x19_j\0" + struct.pack(">Q", item.value)
    if isinstance(item, float):
        return b"\x0b" + struct.pack(">d", item) if wide else b"\x0c" + struct.pack("<d", item)
    if isinstance(item, bytes):
        if wide:
            return b"\x15" + struct.pack(">Q", len(item)) + item
        return b"\x0a" + struct.pack(">I", len(item)) + item
    if not wide and 0 <= item < 64:
        return bytes([0x40 + item])
    if not wide and abs(item) < 1 << 15:
        return b"\x01" + struct.pack(">h", item)
    return b"\x03" + struct.pack(">q", item)


def marshal(value, wide=False):
    """One value. `wide` takes the 32-byte header, and the longest code for every item."""
    body, numbers, count, pending = bytearray(), {}, 0, [value]
    while pending:
        item = pending.pop()
        if not isinstance(item, Block):
            body += scalar(item, wide)
            count += isinstance(item, (Address, float, bytes))
        elif id(item) in numbers:
            distance = count - numbers[id(item)]
            body += struct.pack(">BQ", 0x14, distance) if wide else struct.pack(">BI", 6, distance)
        else:
            if wide:
                body += struct.pack(">BQ", 0x13, len(item) << 10 | item.tag)
            elif len(item) < 8:
                body.append(0x80 | len(item) << 4 | item.tag)
            else:
                body += struct.pack(">BI", 8, len(item) << 10 | item.tag)
            if item:
                numbers[id(item)] = count
                count += 1
            pending.extend(reversed(item))
    if wide:
        return struct.pack(">IIQQQ", 0x8495A6BF, 0, len(body), count, 0) + body
    return struct.pack(">5I", 0x8495A6BE, len(body), count, 0, 0) + body


def magic(features=1, version=0):
    return marshal(features << 48 | version << 32 | 0xACE00ACE)


def snapshot(time, live=(), allocated=(), wide=False):
    """`live` has (annotation, blocks, words), and `allocated` (annotation, words)."""
    chain = 0
    for annotation, words in reversed(allocated):
        chain = Block(annotation, words, chain)
    flat = Block(*(number for cell in live for number in cell))
    value = Block(float(time), Block(*range(1, 10)), flat, 10, 11, chain)
    return marshal(0, wide) + marshal(value, wide)


def event(name, time):
    return marshal(2) + marshal(name) + marshal(time)


def position(file, line):
    return Block(0, file, line, 0, 1)


def annotation_word(annotation):
    return ((annotation << 37) + (1 << 62)) % (1 << 63) - (1 << 62)


def node(function, *fields):
    """An OCaml node that is alone in its tail ring."""
    block = Block(function // 2, 0, *fields)
    block[1] = block
    return block


def allocation(annotation, link=0):
    """The three fields of an allocation part."""
    return annotation_word(annotation), 0, link


def call(address, callee, count=0, rest=0):
    return Block(address * 2 + 1, callee, count, 0, rest, tag=1)


def c_allocation(address, annotation, rest=0):
    return Block(address * 2, *allocation(annotation), rest, tag=1)


def ending(shapes, trie, frames=None, finalisers=0, wide=False):
    """All that follows the records. `shapes` maps a function to its (kind, site) parts. Unless
    `frames` says otherwise, a site is in the file "f", on the line of its address."""
    sites = {site: [position(b"f", site)] for parts in shapes.values() for _, site in parts}
    frame_table = linked(Block(Address(site), linked(slots))
                         for site, slots in {**sites, **(frames or {})}.items())
    shape_table = linked(
        Block(Address(function), linked(
            Block(Address(site), *[Address(function)] * (kind == DIRECT), tag=kind)
            for kind, site in parts))
        for function, parts in shapes.items())
    return b"".join(marshal(value, wide)
                    for value in (1, 99.0, frame_table, shape_table, 1, trie, finalisers))


def sums(text):
    """The lines of `print`, with equal stacks added up."""
    result = Counter()
    for line in text.splitlines():
        stack, value = line.rsplit(" ", 1)
        assert int(value) > 0
        result[stack] += int(value)
    return dict(result)


def printed(*arguments, **options):
    return sums(run("print", *arguments, **options).stdout)
