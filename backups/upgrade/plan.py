"""An upgrade's three steps: back up, install, and migrate."""

import os
import textwrap
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import OperationalError, connection

from backups import database_lock, databases, disk
from backups.upgrade.changelog import upgrade_steps
from backups.upgrade.commands import Command, without_passwords
from backups.upgrade.installation import Installation
from backups.upgrade.source import Source

_WIDTH = 96


class Plan:
    def __init__(self, installed: Installation, source: Source, *, backs_up: bool) -> None:
        # Between releases the version stays the same, and only the migrations tell.
        lacks_migrations = not installed.migrations <= source.migrations
        if source.version < installed.version or (
            source.version == installed.version and lacks_migrations
        ):
            raise CommandError(
                f"That is older than the installed {installed.version}, and would refuse its data. "
                "To go back, install it by hand and restore a backup from that time."
            )
        self.installed, self.source = installed, source
        folder, name = settings.SAYSO_DATA_DIR, Path(connection.settings_dict["NAME"])
        is_sqlite = connection.vendor == "sqlite"
        self.has_data = not is_sqlite or name.is_file()
        self.backup = folder / f"before-upgrade-{disk.stamp()}.{'zip' if is_sqlite else 'dump'}"
        # By the installed release, which must be able to restore it.
        own_backup = Command([installed.server, "backup", self.backup], writes_in=folder)
        self.backing_up = (own_backup if is_sqlite else _pg_dump(self.backup)) if backs_up else None
        self.installing = installed.commands_to_install(source)
        finish: list[str | Path] = [
            installed.server,
            "after-upgrade",
            f"--from={installed.version}",
        ]
        self.migrating = Command(finish, writes_in=folder)

    def describe(self) -> Iterator[str]:
        installed, source = self.installed, self.source
        yield f"Installed:  {installed.version}, with {installed.installer}, in {installed.prefix}"
        yield f"Plug-ins:   {', '.join(installed.plug_ins) or 'none'}"
        yield f"Data:       {connection.display_name}, {connection.settings_dict['NAME']}"
        yield f"Upgrade to: {source.version}, from {without_passwords(source.requirement)}"
        steps = upgrade_steps(source.changelog, installed.version, installed.changelog)
        if steps:
            yield "\nThe changelog’s upgrade steps:\n"
        elif source.changelog:
            yield "\nThe changelog has no upgrade steps that are new to this installation."
        else:
            yield "\nThat release has no changelog, so its upgrade steps are not known."
        for change, *to_do in steps:
            yield _wrapped(change, "  - ")
            yield from (_wrapped(each, "    → ") for each in to_do)
        yield "\nIt runs, in order:\n"
        yield f"  1. Back up\n     {self.backing_up or 'Skipped, by --no-backup.'}"
        yield "  2. Install, and keep the plug-ins"
        yield from (f"     {each}" for each in self.installing)
        yield f"  3. Migrate, and add the upgrade to each audit log\n     {self.migrating}"

    def obstacles(self) -> list[str]:
        found = self.installed.obstacles()
        if self.backing_up and not self.has_data:
            found.append(
                f"There is no database at {connection.settings_dict['NAME']}. Set SAYSO_DATA_DIR "
                "or DATABASE_URL as the server has them, or add --no-backup if it has no data yet."
            )
        programs = [each for each in (self.backing_up, self.installing[0]) if each]
        found += [
            f"{each.words[0]} is not on the PATH." for each in programs if not each.is_available
        ]
        if not os.access(self.installed.prefix, os.W_OK):
            found.append(f"You may not write in {self.installed.prefix}. Run this as its owner.")
        return found

    def carry_out(self, say: Callable[[str], None]) -> None:
        """From the install on, this process must import nothing, since its files are replaced."""
        if obstacles := self.obstacles():
            raise CommandError(" ".join(["Nothing was changed.", *obstacles]))
        if self.has_data:
            _require_stopped()
        if self.backing_up:
            _run(self.backing_up, say, "The backup failed, so nothing was changed.")
        is_locked = self.has_data and connection.vendor == "sqlite"
        with database_lock.alone("upgrade") if is_locked else nullcontext():
            for command in self.installing:
                _run(command, say, "The install failed. The data is as it was.")
        if self.has_data:
            way_back = f" To go back instead, install {self.installed.version}, and restore "
            way_back = f"{way_back}{self.backup}." if self.backing_up else ""
            failure = "The new release is installed, but its migration did not end. To finish, run "
            _run(self.migrating, say, f"{failure}`{self.migrating}`.{way_back}")


def _require_stopped() -> None:
    try:
        # With no pool, whose spare connections would look like a running Sayso's.
        with databases.switched_to(connection.settings_dict), database_lock.alone("upgrade"):
            return
    except OperationalError as error:
        raise CommandError(f"Cannot open the database. Check DATABASE_URL. ({error})") from None


def _run(command: Command, say: Callable[[str], None], failure: str) -> None:
    say(f"\n$ {command}")
    try:
        if not command.succeeds():
            raise CommandError(failure)
    except KeyboardInterrupt:
        raise CommandError(f"Interrupted. {failure}") from None


def _pg_dump(file: Path) -> Command:
    """The password goes in the environment, which other users cannot list."""
    from psycopg.conninfo import make_conninfo

    config = connection.settings_dict
    parts = {"dbname": "NAME", "user": "USER", "host": "HOST", "port": "PORT"}
    named = {part: config[key] for part, key in parts.items() if config[key]}
    named |= {name: value for name, value in config["OPTIONS"].items() if name != "pool"}
    password = named.pop("password", config["PASSWORD"])
    return Command(
        ["pg_dump", "--format=custom", "--file", file, "--dbname", make_conninfo(**named)],
        secret_env={"PGPASSWORD": password} if password else {},
        writes_in=file.parent,
    )


def _wrapped(text: str, bullet: str) -> str:
    indents = {"initial_indent": bullet, "subsequent_indent": " " * len(bullet)}
    return textwrap.fill(text, _WIDTH, break_on_hyphens=False, **indents)  # type: ignore[arg-type]
