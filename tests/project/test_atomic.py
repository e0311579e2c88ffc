import os
import stat
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest

from desktopml.engine.progress import Cancelled
from desktopml.export.spreadsheets import save_sheets
from desktopml.project import archive
from desktopml.project.atomic import replacing
from desktopml.project.file import load, save
from desktopml.project.model import Project
from desktopml.text import UserError
from desktopml.views.blocks import Sheet
from tests.studies import simulated, table_of

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and permissions")
STALLED_SAVE = """
import sys, time
from dataclasses import replace
from pathlib import Path
from desktopml.project.file import load, save

def stall(done, total):
    if done > total / 2:
        print("half way", flush=True)
        time.sleep(60)

path = Path(sys.argv[1])
save(path, replace(load(path).project, notes="new"), tick=stall)
"""


@pytest.fixture
def project():
    table = table_of(*simulated((100, 100), 2000))
    return Project("simulated", table, table, notes="old")


@pytest.fixture
def path(tmp_path, project):
    save(tmp_path / "work.dml", project)
    return tmp_path / "work.dml"


@contextmanager
def room_for(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_kill_during_a_save_leaves_the_previous_file(path, project):
    before = path.read_bytes()
    with subprocess.Popen([sys.executable, "-c", STALLED_SAVE, path], stdout=subprocess.PIPE, text=True) as child:
        said = child.stdout.readline()
        child.kill()
    assert said == "half way\n"
    assert path.read_bytes() == before
    (draft,) = path.parent.glob(".*.draft")
    assert draft.stat().st_size > len(before) / 2
    os.utime(draft, (0, 0))
    save(path, replace(project, notes="again"))
    assert load(path).project.notes == "again"
    assert list(path.parent.iterdir()) == [path]


@posix
@pytest.mark.parametrize("share", [0.0, 0.5, 0.99999])
def test_a_full_disk_leaves_the_previous_file(path, project, share):
    before = path.read_bytes()
    with pytest.raises(UserError, match="disk is full"), room_for(int(share * len(before))):
        save(path, replace(project, notes="newer"))
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@posix
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_full_disk_leaves_no_half_spreadsheet(tmp_path, name):
    with pytest.raises(UserError, match="disk is full"), room_for(1000):
        save_sheets(tmp_path / name, [Sheet("", ["x"], [[row / 7] for row in range(5000)], 5000)])
    assert not list(tmp_path.iterdir())


def test_a_cancelled_or_oversized_save_leaves_the_previous_file(path, project, monkeypatch):
    def cancel(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        save(path, replace(project, notes="new"), tick=cancel)
    with monkeypatch.context() as patch:
        patch.setattr(archive, "MOST_BYTES", 10**6)
        with pytest.raises(UserError, match="larger"):
            save(path, replace(project, notes="new"))
    assert load(path).project.notes == "old"
    assert list(path.parent.iterdir()) == [path]


@posix
def test_permissions_and_links_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    with replacing(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (True, b"new", 0o640)


def test_a_missing_folder_or_a_folder_in_the_way_is_named(tmp_path, project):
    with pytest.raises(UserError, match="folder does not exist"):
        save(tmp_path / "gone" / "a.dml", project)
    with pytest.raises(UserError, match="protected"):
        save(tmp_path, project)
