"""Writes a file so that a kill or a full disk leaves the previous one whole."""

import errno
import filecmp
import glob
import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from desktopml.text import Message, UserError, msg

# A draft that has not grown for this long was left by a process that was killed.
ABANDONED_SECONDS = 600
PRIVATE = 0o600
ORDINARY = 0o666
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A draft beside the file, which takes its place and its permissions once the block has ended well."""
    try:
        target = Path(os.path.realpath(path))
        mode = _mode_to_keep(target)
        prefix = f".{target.name[:40]}."
        draft = target.parent / f"{prefix}{secrets.token_hex(4)}.draft"
        try:
            created = PRIVATE if private or mode is not None else ORDINARY
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, created)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            # Memory sticks and network drives may have no permissions.
            with suppress(OSError):
                if mode is not None:
                    draft.chmod(mode)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        raise UserError(_why_not_written(path, error)) from error
    _tidy(target.parent, prefix)


def check_writable(path: Path) -> None:
    """For a command to refuse before its work, and not after it."""
    try:
        target = Path(os.path.realpath(path))
        _mode_to_keep(target)
        if not target.parent.is_dir():
            raise FileNotFoundError
        if not os.access(target.parent, os.W_OK):
            raise PermissionError
    except OSError as error:
        raise UserError(_why_not_written(path, error)) from error


def modified_time(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


def keep_copy(path: Path) -> Path:
    """A numbered copy beside the file, which no more people can read. An equal copy that is there already serves."""
    try:
        target = Path(os.path.realpath(path))
        for number in count(1):
            copy = target.with_stem(f"{target.stem}.kept-{number}")
            if not os.path.lexists(copy):
                _copy_to_new_file(target, copy)
                break
            if copy.is_file() and not copy.samefile(target) and filecmp.cmp(target, copy, shallow=False):
                break
    except OSError as error:
        raise UserError(_why_not_written(path, error)) from error
    return copy


def _copy_to_new_file(original: Path, copy: Path) -> None:
    copy.touch(stat.S_IMODE(original.stat().st_mode), exist_ok=False)
    try:
        with original.open("rb") as source, replacing(copy) as file:
            shutil.copyfileobj(source, file)
    except BaseException:
        copy.unlink()
        raise


def _mode_to_keep(target: Path) -> int | None:
    if not target.exists():
        return None
    # Renaming would get round a file's write protection, and would do away with a device or a pipe.
    if not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError
    return stat.S_IMODE(target.stat().st_mode)


def _tidy(folder: Path, prefix: str) -> None:
    with suppress(OSError):
        for draft in folder.glob(f"{glob.escape(prefix)}????????.draft"):
            if time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                draft.unlink()
    # Makes the renaming outlast a power cut. Windows cannot open a folder, and has no need to.
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _why_not_written(path: Path, error: OSError) -> Message:
    if error.errno in DISK_FULL:
        cause = msg("The disk is full. Free some space, or save on another disk.")
    elif isinstance(error, FileNotFoundError | NotADirectoryError):
        cause = msg("Its folder does not exist. Choose another folder.")
    elif isinstance(error, PermissionError) or error.errno == errno.EROFS:
        cause = msg("It is protected, or open in another program. Close it there, or choose another name or folder.")
    else:
        cause = msg("The system says: {reason}. Choose another name or folder.", reason=error.strerror or str(error))
    return msg("“{name}” could not be saved, and no file was changed. {cause}", name=path.name, cause=cause)
