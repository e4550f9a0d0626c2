"""What must hold for any profile and any query, tried on seeded random ones."""

import gzip
import json
import random
import subprocess

import pytest

from core.samples import SAMPLES, answers, sample
from harness import PROFVIEW, corpus, report, run, serving

GROUPINGS = ["site", "line", "function", "symbol", "file", "module"]


def random_query(generator, info):
    exact = [metric for metric in info["metrics"]
             if not info["sample_rate"] or metric["unit"] == "bytes"]
    first, last = sorted(generator.choices(info["times"], k=2))
    metric = generator.choice(exact)
    moments = [] if metric["kind"] == "whole-run" else [{"at": last}, {"from": first, "to": last}]
    return {"metric": metric["name"], "limit": 0,
            "inverted": generator.randrange(2), "user_code": generator.randrange(2),
            **generator.choice([{}, *moments]),
            **generator.choice([{}, {"hide": "e"}, {"focus": "a"}, {"ignore": "list"}])}


@pytest.mark.parametrize("format", SAMPLES)
def test_groupings_agree_and_children_add_up(format):
    generator = random.Random(format)
    with serving(sample(format)) as server:
        info = server.api("info")
        for _ in range(12):
            query = random_query(generator, info)
            total = server.api("summary", **query)["total"]
            for by in GROUPINGS:
                path, parent = [], total
                for _ in range(3):
                    top = server.api("top", by=by, path=path, **query)
                    assert top["total"] == sum(row["value"] for row in top["rows"]) == parent
                    if not top["rows"]:
                        break
                    row = generator.choice(top["rows"][:5])
                    path, parent = [*path, row["key"]], row["value"]


@pytest.mark.parametrize("format", SAMPLES)
def test_a_profile_and_its_cache_answer_alike(format, tmp_path):
    run("process", sample(format), "-o", tmp_path / "first.p")
    run("process", tmp_path / "first.p", "-o", tmp_path / "second.p")
    with serving("--no-cache", sample(format)) as direct, serving(tmp_path / "second.p") as cached:
        assert answers(direct) == answers(cached)


@pytest.mark.parametrize("name", ["no-snapshots", "killed"])
def test_so_do_profiles_that_lack_snapshots_or_stacks(name):
    content = corpus(f"spacetime/{name}.spacetime").read_bytes()
    cache = run("process", "-", "-o", "-", stdin=content, binary=True).stdout
    for command in ("info", "top"):
        assert report(command, "-", stdin=cache) == report(command, "-", stdin=content)


@pytest.mark.parametrize("format", SAMPLES)
def test_threads_change_nothing(format):
    files = {run("process", sample(format), "-o", "-", binary=True,
                 env={"PROFVIEW_THREADS": count}).stdout for count in "125"}
    assert len(files) == 1


def forms(format):
    content = sample(format).read_bytes()
    return {"plain": content, "gzip": gzip.compress(content),
            "cache": run("process", sample(format), "-o", "-", binary=True).stdout}


@pytest.mark.parametrize("format", SAMPLES)
def test_any_prefix_gives_a_result_or_a_clear_error(format, tmp_path):
    generator = random.Random(format)
    path = tmp_path / "cut"
    for content in forms(format).values():
        for size in [1, 19, *generator.sample(range(len(content)), 8), len(content) - 1]:
            path.write_bytes(content[:size])
            done = subprocess.run([PROFVIEW, "top", "--json", "--no-cache", path],
                                  capture_output=True, text=True)
            if done.returncode == 0:
                assert json.loads(done.stdout)["total"] >= 0
            else:
                assert done.returncode == 1, done.stderr
                assert done.stderr.splitlines()[-1].startswith(f"profview: {path}: ")


@pytest.mark.parametrize("format", SAMPLES)
def test_every_form_reads_from_a_pipe(format):
    expected = report("top", sample(format))
    plain = sample(format).read_bytes()
    half = len(plain) // 2
    zstd = subprocess.run(["zstd", "-c"], input=plain, capture_output=True, check=True).stdout
    joined = gzip.compress(plain[:half]) + gzip.compress(plain[half:])
    for content in [*forms(format).values(), zstd, joined]:
        assert report("top", "-", stdin=content) == expected


@pytest.mark.parametrize("format", ["mame", "stats-log"])
@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: text.encode("utf-16-le"),
    lambda text: ("\ufeff" + text).encode("utf-16-be"),
    lambda text: text.replace("\n", "\n\n").encode(),
    lambda text: ("=== Journal d\u00e9marr\u00e9 \U0001F680 ===\n\n" + text).encode("utf-16"),
    lambda text: text.rstrip("\n").encode(),
], ids=["crlf", "bom", "powershell", "bare-utf16", "big-endian", "blank-lines", "banner",
        "no-newline"])
def test_text_as_people_save_it(format, save):
    text = sample(format).read_text()
    assert report("top", "-", "--limit", 0, stdin=save(text)) == \
        report("top", sample(format), "--limit", 0)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_loses_only_half_pairs(encoding):
    """The long names put pairs across every kind of buffer's end."""
    names = ["a\ud83db", "c\ude80", *(f"{i}" + "\U0001F680x" * 9000 for i in range(20))]
    text = "".join(f'{{"name":"{name}","start":{2 * i},"stop":{2 * i + 1}}}\n'
                   for i, name in enumerate(names))
    data = ("\ufeff" + text).encode(encoding, "surrogatepass")
    rows = report("top", "-", "--by", "function", "--limit", "0", stdin=data)["rows"]
    assert {row["name"] for row in rows} == {"a\ufffdb", "c\ufffd", *names[2:]}
