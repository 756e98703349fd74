"""Calls to git, on a bare clone.

Nothing is ever checked out, so no name or link in the repository reaches this computer's files.
"""

import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sayso.errors import Misconfigured, Unreachable
from sayso.git.address import Address, without_credentials

FOLDER = "mailbox/"

_SECONDS = 300
_LARGEST_OUTPUT = 64 * 2**20  # A small repository can be made to list endless paths.
_BLOBS_AT_ONCE = 50
_FETCHED, _OUTGOING = "refs/sayso/fetched", "refs/sayso/outgoing"
# Set when a git hook runs the command, and about that other repository.
_NOT_INHERITED = {"GIT_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH"}
_WITH_PASSWORD = re.compile(r"(https?://)([^/:]*):([^/]*)@([^/]*)(.*)")
_HELPER = r"""!f() { printf 'username=%s\npassword=%s\n' "$SAYSO_USER" "$SAYSO_PASSWORD"; }; f"""
_NO_ACCESS = re.compile(
    r"Authentication failed|could not read (Username|Password)|Permission denied \(|"
    r"Host key verification failed|[Rr]epository (\S+ )?not found|not appear to be a git repository"
)


class GitFailed(Unreachable):
    """Git's own words say why."""


class Change(NamedTuple):
    commit: str
    path: str  # Inside `FOLDER`.
    blob: str  # Empty if the file was removed.
    is_file: bool  # And not a link or a submodule.


