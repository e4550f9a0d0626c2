"""The corpus's expected values, and profview's answers in the same form."""

import csv
import re
from collections import Counter

from harness import corpus, report, run

PROGRAMS = ["md_calls", "md_hblank", "md_tricks", "sg_calls", "nes_calls", "arm_calls"]


def sample(name):
    return corpus(f"mame/{name}")


def expected_counts(name, column=1):
    """By address: lines, or with column 2 cycles."""
    rows = [line.split() for line in sample(f"{name}.counts").read_text().splitlines()]
    return {int(row[0], 16): int(row[column]) for row in rows if int(row[column])}


def expected_functions(name, column):
    with sample(f"{name}.funcs").open() as table:
        return {row["function"]: int(row[column]) for row in csv.DictReader(table, delimiter="\t")}


def parse_folded(text):
    stacks = Counter()
    for line in text.splitlines():
        stack, count = line.rsplit(" ", 1)
        stacks[stack] += int(count)
    return stacks


def expected_stacks(name):
    return parse_folded(sample(f"{name}.folded").read_text())


def rows(*arguments, **options):
    return report("top", *arguments, "--limit", 0, **options)["rows"]


def counts(*arguments, **options):
    return {int(row["key"], 16): row["self"] for row in rows(*arguments, **options) if row["self"]}


def stacks(*arguments, **options):
    done = run("export", *arguments, "--format", "folded", "-o", "-", **options)
    return parse_folded(done.stdout)


def named_stacks(trace, program):
    return stacks(trace, "-e", sample(f"{program}.sym"), "--by", "symbol")


def trace(text):
    """The bytes of a trace whose lines are given apart by newlines or bars."""
    lines = text.strip().replace("|", "\n").splitlines()
    return "".join(f"{line.strip()}\n" for line in lines).encode()


def address_stacks(text, *arguments):
    """The stacks of a trace given as text, in the form {"200 300": count}."""
    found = stacks("-", "--by", "site", *arguments, stdin=trace(text))
    return {re.sub(r"0x0*\B", "", stack).replace(";", " "): count for stack, count in found.items()}


def info(text, *arguments):
    return report("info", "-", *arguments, stdin=trace(text))
