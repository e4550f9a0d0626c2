"""`sql`: the documented queries, the virtual tables, the output formats and the refusals."""

import collections
import csv
import io
import json
import re
import signal
import sqlite3
import subprocess

import pytest

from harness import PROFVIEW, ROOT, corpus, refusal, report, run, standin
from memtrace.decoder import decode
from memtrace.expected import readable

SHOP, LEAK = "spacetime/shop-leak.spacetime", "memtrace/leak.ctf"
MANUAL = (ROOT / "docs/sql.md").read_text()
OVER_TIME, BY_LINE, BY_PHASE, MAIN_STACK, DYING = re.findall(r"```sql\n(.*?)```", MANUAL, re.S)


def rows(name, query, *options):
    return [tuple(row.values()) for row in report("sql", corpus(name), query, *options)]


def shop_snapshots():
    return json.loads(corpus("spacetime/shop-leak.expected.json").read_text())["snapshots"]


def test_totals_over_time():
    assert rows(SHOP, OVER_TIME) == [(each["time"], 8 * each["live_words"], 8 * each["heap_words"])
                                     for each in shop_snapshots()]


@pytest.mark.usefixtures("chunk_sizes")
def test_lines_at_the_end():
    lines = collections.Counter()
    for block in decode(corpus(LEAK)).blocks:
        if block.collected is None:
            lines[block.stack[-1].file, block.stack[-1].line] += 16000 * block.samples
    assert {(file, line): size for file, line, size in rows(LEAK, BY_LINE) if size} == lines


@pytest.mark.usefixtures("chunk_sizes")
@pytest.mark.parametrize("name", [SHOP, LEAK, "memtrace/domains.ctf"])
def test_finals_are_the_sums_of_the_series(name):
    sums = collections.Counter()
    for metric, stack, change in rows(name, "SELECT metric, stack, change FROM series"):
        sums[metric, stack] += change
    finals = {(metric, stack): value
              for metric, stack, value in rows(name, "SELECT metric, stack, value FROM finals")}
    assert finals and finals.keys() <= sums.keys()
    for key, total in sums.items():
        assert finals.get(key, 0) == pytest.approx(total, abs=1e-3), key


@pytest.mark.usefixtures("chunk_sizes")
def test_blocks_of_several_domains():
    def seconds(time):
        return None if time is None else time / 1e6

    expected = [(number, block.samples, 8 * block.length, block.heap, block.domain,
                 seconds(block.allocated), seconds(block.promoted), seconds(block.collected))
                for number, block in enumerate(decode(corpus("memtrace/domains.ctf")).blocks)]
    assert rows("memtrace/domains.ctf", "SELECT id, samples, size, heap, domain, allocated,"
                " promoted, collected FROM blocks ORDER BY id") == expected


def test_phases():
    upto = {each["time"]: 8 * each["allocated_words"] for each in shop_snapshots()}
    assert rows(SHOP, BY_PHASE) == [("load catalogue", upto[1.25]),
                                    ("serve", upto[5.75] - upto[1.25]),
                                    ("report", upto[10] - upto[5.75])]


def test_the_main_stack():
    assert rows(LEAK, MAIN_STACK) == [
        ("Stdlib.Bytes.make", "bytes.ml", 42), ("Leak.audit", "leak.ml", 29),
        ("Leak.handle", "leak.ml", 37), ("Leak.serve", "leak.ml", 43), ("Leak", "leak.ml", 50)]
    assert ("Shop.create", "shop.ml", 29) in rows(SHOP, MAIN_STACK, "-e", standin("shop-leak"))


@pytest.mark.usefixtures("chunk_sizes")
def test_blocks_that_die_in_the_major_heap():
    dying = collections.defaultdict(list)
    for block in decode(corpus(LEAK)).blocks:
        if block.promoted is not None and block.collected is not None:
            dying[readable(block.stack[-1].function)].append(block)
    found = rows(LEAK, DYING)
    assert len(found) == min(10, len(dying))
    for function, samples, lifetime in found:
        blocks = dying[function]
        assert samples == sum(block.samples for block in blocks)
        assert lifetime == pytest.approx(
            sum(block.collected - block.allocated for block in blocks) / len(blocks) / 1e6)


def test_the_manual_lists_the_real_columns():
    listed = re.findall(r"^\| `(\w+)` \| (`.*?) \|", MANUAL, re.M)
    assert len(listed) >= 10
    for table, columns in listed:
        real = [row[1] for row in rows(LEAK, f"PRAGMA table_info({table})")]
        assert [name for name in real if name != "id"] == re.findall(r"`(\w+)`", columns)


def test_calls_have_their_own_stacks():
    calls = sum(int(line.split()[-1])
                for line in corpus("spacetime/shop-leak.calls.txt").read_text().splitlines())
    assert rows(SHOP, "SELECT sum(change), count(time) FROM series"
                      " JOIN call_stacks ON id = stack WHERE metric = 'calls'") == [(calls, 0)]


def test_spans():
    with corpus("stats-log/raw.expected.tsv").open() as file:
        expected = {row["name"]: (int(row["calls"]), int(row["sum_us"]))
                    for row in csv.DictReader(file, delimiter="\t")}
    found = rows("stats-log/raw.log",
                 "SELECT function, count(*), round(sum(duration) * 1e6) FROM spans"
                 " JOIN stacks ON stacks.id = stack JOIN sites USING (frame) GROUP BY 1")
    assert {name: (calls, time) for name, calls, time in found} == expected


