"""What `upgrade` plans and refuses. tests/system/test_installs.py carries one out."""

import json
import shutil
import subprocess
import tarfile
import zipfile

import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from tests.backups.conftest import run
from tests.support.panels import words
from tests.support.programs import need

KNOWN = "| Keys are shorter. | Make new ones. |\n"
TABLE = "### Changes that may need a step\n\n| Change | Upgrade step |\n| --- | --- |\n"
CHANGELOG = f"""# Changelog

## 0.3.0

Reload any [open tabs](docs/review/reviewing.md).

{TABLE}| **API** | |
| `q` is exact. | Add a star. |
{KNOWN}
### New

- A feature that needs no step.

## 0.2.0

{TABLE}| An old change. | An old step. |
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def metadata(name, version, **more):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    files = {"METADATA": f"Name: {name}\nVersion: {version}\n", **more}
    return {f"{info}/{file}": text for file, text in files.items()}


@pytest.fixture
def release(tmp_path):
    project = '[project]\nname = "sayso-server"\nversion = "0.3.0"\n'
    return write(tmp_path / "new release", {"pyproject.toml": project, "CHANGELOG.md": CHANGELOG})


@pytest.fixture
def installed(tmp_path):
    """What an installer leaves of 0.2.0, of a plug-in from a folder, and of one from an index."""
    prefix, plug_in = (
        tmp_path / "venvs/sayso-server",
        {"entry_points.txt": "[sayso.plugins]\na = a"},
    )
    origin = {"url": write(tmp_path / "chat", {"pyproject.toml": ""}).as_uri(), "dir_info": {}}
    own = {
        "extra_metadata/CHANGELOG.md": f"## Unreleased\n\n{TABLE}{KNOWN}",
        "RECORD": "actions/migrations/0002_newer.py,,",
    }
    packages = (
        metadata("sayso-server", "0.2.0", **own)
        | {"actions/migrations/0002_newer.py": ""}
        | metadata("sayso-chat", "1.0", **plug_in, **{"direct_url.json": json.dumps(origin)})
        | metadata("sayso-crm", "2.1", **plug_in)
    )
    write(prefix / "lib/python3.11/site-packages", packages)
    write(prefix, {"bin/sayso-server": "#!/bin/sh\nexit 1\n"})
    (prefix / "bin/sayso-server").chmod(0o755)
    return prefix


def as_uv_tool(prefix):
    receipt = """[tool]
