"""Where the bundled files are, in a wheel or in a checkout."""

import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def _bundled(name: str) -> Path:
    installed = PACKAGE / f"_{name}"
    return installed if installed.is_dir() else PACKAGE.parent / name


RESOURCES = _bundled("resources")
MANUAL = _bundled("docs")

# A lab's defaults sit in the installation's top folder, except on macOS, where that would break the signature.
_TOP = Path("/Library/Application Support/DesktopML") if sys.platform == "darwin" else Path(sys.prefix).parent
LAB_SETTINGS = _TOP / "desktopml.ini"
