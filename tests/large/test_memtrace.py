"""The large and the public memtrace traces against their expected files."""

import pytest

from harness import large, report
from memtrace.expected import Expected

TRACES = ["corpus/memtrace/large/typecheck", "public/memtrace/ocamlopt"]


@pytest.mark.parametrize("name", TRACES)
def test_description_totals_and_times(name):
    expected = Expected(large, name)
    expected.check_description()
    expected.check_totals()
    expected.check_times()


@pytest.mark.parametrize("kind", ["alloc", "live-end"])
def test_stacks_of_the_public_trace(kind):
    Expected(large, "public/memtrace/ocamlopt").check_stacks(kind)


@pytest.mark.parametrize("name", TRACES)
def test_histograms_hold_every_sample(name):
    expected = Expected(large, name)
    histograms = report("histogram", expected.trace, "--metric", "allocated-bytes")
    for bins in histograms["size"], histograms["lifetime"]:
        assert sum(bin["samples"] for bin in bins) == expected.values["total_samples"]
        assert sum(bin["value"] for bin in bins) == expected.bytes("total_samples")
