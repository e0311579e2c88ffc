"""Where each window autosaves. A slot whose lock can be taken was left by a window that did not close."""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from desktopml.gui.files.folders import existing_folders, writable_folder
from desktopml.gui.files.project_file import KnownFile
from desktopml.project.atomic import replacing

PREFIX = "autosave-"


class Slot:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.project = folder / "project.dml"
        self._label = folder / "label.json"
        self._lock = QLockFile(str(folder / "lock"))
        # By default a lock is given up for its age, which would rob a window that is merely idle.
        self._lock.setStaleLockTime(0)

    @classmethod
    def new(cls) -> "Slot":
        slot = cls(Path(tempfile.mkdtemp(prefix=PREFIX, dir=writable_folder())))
        if not slot.take():
            slot.delete()
            raise PermissionError
        return slot

    def take(self) -> bool:
        return self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def delete(self) -> None:
        # The project goes before the lock, so that no other window offers it in between.
        with suppress(OSError):
            self.project.unlink()
        self.release()
        shutil.rmtree(self.folder, ignore_errors=True)

    def write_label(self, name: str, file: KnownFile | None) -> None:
        fields = {"name": name, "path": file and str(file.path), "modified": file and file.modified}
        with replacing(self._label, private=True) as label:
            label.write(json.dumps(fields).encode())

    def label(self) -> tuple[str, KnownFile | None]:
        """The name of the work, and the file that it belongs in."""
        try:
            fields = json.loads(self._label.read_bytes())
            return str(fields["name"]), fields["path"] and KnownFile(Path(fields["path"]), fields["modified"])
        except (OSError, ValueError, KeyError, TypeError):
            return self.project.name, None


def abandoned_slots() -> list[Slot]:
    """Newest first. They come locked, so that two new windows do not both offer them."""
    # A folder without a label may be one that its window has only just made.
    slots = [Slot(label.parent) for root in existing_folders() for label in root.glob(f"{PREFIX}*/label.json")]
    found = []
    for slot in filter(Slot.take, slots):
        if slot.project.is_file():
            found.append(slot)
        else:
            slot.delete()
    return sorted(found, key=lambda slot: -slot.project.stat().st_mtime)
