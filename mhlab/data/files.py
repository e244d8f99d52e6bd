"""Step 1: from a file to a table of cells, with one library for each format."""

import os
from pathlib import Path

import pandas as pd

from .._messages import Message, Option, refusal
from .._words import listed
from .cells import cell_text
from .delimited import read_delimited
from .limits import MAX_BYTES, check_file
from .options import Options, bad_option
from .table import Table

SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
#: Of SPSS, Stata and SAS.
_STATISTICAL = (".sav", ".zsav", ".dta", ".sas7bdat", ".xpt")
#: A file with any other ending is taken for text too.
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", *SPREADSHEETS, *_STATISTICAL)


def expanded(path: str | os.PathLike[str]) -> Path:
    """Expand ``~``; unlike Path.expanduser, leave a name such as ``~old.csv`` as it is."""
    return Path(os.path.expanduser(path))


def read_file(path: Path, options: Options) -> Table:
    """Read a file by its ending."""
    name, suffix = repr(str(path)), path.suffix.lower()
    if not path.is_file():
        raise refusal("unreadable", f"There is no file {name}; check its name and folder.")
    if path.stat().st_size > MAX_BYTES:
        told = f"{name} is past the limit of {MAX_BYTES / 1e9:g} GB; keep only the items in it."
        raise refusal("limit", told)
    if options.sheet and suffix not in SPREADSHEETS:
        raise bad_option("sheet", f"is for a workbook, and {name} is none; leave it out.")
    try:
        if suffix in SPREADSHEETS:
            return _read_sheet(path, options.sheet)
        if suffix in _STATISTICAL:
            return _read_statistical(path, suffix[1:], options.encoding)
        return read_delimited(path.read_bytes(), options)
    except Exception as error:  # Each library has errors of its own.
        if error.args and isinstance(error.args[0], Message):
            raise
        told = f"Cannot read {name} ({listed([error])}); correct it or save it again"
        remedy = () if suffix in SPREADSHEETS else (", or pass ", Option("encoding"))
        raise refusal("unreadable", told, *remedy, ".") from None


def _read_sheet(path: Path, only: str | None) -> Table:
    """Read the sheet that is named, or else the one visible sheet that holds a table."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with CalamineWorkbook.from_path(path) as book:
        if only and only not in book.sheet_names:
            known = listed(map(repr, book.sheet_names))
            raise refusal("bad option", f"There is no sheet {only!r}; choose from {known}.")
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [only] if only else shown
        found = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    if len(tables := [each.name for each in found if each.width > 1 and each.height > 2]) > 1:
        told = f"The sheets {listed(map(repr, tables))} each hold a table; choose one, as in "
        raise refusal("which sheet", told, Option("sheet", tables[0]), ".")
    sheet = max(found, key=lambda each: (each.name in tables, each.width * each.height))
    check_file(sheet.height, sheet.width)
    cells = pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object)
    table = Table(cells.mask(cells == "").set_axis(cells.index + 1), sheets=shown)
    if not only and any(each.height for each in found if each is not sheet):
        table.notes.append(Message("sheet", f"Read the sheet {sheet.name}; no other has a table."))
    return table


def _read_statistical(path: Path, form: str, encoding: str | None) -> Table:
    import pyreadstat

    form = {"zsav": "sav", "xpt": "xport"}.get(form, form)
    read = getattr(pyreadstat, f"read_{form}")
    declared = {"user_missing": True} if form == "sav" else {}
    _, about = read(path, metadataonly=True, encoding=encoding, **declared)
    check_file(about.number_rows or 0, about.number_columns)
    spans = [span.values() for each in about.missing_ranges.values() for span in each]
    codes = listed(dict.fromkeys(" to ".join(dict.fromkeys(map(cell_text, s))) for s in spans))
    notes: list[str] = [Message("missing", f"Read as missing, as the file declares: {codes}.")]
    cells, about = read(path, encoding=encoding)
    return Table(
        cells.set_axis(cells.index + 1), True, about.variable_value_labels, notes if codes else []
    )
