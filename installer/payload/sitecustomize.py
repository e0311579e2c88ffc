"""Gives standard streams to every process under pythonw.exe. joblib's workers die at once without them."""

import os
import sys
from pathlib import Path

if sys.stdout is None or sys.stderr is None:
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
