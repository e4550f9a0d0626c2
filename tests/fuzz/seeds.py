"""Small inputs for each fuzz target, which between them use every part of each format."""

import gzip
import sqlite3
import struct
import subprocess

from harness import corpus, run
from memtrace import writer
from record import coding
from spacetime import made
from spacetime.made import Address, Block, allocation, call, linked, node

REQUESTS = [
    "top&by=line&at=peak&focus=^Sh.p$&ignore=[a-c]+&hide=(x|y){2}&limit=5&sort=total&spark=4",
    "top&user-code=1&library=a&mine=b&search=c&snapshot=1&metric=allocated-bytes&path=.",
    "top&allocated=1ms..2s&collected=..3&lifetime=0..&size=1..2kB&heap=minor&promoted&domain=0",
    "series&from=start&to=@3&points=9&inverted=true&by=file&path=?",
    "flame&fold=1&by=module&limit=0", "neighbours&by=symbol&key=?", "source&file=f", "stack",
    "leaks&from=0.1", "compare", "histogram&to=end", "timeline&points=3", "timings", "summary",
    "pprof", "perfetto", "folded&by=site", "csv", "stat", "holders&at=end",
]
TRACES = ["md_calls", "md_tricks.loops", "md_tricks.regs", "md_calls.loopregs", "sg_calls.loops",
          "nes_calls", "arm_calls.loops", "forms/made_irq_loops", "forms/octal", "forms/paged",
          "forms/sh2", "forms/tracesym", "forms/ownline"]


def heads(*names, size=2500):
    return [corpus(name).read_bytes()[:size] for name in names]


def spacetime(wide):
    shapes = {100: [(made.ALLOCATION, 110)],
              200: [(made.DIRECT, 210), (made.INDIRECT, 220), (made.ALLOCATION, 230)]}
    leaf, ring = node(100, *allocation(1)), node(100, *allocation(2))
    caller = node(200, leaf, 7, call(100, made.c_allocation(5, 3), 2), *allocation(4))
    caller[1], ring[1] = ring, caller
    inlined = {110: [made.position(b"a.ml", 1), Block(0, tag=1), made.position(b"f", 2)]}
    snapshots = (made.snapshot(time, [(1, time, 3 * time), (3, 1, 2)],
                               [(site, site * time) for site in (1, 2, 3, 4)], wide)
                 for time in range(1, 8))
    return made.magic() + made.event(b"start", 0.5) + b"".join(snapshots) + \
        made.ending(shapes, call(9, caller), inlined, call(8, node(100, *allocation(5))), wide)


def prof_spacetime():
    outer = linked([Block(Address(9), 0, 0, 1)])
    frame = Block(Address(110), Block(b"camlA__f_1"), linked([Block(b"f", 1, 2, 3)]), 0)
    stack = Block(frame, outer)
    entries = linked([Block(stack, 5), Block(outer, 1 | 2 << 16 | 3 << 32, tag=1),
                      Block(stack, 1, 2, 3, tag=2)])
    snapshots = [Block(1.0, Block(Block(Block(*range(9)), 1, 2)), entries),
                 Block(2.0, 0, linked([Block(stack, 6)]))]
    calls = [Block(stack, 4), Block(stack, 5, tag=1)]
    return made.marshal(Block(linked(snapshots), linked(calls), 1, 3.0))


def memtrace():
    inlined = writer.location(4, writer.position(0, 0), writer.position("Stdlib__List.map", "f"))
    events = [writer.alloc(*map(writer.miss, (1, 2, 3, 4)), samples=3, length=300)]
    for time in range(1, 30):
        kind = time % 3
        events += [writer.alloc(writer.repeat(1, time % 4), time=time, prefix=kind, source=kind)]
        events += [writer.promote(0, time), writer.collect(1, time)] * (kind == 0)
    small = writer.event(102, 40, bytes([1, 1]) + writer.miss(2))
    return writer.preamble(rate=0.01) + writer.packet(inlined) + \
        writer.packet(*events, ids=(0, 30)) + \
        writer.packet(small, writer.collect(9975, 50), ids=(10000, 10001), domain=1)


