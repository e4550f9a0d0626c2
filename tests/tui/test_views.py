"""The views other than the table, and the editor."""

import re
import shutil

import pytest

from harness import ROOT, corpus
from tui.expected import live, shop_through
from tui.terminal import amount, line, selected

OWN_LINES = ["--by", "line", "--at", "end", "--user-code"]
SESSIONS = amount(shop_through("shop.ml:29"))


def test_flame_graph(shop):
    serving = amount(shop_through("shop.ml:76"))
    screen = shop(*OWN_LINES)
    screen.press("2").wait(selected("all"), line(amount(live("shop-leak", -1)), "100", "self"))
    screen.press("Down").wait(line(serving, "self", "shop.ml:76"))
    screen.press("Right").wait(line(amount(shop_through("shop.ml:69")), "self", "shop.ml:69"))
    screen.press("H").wait(line("self", "shop.ml:69"), without="(end)")
    screen.press("$", "Left", "Enter").wait(line("all →", "shop.ml:76"), line("at 10.0 s", serving))
    screen.press("Down", "Down").wait(line(SESSIONS, "self", "shop.ml:29"))
    screen.press("3").wait(selected("29", "Bytes.make 200"))


def test_source_has_values_beside_the_lines(shop):
    screen = shop(*OWN_LINES)
    screen.press("3").wait(selected(SESSIONS, SESSIONS, "29 ", "Bytes.make 200"))
    screen.press("Enter").wait(selected(amount(shop_through("shop.ml:32")), "Hashtbl.replace"))


def test_a_frame_without_source_leads_to_its_caller(shop):
    shop("--at", "end").press("3").wait(selected("29 ", "Bytes.make 200"), "nearest caller")


def test_missing_source_is_explained(shop, tmp_path):
    shop(*OWN_LINES, directory=tmp_path).press("3").wait(line("shop.ml", "--source-dir"), "Share")


def test_stack_and_calls(shop):
    screen = shop("--at", "end")
    frames = ["bytes.ml:42", "shop.ml:29", "shop.ml:49", "shop.ml:76"]
    screen.press("4").wait("largest stack", re.compile(".*\n.*".join(frames)))
    screen.press("/", "shop.ml:49", "Enter", "Enter").wait(selected("49 ", "Session.create"))

    screen = shop(*OWN_LINES)
    screen.press("5").wait(line("caller", SESSIONS, "shop.ml:49"), selected("shop.ml:29"))
    screen.press("Up", "Enter").wait(line("callee", SESSIONS, "shop.ml:29"),
                                     line("caller", "shop.ml:76"))


def test_leak_suspects(shop, view):
    screen = shop()
    screen.press("6").wait(selected("+", "B/s", "shop.ml:29"), line("B/s", "shop.ml:49"),
                           line("B/s", "shop.ml:32"))
    screen.press("Enter").wait(selected("29 ", "Bytes.make 200"))

    screen = view(corpus("spacetime/shop-fixed.spacetime"))
    screen.wait("q quit")
    screen.press("6").wait("No suspects")


@pytest.mark.parametrize("name, options, words", [
    ("idle", [], ["Leak: 4 lines keep growing", "stops with the load", "frames in Lwt"]),
    ("same1", [], ["No suspects", "clean for leaks of 4.00 MB", "outside the OCaml heap"]),
    ("bigheap", [], ["Undecided: there were too few collections", "Gc.full_major"]),
    ("names", ["--library", "^App"], [line("B/s", "bin/main.ml:4")]),
])
def test_the_leak_verdict(view, name, options, words):
    screen = view(corpus(f"leaks/{name}.ctf"), *options)
    screen.wait("q quit")
    screen.press("6").wait(*words)


def test_the_editor_gets_the_line_and_an_uninterpreted_path(shop, tmp_path):
    sources = tmp_path / "a b; $(touch ran) `touch ran` '\""
    sources.mkdir()
    shutil.copy(corpus("spacetime/src/shop.ml"), sources)
    editor = tmp_path / "editor"
    editor.write_text('#!/bin/sh\nprintf "<%s>\\n" "$@"\nread status\nexit "$status"\n')
    editor.chmod(0o755)
    screen = shop(*OWN_LINES, "--source-dir", sources, directory=tmp_path, size=(250, 30),
                  EDITOR=f"{editor} --option")
    screen.press("e").wait(f"<--option>\n<+29>\n<{sources.resolve()}/shop.ml>\n")
    screen.press("3", "Enter").wait("failed: exit status 3", selected("shop.ml:29"))
    assert not (tmp_path / "ran").exists()


def test_each_key_of_the_help_is_documented(view):
    keys = set()
    for profile in ["spacetime/shop-leak.spacetime", "memtrace/leak.ctf", "stats-log/raw.log"]:
        screen = view(corpus(profile), size=(120, 90))
        screen.wait("q quit")
        text = screen.press("?").wait("Mouse").split("Lines", 1)[1]
        for keys_of_request in re.findall(r"^ +(\S+(?: \S+)*)  \S", text.split("Mouse")[0], re.M):
            keys.update(keys_of_request.split())
    assert {"Tab", "Shift-Tab", "Left", "PgDn", "Enter", "Esc", "i", "q", "7", "8", "]"} <= keys
    manual = (ROOT / "docs/terminal.md").read_text().split("## Keys")[1]
    man_page = (ROOT / "man/profview.1").read_text().replace("\\-", "-").replace("\\(ha", "^")
    assert [key for key in keys if f"`{key}`" not in manual] == []
    assert [key for key in keys if f"\\fB{key}\\fR" not in man_page.split(".SH KEYS")[1]] == []


def test_a_stack_opens_with_its_innermost_frames_in_sight(shop):
    shop(*OWN_LINES, size=(80, 14)).press("4").wait("bytes.ml:42", selected("shop.ml:29"))
