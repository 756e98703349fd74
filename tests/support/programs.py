"""Finding and running the programs that tests need."""

import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from ephemeral_port_reserve import reserve

from tests.support.waiting import eventually


def need(program, package, *, also_in=()):
    """The program's path. Without it a test skips, or fails under CI."""
    folders = [os.environ["PATH"], *map(str, also_in)]
    if found := shutil.which(program, path=os.pathsep.join(folders)):
        return found
    return _missing(f"{program} is missing: install the package {package}.")


def node_package(name, within="tests"):
    """The folder of a package that `package.json` lists in that folder of the checkout."""
    need("node", "nodejs")
    folder = Path(__file__).parents[2] / within / "node_modules" / name
    return folder if folder.is_dir() else _missing(f"Run `make {within}/node_modules` first.")


def _missing(message):
    return pytest.fail(message) if os.environ.get("CI") == "true" else pytest.skip(message)


def free_port():
    """For a minute the kernel gives it to no other test, so a slow server still finds it free."""
    return reserve()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """A program that can be stopped, killed and started again, with its output in a file."""

    def __init__(self, command, log: Path, *, ready, stop_signal=signal.SIGTERM, **options):
        self.command, self.log, self.options = [str(word) for word in command], log, options
        self._ready, self._stop_signal = ready, stop_signal
        self._child = None
        self._output_from = 0

    def start(self, *, wait=True):
        with self.log.open("ab") as log:
            self._output_from = log.tell()
            self._child = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
            )
        return self.wait_until_ready() if wait else self

    def wait_until_ready(self):
        def ready():
            assert self.running, f"{self.command} ended:\n{self.output}"
            return self._ready(self)

        eventually(ready, 120)
        return self

    @property
    def pid(self):
        return self._child.pid

    @property
    def running(self):
        return self._child is not None and self._child.poll() is None

    @property
    def output(self):
        """Since it was last started."""
        return self.log.read_bytes()[self._output_from :].decode(errors="replace")

    def signal(self, number):
        self._child.send_signal(number)

    def kill(self):
        if self.running:
            self._child.kill()
            self._child.wait()

    def stop(self):
        if self.running:
            self.signal(self._stop_signal)
            try:
                self._child.wait(15)
            except subprocess.TimeoutExpired:
                self.kill()
        return self._child and self._child.returncode
