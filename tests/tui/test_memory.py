"""A recording in the terminal. The expected values are from the tests' own reader."""

from record.test_format import SAMPLE, SVC, expected
from tui.terminal import amount, line, selected


def test_the_size_is_split_and_leads_to_the_stacks(view):
    native = expected(SVC, "native-bytes", SVC.time)
    live = expected(SVC, "live-bytes", SVC.time)
    screen = view(SAMPLE, "--by", "function")
    screen.wait("M Memory")
    screen.press("$", "M").wait(f"{amount(SVC.readings[-1][0])} resident at",
                                line(amount(live.total()), "%", "live OCaml data"),
                                selected("unaccounted for"))
    screen.press("Enter").wait("This part has no stacks")
    screen.press("Down", "Enter").wait(f"about {amount(native.total())}",
                                       selected(amount(native["shop_digest"]), "shop_digest"))
    screen.press("6").wait("The process grew from", selected("digest_stubs.c:7"), "native memory,")
