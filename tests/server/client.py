"""Plain HTTP for the server's tests."""

import collections
import contextlib
import http.client
import json
import re
import socket
import urllib.parse
from pathlib import Path


class Reply(collections.namedtuple("Reply", "status headers body")):
    def json(self):
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.body)


def address(server):
    url = urllib.parse.urlsplit(server.url)
    return url.hostname, url.port


def connect(server):
    return contextlib.closing(http.client.HTTPConnection(*address(server), timeout=120))


def ask(connection, path, method="GET", **options):
    connection.request(method, path, **options)
    response = connection.getresponse()
    return Reply(response.status, response.headers, response.read())


def fetch(server, path, **options):
    with connect(server) as connection:
        return ask(connection, path, **options)


def send_raw(server, data):
    """A socket on which these bytes were sent."""
    connection = socket.create_connection(address(server), timeout=120)
    connection.sendall(data)
    return connection


def status_bytes(server, field):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", status)[1])


def resident_bytes(server):
    return status_bytes(server, "VmRSS")


def peak_bytes(server):
    return status_bytes(server, "VmHWM")