def core():
    """One thread, one file, and two pieces of memory."""
    def note(kind, content):
        return struct.pack("<III8s", 5, len(content), kind, b"CORE") + content

    def segment(kind, offset, address, size):
        return struct.pack("<IIQQQQQQ", kind, 6, offset, address, 0, size, size, 0)

    notes = note(1, struct.pack("<Q", 0x1008) * 42) + note(6, struct.pack("<QQ", 3, 0x1040)) + \
        note(0x46494C45, struct.pack("<5Q8s", 1, 4096, 0x1000, 0x2000, 0, b"/app"))
    start = 64 + 3 * 56
    end = start + len(notes)
    head = struct.pack("<16sHHIQQQIHHH6x", b"\x7fELF\2\1\1", 4, 62, 1, 0, 64, 0, 0, 64, 56, 3)
    return head + segment(4, start, 0, len(notes)) + segment(1, end, 0x1000, 64) + \
        segment(1, end + 64, 0x3000, 64) + notes + bytes(128)


def filtered(*command, data):
    return subprocess.run(command, input=data, stdout=subprocess.PIPE).stdout


def unpacked_rows(index, cache):
    """For the target `columns`: the rows of a cache, where they are small enough."""
    rows = sqlite3.connect(cache).execute("SELECT id, items, data FROM columns WHERE items < 256")
    return [bytes([16 * index + row, items]) + filtered("zstd", "-dc", data=data)
            for row, items, data in rows]


def make_seeds(folder):
    """{target: [bytes]}. The sample caches that some targets start from go in the folder."""
    records = [coding.preamble() + coding.every_kind() + coding.record(ending, 1)
               for ending in (coding.END, coding.HANDOVER)]
    records += [coding.preamble(parts) + coding.heap_snapshots() for parts in (7, 8)]
    records += [coding.preamble(0) + coding.reading(5, 100) * 9]
    seeds = {
        "records": records,
        "recording": [coding.HEAD + coding.packet(content) for content in records],
        "spacetime": [spacetime(False), spacetime(True)],
        "prof_spacetime": [prof_spacetime()],
        "memtrace": [memtrace(), *heads("memtrace/typecheck-v1.ctf", "memtrace/deep.ctf")],
        "stats-log": heads("stats-log/raw.log", "stats-log/checkpoint.log") +
        [b'{"version":"2.1","instances":[{"name":"f","color":"red","start":1.5,"stop":3}]}'],
        "mame": heads(*(f"mame/{name}.tr" for name in TRACES)),
        "pico": heads("pico/two-core.bin", "pico/damaged.bin", size=800),
        "core": [core()],
        "unmarshal": [prof_spacetime(), made.marshal(linked([Block(b"name", 1.5), Block(b"")]))],
        "symbols": heads("spacetime/zoo.symbols", "mame/md_calls.sym"),
        "query": [bytes([profile]) + text.encode() for profile in range(8) for text in REQUESTS],
    }
    caches = [folder / f"{name}.p"
              for name in ("spacetime", "memtrace", "stats-log", "mame", "recording")]
    for cache in caches:
        run("process", "-", "-o", cache, stdin=seeds[cache.stem][0],
            env={"PROFVIEW_CHUNK_EVENTS": "4"})
    seeds["cache"] = [cache.read_bytes() for cache in caches]
    seeds["columns"] = [row for index in range(3) for row in unpacked_rows(index, caches[index])]
    seeds["log"] = [number.to_bytes(2, "little") + filtered("zstd", "-dc", data=data)
                    for number, data in sqlite3.connect(caches[1]).execute("SELECT * FROM blobs")]
    log = seeds["stats-log"][0][:900]
    binary = ("spacetime", "memtrace", "pico", "recording")
    seeds["detection"] = [seeds[name][0][:600] for name in (*binary, "mame")]
    seeds["detection"] += [log, filtered("zstd", "-c", data=log), gzip.compress(log),
                           log.decode().encode("utf-16")]
    return seeds
