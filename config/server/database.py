"""Getting the database ready, when several processes may start at once."""

import gc
import logging
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from weakref import WeakSet

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from config.server import schema
from events.locks import WAIT_SECONDS
from monitoring import newer_data
from monitoring.lock_holders import APPLICATION
from tenants.models import Tenant

logger = logging.getLogger(__name__)

_ADVISORY_LOCK = 0x5A450
_IDLE_SECONDS = 30  # Far longer than Sayso computes between two statements of a transaction.

_limited: WeakSet[Any] = WeakSet()


def prepare() -> None:
    """Migrate if need be, and make sure that the secret key is the one the data was sealed with."""
    try:
        with _migration_lock():
            if set(MigrationRecorder(connection).applied_migrations()) != set(_migration_files()):
                _migrate()
                gc.collect()  # Frees the migrations' models, for later imports to reuse.
    except OperationalError as error:
        raise CommandError(f"Cannot open the database. Check DATABASE_URL. ({error})") from None
    if tenant := Tenant.objects.first():
        assert tenant.key
    connection.close()


def refuse_newer_data(loader: MigrationLoader) -> None:
    """This release could misread it, for instance by ignoring part of a rule."""
    if unknown := newer_data.unknown_migration(loader):
        raise CommandError(
            f"This data is from a newer Sayso: it has the migration {unknown}, which this release "
            f"lacks. Nothing was changed. {newer_data.ADVICE}"
        )


def limit_waits() -> None:
    """From now on no statement waits long for a lock, and a frozen process loses its locks.

    For the processes that serve, once they have migrated. A migration or a backup may take long.
    """
    if connection.vendor == "postgresql":
        connection_created.connect(_set_time_outs)


def _set_time_outs(connection: Any, **_: object) -> None:
    """With SET, since PgBouncer refuses these as options. The signal comes at each checkout."""
    if (session := connection.connection) not in _limited:
        with connection.wrap_database_errors:
            session.execute(
                f"SET lock_timeout = '{WAIT_SECONDS}s';"
                f"SET idle_in_transaction_session_timeout = '{_IDLE_SECONDS}s';"
                f"SET application_name = '{APPLICATION}'"
            )
        _limited.add(session)


def _migration_files() -> Iterator[tuple[str, str]]:
    """By name alone, since loading them takes a tenth of a start, and they stay in memory."""
    for app in apps.get_app_configs():
        if spec := find_spec(f"{app.name}.migrations"):
            for module in pkgutil.iter_modules(spec.submodule_search_locations or []):
                if not module.name.startswith("_"):
                    yield app.label, module.name


def _migrate() -> None:
    executor = MigrationExecutor(connection)
    refuse_newer_data(executor.loader)
    if not executor.loader.applied_migrations:
        schema.create(executor)
    elif executor.migration_plan(executor.loader.graph.leaf_nodes()):
        logger.warning("Migrating the data. With many actions, this can take minutes.")
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.SAYSO_DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
