"""What Linux and macOS share: the starting script and the archive."""

import tarfile
from pathlib import Path

from installer.shell import write
from installer.systems import INTERPRETER


def write_launcher(script: Path, way_to_top: str) -> None:
    """A script that finds the installation from its own place, even when called through a link."""
    text = f"""#!/bin/sh
top=$(dirname -- "$(readlink -f -- "$0")"){way_to_top}
exec "$top/runtime/{INTERPRETER}" -IB "$top/entry.py" "$@"
"""
    write(script, text, executable=True)


def write_archive(folder: Path, archive: Path, quick: bool) -> None:
    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="root", gname="root", deep=False)

    with tarfile.open(archive, "w:gz", compresslevel=1 if quick else 6) as stream:
        stream.add(folder, folder.name, filter=without_owner)