class Repository:
    def __init__(self, folder: Path, address: Address) -> None:
        self._folder, self.address = folder, address
        self._remote, self._options, self._login = address.remote, [], {}
        # In an address, git would show a password in the list of processes, and would give it to
        # the user's credential helper to keep. The empty value turns that helper off.
        if found := _WITH_PASSWORD.fullmatch(address.remote):
            scheme, user, password, host, path = found.groups()
            setting = f"credential.{scheme}{host}.helper="
            self._remote = f"{scheme}{host}{path}"
            self._options = ["-c", setting, "-c", setting + _HELPER]
            self._login = {"SAYSO_USER": unquote(user), "SAYSO_PASSWORD": unquote(password)}

    @cached_property
    def branch(self) -> str:
        """A full ref. With none in the address, the repository's default."""
        return self._git("symbolic-ref", "HEAD").decode().strip()

    def fetch(self) -> str:
        """The branch's commit, or nothing if there is no such branch yet."""
        if not self._folder.exists():
            self._create()
        try:
            self._git("fetch", "--no-tags", "--", self._remote, f"+{self.branch}:{_FETCHED}")
        except GitFailed as error:
            if "couldn't find remote ref" not in str(error):
                raise
            return self.fetch() if self._follow_default() else ""
        return self._git("rev-parse", _FETCHED).decode().strip()

    def descends(self, commit: str, ancestor: str) -> bool:
        try:
            self._git("merge-base", "--is-ancestor", ancestor, commit)
        except GitFailed:
            return False
        return True

    def changes(self, old: str, new: str) -> Iterator[Change]:
        """Parents first, and on both sides of a merge, so that a merge can hide nothing."""
        commits = self._git(
            "rev-list", "--reverse", "--topo-order", f"{old}..{new}" if old else new
        )
        words = ["diff-tree", "--stdin", "-r", "-m", "-z", "--root", "--no-renames", "--", FOLDER]
        listed = self._git(*words, stdin=commits).decode(errors="backslashreplace")
        commit, fields = "", iter(listed.split("\0"))
        for field in fields:
            if not field.startswith(":"):
                commit = field
                continue
            _, mode, _, blob, status = field.split()
            path = next(fields).removeprefix(FOLDER)
            yield Change(commit, path, "" if status == "D" else blob, mode.startswith("100"))

    def contents(self, blobs: Sequence[str], largest: int) -> Iterator[bytes | None]:
        """In order. One that is too large is never read, and gives None."""
        for start in range(0, len(blobs), _BLOBS_AT_ONCE):
            some = blobs[start : start + _BLOBS_AT_ONCE]
            listed = self._git("cat-file", "--batch-check=%(objectsize)", stdin=_lines(some))
            sizes = [int(each) for each in listed.splitlines()]
            small = [blob for blob, size in zip(some, sizes, strict=True) if size <= largest]
            # With an empty format, each is a line end, its content, and another line end.
            output, at = self._git("cat-file", "--batch=", stdin=_lines(small)), 0
            for size in sizes:
                yield output[at + 1 : at + 1 + size] if size <= largest else None
                at += size + 2 if size <= largest else 0

    def commit(
        self, parent: str, author: str, summary: str, files: Mapping[str, bytes | None]
    ) -> str:
        """A file whose content is None is removed."""

        def data(content: bytes) -> bytes:
            return b"data %d\n%s\n" % (len(content), content)

        who = f"{author} <{author}@sayso.invalid> {time.time():.0f} +0000"
        stream = [
            f"commit {_OUTGOING}\nmark :1\ncommitter {who}\n".encode(),
            data(summary.encode()),
        ]
        if parent:
            stream.append(f"from {parent}\n".encode())
        for path, content in files.items():
            if content is None:
                stream.append(f"D {FOLDER}{path}\n".encode())
            else:
                stream.append(f"M 100644 inline {FOLDER}{path}\n".encode() + data(content))
        stream.append(b"\nget-mark :1\n")
        made = self._git("fast-import", "--quiet", "--force", stdin=b"".join(stream))
        return made.decode().strip()

    def push(self, commit: str, *options: str) -> None:
        """Of two pushes on the same parent, one fails."""
        self._git("push", "--quiet", *options, "--", self._remote, f"{commit}:{self.branch}")

    def _follow_default(self) -> bool:
        """Change to the branch that another member has started, if there is one.

        Over SSH, an empty repository may not name its default branch, and a clone then takes
        `main`. So two members can expect different branches, and would each start a mailbox.
        """
        if self.address.branch:
            return False
        listed = self._git("ls-remote", "--symref", "--", self._remote, "HEAD", "refs/heads/main")
        found = re.search(r"refs/heads/\S+", listed.decode(errors="replace"))
        if not found or found[0] == self.branch:
            return False
        self._git("symbolic-ref", "HEAD", found[0])
        self.branch = found[0]
        return True

    def _create(self) -> None:
        """Beside its place, so that an interrupted clone leaves nothing half made."""
        with tempfile.TemporaryDirectory(dir=self._folder.parent) as temporary:
            new = Path(temporary, "clone")
            if self.address.branch:
                self._run("init", "--bare", f"--initial-branch={self.address.branch}", str(new))
            else:
                clone = ["clone", "--bare", "--single-branch", "--no-local", "--origin=origin"]
                self._run("-c", "init.defaultBranch=main", *clone, "--", self._remote, str(new))
                # The user name in the address may be a token, so the address is never stored.
                self._run("--git-dir", str(new), "config", "--remove-section", "remote.origin")
            new.rename(self._folder)

    def _git(self, *words: str, stdin: bytes = b"") -> bytes:
        return self._run("--git-dir", str(self._folder), *words, stdin=stdin)

    def _run(self, *words: str, stdin: bytes = b"") -> bytes:
        env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        env |= {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", **self._login}
        command = ["git", *self._options, *words]
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            Path(folder, "errors").open("wb") as errors,
            # Opened twice, since git's children can outlive it and move the writer's position.
            Path(folder, "errors").open("rb") as written,
        ):
            given.write(stdin)
            given.seek(0)
            try:
                git = subprocess.Popen(  # noqa: S603
                    command, stdin=given, stdout=subprocess.PIPE, stderr=errors, env=env
                )
            except FileNotFoundError:
                raise Misconfigured("A mailbox in a repository needs git. Install it.") from None
            output = _output_of(git)
            if len(output) > _LARGEST_OUTPUT:
                raise Misconfigured(f"The history of {self.address} is too large to read.")
            if git.returncode:
                said = without_credentials(
                    " ".join(written.read(2000).decode(errors="replace").split())
                )
                cause = said.rstrip(".") or f"git was stopped, or took over {_SECONDS} s"
                # A wait outlasts an outage, but must not go on trying a wrong password.
                failure = Misconfigured if _NO_ACCESS.search(cause) else GitFailed
                raise failure(f"Cannot use {self.address}: {cause}.")
        return output


def _output_of(process: subprocess.Popen[bytes]) -> bytes:
    """`communicate` has a limit on time, but none on size."""
    assert process.stdout
    timer = threading.Timer(_SECONDS, process.terminate)
    timer.start()
    try:
        with process:
            return process.stdout.read(_LARGEST_OUTPUT + 1)
    finally:
        timer.cancel()


def _lines(texts: Sequence[str]) -> bytes:
    return "".join(f"{each}\n" for each in texts).encode()
