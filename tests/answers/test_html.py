"""What `export --format html` puts in its file. tests/browser opens one."""

import html.parser
import json

from answers.programs import write_trace
from harness import corpus, run


class Page(html.parser.HTMLParser):
    def __init__(self, *arguments):
        super().__init__()
        self.tags, self.scripts = [], []
        self.feed(run("export", *arguments, "--format", "html", "-o", "-").stdout)
        self.baked = json.loads(self.scripts[0])
        self.answers = self.baked["answers"]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        if self.tags and self.tags[-1] == "script" and data.strip():
            self.scripts.append(data)


def live_bytes(name="leak"):
    text = corpus(f"spacetime/shop-{name}.expected.json").read_text()
    snapshots = json.loads(text)["snapshots"]
    return [8 * snapshot["live_words"] for snapshot in snapshots]


def test_the_peak_and_the_end_are_baked():
    answers = Page(corpus("spacetime/shop-leak.spacetime")).answers
    assert answers["info"]["totals"]["live-bytes"] == live_bytes()
    assert answers["top live-bytes peak"]["total"] == max(live_bytes())
    assert answers["flame live-bytes end 1"]["total"] == live_bytes()[-1]
    assert answers["leaks"]["suspects"][0]["line"] == 29
    assert "top calls end" in answers and "series calls" not in answers


def test_a_chosen_moment_and_the_filters_are_baked():
    page = Page(corpus("spacetime/shop-leak.spacetime"), "--snapshot", 3, "--hide", "bytes")
    assert page.answers["top live-bytes chosen"]["total"] == live_bytes()[3]
    assert "top live-bytes peak" not in page.answers
    assert page.baked["query"]["filters"] == ["hide bytes"]


def test_a_cpu_profile_has_no_leaks():
    answers = Page(corpus("mame/md_calls.tr")).answers
    assert "top instructions end" in answers and "leaks" not in answers


def test_a_name_cannot_become_markup(tmp_path):
    name = "</script><!--<img src=x>"
    trace = write_trace(tmp_path / "trace", {1: (name, name, 1)}, [([1], 1, 1, None)])
    page = Page(trace)
    assert page.tags == ["html", "meta", "meta", "title", "body", "noscript", "script", "script"]
    assert page.answers["top live-bytes end"]["rows"][0]["file"] == name


def test_the_verdict_is_of_the_whole_program_whatever_the_filters():
    page = Page(corpus("spacetime/shop-leak.spacetime"), "--ignore", "shop.ml:29", "--focus",
                "shop.ml:12")
    assert page.answers["leaks"]["verdict"] == "leak"
    assert page.answers["leaks"]["suspects"][0]["line"] == 29


def test_block_filters_have_their_values():
    page = Page(corpus("memtrace/leak.ctf"), "--size", "1kB..", "--allocated", "100ms..0.5")
    assert page.baked["query"]["filters"] == ["allocated 0.1s..0.5s", "size 1kB.."]
    assert page.answers["leaks"]["verdict"] == "leak"


def test_a_table_has_every_row_in_natural_order(tmp_path):
    lines = range(1, 251)
    trace = write_trace(tmp_path / "trace", {line: ("f", "a.ml", line) for line in lines},
                        [([line], 1, 1, None) for line in lines])
    page = Page(trace, "--by", "line")
    rows = page.answers["top live-bytes end"]["all"]["rows"]
    assert [page.baked["groups"][row[0]]["line"] for row in rows] == list(lines)


def test_a_comparison_opens_at_its_end_and_charts_both_runs():
    page = Page(corpus("spacetime/shop-leak.spacetime"), "--base",
                corpus("spacetime/shop-fixed.spacetime"))
    assert page.baked["query"]["moment"] == "end"
    series = page.answers["series live-bytes"]
    assert (series["totals"], series["base"]["totals"]) == (live_bytes(), live_bytes("fixed"))