@pytest.fixture(scope="module")
def plain():
    """The virtual tables, scanned into ordinary ones."""
    db = sqlite3.connect(":memory:")
    for table in ("stacks", "series"):
        columns = rows(LEAK, f"PRAGMA table_info({table})")
        db.execute(f"CREATE TABLE {table} ({','.join(f'{c[1]} {c[2]}' for c in columns)})")
        db.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(columns))})",
                       rows(LEAK, f"SELECT * FROM {table}"))
    yield db
    db.close()


@pytest.mark.parametrize("source", [
    *(f"stacks WHERE {test}" for test in (
        "id = 3", "id = '3'", "id = 3.0", "id = -1", "id = NULL", "id = 1e9", "id > 2 AND id < 7",
        "id >= 2.5", "id <= -5", "id < 9223372036854775807", "id > 9223372036854775807", "id < 'x'",
        "id IN (1, 5)", "parent = 0", "parent IS NULL", "parent = 4294967295", "parent = -1",
        "parent = 1 AND id = 2", "parent = 1 AND id > 2", "id = 1 OR parent = 2")),
    *(f"series WHERE {test}" for test in (
        "metric = 'none'", "metric = 'LIVE-BYTES' COLLATE NOCASE AND stack < 9",
        "metric IN ('live-bytes', 'byte-seconds') AND stack < 9", "stack = 7 OR stack = 12",
        "stack IN (SELECT id FROM stacks WHERE last = id) AND metric = 'promoted-bytes'")),
    "stacks AS a JOIN stacks AS b ON b.id BETWEEN a.id AND a.last",
    "stacks AS a LEFT JOIN stacks AS b ON b.parent = a.id",
])
def test_an_index_never_changes_the_answer(plain, source):
    query = f"SELECT * FROM {source}"
    assert collections.Counter(rows(LEAK, query)) == collections.Counter(plain.execute(query))


def test_a_cache_answers_alike_and_is_left_alone(tmp_path):
    cache = tmp_path / "shop.p"
    run("process", corpus(SHOP), "-o", cache)
    before = cache.read_bytes()
    assert report("sql", cache, BY_LINE) == report("sql", corpus(SHOP), BY_LINE)
    assert "only reading" in refusal("sql", cache, "DELETE FROM events")
    assert cache.read_bytes() == before


VALUES = "SELECT -1 AS a, 2.5 AS b, NULL AS a, '=1+1,\"' AS \"@d\", x'00ff' AS e"


def test_json():
    assert report("sql", corpus(LEAK), VALUES) == [
        {"a": -1, "b": 2.5, "a:3": None, "@d": '=1+1,"', "e": "00ff"}]
    assert rows(LEAK, "SELECT 1e999, CAST(x'ff' AS TEXT)") == [(None, "\ufffd")]
    assert rows(LEAK, "SELECT 1 WHERE 0; -- none") == []
    assert rows(LEAK, "SELECT value FROM json_each('[4]')") == [(4,)]


@pytest.mark.parametrize("option", ["--csv", "--format=csv"])
def test_csv_holds_no_formula(option):
    text = run("sql", corpus(LEAK), VALUES, option).stdout
    assert list(csv.reader(io.StringIO(text))) == [["a", "b", "a", "'@d", "e"],
                                                   ["-1", "2.5", "", "'=1+1,\"", "00ff"]]


def test_the_table_is_aligned_and_printable():
    text = run("sql", corpus(LEAK),
               "SELECT 'a' || char(27) AS name, 1 AS n UNION ALL SELECT 'b', 100").stdout
    assert text.splitlines() == ["name     n", "a\\x1b    1", "b      100"]


@pytest.mark.parametrize("statement", [
    "INSERT INTO events VALUES (9, 1, 'x')", "UPDATE frames SET name = 'x'", "DROP TABLE stacks",
    "CREATE TEMP TABLE t (x)", "ATTACH 'made.db' AS other", "VACUUM INTO 'made.db'", "BEGIN",
    "PRAGMA writable_schema = ON", "UPDATE sqlite_master SET sql = ''", "DELETE FROM series",
    "SELECT 1; DELETE FROM events", "SELECT load_extension('made.db')",
])
def test_only_reading_is_allowed(tmp_path, statement):
    assert "SQL: " in refusal("sql", corpus(LEAK), statement, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_mistakes_are_named():
    assert "no such table: heap" in refusal("sql", corpus(LEAK), "SELECT * FROM heap")
    assert "empty" in refusal("sql", corpus(LEAK), " ", status=2)
    assert "xml" in refusal("sql", corpus(LEAK), "SELECT 1", "--format", "xml", status=2)


COUNTING = "WITH RECURSIVE counting(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counting) "


def test_a_table_is_aligned_in_batches_and_its_columns_only_widen():
    query = "SELECT iif(n = 10002, 'wider', 'a') AS t, n FROM counting LIMIT 20001"
    assert run("sql", corpus(LEAK), COUNTING + query).stdout.splitlines() == [
        "t      n",
        *(f"a  {n:5}" for n in range(1, 10001)),
        *(f"{'wider' if n == 10002 else 'a':5}  {n:5}" for n in range(10001, 20002))]


def test_a_table_without_end_is_printed_as_it_goes():
    command = [PROFVIEW, "sql", corpus(LEAK), COUNTING + "SELECT n FROM counting"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert [process.stdout.readline() for _ in range(2)] == [b"    n\n", b"    1\n"]
        process.stdout.close()
        assert process.wait() == -signal.SIGPIPE
    with open("/dev/full", "wb") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"cannot write the result" in done.stderr


def test_a_profile_without_heap_snapshots_has_no_stacks_of_holders():
    assert rows(LEAK, "SELECT * FROM holder_stacks") == []
    assert rows(LEAK, "SELECT * FROM holder_stacks WHERE id = 0") == []
