"""What differs between the three systems: where Python sits, and which conda-forge files it needs."""

import sys
from dataclasses import dataclass

PYTHON = "3.12"
OLDEST_MACOS = "14.0"
OLDEST_GLIBC = "2.34"


@dataclass(frozen=True)
class Part:
    """A conda-forge package, the files taken from it, and their folder if it is not the package's own."""

    package: str
    patterns: tuple[str, ...]
    folder: str | None = None


@dataclass(frozen=True)
class System:
    conda_platform: str
    wheel_platform: str
    library: str
    # An allow-list. It leaves out readline, which is under the GPL, along with Tk, curses and SQLite.
    parts: tuple[Part, ...]

    @property
    def site(self) -> str:
        return f"{self.library}/site-packages"


_LIBRARY = f"lib/python{PYTHON}"
INTERPRETER = f"bin/python{PYTHON}"
_UNIX_PYTHON = Part("python", (INTERPRETER, f"{_LIBRARY}/**/*"))
_BESIDE_QT = f"{_LIBRARY}/site-packages/PySide6/Qt/lib"

LINUX = System(
    "linux-64",
    f"x86_64-manylinux_{OLDEST_GLIBC.replace('.', '_')}",
    _LIBRARY,
    (
        _UNIX_PYTHON,
        Part("bzip2", ("lib/libbz2.so.1.0",)),
        Part("libexpat", ("lib/libexpat.so.1",)),
        Part("libffi", ("lib/libffi.so.8",)),
        Part("liblzma", ("lib/liblzma.so.5",)),
        Part("libuuid", ("lib/libuuid.so.1",)),
        Part("libzlib", ("lib/libz.so.1",)),
        Part("openssl", ("lib/libcrypto.so.3", "lib/libssl.so.3")),
        # Qt needs these on X11. Many desktops lack them, and a user without root cannot add them.
        Part("libxcb", ("lib/libxcb-render.so.0", "lib/libxcb-shape.so.0"), _BESIDE_QT),
        Part("xcb-util", ("lib/libxcb-util.so.1",), _BESIDE_QT),
        Part("xcb-util-cursor", ("lib/libxcb-cursor.so.0",), _BESIDE_QT),
        Part("xcb-util-image", ("lib/libxcb-image.so.0",), _BESIDE_QT),
        Part("xcb-util-keysyms", ("lib/libxcb-keysyms.so.1",), _BESIDE_QT),
        Part("xcb-util-renderutil", ("lib/libxcb-render-util.so.0",), _BESIDE_QT),
        Part("xcb-util-wm", ("lib/libxcb-icccm.so.4",), _BESIDE_QT),
    ),
)

WINDOWS = System(
    "win-64",
    "x86_64-pc-windows-msvc",
    "Lib",
    (
        Part("python", ("python*.exe", "python3*.dll", "DLLs/*.pyd", "Lib/**/*")),
        Part("bzip2", ("Library/bin/libbz2.dll",), "DLLs"),
        Part("libexpat", ("Library/bin/libexpat.dll",), "DLLs"),
        Part("libffi", ("Library/bin/ffi-8.dll",), "DLLs"),
        Part("liblzma", ("Library/bin/liblzma.dll",), "DLLs"),
        Part("libzlib", ("zlib.dll",)),
        Part("openssl", ("Library/bin/libcrypto-3-x64.dll", "Library/bin/libssl-3-x64.dll"), "DLLs"),
        Part("ucrt", ("*.dll",)),
        Part("vc14_runtime", ("vcruntime140*.dll", "msvcp140*.dll")),
        # The launcher that pip gives every command; it becomes desktopml.exe.
        Part("distlib", ("site-packages/distlib/t64.exe",), "."),
    ),
)

MACOS = System(
    "osx-arm64",
    "aarch64-apple-darwin",
    _LIBRARY,
    (
        _UNIX_PYTHON,
        Part("bzip2", ("lib/libbz2.dylib",)),
        Part("libexpat", ("lib/libexpat.1.dylib",)),
        Part("libffi", ("lib/libffi.8.dylib",)),
        Part("liblzma", ("lib/liblzma.5.dylib",)),
        Part("libzlib", ("lib/libz.1.dylib",)),
        Part("openssl", ("lib/libcrypto.3.dylib", "lib/libssl.3.dylib")),
    ),
)

SYSTEMS = (LINUX, WINDOWS, MACOS)
HOST = MACOS if sys.platform == "darwin" else LINUX
