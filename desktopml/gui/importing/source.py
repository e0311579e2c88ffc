"""Where a table comes from, and one try at reading it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from desktopml.engine.progress import Tick
from desktopml.engine.tables.reading.options import Reading, ReadOptions, RefusedAsRead, Unsettled
from desktopml.engine.tables.reading.origin import origin_words

Outcome: TypeAlias = Reading | RefusedAsRead


@dataclass(frozen=True)
class FileSource:
    title: str
    # A file, or pasted text.
    content: Path | str

    def attempt(self, options: ReadOptions, tick: Tick) -> Outcome:
        """Runs on the worker, and so does the import of the readers' libraries."""
        from desktopml.engine.tables.reading.read import read_pasted, read_table

        try:
            if isinstance(self.content, Path):
                return read_table(self.content, options, tick)
            return read_pasted(self.content, options, tick)
        except Unsettled as doubt:
            return doubt.draft
        except RefusedAsRead as refusal:
            # Its traceback would keep every cell of the file alive.
            return refusal.with_traceback(None)

    def origin(self, options: ReadOptions) -> tuple[str, ...]:
        return origin_words(self.content.absolute(), options) if isinstance(self.content, Path) else ()
