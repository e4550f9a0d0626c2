"""Pictures, read back with poppler: their words, and their pixels."""

import re
import struct
import subprocess
from collections import Counter
from xml.etree import ElementTree

import pytest

from export.exported import expected, expected_table, export, function_log
from harness import corpus, refusal

SHOP = "spacetime/shop-leak.spacetime"


def poppler(command, pdf):
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout


def words(profile, *options):
    text = poppler(["pdftotext", "-raw", "-", "-"], export(profile, "pdf", *options)).decode()
    return " ".join(text.split())


def pixel_rows(profile, *options):
    """For each row of pixels, how many it has of each colour."""
    image = poppler(["pdftoppm", "-r", "72", "-"], export(profile, "pdf", *options))
    _, size, _, data = image.split(b"\n", 3)
    stride = 3 * int(size.split()[0])
    return [Counter(struct.iter_unpack("3B", data[start:start + stride]))
            for start in range(0, len(data), stride)]


def test_the_chart_has_axes_events_and_a_legend():
    shop = expected("spacetime/shop-leak")
    peak = max(shop["snapshots"], key=lambda snapshot: snapshot["live_words"])
    text = words(SHOP, "--by", "line", "--user-code")
    assert "shop-leak.spacetime: live-bytes by line" in text
    assert float(re.search(r"Peak ([\d.]+) MB", text)[1]) == pytest.approx(
        peak["live_words"] * 8e-6, rel=0.005)
    for part in ["--user-code", "CPU time", "10 s", "10 MB", "shop.ml:29", "size of the heap",
                 *(event["name"] for event in shop["events"])]:
        assert part in text


def test_a_heap_that_would_squash_the_chart_is_only_named():
    largest = max(each["heap_words"] for each in expected("spacetime/zoo")["snapshots"])
    text = words("spacetime/zoo.spacetime")
    assert f"The heap reaches {largest * 8e-3:.0f} kB" in text and "size of the heap" not in text


def test_the_layers_of_the_chart_are_to_scale(tmp_path):
    log = function_log(tmp_path / "log", ("first", 0, 2000), ("second", 2000, 3000))
    pixels = sum(pixel_rows(log, "--plot", "chart"), Counter())
    _, (_, first), (_, second) = pixels.most_common(3)  # after the white
    assert first / second == pytest.approx((2 * 2 / 2 + 2 * 1) / (1 * 1 / 2), rel=0.05)


def test_the_boxes_of_the_flame_graph_are_to_scale(tmp_path):
    log = function_log(tmp_path / "log", ("big", 0, 6000), ("small", 6000, 8000),
                       ("main", 0, 10000))
    assert re.search("all 10.0 ms main 10.0 ms big 6.00 ms small 2.00 ms",
                     words(log, "--plot", "flame"))
    widths = [[count for _, count in row.most_common(3)]
              for row in pixel_rows(log, "--plot", "flame")]
    assert pytest.approx([631, 258, 210], abs=4) in widths  # big, the background, small


def test_a_difference_is_a_flame_graph():
    text = words(SHOP, "--base", corpus("spacetime/shop-fixed.spacetime"))
    assert "less shop-fixed.spacetime: flame graph" in text
    assert ": +12.4 MB" in text and "shrank" in text


@pytest.mark.parametrize("functions, cut", [(2, False), (100, True)])
def test_a_deep_flame_graph_is_folded_and_then_cut(functions, cut, tmp_path):
    log = function_log(tmp_path / "log", *((f"f{i % functions}", 0, i + 1) for i in range(100)))
    text = words(log, "--plot", "flame")
    assert "recursion folded" in text
    assert ("go deeper" in text) == cut


def test_a_log_is_a_timeline_with_its_figures():
    functions = expected_table("stats-log/raw.expected.tsv")
    text = words("stats-log/raw.log")
    assert f"{sum(int(row['calls']) for row in functions)} calls of {len(functions)} func" in text
    assert "Snap::Checkpointer::_prepare_ram 2 25.0 ms 3.00 ms 12.5 ms 13.0 ms" in text
    assert f"of 3 functions (the busiest of {len(functions)})" in words(
        "stats-log/raw.log", "--limit", 3)


def test_bars_have_the_colours_and_lengths_of_their_records(tmp_path):
    log = function_log(tmp_path / "log", ("a", 0, 3000, "red"), ("b", 3000, 4000, "blue"))
    rows = pixel_rows(log)
    red, blue = (max(row[color] for row in rows) for color in [(255, 0, 0), (0, 0, 255)])
    assert red / blue == pytest.approx(3, rel=0.05)


def test_a_heap_has_no_timeline():
    assert "calls" in refusal("export", corpus(SHOP), "--format", "svg", "--plot", "timeline",
                              "-o", "-")


@pytest.mark.parametrize("plot", ["chart", "flame", "timeline"])
def test_a_name_stays_text_in_svg(plot, tmp_path):
    log = function_log(tmp_path / "log", ("<script>alert(1)</script>\ufffe\x1b", 0, 5))
    picture = ElementTree.fromstring(export(log, "svg", "--plot", plot))
    tags = {element.tag.rpartition("}")[2] for element in picture.iter()}
    assert "path" in tags and "script" not in tags


@pytest.mark.parametrize("plot", ["chart", "flame", "timeline"])
@pytest.mark.parametrize("start, stop", [(0, 0), (5, 5), (10**15, 10**15 + 1)])
def test_a_run_of_no_length_is_drawn(plot, start, stop, tmp_path):
    assert "log:" in words(function_log(tmp_path / "log", ("f", start, stop)), "--plot", plot)
