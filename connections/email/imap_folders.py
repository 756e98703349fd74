"""Reading a mailbox's folders over IMAP."""

import imaplib
import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property
from operator import attrgetter
from typing import Any

from django.utils import timezone
from imapclient import IMAPClient  # type: ignore[import-untyped]

from connections.email.folders import MOST_BYTES, MOST_IN_A_THREAD, Folders, Message, Scan
from wire.jsontext import Json
from wire.times import format_time

_BATCH = 100
_BY_TIME = attrgetter("at")
_SEARCH_SPAN = 50_000  # imaplib refuses an answer with some 100,000 UIDs in its one line.
_MOST_UNREADABLE = 20  # Per folder. Each is retried on every read.
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,500}>")
_SKIPPED_FLAGS = {"\\noselect", "\\nonexistent", "\\drafts", "\\scheduled"}
_DRAFT_MARKS = {"\\draft", "\\drafts", "$draft"}
# Not every server flags its own folders. One further down, such as Quotes/Sent, is the user's.
_AT_THE_TOP = r"^(inbox[./]|\[[^\]]+\]/)?"
_UNSENT_FOLDER = re.compile(
    rf"{_AT_THE_TOP}(drafts?|entwürfe|brouillons|borradores|bozze|rascunhos|concepten|utkast"
    r"|kladder|luonnokset|kopie robocze|wersje robocze|koncepty|черновики|下書き|草稿箱?"
    r"|임시 ?보관함"
    r"|outbox|postausgang|boîte d['’]envoi|bandeja de salida|unsent messages|templates)$",
    re.IGNORECASE,
)
_SENT_FOLDER = re.compile(rf"{_AT_THE_TOP}sent( items| mail| messages)?$", re.IGNORECASE)
_THROTTLED = re.compile(r"\[(THROTTLED|LIMIT|INUSE)\]|bandwidth limits|is throttled", re.I)
_NO_ACCESS = re.compile(r"\[(NOPERM|NONEXISTENT)\]", re.IGNORECASE)


