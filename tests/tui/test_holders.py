"""Holders in the terminal. The expected values follow from data/demo/desk.ml."""

from harness import ROOT, corpus
from tui.terminal import line, selected

DEMO = ROOT / "data/demo"


def test_a_holder_opens_and_leads_to_its_source(view):
    screen = view(DEMO / "desk.profview.zst", "--at", "end", directory=DEMO)
    screen.wait("K Holders")
    screen.press("K").wait("is garbage or free", selected("Desk.Events.subscribers", "desk.ml:9"),
                           line("3,000", "closure of Desk.Session.login"),
                           "shared by Desk.Tickets.by_id and Desk.Tickets.by_author")
    screen.press("Enter").wait(selected("+ Desk.Events.subscribers"), without="closure of Desk")
    screen.press("3").wait(selected("let subscribers"))


def test_the_sizes_of_allocating_lines_are_marked_as_estimates(view):
    screen = view(DEMO / "desk.profview.zst", "--at", "end")
    screen.wait("K Holders")
    text = screen.press("K").wait(line("allocated at", "desk.ml:18"))
    assert all("about" in row for row in text.splitlines() if "allocated at" in row)
    screen.press("Escape").wait("live-bytes at")


def test_an_allocating_line_opens_with_its_live_bytes(view):
    screen = view(DEMO / "desk.profview.zst", "--at", "end", directory=DEMO)
    screen.wait("K Holders")
    screen.press("K", "/", "desk.ml:18", "Enter", "Enter").wait("live-bytes at",
                                                                selected("B ", " 18 "))
    screen.press("Escape").wait("held-bytes at", selected("allocated at", "desk.ml:18"))


def test_a_suspect_says_what_holds_it(view):
    screen = view(DEMO / "desk.profview.zst")
    screen.wait("q quit")
    screen.press("6").wait(selected("desk.ml:18"), "held by Desk.Events.subscribers")


def test_a_profile_without_snapshots_has_no_such_view(view):
    screen = view(corpus("recording/svc.profview"))
    screen.wait("M Memory", without="Holders")


def test_one_escape_undoes_opening_or_closing_a_holder(view):
    screen = view(DEMO / "desk.profview.zst", "--at", "end")
    screen.wait("K Holders")
    opened = screen.press("K").wait(selected("- Desk.Events.subscribers"), "q quit")
    closed = screen.press("Enter").wait(selected("+ Desk.Events.subscribers"),
                                        without="closure of Desk")
    screen.press("Enter", "Down").wait("closure of Desk", without=selected("subscribers"))
    screen.press("Escape").wait(closed)
    screen.press("Escape").wait(opened)
    screen.press("Escape").wait("live-bytes at")


def test_blocks_explains_a_metric_that_has_none(view):
    screen = view(DEMO / "desk.profview.zst", "--at", "end")
    screen.wait("K Holders")
    explained = "held-bytes is not recorded block by block"
    screen.press("K", "7").wait(explained, without="only these blocks")
    screen.press("Enter").wait("live-bytes at", "Never freed", "16 B to 32 B")
    screen.press("Escape").wait(explained)


def test_nothing_is_zero_before_the_first_heap_snapshot(view):
    screen = view(DEMO / "desk.profview.zst", "--at", "end", "--by", "line", "--user-code")
    screen.wait("K Holders")
    screen.press("K", "1").wait("held-bytes at", selected("Desk.Events.subscribers"))
    unknown = line("held-bytes at ", ": unknown"), "Nothing is known before the first heap snapshot"
    screen.press("0").wait(*unknown, selected("unknown", "subscribers"), without=" 0 B")
    screen.press("5").wait(*unknown, "total unknown, self unknown", without=" 0 B")
    screen.press("K").wait(*unknown, "Retained", without=" 0 B")
