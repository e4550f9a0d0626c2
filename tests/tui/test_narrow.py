"""What stays readable at 80 columns, and with eight colours."""

import re

from harness import ROOT, corpus
from tui.terminal import line, selected

NARROW = (80, 24)
DESK = ROOT / "data/demo/desk.profview.zst"
OWN_LINES = ["--by", "line", "--at", "end", "--user-code"]


def test_the_source_scrolls_sideways_and_starts_at_the_allocation(shop):
    code = corpus("spacetime/src/shop.ml").read_text().splitlines()[28]
    screen = shop(*OWN_LINES, size=NARROW)
    screen.press("3").wait(selected("Bytes.make 200 't'"), "from column")
    screen.press(*"<<<").wait(selected("29 " + code[:40]), without="from column")
    screen.press(*">>>").wait(selected("…", code[-20:] + "\n"))


def test_the_selected_row_is_reversed_with_eight_colours(shop):
    screen = shop(*OWN_LINES, TERM="screen")
    for number in range(1, 9):  # through every layer's colour
        screen.wait(f" {number}/")
        rows = screen.screen(colours=True).splitlines()
        after_swatch = next(row for row in rows if "▸" in row).split("■")[1]
        codes = {code for codes in re.findall(r"\x1b\[([\d;]*)m", after_swatch)
                 for code in codes.split(";")}
        assert "7" in codes and codes <= {"0", "1", "7", "39", "49"}
        screen.press("Down")


def test_the_stack_of_a_suspect_has_room_and_unfolds_whole(view):
    screen = view(corpus("leaks/names.ctf"), size=(80, 40))
    screen.wait("q quit")
    folded = screen.press("6").wait(line("App.Parser.parse", "lib/parser.ml:3"),
                                    line("Lwt_helpers.add", "bin/lwt_helpers.ml:2"))
    count = int(re.search(r"\((\d+) frames in Angstrom and Uri\)", folded)[1])
    whole = screen.press("w").wait("w fold", without="frames in")
    between = whole.split("│ Uri.normalize")[1].split("│ App.Parser.parse")[0]
    assert between.count("│") == count


def test_bars_give_way_to_names(view):
    screen = view(corpus("leaks/names.ctf"), size=NARROW)
    screen.wait("bin/lwt_helpers.ml:2  Lwt_helpers.add", without="━")
    screen.resize(140, 24).wait(line("━", "bin/lwt_helpers.ml:2  Lwt_helpers.add"))


def test_a_long_signature_keeps_the_name_of_its_function(view):
    view(corpus("stats-log/raw.log"), size=NARROW).wait(" Snap::Checkpointer::_copy_content(Gen")


def test_every_tab_of_a_recording_is_named(view):
    screen = view(DESK, size=NARROW)
    screen.wait(" 1 Table 2Flame 3Source 4Stack 5Calls 6Leaks 7Blocks 9Info M Memory K Holders")
    screen.click_on("Holders").wait("Retained")
    screen.resize(40, 24).wait(line(" 1Table", " 9 M K Holders"))


def test_an_ellipsis_stands_for_the_metrics_that_do_not_fit(view):
    screen = view(DESK, size=NARROW)
    screen.wait(re.compile(r"\n live-bytes .*[a-z]s  …\n"))
    screen.press("K").wait(re.compile(r"\n … .* held-bytes"))


def test_meanings_are_not_cut(view):
    screen = view(DESK, size=NARROW)
    screen.wait("q quit")
    screen.press("F").wait("--domain", without="…")
    screen.press("M").wait("code, stacks, mmap, and what malloc keeps after free")


def test_info_is_aligned_and_claims_no_filter(view):
    screen = view(DESK, size=(80, 60))
    screen.wait("--user-code")
    rows = screen.press("9").wait("last_heap_snapshot", without="filters:").splitlines()
    ends = {row.index(label) + len(label) for row in rows
            for label in [" format ", " last_heap_snapshot ", " live-bytes "] if label in row}
    assert len(ends) == 1


def test_leaks_says_which_stretch_it_judges(shop):
    """The later half of a run of 10.25 s."""
    screen = shop(size=NARROW)
    screen.press("$", "+", "6").wait("only the zoomed stretch, from 5.12 s to 10.2 s")


def test_a_thin_band_does_not_fill_a_cell(shop):
    """At the peak, a row is worth 3.3 MB, and the top one has three bands of about 1 MB."""
    screen = shop(size=NARROW)
    screen.press(*"+++").wait("max 16.2 MB")
    rows = screen.screen(colours=True).splitlines()
    top = rows[next(y for y, row in enumerate(rows) if "max 16.2 MB" in row) + 1]
    inks = set(re.findall(r"38;5;(\d+)m[^m]*[▁-█]", top))
    assert inks == {"243"}  # the grey of the rest
