"""Compares profview with the expected files of a trace, which memtrace's own reader made."""

import collections
import datetime
import json
import re

from harness import report, run

PROPERTIES = ("version", "sample_rate", "word_size", "executable", "host", "pid", "context",
              "domains", "alloc_events", "promote_events", "collect_events", "max_backtrace_length")


def readable(function):
    """Stdlib.List.map for Stdlib__List.map, and for Stdlib__list.map."""
    module, dot, rest = function.partition(".")
    return re.sub(r"__(\w)", lambda match: "." + match[1].upper(), module) + dot + rest


def folded(text, label=str):
    """From each stack, a tuple of labels, to its value."""
    stacks = collections.Counter()
    for line in text.splitlines():
        stack, _, value = line.rpartition(" ")
        stacks[tuple(map(label, stack.split(";")))] += int(value)
    return stacks


def exported(trace, *options, label=str):
    return folded(run("export", trace, "--format", "folded", "-o", "-", *options).stdout, label)


class Expected:
    def __init__(self, find, name):
        """`find` is the harness's corpus() or large()."""
        self.file = lambda suffix: find(f"{name}.{suffix}")
        self.trace = self.file("ctf")
        self.values = json.loads(self.file("expected.json").read_text())

    def scale(self, samples):
        return int(samples * self.values["word_size"] / 8 / self.values["sample_rate"] + 0.5)

    def bytes(self, key):
        return self.scale(self.values[key])

    def check_description(self):
        info = report("info", self.trace)
        assert (info["format"], info["time_unit"]) == ("memtrace", "seconds")
        assert info["complete"]
        for key in self.values.keys() & PROPERTIES:
            assert info["properties"][key] == self.values[key], key
        live = info["totals"]["live-bytes"]
        assert info["peak"]["value"] == max(live) == self.bytes("peak_live_samples")
        assert live[-1] == self.bytes("live_samples_at_end")

    def check_totals(self):
        allocated = ["--metric", "allocated-bytes"]
        for key, options in {
            "peak_live_samples": [],
            "live_samples_at_end": ["--at", "end"],
            "total_samples": allocated,
            "minor_samples": [*allocated, "--heap", "minor"],
            "major_samples": [*allocated, "--heap", "major"],
            "external_samples": [*allocated, "--heap", "external"],
            "promoted_samples": ["--metric", "promoted-bytes"],
        }.items():
            assert report("top", self.trace, *options)["total"] == self.bytes(key), key

    def check_times(self):
        info = report("info", self.trace)
        assert info["warnings"] == []
        start = datetime.datetime(1970, 1, 1) + datetime.timedelta(
            microseconds=self.values["start_time_us"])
        assert info["properties"]["start_time"] == start.isoformat(timespec="microseconds") + "Z"
        assert info["peak"]["time"] == self.values["peak_time_us"] / 1e6
        assert info["times"][-1] == self.values["duration_us"] / 1e6
        for tenth, samples in enumerate(self.values["live_samples_at_tenths"], 1):
            time = self.values["duration_us"] * tenth // 10 / 1e6
            assert report("top", self.trace, "--at", time)["total"] == self.scale(samples)

    def check_labels(self, kind, by, of_expected, of_exported=str):
        stacks = folded(self.file(f"{kind}.folded").read_text(), of_expected)
        options = ["--metric", "allocated-bytes"] if kind == "alloc" else ["--at", "end"]
        assert exported(self.trace, "--by", by, *options, label=of_exported) == {
            stack: self.scale(samples) for stack, samples in stacks.items()}

    def check_stacks(self, kind):
        """An expected frame is FUNCTION@FILE:LINE."""
        self.check_labels(kind, "function", lambda frame: readable(frame.rpartition("@")[0]))
        self.check_labels(kind, "line", lambda frame: frame.rpartition("@")[2])
