"""Sends input past each limit to a Sayso of its own, whose memory is capped. Linux only."""

import argparse
import http.client
import re
import resource
import socket
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from functools import partial
from itertools import repeat
from pathlib import Path

from benchmarks.limits.cases import BODY, MIB, cases
from tests.support.stack import Stack
from tests.support.team import Team

GIGABYTE = 2**30
MOST_SECONDS = 10  # Of the server's CPU, for one refusal.
NO_ROOM = 503  # For those of a crowd whose bodies come when too many are waiting already.


class Server:
    def __init__(self, stack, cap):
        self.port, self.pid = stack.port, stack.web.pid
        # Not RLIMIT_AS, which counts the address space that each thread reserves and never uses.
        resource.prlimit(self.pid, resource.RLIMIT_DATA, (cap, cap))

    def _file(self, name):
        return Path(f"/proc/{self.pid}/{name}")

    def mebibytes(self, name):
        return int(re.search(rf"{name}:\s+(\d+)", self._file("status").read_text())[1]) // 1024

    def cpu_seconds(self):
        return sum(map(int, self._file("stat").read_text().rpartition(")")[2].split()[11:13])) / 100

    def forget_peak(self):
        self._file("clear_refs").write_text("5")

    def open(self, request, *headers):
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=120)
        head = [f"{request} HTTP/1.1", f"Host: 127.0.0.1:{self.port}", *headers, "", ""]
        connection.sendall("\r\n".join(head).encode())
        return connection


def status_on(connection):
    with closing(connection), closing(http.client.HTTPResponse(connection)) as answer:
        try:
            answer.begin()
        except (OSError, http.client.HTTPException):
            return "none"
        return answer.status


def one_request(team, case):
    method, path = case.request.split()
    address = team.url + path if path == "/mcp" else path  # The others lie under the API's.
    return [getattr(team, case.role).request(method, address, content=case.content).status_code]


def a_gigabyte(server, *, chunked):
    """The client keeps sending for as long as the server lets it."""
    header = "Transfer-Encoding: chunked" if chunked else f"Content-Length: {GIGABYTE}"
    piece = b"%x\r\n%s\r\n" % (MIB, b"x" * MIB) if chunked else b"x" * MIB
    connection = server.open("POST /api/v1/actions", header)
    with suppress(OSError):
        for each in repeat(piece, GIGABYTE // MIB):
            connection.sendall(each)
    return [status_on(connection)]


def a_crowd(server, size, request, *headers, body=b"a=" + b"x" * (BODY - 2), hang_up=False):
    """Every body lacks its last byte until all are in, so that all end at the same moment."""
    head = *headers, f"Content-Length: {len(body)}"
    connections = [server.open(request, *head) for _ in range(size)]
    for piece in (body[:-1], body[-1:]):
        for connection in connections:
            with suppress(OSError):
                connection.sendall(piece)
    if hang_up:
        for connection in connections:
            connection.close()
        return [status_on(server.open("GET /api/v1/me"))]
    return [status_on(connection) for connection in connections]


def trials(server, team, crowd):
    smtp = {"host": "127.0.0.1", "port": server.port, "security": "none"}  # Nothing is sent.
    mailbox = team.connect("email", {"from": "dana@acme.example", "smtp": smtp})["id"]
    described = {"base_url": team.url, "auth": {"type": "none"}}  # Nothing is called.
    listed = cases(mailbox, team.connect("openapi", described))
    for case in listed:
        yield case.name, case.status, partial(one_request, team, case)
    yield "a body of 1 GB, declared", 413, partial(a_gigabyte, server, chunked=False)
    yield "a body of 1 GB, chunked", 413, partial(a_gigabyte, server, chunked=True)
    many, proposing = partial(a_crowd, server, crowd), "POST /api/v1/actions"
    form = "Content-Type: application/x-www-form-urlencoded", f"Cookie: csrftoken={'a' * 32}"
    yield f"{crowd} bodies of 8 MiB, no token", 401, partial(many, proposing)
    yield f"{crowd} bodies of 8 MiB, hanging up", 401, partial(many, proposing, hang_up=True)
    small = partial(a_crowd, server, 4 * crowd, proposing, body=b"x" * 99_000)  # Not spooled.
    yield f"{4 * crowd} bodies of 99 kB, no token", 401, small
    yield f"{crowd} sign-in forms of 8 MiB", 403, partial(many, "POST /sign-in", *form)
    token = f"Authorization: Bearer {team.agent.token}"
    yield f"{crowd} long-polls with 8 MiB", 200, partial(many, "GET /api/v1/wakes?wait=3", token)
    numbers = next(case.content for case in listed if "499,000" in case.name)
    yield (
        "8 payloads of 499,000 fractions",
        413,
        partial(a_crowd, server, 8, proposing, token, body=numbers),
    )


def judge(server, name, wanted, trial):
    server.forget_peak()
    before, cpu, began = server.mebibytes("VmRSS"), server.cpu_seconds(), time.monotonic()
    statuses = Counter(trial())
    took, cpu = time.monotonic() - began, server.cpu_seconds() - cpu
    excused = {NO_ROOM} if "8 MiB" in name and statuses.total() > 1 else set()
    passed = set(statuses) - excused == {wanted} and cpu < MOST_SECONDS * statuses.total()
    answers = " ".join(map(str, statuses))
    print(
        f"{name:42}{answers:>8}{took:9.2f}{cpu:8.2f}{before:9}{server.mebibytes('VmHWM'):9}",
        "" if passed else f" FAILED: wanted {wanted}, quickly",
        flush=True,
    )
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cap", type=int, default=1024, help="the server's memory, in MiB")
    parser.add_argument("--crowd", type=int, default=200, help="connections at once")
    parser.add_argument("--only", default="", help="run the trials that have this in their name")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="sayso-limits-") as folder,
        closing(Stack(Path(folder))) as stack,
        closing(Team(stack)) as team,
    ):
        team.add_kind("tool")
        server = Server(stack, options.cap * MIB)
        print(f"{'':42}{'answer':>8}{'seconds':>9}{'CPU s':>8}{'MiB then':>9}{'peak MiB':>9}")
        chosen = (each for each in trials(server, team, options.crowd) if options.only in each[0])
        passed = [judge(server, *each) for each in chosen]
        team.agent.until(team.confirmed(), "executed")
        if "Traceback" in stack.logs:
            sys.exit(
                f"The server logged a crash:\n{stack.logs[stack.logs.index('Traceback') :][:3000]}"
            )
    print(f"{sum(passed)} of {len(passed)} passed, and the server still executes an action.")
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
