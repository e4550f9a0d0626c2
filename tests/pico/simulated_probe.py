"""The probe's side of the serial protocol, on a pseudo-terminal."""

import itertools
import os
import select
import threading
import time

START, STOP = 0xA0, 0xA1


class SimulatedProbe:
    """Sends `stale` at once, `stream` after the start command, and `tail` after the next stop. All
    that the host writes, an echo included, ends up in `received`."""

    def __init__(self, stream: bytes, stale: bytes = b"", tail: bytes = b"") -> None:
        self.master, self.port = os.openpty()
        self.path = os.ttyname(self.port)
        self.received = b""
        self.ended = threading.Event()
        self.thread = threading.Thread(target=self.serve, args=(stream, stale, tail))
        self.thread.start()

    def listen(self) -> None:
        if select.select([self.master], [], [], 0.01)[0]:
            self.received += os.read(self.master, 100)

    def wait_for(self, command: int, count: int) -> bool:
        while self.received.count(command) < count and not self.ended.is_set():
            self.listen()
        return not self.ended.is_set()

    def send(self, data: bytes) -> None:
        """In pieces that end inside words and records."""
        sizes = itertools.cycle([1, 2, 7, 61, 3, 257, 5, 1021])
        while data and not self.ended.is_set():
            if select.select([], [self.master], [], 0.01)[1]:
                data = data[os.write(self.master, data[:next(sizes)]):]
                time.sleep(0.001)

    def serve(self, stream: bytes, stale: bytes, tail: bytes) -> None:
        os.set_blocking(self.master, False)
        if self.wait_for(STOP, 1):
            os.write(self.master, stale)
        if self.wait_for(START, 1):
            self.send(stream)
        if self.wait_for(STOP, 2):
            os.write(self.master, tail)

    def unplug(self) -> None:
        if not self.ended.is_set():
            self.ended.set()
            self.thread.join()
            self.listen()
            os.close(self.master)
            os.close(self.port)

    def __enter__(self) -> "SimulatedProbe":
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()
