"""`.p` files from other people and other versions, and the automatic cache."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess

import pytest

from core.samples import SAMPLES, answers
from harness import PROFVIEW, ROOT, corpus, refusal, report, run, serving, unpacked

LEAK = corpus("memtrace/leak.ctf")
EXPECTED = json.loads(corpus("memtrace/leak.expected.json").read_text())
PEAK = round(EXPECTED["peak_live_samples"] * 8 / EXPECTED["sample_rate"])
STORED = {**SAMPLES, "domains": "memtrace/domains.ctf"}


def stored(version, name):
    return unpacked(ROOT / f"tests/caches/{version}/{name}.p")


@pytest.mark.smoke
@pytest.mark.parametrize("version, name", [(version, name) for version in (1, 2) for name in STORED
                                           if (version, name) != (1, "recording")])
def test_stored_samples_still_open(version, name):
    """Never write these files again: they stand for those that users have kept."""
    # Without symbols, these have the routines of an older reader, which went by the nearest entry.
    symbols = ["-e", corpus("mame/md_tricks.sym")] if name == "mame" else []
    with (serving(stored(version, name), *symbols) as old,
          serving(corpus(STORED[name]), *symbols) as fresh):
        assert answers(old) == answers(fresh)


@pytest.mark.parametrize("name", ["spacetime", "memtrace", "domains"])
def test_process_converts_format_1(tmp_path, name):
    converted = tmp_path / "converted.p"
    run("process", stored(1, name), "-o", converted)
    with contextlib.closing(sqlite3.connect(converted)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)
    with serving(converted) as old, serving(corpus(STORED[name])) as fresh:
        assert answers(old) == answers(fresh)
    query = "SELECT * FROM blocks ORDER BY id"
    assert report("sql", converted, query) == report("sql", corpus(STORED[name]), query)


def altered(tmp_path, sql, profile=LEAK):
    path = tmp_path / "altered.p"
    run("process", profile, "-o", path)
    with sqlite3.connect(path) as db:
        db.executescript(sql)
    db.close()
    return path


def test_opening_changes_nothing_and_leaves_nothing(tmp_path):
    path = altered(tmp_path, "PRAGMA journal_mode = WAL")
    before = path.read_bytes(), path.stat().st_mtime_ns
    assert report("top", "-p", path)["total"] == PEAK
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("sql, cause", [
    ("PRAGMA user_version = 3", "a newer profview wrote"),
    ("PRAGMA application_id = 7", "not one of profview's"),
    ("DROP TABLE events", "events is missing or changed"),
    ("DROP TABLE warnings; CREATE VIEW warnings AS WITH RECURSIVE n(id, text) AS"
     " (SELECT 0, '' UNION ALL SELECT id + 1, '' FROM n) SELECT * FROM n", "missing or changed"),
    ("DELETE FROM frames WHERE id = 3", "a row of the table frames is missing"),
    ("DELETE FROM positions; DELETE FROM frames WHERE id > 3", "of tree.0 is unsound"),
    ("UPDATE frames SET caller = 99999", "caller"),
    ("UPDATE snapshots SET tick = 1 << 40", "snapshots is unsound"),
    ("UPDATE metrics SET scale = 1e300", "metrics is unsound"),
    ("UPDATE metrics SET scale = 1e17", "overflow"),
    ("UPDATE metrics SET name = name || char(27)", "plain word"),
    ("UPDATE frames SET name = hex(zeroblob(40000))", "limit of 64 KiB"),
    ("UPDATE columns SET items = 1 << 50 WHERE part = 'tree.0'", "too short for its count"),
    ("UPDATE columns SET items = items - 1 WHERE part = 'stacks'", "wrong number of values"),
    ("UPDATE columns SET part = 'x' WHERE part = 'chunks'", "rows of chunks are missing"),
    ("UPDATE columns SET data = substr(data, 1, 20) WHERE part = 'tree.0'", "does not unpack"),
    ("UPDATE blobs SET data = substr(data, 1, 2000)", "does not unpack"),
    ("DELETE FROM blobs WHERE id = 0", "blob 0 is missing"),
    ("UPDATE blobs SET data = (SELECT data FROM blobs WHERE id = 1) WHERE id = 0",
     "chunk 0 of the events is unsound"),
    ("UPDATE profile SET word_bytes = 0", "damaged"),
])
def test_a_damaged_cache_is_refused(tmp_path, sql, cause):
    path = altered(tmp_path, sql)
    message = refusal("top", path)
    assert cause in message and str(path) in message


def test_a_flipped_bit_in_a_blob_is_noticed(tmp_path):
    path = altered(tmp_path, "")
    with sqlite3.connect(path) as db:
        blob = bytearray(db.execute("SELECT data FROM blobs WHERE id = 0").fetchone()[0])
        blob[len(blob) // 2] ^= 4
        db.execute("UPDATE blobs SET data = ? WHERE id = 0", [blob])
    assert "damaged" in refusal("top", path)


class Store:
    """A private automatic cache, and a copy of a trace."""

    def __init__(self, folder):
        self.env = {"XDG_CACHE_HOME": str(folder / "deep/cache")}
        self.folder = folder / "deep/cache/profview"
        self.trace = shutil.copy(LEAK, folder / "trace.ctf")

    def total(self, *options, trace=None, **env):
        return report("top", trace or self.trace, *options, env={**self.env, **env})["total"]

    def entries(self):
        return {path.name: path.stat().st_ino for path in self.folder.glob("*")}


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def test_the_cache_is_made_once_and_reused(store):
    assert store.total() == PEAK
    (name, _), = store.entries().items()
    pin = shutil.copy(store.folder / name, store.trace.with_name("copy.p"))
    assert store.total(trace=pin) == PEAK
    with open(store.folder / name, "rb") as held:
        assert store.total() == PEAK
        assert store.entries() == {name: os.fstat(held.fileno()).st_ino}


def test_no_cache_and_pipes_keep_nothing(store):
    assert store.total("--no-cache") == PEAK
    assert report("top", "-", stdin=LEAK.read_bytes(), env=store.env)["total"] == PEAK
    assert store.entries() == {}


def test_another_build_with_the_same_date_makes_its_own_entry(store, tmp_path):
    names = set()
    for build in "old", "new":
        program = shutil.copy2(PROFVIEW, tmp_path / build)
        subprocess.run([program, "info", store.trace], env=store.env, capture_output=True,
                       check=True)
        names |= store.entries().keys()
    assert len(names) == 2


def test_a_stale_entry_is_replaced(store):
    store.total()
    other = json.loads(corpus("memtrace/phases.expected.json").read_text())
    store.trace.write_bytes(corpus("memtrace/phases.ctf").read_bytes())
    assert store.total() == round(other["peak_live_samples"] * 8 / other["sample_rate"])
    assert len(store.entries()) == 1


@pytest.mark.parametrize("spoil", [
    lambda good: b"", lambda good: good[:len(good) // 2],
    lambda good: good.replace(b"Leak.audit", b"Leak.wrong"),
    lambda good: good[:-3000] + bytes(3000),
])
def test_a_corrupt_entry_is_rebuilt(store, spoil):
    store.total()
    entry, = store.folder.iterdir()
    good = entry.read_bytes()
    entry.write_bytes(spoil(good))
    assert store.total() == PEAK
    assert entry.read_bytes() == good


def test_the_least_recently_used_entry_goes(store):
    second, third = (shutil.copy(LEAK, store.trace.with_name(name)) for name in "bc")
    store.total()
    first, = store.folder.iterdir()
    limit = {"PROFVIEW_CACHE_LIMIT": str(first.stat().st_size * 5 // 2)}
    store.total(trace=second, **limit)
    doomed, = set(store.folder.iterdir()) - {first}
    os.utime(first, (1, 1))
    os.utime(doomed, (2, 2))
    store.total(**limit)
    store.total(trace=third, **limit)
    assert first.exists() and not doomed.exists() and len(store.entries()) == 2


@pytest.mark.parametrize("home", ["/proc/none", "/dev/null/cache", "relative"])
def test_a_cache_folder_that_cannot_be_made_costs_only_time(store, home):
    done = run("top", store.trace, "--json", env={"XDG_CACHE_HOME": home, "HOME": home})
    assert (json.loads(done.stdout)["total"], done.stderr) == (PEAK, "")


def test_a_read_only_cache_folder_costs_only_time(store):
    store.folder.mkdir(parents=True, mode=0o500)
    # Root may write anywhere, unless it gives up its capabilities.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run([*prefix, PROFVIEW, "top", store.trace, "--json"], check=True,
                          capture_output=True, env={**os.environ, **store.env})
    assert (json.loads(done.stdout)["total"], done.stderr, store.entries()) == (PEAK, b"", {})


def test_many_processes_build_the_same_cache(store):
    commands = [["top", store.trace, "--json"], ["process", store.trace]] * 4
    processes = [subprocess.Popen([PROFVIEW, *command], stdout=subprocess.PIPE,
                                  env={**os.environ, **store.env}) for command in commands]
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0] * 8
    assert [json.loads(output)["total"] for output in outputs[::2]] == [PEAK] * 4
    assert len(store.entries()) == 1 and store.total() == PEAK
    assert store.total(trace=f"{store.trace}.p") == PEAK
