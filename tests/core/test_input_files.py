"""What holds for every input file: compression, archives and line ends."""

import bz2
import gzip
import io
import itertools
import lzma
import struct
import subprocess
import tarfile
import zipfile

import pytest

from core.samples import SAMPLES, sample
from harness import corpus, refusal, report, run, serving

TRACE = "mame/md_calls.tr"


def written(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    return tmp_path / "file"


def zstd(data):
    return subprocess.run(["zstd", "-q"], input=data, capture_output=True, check=True).stdout


def rows(path, *options, **settings):
    return report("top", path, "--limit", 0, *options, **settings)["rows"]


# ---- Compression and archives ----

@pytest.mark.parametrize("kind", range(16))
def test_zstd_after_a_skippable_frame(tmp_path, kind):
    plain = corpus("mame/md_tricks.loops.tr")
    skippable = struct.pack("<II", 0x184D2A50 + kind, 5) + b"hello"
    assert rows(written(tmp_path, skippable + zstd(plain.read_bytes()))) == rows(plain)


def tar(data, format=tarfile.GNU_FORMAT):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=format) as archive:
        member = tarfile.TarInfo("trace.tr")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


def oldest_tar(data):
    """It has no "ustar" in its header."""
    archive = bytearray(tar(data))
    archive[257:512] = bytes(255)
    archive[148:156] = b" " * 8
    archive[148:155] = b"%06o\0" % sum(archive[:512])
    return bytes(archive)


def zipped(data):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("trace.tr", data)
    return out.getvalue()


PACKINGS = {
    "xz": (lzma.compress, "compressed with xz", "xz -dc"),
    "lzma": (lambda data: lzma.compress(data, lzma.FORMAT_ALONE), "with lzma", "xz -dc"),
    "bzip2": (bz2.compress, "compressed with bzip2", "bzip2 -dc"),
    "lz4": (lambda data: b"\x04\x22\x4d\x18" + data, "compressed with lz4", "lz4 -dc"),
    "7z": (lambda data: b"7z\xbc\xaf\x27\x1c" + data, "a 7z archive", "7z x"),
    "zip": (zipped, "a zip archive", "unzip"),
    "tar": (tar, "a tar archive", "tar -xf"),
    "pax": (lambda data: tar(data, tarfile.PAX_FORMAT), "a tar archive", "tar -xf"),
    "v7": (oldest_tar, "a tar archive", "tar -xf"),
    "tar.gz": (lambda data: gzip.compress(tar(data)), "a tar archive", "tar -xf"),
    "tar.zst": (lambda data: zstd(tar(data)), "a tar archive", "tar -xf"),
    "gz.gz": (lambda data: gzip.compress(gzip.compress(data)), "compressed twice", "gzip -dc"),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_packed_file_is_named(tmp_path, packing):
    pack, title, command = PACKINGS[packing]
    data = pack(corpus("mame/md_tricks.loops.tr").read_bytes())
    path = written(tmp_path, data)
    for line in (refusal("top", path), refusal("top", path, "--input-format", "mame"),
                 refusal("top", "-", stdin=data), refusal("top", corpus(TRACE), "-e", path)):
        assert title in line and command in line


def test_runtime_events_are_named(tmp_path):
    """These are the first words of a file from OCaml 5.3."""
    head = struct.pack("<8Q", 1, 128, 80, 524288, 65536, 64, 10304, 67119168)
    assert "OCaml's runtime events" in refusal("info", written(tmp_path, head + bytes(4096)))


# ---- Line ends ----

def with_returns(path):
    return path.read_bytes().replace(b"\r", b"").replace(b"\n", b"\r")


@pytest.mark.parametrize("name", [TRACE, "mame/md_calls.loops.tr", SAMPLES["stats-log"],
                                  "stats-log/checkpoint.log"])
@pytest.mark.parametrize("save", [
    lambda data: data, lambda data: data + b"\n", gzip.compress,
    lambda data: data.decode(errors="replace").encode("utf-16")],
    ids=["plain", "last LF", "gzip", "UTF-16"])
def test_lines_that_end_in_cr_alone(tmp_path, name, save):
    assert rows(written(tmp_path, save(with_returns(corpus(name))))) == rows(corpus(name))


@pytest.mark.parametrize("prefix", [b"", b"D0=00000001 "])
@pytest.mark.parametrize("before, returns, after", [
    (300, 100, 0), (300, 1, 99), (150_000, 2, 5), (150_000, 150_000, 5), (0, 150_000, 150_000)])
def test_such_lines_among_others(tmp_path, prefix, before, returns, after):
    lines = itertools.cycle(corpus(TRACE).read_bytes().splitlines())
    ends = [b"\n"] * before + [b"\r"] * returns + [b"\r\n"] * after
    path = written(tmp_path, b"".join(prefix + line + end for end, line in zip(ends, lines)))
    assert report("top", path)["total"] == len(ends)


@pytest.mark.parametrize("end", [b"\r", b"\r\n", b"\n\r"])
def test_the_lines_of_a_trace_are_counted(tmp_path, end):
    lines = corpus(TRACE).read_bytes().splitlines()[:400]
    path = written(tmp_path, end.join([*lines[:300], b"hello", *lines[300:], b""]))
    assert report("top", path)["total"] == 400
    assert report("info", path)["warnings"] == ["line 301: skipped text that is not an instruction"]


def test_one_such_line_in_a_log_keeps_its_label(tmp_path):
    record = b'\\STATS\\{"name": "%s", "start": %d, "stop": %d}\\STATE\\'
    outer, inner = record % (b"outer", 0, 100), record % (b"inner", 10, 40)
    text = (b"boot\n" * 9 + b"[a] " + inner[:20] + b"\r\x1b[32m[c] hello\n[a] " + inner[20:] +
            b"\n[a] hello\rKernel: " + outer + b"\n")
    found = report("timings", written(tmp_path, text))["rows"]
    assert {row["name"]: row["self"] for row in found} == {"outer": 100, "inner": 30}


def test_such_lines_on_a_pipe():
    assert rows("-", stdin=with_returns(corpus(TRACE))) == rows(corpus(TRACE))


def test_such_lines_are_counted(tmp_path):
    path = written(tmp_path, b"type exec\r\rfunc 10 8 main\rfunc 10 zz main\r")
    assert "line 4: expected" in refusal("top", corpus(TRACE), "-e", path)


def test_such_lines_in_a_source_file(tmp_path):
    (tmp_path / "unikernel.ml").write_bytes(b"let a = 1\r\rlet b = 2\r")
    with serving(corpus("memtrace/unikernel.ctf"), "--source-dir", tmp_path) as server:
        assert server.api("source", file="unikernel.ml")["text"] == "let a = 1\n\nlet b = 2\n"


@pytest.mark.parametrize("banner", [b"", b"flashing...\r" * 2000], ids=["alone", "after text"])
def test_a_binary_file_keeps_its_returns(tmp_path, banner):
    capture = banner
    capture += b"".join(struct.pack("<3I", 0xB0000001, 16 * time, 0x100D0D0C) for time in range(9))
    assert ";0x100d0d0c 9" in run("export", written(tmp_path, capture), "-f", "folded", "-o", "-",
                                  "--by", "site").stdout


def test_a_stray_return_does_not_end_a_line(tmp_path):
    log = sample("stats-log")
    stray = log.read_bytes().replace(b'":', b'"\r:', 3)
    assert rows(written(tmp_path, stray)) == rows(log)
