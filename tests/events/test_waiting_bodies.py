"""Request bodies wait on disk, which a crowd of them must not fill."""

import socket
from contextlib import ExitStack

from tests.support.team import ok
from tests.support.waiting import eventually

EIGHT = b" " * 8 * 2**20
UNFINISHED = b"POST /api/v1/files HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000\r\n\r\n" + EIGHT


def test_large_bodies_are_refused_while_too_many_wait_and_small_ones_pass(team, stack):
    def upload():
        return team.agent.post("/files?name=a.txt", content=EIGHT).status_code

    def add_slow_client():
        client = socket.create_connection(("127.0.0.1", stack.port), 30)
        slow_clients.enter_context(client).sendall(UNFINISHED)

    def upload_after_one_more():
        """An upload can overtake a slow client's last bytes, and then that client is refused."""
        add_slow_client()
        return upload()

    with ExitStack() as slow_clients:
        for _ in range(31):
            add_slow_client()

        eventually(lambda: upload_after_one_more() == 503)
        ok(team.admin.command("discard", team.agent.propose()))

    eventually(lambda: upload() == 201)
