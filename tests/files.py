"""Where the tables that tests read are kept."""

from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"
FILES = FIXTURES / "files"
SLIPS = Path(__file__).parent / "fixtures" / "slips"
