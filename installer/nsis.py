"""The per-user setup program."""

from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from installer import windows
from installer.shell import DIST, HERE, VERSION, WORK, files_in, fresh, run, write

SETUP = DIST / f"DesktopML-{VERSION}-windows-setup.exe"


def build(quick: bool) -> None:
    pack(windows.assemble(), VERSION, SETUP, quick)


def pack(top: Path, version: str, output: Path, quick: bool) -> None:
    generated = fresh(WORK / "nsis")
    write(generated / "remove-files.nsh", "\n".join(removal(top)))
    write(generated / "file-type.nsh", "\n".join(_file_type()))
    definitions = {
        "VERSION": version,
        "TOP": top,
        "OUTPUT": output,
        "GENERATED": generated,
        "COMPRESSOR": "zlib" if quick else "/SOLID lzma",
        "KILOBYTES": sum(path.stat().st_size for path in files_in(top)) // 1024,
        "FILE_CLASS": windows.FILE_CLASS,
        "WINDOW_ARGUMENTS": windows.window_arguments("$INSTDIR\\"),
    }
    options = (f"-D{name}={value}" for name, value in definitions.items())
    run("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *options, HERE / "setup.nsi")


def removal(top: Path) -> Iterator[str]:
    """Name each installed file, and remove folders only once empty, so that whatever a user saved there stays."""
    for path in sorted(top.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(top))).replace("$", "$$")
        yield f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"'


def _file_type() -> Iterator[str]:
    for key, name, value in windows.file_type("$INSTDIR\\"):
        yield f"WriteRegStr HKCU 'Software\\Classes\\{key}' '{name}' '{value}'"
