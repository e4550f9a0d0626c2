"""Traces of made-up programs, and the corpus's own totals by line."""

import collections
import re

from harness import corpus
from memtrace import writer


def write_trace(path, sites, blocks, rate=1.0):
    """`sites` maps a code to (function, file, line). A block is (codes from the outermost, samples,
    birth, death or None), with times in microseconds."""
    blocks = sorted(blocks, key=lambda block: block[2])
    moments = sorted([(block[2], 0, number) for number, block in enumerate(blocks)] +
                     [(block[3], 1, number) for number, block in enumerate(blocks) if block[3]])
    events = [writer.location(code, writer.position(*site)) for code, site in sites.items()]
    born = 0
    for time, dies, number in moments:
        codes, samples, _, _ = blocks[number]
        if dies:
            events.append(writer.collect(born - 1 - number, time))
        else:
            events.append(writer.alloc(*map(writer.miss, codes), time=time, samples=samples,
                                       source=1))
            born += 1
    path.write_bytes(writer.info(rate) + writer.packet(*events, ids=(0, born)))
    return path


def spacetime_stacks(name, mode="words"):
    """The last snapshot, as ([(file, line), ...] from the innermost, value)."""
    for row in corpus(f"spacetime/{name}.{mode}.txt").read_text().splitlines():
        stack, value = row.rsplit(" ", 1)
        frames = re.findall(r"([^;,]+),(\d+),", stack)
        yield [(file, int(line)) for file, line in frames], int(value)


def shop_bytes_by_line(name, mode="words"):
    """The bytes behind each line of shop.ml, counted at the innermost."""
    lines = collections.Counter()
    for stack, words in spacetime_stacks(name, mode):
        lines[next((line for file, line in stack if file == "shop.ml"), None)] += 8 * words
    return lines
