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


def live_bytes():
    snapshots = json.loads(corpus("spacetime/shop-leak.expected.json").read_text())["snapshots"]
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
