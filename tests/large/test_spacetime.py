"""The OCaml compiler's profile against the tables that prof_spacetime's library made of it."""

from collections import Counter

import pytest

from harness import SCRATCH, large, report, run

FOLDER = "corpus/spacetime/large"


@pytest.fixture(scope="module", params=["plain", "compressed"])
def processed(request):
    suffix = ".zst" if request.param == "compressed" else ""
    path = SCRATCH / f"ocamlopt-{request.param}.p"
    run("process", "-o", path, large(f"{FOLDER}/ocamlopt.spacetime{suffix}"))
    return path


def test_it_is_whole_and_small(processed):
    info = report("info", processed)
    assert (info["complete"], info["warnings"], len(info["times"])) == (True, [], 184)
    assert processed.stat().st_size <= 12_000_000


@pytest.mark.parametrize("index", [91, 182])
@pytest.mark.parametrize("column, metric, scale", [
    (1, "live-bytes", 8), (2, "live-blocks", 1), (3, "allocated-bytes", 8)])
def test_values_by_line(processed, index, column, metric, scale):
    lines = large(f"{FOLDER}/ocamlopt.{index}.tsv").read_text().splitlines()
    expected = Counter({row[0]: int(row[column]) * scale
                        for row in (line.split("\t") for line in lines)})
    found = Counter()
    for row in report("top", processed, "--by=line", "--limit=0", f"--metric={metric}",
                      f"--snapshot={index}")["rows"]:
        found["?" if row["file"] is None else f"{row['file']}:{row['line'] or 0}"] += row["self"]
    assert +found == +expected
