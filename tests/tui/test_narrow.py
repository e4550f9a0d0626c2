"""What stays readable at 80 columns, and with eight colours."""

import re

from harness import corpus
from tui.terminal import line, selected

NARROW = (80, 24)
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
