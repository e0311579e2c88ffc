"""Keeps an output from replacing a table that is read."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from desktopml.engine.tables.reading.options import AUTOMATIC, ReadOptions, Unsettled
from desktopml.engine.tables.reading.origin import origin_options
from desktopml.project.model import Project
from desktopml.text import LANGUAGES, UserError, catalog_of, msg

# Columns that a file of new rows' predictions, or one of held-out predictions, always has.
PREDICTION_COLUMNS = ((msg("Row"), msg("Cautions")), (msg("Fold"), msg("Observed"), msg("Predicted")))


def check_not_input(path: Path, project: Project, *also_read: Path) -> None:
    """Refuses the project's table and the other files given. It may read the file, so it belongs on the worker."""
    check_not_among(path, *map(Path, project.origin[:1]), *also_read)
    if _is_moved_table(path, project):
        raise UserError(msg("“{name}” seems to be the table that was studied. Choose another name.", name=path.name))


def check_not_among(path: Path, *read: Path) -> None:
    if any(same_file(path, other) for other in read):
        raise UserError(
            msg("“{name}” is one of the inputs, and would be replaced. Choose another name.", name=path.name)
        )


def same_file(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except (OSError, ValueError):
        return False


def _is_moved_table(path: Path, project: Project) -> bool:
    """Once its folder is copied or moved, the table is known by its name or by its columns, whatever its cells are."""
    if not (project.origin and path.is_file()):
        return False
    # A Windows path takes either kind of slash, and the project may come from another system.
    origin, target = PureWindowsPath(project.origin[0]), path.resolve()
    if {_folded(path.name), _folded(target.name)} & {_folded(origin.name), _folded(project.title)}:
        return not _are_predictions(_columns(path, AUTOMATIC) - set(project.source.names))
    same_format = _folded(origin.suffix) == _folded(target.suffix)
    return same_format and _columns(path, origin_options(project.origin)) == set(project.source.names)


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()


def _columns(path: Path, options: ReadOptions) -> set[str]:
    # The window starts without the readers' libraries.
    from desktopml.engine.tables.reading.read import read_table

    with suppress(UserError):
        try:
            return set(read_table(path, options).dataset.names)
        except Unsettled as doubt:
            return set(doubt.draft.dataset.names)
    return set()


def _are_predictions(columns: set[str]) -> bool:
    catalogs = map(catalog_of, LANGUAGES)
    return any(columns.issuperset(map(each.format, titles)) for each in catalogs for titles in PREDICTION_COLUMNS)