requirements = [{ name = "sayso-server" }, { name = "sayso-crm", specifier = ">=2" }]
entrypoints = [{ name = "sayso-server", install-path = "/home/ada/bin/sayso-server" }]
"""
    return write(prefix, {"uv-receipt.toml": receipt})


def plan(source, installed, *more):
    return run("upgrade", source, "--installation", installed / "bin/sayso-server", *more)


def test_the_plan_has_the_backup_the_command_and_only_the_new_steps(folder, release, installed):
    before = set(folder.iterdir())

    said = plan(release, as_uv_tool(installed))

    assert f"sayso-server backup {folder}/before-upgrade-" in said
    chat = f"'sayso-chat @ {(release.parent / 'chat').as_uri()}'"
    assert f"sayso-server '{release}' --with {chat} --with 'sayso-crm>=2'\n" in said
    steps = "  - Reload any open tabs.\n  - `q` is exact.\n    → Add a star.\n"
    assert f"upgrade steps:\n\n{steps}\nIt runs" in said
    assert said.endswith("Nothing was changed. To upgrade, stop Sayso and add --yes.\n")
    assert set(folder.iterdir()) == before


def test_each_installer_gets_its_own_command(folder, release, installed):
    assert "uv pip install --python" in plan(release, installed)
    write(installed / "lib/python3.11/site-packages", metadata("pip", "25.0"))
    assert f"bin/python -m pip install '{release}'\n" in plan(release, installed)
    write(installed, {"pipx_metadata.json": '{"main_package": {"suffix": ""}}'})
    assert f"pipx install --force '{release}'\n" in plan(release, installed)
    write(installed, {"in-image": ""})
    with pytest.raises(CommandError, match="docker compose build"):
        plan(release, installed)


def test_a_wheel_an_archive_and_a_git_address_are_read_as_a_folder_is(folder, release, installed):
    wheel, archive = release.with_name("new.whl"), release.with_name("new.tar.gz")
    with zipfile.ZipFile(wheel, "w") as file:
        files = metadata("sayso-server", "0.3.0", **{"extra_metadata/CHANGELOG.md": CHANGELOG})
        for name, text in files.items():
            file.writestr(name, text)
    with tarfile.open(archive, "w:gz") as file:
        file.add(release, "sayso_server-0.3.0")
    git = [need("git", "git"), "-C", release, "-c", "user.name=Ada", "-c", "user.email=a@a.example"]
    for command in (["init", "-b", "stable"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "3"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    address = f"git+{release.as_uri()}"

    for given, read in (
        (wheel, wheel),
        (archive, archive),
        (f"{address}@stable", f"{address}@{commit}"),
    ):
        said = plan(given, installed)
        assert f"Upgrade to: 0.3.0, from {read}\n" in said
        assert "Add a star." in said


def test_what_is_no_newer_release_is_refused(folder, release, installed, tmp_path):
    write(tmp_path, {"cut.whl": "PK", "sdk/pyproject.toml": '[project]\nname = "sayso"'})
    for source, cause in [
        (tmp_path / "nowhere", "There is no release at"),
        (tmp_path / "cut.whl", "is not a release of sayso-server"),
        (tmp_path / "sdk", "is not a release of sayso-server"),
        (f"git+{tmp_path.as_uri()}/nowhere", "git could not fetch it"),
    ]:
        with pytest.raises(CommandError, match=cause):
            plan(source, installed)
    for version in ("0.1.0", "0.2.0"):  # The second lacks a migration that is installed.
        write(release, {"pyproject.toml": f'[project]\nname="sayso-server"\nversion="{version}"'})
        with pytest.raises(CommandError, match="older than the installed"):
            plan(release, installed)


def test_a_git_address_needs_git(folder, release, installed, monkeypatch):
    monkeypatch.setenv("PATH", str(release))

    with pytest.raises(CommandError, match="git is not on the PATH"):
        plan(f"git+{release.as_uri()}", installed)


def test_nothing_is_installed_without_a_backup_or_without_a_plug_in(folder, release, installed):
    write(installed / "lib/python3.11/site-packages", metadata("pip", "25.0"))
    (installed / "bin/python").symlink_to(installed / "bin/sayso-server")
    with pytest.raises(CommandError, match="The backup failed, so nothing was changed"):
        plan(release, installed, "--yes")

    shutil.rmtree(release.parent / "chat")
    (folder / "sayso.sqlite3").unlink()
    with pytest.raises(CommandError, match=r"to keep sayso-chat, and it is gone.+no database at"):
        plan(release, as_uv_tool(installed), "--yes")


def test_ctrl_c_says_what_state_it_leaves(folder, release, installed, monkeypatch):
    def interrupt_the_migration(words, **_):
        if "after-upgrade" in words:
            raise KeyboardInterrupt
        return subprocess.CompletedProcess(words, 0)

    write(installed / "lib/python3.11/site-packages", metadata("pip", "25.0"))
    (installed / "bin/python").symlink_to(installed / "bin/sayso-server")
    monkeypatch.setattr(subprocess, "run", interrupt_the_migration)

    with pytest.raises(CommandError, match=r"Interrupted.+--from=0\.2\.0.+restore .+\.zip"):
        plan(release, installed, "--yes")


def test_an_upgrade_is_in_the_audit_log(local):
    run("after-upgrade", "--from", "0.0.9")

    assert "was upgraded from 0.0.9 to" in words(local.admin.browser().get("/settings/audit"))


def test_data_from_a_newer_release_is_refused(folder):
    MigrationRecorder(connection).record_applied("a_new_app", "0001_initial")

    with pytest.raises(CommandError, match=r"from a newer Sayso: .+ a_new_app\.0001_initial"):
        run("grant", "acme", "bot", "--role", "agent")
