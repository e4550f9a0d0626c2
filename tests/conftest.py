"""What holds for every test."""

import signal

import pytest

WATCHDOG_SECONDS = 900

# A background job ignores SIGINT, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """Slow tests start first, so that the others run while they wait."""
    items.sort(key=lambda item: item.get_closest_marker("slow") is None)


@pytest.fixture(scope="module", params=["usual chunks", "tiny chunks"])
def chunk_sizes(request, tmp_path_factory):
    """Runs a test twice, the second time with a border after every third event of a trace."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "tiny chunks":
            patch.setenv("PROFVIEW_CHUNK_EVENTS", "3")
            patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def watchdog():
    """A test that waits for something that never comes fails, and lets the others run."""
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the test hangs"))
    signal.alarm(WATCHDOG_SECONDS)
    yield
    signal.alarm(0)