class ImapFolders(Folders):
    """A scan has a cursor for each folder, which advances after each batch.

    It holds the folder's UIDVALIDITY, its last UID and, optionally, the UIDs that the server failed
    to return, each with the time of its first failure.
    """

    def __init__(self, client: IMAPClient) -> None:
        self.client = client
        client.normalise_times = False
        # Gmail marks drafts and sent mail in All Mail by a label alone.
        self._is_gmail = client.has_capability("X-GM-EXT-1")
        labels = ["X-GM-LABELS"] if self._is_gmail else []
        self._wanted = ["FLAGS", *labels, "INTERNALDATE", "BODY.PEEK[HEADER]"]
        self._selected = ""

    def new_mail(self, scan: Scan) -> Iterator[Message]:
        for gone in scan.cursors.keys() - self._folders.keys():
            del scan.cursors[gone]
        for name in self._folders:
            if not scan.was_cut_short:
                yield from self._new_in(name, scan)

    def thread(self, message_id: str) -> list[Message]:
        named = self._matching([["HEADER", "Message-ID", message_id]])
        asked = next((each for each in named if message_id in _ids(each, "Message-ID")), None)
        if asked is None:
            return []
        by_id = {"".join(_ids(each, "Message-ID")) or each: each for each in self._related(asked)}
        by_id.pop(message_id, None)
        others = sorted(by_id.values(), key=_BY_TIME)[1 - MOST_IN_A_THREAD :]
        return sorted([asked, *others], key=_BY_TIME)

    def latest_with(self, address: str) -> Message | None:
        # A server matches any part of a field, so al@acme.com also finds val@acme.com.
        found = self._matching([[field, address] for field in ("FROM", "TO", "CC")])
        exact = [each for each in found if each.names(address)]
        return max(reversed(exact), key=_BY_TIME, default=None)

    def whole(self, message: Message) -> bytes:
        uid = int(message.key)
        if message.folder != self._selected:
            self._select(message.folder)
        try:
            found = self.client.fetch([uid], [f"BODY.PEEK[]<0.{MOST_BYTES}>"])
        except imaplib.IMAP4.error as error:
            _raise_if_about_the_session(error)
            self._headers([uid])  # This fails too if it is the server that is at fault.
            return message.headers
        return _section(found.get(uid, {})) or message.headers

    @cached_property
    def _folders(self) -> dict[str, bool]:
        """Whether each holds sent mail. INBOX is first, so mail moved meanwhile is still found."""
        return {"INBOX": False} | {
            name: "\\sent" in _marks(flags) or bool(_SENT_FOLDER.search(name))
            for flags, _, name in self.client.list_folders()
            if _SKIPPED_FLAGS.isdisjoint(_marks(flags))
            and not _UNSENT_FOLDER.search(name)
            and name.upper() != "INBOX"
        }

    def _select(self, name: str, *, opened_before: bool = True) -> dict[bytes, Any]:
        """Empty for a folder, such as a colleague's, that is listed but cannot be opened."""
        self._selected = name
        try:
            return dict(self.client.select_folder(name, readonly=True))
        except imaplib.IMAP4.error as error:
            _raise_if_about_the_session(error)
            if name == "INBOX" or (opened_before and not _NO_ACCESS.search(str(error))):
                raise imaplib.IMAP4.error(f"the folder {name}, {error}") from None
            return {}

    def _related(self, message: Message) -> Iterator[Message]:
        """Its ancestors, and whatever refers to it or to them."""
        if self._is_gmail:  # It keeps threads itself.
            self._select(message.folder)
            # The answer can also report other mail whose flags changed, or lack one that moved.
            fetched = self.client.fetch([message.key], ["X-GM-THRID"]).get(message.key, {})
            if thread_id := fetched.get(b"X-GM-THRID"):
                return self._matching([["X-GM-THRID", thread_id]])
        line = list(dict.fromkeys(_ids(message, "References", "In-Reply-To", "Message-ID")))
        del line[1:-MOST_IN_A_THREAD]
        keys = [["HEADER", field, each] for each in line for field in ("Message-ID", "In-Reply-To")]
        keys += [["HEADER", "References", each] for each in {line[0], line[-1]}]
        return self._matching(keys)

    def _matching(self, keys: list[list[Json]]) -> Iterator[Message]:
        """From each folder, the latest mail that any of these search keys finds."""
        criteria = ["OR"] * (len(keys) - 1) + [word for key in keys for word in key]
        for name in self._folders if keys else ():
            if self._select(name, opened_before=False).get(b"EXISTS") and (
                uids := sorted(self.client.search(criteria))
            ):
                yield from self._batch(uids[-_BATCH:], {})

    def _new_in(self, name: str, scan: Scan) -> Iterator[Message]:
        if not (folder := self._select(name, opened_before=name in scan.cursors)):
            return
        validity, next_uid = folder[b"UIDVALIDITY"], folder.get(b"UIDNEXT")
        known, last, *rest = scan.cursors.get(name, (validity, 0))
        if known != validity:  # The old UIDs mean nothing.
            last, rest = 0, []
        unreadable: dict[str, str] = dict(*rest)
        for uid in list(unreadable):
            yield from self._one(int(uid), unreadable)
        uids = self._uids_after(last, next_uid, folder[b"EXISTS"], scan.since)
        for start in range(0, len(uids), _BATCH):
            if start and scan.must_stop():
                return
            batch = uids[start : start + _BATCH]
            yield from self._batch(batch, unreadable)
            scan.cursors[name] = _cursor(validity, batch[-1], unreadable)
        last = max(last, (next_uid or 1) - 1, *uids[-1:])
        scan.cursors[name] = _cursor(validity, last, unreadable)

    def _batch(self, uids: list[int], unreadable: dict[str, str]) -> list[Message]:
        """One damaged mail fails the whole command, so then each is asked for by itself."""
        try:
            return self._headers(uids)
        except imaplib.IMAP4.error as error:
            _raise_if_about_the_session(error)
            messages = [message for uid in uids for message in self._one(uid, unreadable)]
            if len(uids) > _MOST_UNREADABLE and not messages:
                raise  # It is the server that is at fault.
            return messages

    def _one(self, uid: int, unreadable: dict[str, str]) -> list[Message]:
        try:
            messages = self._headers([uid])
        except imaplib.IMAP4.error as error:
            _raise_if_about_the_session(error)
            if "[UNAVAILABLE]" in str(error):  # Yahoo says this of one damaged mail too.
                self.client.fetch([uid], ["FLAGS"])  # This fails if the server is at fault.
            unreadable.setdefault(str(uid), format_time(timezone.now()))
            return []
        unreadable.pop(str(uid), None)
        return messages

    def _uids_after(self, last: int, next_uid: int | None, count: int, since: date) -> list[int]:
        if not count or (next_uid and next_uid <= last + 1):
            return []
        spans = [f"{last + 1}:*"]
        if next_uid and count > _SEARCH_SPAN:
            starts = range(last + 1, next_uid, _SEARCH_SPAN)
            spans = [f"{start}:{start + _SEARCH_SPAN - 1}" for start in starts]
        found = (self.client.search(["UID", span, "SINCE", since]) for span in spans)
        # `n:*` always includes the newest message, even one below n.
        return sorted(uid for uids in found for uid in uids if uid > last)

    def _headers(self, uids: list[int]) -> list[Message]:
        found, now, messages = self.client.fetch(uids, self._wanted), timezone.now(), []
        for uid in filter(found.__contains__, uids):
            fetched = found[uid]
            marks = _marks([*fetched.get(b"FLAGS", ()), *(fetched.get(b"X-GM-LABELS") or ())])
            if _DRAFT_MARKS.isdisjoint(marks):
                at = min(fetched.get(b"INTERNALDATE") or now, now)
                in_sent = self._folders[self._selected] or "\\sent" in marks
                messages.append(Message(uid, at, _section(fetched), in_sent, self._selected))
        return messages


def _raise_if_about_the_session(error: Exception) -> None:
    if isinstance(error, imaplib.IMAP4.abort) or _THROTTLED.search(str(error)):
        raise error


def _ids(message: Message, *names: str) -> list[str]:
    return _MESSAGE_ID.findall(" ".join(message.fields(*names)))


def _cursor(validity: int, last: int, unreadable: dict[str, str]) -> list[Json]:
    latest = dict(list(unreadable.items())[-_MOST_UNREADABLE:])
    return [validity, last, latest] if latest else [validity, last]


def _marks(flags: Iterable[object]) -> set[str]:
    """imapclient gives a label such as 2027 as a number."""
    return {each.decode(errors="replace").lower() for each in flags if isinstance(each, bytes)}


def _section(fetched: dict[bytes, bytes | None]) -> bytes:
    return next((data or b"" for key, data in fetched.items() if key.startswith(b"BODY[")), b"")
