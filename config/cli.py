"""`sayso-server`, which is `manage.py` under another name."""

import atexit
import gc
import os
import sys
from importlib.metadata import version

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from config import optional_imports
from config.environment import isolate_demo

_INTERRUPTED = 130  # What a shell reports after Ctrl-C.

USAGE = """\
usage: sayso-server COMMAND [--help]
       sayso-server --version

  serve             Migrate, then serve and run Beat. Without REDIS_URL, also run the worker.
  worker            Execute confirmed actions (server mode).
  beat              Run Beat apart from `serve`: due work, expiry, ended leases (server mode).
  grant             Add a person or an agent to a tenant, and print a token.
  demo              Try Sayso with sample data and a sample agent.

  doctor            Check every part, and say how to mend each fault.
  verify-audit      Check that no event was changed or removed.
  backup, restore   Save the data folder to a file, or bring it back (embedded mode).
  after-restore     Mark open work as possibly done, after pg_restore (server mode).
  move-to-postgres  Copy everything from SQLite to PostgreSQL.
  rotate-key        Replace the server's key or a tenant's.
  upgrade           Show how to upgrade to a newer release, and with --yes, do it.

`sayso-server help` lists Django's own commands too.
"""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        sys.stdout.write(USAGE)
        return
    if sys.argv[1] in ("-V", "version") or "--version" in sys.argv[1:3]:  # Or Django gives its own.
        sys.stdout.write(f"sayso-server {version('sayso-server')}\n")
        return
    # At its default, the collector takes a fifth of start-up, walking modules that all stay.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # Or Python walks them several more times on its way out.
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    if sys.argv[1] == "demo":
        isolate_demo()
    try:
        # Django would hide a fault in the settings behind "Unknown command".
        import config.settings  # noqa: F401

        optional_imports.load_django_libraries()
        if sys.argv[1] in ("serve", "demo"):
            optional_imports.load_daphne()
        execute_from_command_line(["sayso-server", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        sys.exit(f"sayso-server: {error}")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
