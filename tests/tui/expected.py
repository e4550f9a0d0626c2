"""The corpus's numbers, as the screen should show them."""

import json
from collections import Counter

from harness import corpus
from memtrace.decoder import decode
from tui.terminal import amount

WORD = 8


def snapshots(name):
    return json.loads(corpus(f"spacetime/{name}.expected.json").read_text())["snapshots"]


def live(name, index):
    return snapshots(name)[index]["live_words"] * WORD


def peak_index(name):
    words = [snapshot["live_words"] for snapshot in snapshots(name)]
    return words.index(max(words))


def shop_stacks(name="shop-leak"):
    """(["file:line", ...] innermost first, bytes) in the last snapshot. C frames are left out."""
    for text in corpus(f"spacetime/{name}.words.txt").read_text().splitlines():
        frames, words = text.rsplit(" ", 1)
        yield [":".join(frame.split(",")[:2]) for frame in frames.split(";")], int(words) * WORD


def shop_through(place, name="shop-leak"):
    return sum(size for frames, size in shop_stacks(name) if place in frames)


def shop_own_lines(name="shop-leak"):
    """Live bytes by the innermost line of shop.ml."""
    sizes = Counter()
    for frames, size in shop_stacks(name):
        sizes[next((frame for frame in frames if frame.startswith("shop.ml")), None)] += size
    return sizes


def trace(name):
    return json.loads(corpus(f"memtrace/{name}.expected.json").read_text())


def estimate(name, samples):
    return amount(round(samples * WORD / trace(name)["sample_rate"]))


def blocks(name):
    return decode(corpus(f"memtrace/{name}.ctf")).blocks


def samples_at_end(name, wanted):
    """Of the stacks, as "function@file:line" innermost first, that `wanted` accepts."""
    lines = corpus(f"memtrace/{name}.live-end.folded").read_text().splitlines()
    stacks = (text.rsplit(" ", 1) for text in lines)
    return sum(int(samples) for frames, samples in stacks if wanted(frames.split(";")[::-1]))
