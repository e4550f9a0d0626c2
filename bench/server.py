"""A running `profview serve`, on a free loopback port."""

from __future__ import annotations

import contextlib
import http.client
import signal
import subprocess
import time
import urllib.parse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from suite import Bench

Parameters = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class Server:
    url: str  # ends in a slash
    pid: int

    def get(self, name: str, parameters: Parameters) -> tuple[float, bytes]:
        """The seconds that /api/NAME took to answer in full, and its answer."""
        target = f"/api/{name}?{urllib.parse.urlencode(parameters, doseq=True)}"
        address = urllib.parse.urlsplit(self.url).netloc
        start = time.perf_counter()
        with contextlib.closing(http.client.HTTPConnection(address)) as connection:
            connection.request("GET", target)
            response = connection.getresponse()
            body = response.read()
        seconds = time.perf_counter() - start
        if response.status != 200:
            raise RuntimeError(f"{target} gave status {response.status}: {body.decode()}")
        return seconds, body


@contextlib.contextmanager
def serving(bench: Bench, *arguments: str | Path, program: Path | None = None) -> Iterator[Server]:
    """`program` is another profview than the one that is measured."""
    with subprocess.Popen([program or bench.profview, "serve", "--port", "0", *arguments],
                          stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            line = process.stdout.readline()
            if not line.startswith("Serving on "):
                raise RuntimeError("the server did not start")
            yield Server(line.split()[2], process.pid)
        finally:
            process.send_signal(signal.SIGINT)
