"""A search sees the whole tree, gives the amount and the count, and leads to each match."""

import re
from collections import Counter

from harness import corpus
from tui.expected import estimate, live, shop_own_lines, shop_stacks, shop_through
from tui.terminal import amount, line, selected

OWN_LINES = ["--by", "line", "--at", "end", "--user-code"]


def places(wanted):
    """(route from the outermost line of shop.ml, bytes) to each first match, largest first."""
    sizes = Counter()
    for frames, size in shop_stacks():
        own = [frame for frame in reversed(frames) if frame.startswith("shop.ml")]
        first = next((i for i, frame in enumerate(own) if frame in wanted), None)
        if first is not None:
            sizes[tuple(own[:first + 1])] += size
    return sizes.most_common()


def test_the_flame_graph_finds_a_box_that_is_too_narrow_to_draw(shop):
    [(route, size)] = places({"shop.ml:37"})
    assert size * 120 < live("shop-leak", -1) / 2
    screen = shop(*OWN_LINES)
    screen.press("2", "/", "ml:37", "Enter").wait(f"/ml:37: 1 match, together {amount(size)}")
    screen.press("Down").wait("○all")
    screen.press("n").wait("match 1 of 1", line("all →", *route), selected("shop.ml:37"),
                           line(amount(size), "100", "self"))
    screen.press("Escape").wait(f"(end): {amount(live('shop-leak', -1))}", without="/ml:37")


def test_the_flame_graph_marks_and_visits_the_matches_that_it_draws(shop):
    found = places({f"shop.ml:{number}" for number in [2, *range(20, 30)]})
    total = amount(sum(size for _, size in found))
    screen = shop(*OWN_LINES)
    screen.press("2", "/", "shop.ml:2", "Enter").wait(f"{len(found)} matches, together {total}")
    for number, (route, size) in enumerate(found[:2], 1):
        screen.press("n").wait(f"match {number} of", line(amount(size), "self", route[-1]),
                               without="all →")
    screen.press("N").wait("match 1 of", line("●…", ":20"), line("self", "shop.ml:29"))


def test_the_flame_graph_says_how_much_is_too_narrow(shop):
    outermost = Counter()
    for frames, size in shop_stacks():
        outermost[next((f for f in reversed(frames) if f.startswith("shop.ml")), None)] += size
    del outermost[None]
    narrow = sum(size for _, size in outermost.most_common()[2:])
    shop(*OWN_LINES).press("2").wait(f"{amount(narrow)} too narrow")


def test_an_inverted_table_finds_what_lies_below_its_rows(shop):
    [(route, _)] = places({"shop.ml:32"})
    size = amount(shop_through("shop.ml:32"))
    screen = shop(*OWN_LINES, "--inverted")
    screen.press("/", "remember", "Enter").wait(
        f"match 1 of 1, together {size}", line("all →", *route[:-1]),
        selected(size, "shop.ml:32"))
    screen.press("Escape").wait(selected("shop.ml:76"), without="all →")


def test_the_table_counts_rows_and_each_stack_once(view):
    stacks = [text.rsplit(" ", 1)
              for text in corpus("memtrace/leak.live-end.folded").read_text().splitlines()]
    rows = {frame.split("@")[1] for frames, _ in stacks for frame in frames.split(";")
            if frame.startswith("Leak.handle")}
    total = estimate("leak", sum(int(count) for frames, count in stacks if "Leak.handle" in frames))
    screen = view(corpus("memtrace/leak.ctf"), "--by", "line", "--at", "end")
    screen.wait("q quit")
    screen.press("/", "leak.handle", "Enter").wait(f"match 1 of {len(rows)}, together {total}")
    screen.press("n").wait(f"match 2 of {len(rows)}", selected("Leak.handle"))


def test_a_search_ends_with_a_drill_down(shop):
    screen = shop(*OWN_LINES)
    screen.press("/", "create", "Enter", "Enter").wait(
        selected(amount(shop_own_lines()["shop.ml:29"]), "shop.ml:49"), without="/create")


def test_what_is_not_in_your_code_is_one_key_away(shop):
    screen = shop(*OWN_LINES)
    screen.press("/", "bytes.ml:42", "Enter").wait("no match in your code", "u show everything")
    screen.press("u").wait(f"1 match, together {amount(shop_through('bytes.ml:42'))}")


def test_a_list_counts_its_matches(shop):
    lines = corpus("spacetime/src/shop.ml").read_text().splitlines()
    numbers = [n for n, text in enumerate(lines, 1) if re.search("hashtbl", text, re.IGNORECASE)]
    screen = shop(*OWN_LINES)
    screen.press("3", "g", "/", "hashtbl", "Enter").wait(f"Match 1 of {len(numbers)} ")
    screen.press("N").wait(f"Match {len(numbers)} of {len(numbers)} ", selected(f"{numbers[-1]} "))


def test_a_name_in_the_path_is_not_denied(shop):
    screen = shop(*OWN_LINES)
    screen.press("Enter", "/", "shop.ml:29", "Enter").wait(
        "in the path, but only the frames below it are searched", without="no match")


def test_the_timeline_says_why_an_inlined_function_has_no_lane(view):
    screen = view(corpus("mame/md_calls.tr"), "-e", corpus("mame/md_calls.elf"), "--by", "function")
    screen.wait(selected("mix"))
    screen.press("8", "/", "mix", "Enter").wait("hot_loop", "mix is only inlined")
    screen.press("1").wait(selected("mix"), without="only inlined")
    screen.press("Enter", "8").wait("all ← mix", "mix is only inlined")
    screen.press("1", "a").wait(selected("mix"), without="all ←")
    screen.press("f", "8").wait("--focus", "mix is only inlined")
