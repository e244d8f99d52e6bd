"""What the upload form can offer for a file, before any option is known."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data.items import choose, no_item
from ..data.options import Options
from ..data.reading import read_table
from ..data.table import Table
from ..data.words import interpret
from .sentences import kind


@dataclass(frozen=True)
class Outline:
    """A file's sheets and columns."""

    #: A workbook's visible sheets.
    sheets: tuple[str, ...]
    columns: tuple[str, ...]
    #: The columns with few enough different answers to be items.
    candidates: tuple[str, ...]
    #: Those that would be taken unasked; none if that is in doubt.
    items: tuple[str, ...]


def outline(path: Path, **layout: Any) -> Outline:
    """List a file's sheets and columns, even if reading it would stop with a question."""
    table = _read(path, layout)
    columns = interpret(table.columns([n for n in table.names if n != table.person]), Options())
    try:
        items = tuple(column.name for column in choose(columns, table))
    except ValueError:
        items = ()
    candidates = tuple(column.name for column in columns if not no_item(column))
    return Outline(tuple(table.sheets), tuple(table.names), candidates, items)


def _read(path: Path, layout: dict[str, Any]) -> Table:
    """Meet a question about the layout with the option that leaves the most columns to offer."""
    try:
        return read_table(path, Options(**layout))
    except ValueError as error:
        place = {"which sheet": 0, "which header": 0, "long": 1}.get(kind(error.args[0]))
        if place is None:
            raise
        option = error.args[0].options[place]
        return _read(path, layout | {option.name: option.value})
