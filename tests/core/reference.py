"""The query language by brute force, over the corpus's folded stacks. A stack is a tuple of
(function, file, line), innermost first."""

import collections
import json
import re

from harness import corpus


def readable(function):
    """Stdlib__List.iter and Stdlib__list.iter are both shown as Stdlib.List.iter."""
    unit, dot, rest = function.partition(".")
    return ".".join(part[:1].upper() + part[1:] for part in unit.split("__")) + dot + rest


def load(name, kind="alloc"):
    """{stack: bytes} of a memtrace trace."""
    rate = json.loads(corpus(f"memtrace/{name}.expected.json").read_text())["sample_rate"]
    stacks = collections.Counter()
    for row in corpus(f"memtrace/{name}.{kind}.folded").read_text().splitlines():
        text, samples = row.rsplit(" ", 1)
        frames = [re.fullmatch(r"(.*)@([^@]*):(\d+)", frame).groups() for frame in text.split(";")]
        stack = tuple((readable(name), file, int(line)) for name, file, line in frames[::-1])
        stacks[stack] += round(int(samples) * 8 / rate)
    return stacks


KEYS = {
    "function": lambda frame: frame[0],
    "file": lambda frame: frame[1],
    "line": lambda frame: f"{frame[1]}:{frame[2]}",
}


def select(stacks, by, focus=None, ignore=None, hide=None, inverted=False, fold=False):
    """[(keys in the query's direction, bytes)]"""
    def matches(pattern, frame):
        return pattern and any(re.search(pattern, text) for text in frame[:2])

    selected = []
    for stack, value in stacks.items():
        if (focus and not any(matches(focus, frame) for frame in stack)) or \
                any(matches(ignore, frame) for frame in stack):
            continue
        keys = [KEYS[by](frame) for frame in stack if not matches(hide, frame)]
        keys = keys[::-1] if inverted else keys
        selected.append((tuple(dict.fromkeys(keys) if fold else keys), value))
    return selected


def split(selected, path=()):
    """What follows the path, by its next key; "." for stacks that end there."""
    rows = collections.Counter()
    for keys, value in selected:
        if keys[:len(path)] == tuple(path):
            rows[(*keys, ".")[len(path)]] += value
    return rows


def once_each(selected, items):
    """Adds each stack's value to each of its distinct items(keys)."""
    totals = collections.Counter()
    for keys, value in selected:
        for item in set(items(keys)):
            totals[item] += value
    return totals
