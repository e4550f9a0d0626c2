"""Runs the built program, and finds the inputs of the tests."""

import atexit
import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import urllib.parse
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PROFVIEW_BUILD", ROOT / "build"))
PROFVIEW = BUILD / "profview"
SCRATCH = Path(tempfile.mkdtemp(prefix="profview-tests-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)

# Every program that a test starts inherits these.
os.environ["XDG_CACHE_HOME"] = str(SCRATCH / "cache")
os.environ["LC_ALL"] = "C.UTF-8"
os.environ["LSAN_OPTIONS"] = f"suppressions={ROOT}/tests/lsan.supp:print_suppressions=0"


def unpacked(path):
    """The path, or if only PATH.zst exists, a plain copy of that. Do not change it."""
    if path.exists():
        return path
    plain = SCRATCH / "plain" / path.relative_to(path.anchor)
    if not plain.exists():
        plain.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["zstd", "-dq", f"{path}.zst", "-o", plain], check=True)
    return plain


def corpus(name):
    """A file of tests/corpus, such as "spacetime/zoo.spacetime", uncompressed."""
    return unpacked(ROOT / "tests" / "corpus" / name)


def large(name):
    """For tests/large: a file under CORPUS, such as "public/memtrace/ocamlopt.ctf"."""
    return unpacked(Path(os.environ["PROFVIEW_CORPUS"]).resolve() / name)


def standin(name):
    """An executable with the symbols of a Spacetime profile of the corpus, such as "zoo"."""
    path = SCRATCH / f"{name}.exe"
    if not path.exists():
        listing = corpus(f"spacetime/{name}.symbols")
        subprocess.run([ROOT / "tests/tools/standin-elf", listing, path], check=True)
    return path


def run(*arguments, status=0, stdin=b"", binary=False, env=None, **options):
    """Runs profview and asserts its exit status. The outputs must be UTF-8, unless `binary`."""
    done = subprocess.run([PROFVIEW, *map(str, arguments)], input=stdin, capture_output=True,
                          env={**os.environ, **(env or {})}, timeout=300, **options)
    done.stderr = done.stderr.decode()
    assert done.returncode == status, done.stderr
    if not binary:
        done.stdout = done.stdout.decode()
    return done


def report(*arguments, **options):
    """The document that a command prints under --json."""
    return json.loads(run(*arguments, "--json", **options).stdout)


def refusal(*arguments, status=1, **options):
    """The one line with which a command fails."""
    done = run(*arguments, status=status, **options)
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1, done.stderr
    return done.stderr


class Server:
    def __init__(self, process, url):
        self.process = process
        self.url = url

    def api(self, name, **parameters):
        """GET /api/NAME. An underscore in a parameter's name stands for a hyphen."""
        query = {key.replace("_", "-"): value for key, value in parameters.items()}
        url = f"{self.url}api/{name}?{urllib.parse.urlencode(query, doseq=True)}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(url, timeout=120) as response:
            return json.load(response)


@contextlib.contextmanager
def serving(*arguments, command="serve", program=PROFVIEW, **options):
    """A server on a free loopback port. It must end cleanly on SIGINT."""
    with subprocess.Popen([program, command, "--port", "0", *map(str, arguments)],
                          stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Serving on "), line
            yield Server(process, line.split()[2])
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(timeout=60)
            finally:
                process.kill()
    assert process.returncode == 0
