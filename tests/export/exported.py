"""Exports, and the corpus's expected values in the same shapes."""

import csv
import json
from collections import Counter

from harness import corpus, run


def export(profile, format, *options, **run_options):
    """The bytes of an export of a file, or of the corpus's file of that name."""
    path = corpus(profile) if isinstance(profile, str) else profile
    return run("export", path, "--format", format, "-o", "-", *options, binary=True,
               **run_options).stdout


def parse_folded(text):
    """Values by stack. A stack that comes twice is added up."""
    stacks = Counter()
    for line in text.split("\n")[:-1]:
        stack, _, value = line.rpartition(" ")
        stacks[stack] += int(value)
    return stacks


def folded(profile, *options):
    text = export(profile, "folded", *options).decode()
    stacks = parse_folded(text)
    assert len(stacks) == text.count("\n"), "equal stacks are merged"
    return stacks


def expected_folded(name):
    return parse_folded(corpus(name).read_text())


def expected(name):
    return json.loads(corpus(f"{name}.expected.json").read_text())


def expected_table(name):
    return list(csv.DictReader(corpus(name).read_text().splitlines(), delimiter="\t",
                               quoting=csv.QUOTE_NONE))


def function_log(path, *records):
    """Writes a log of (name, start, stop) or (name, start, stop, colour), callees first."""
    keys = ("name", "start", "stop", "color")
    path.write_text("".join(json.dumps(dict(zip(keys, record))) + "\n" for record in records))
    return path
