import pytest

from harness import ROOT, corpus, standin
from tui.terminal import Terminal, watched


@pytest.fixture
def terminal(tmp_path):
    """Starts any command in a terminal that lasts as long as the test."""
    started = []

    def start(command, size=(120, 40), directory=tmp_path, **env):
        started.append(Terminal(command, size, directory, {"PID_FILE": tmp_path / "pid", **env}))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture
def view(terminal):
    """Starts `profview view`. Unless the test has seen it end, it must then quit cleanly."""
    started = []

    def start(*arguments, before="", **options):
        started.append(terminal(watched(arguments, before), **options))
        return started[-1]

    yield start
    for each in started:
        if "restored" not in each.screen():
            each.resize(80, 24).press("C-g", "1", "q").wait("restored, status 0.")


@pytest.fixture
def shop(view):
    """Starts it on shop-leak, with names and source."""
    def start(*arguments, **options):
        options.setdefault("directory", ROOT / "tests/corpus/spacetime/src")
        started = view(corpus("spacetime/shop-leak.spacetime"), "-e", standin("shop-leak"),
                       *arguments, **options)
        started.wait("q quit")
        return started

    return start
