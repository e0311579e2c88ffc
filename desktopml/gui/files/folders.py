"""Folders that only this user can read. Lab machines are shared, and tables may be clinical."""

import os
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QStandardPaths

OWNER_ONLY = 0o700


def existing_folders() -> list[Path]:
    return [folder for folder in _candidates() if _is_private(folder)]


def writable_folder() -> Path:
    """In the user's home or, where that cannot be written, among the temporary files."""
    for folder in _candidates():
        with suppress(OSError):
            folder.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
            if _is_private(folder):
                tempfile.TemporaryFile(dir=folder).close()
                return folder
    raise PermissionError


def _candidates() -> list[Path]:
    home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    folders = [Path(home) / "DesktopML" / "private"] if home else []
    # On Windows each user has a temporary folder of their own.
    owner = "" if sys.platform == "win32" else f"-{os.getuid()}"
    with suppress(OSError):
        folders.append(Path(tempfile.gettempdir()) / f"desktopml{owner}")
    return folders


def _is_private(folder: Path) -> bool:
    """Someone else may have made a folder or a link of that name first."""
    try:
        found = folder.lstat()
    except OSError:
        return False
    owned = sys.platform == "win32" or (found.st_uid == os.getuid() and not found.st_mode & 0o077)
    return owned and stat.S_ISDIR(found.st_mode)
