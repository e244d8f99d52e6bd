"""Step 2: which row holds the names, and which rows are people.

One distinction settles both. An *answer* is a number or a word that recurs, and other text in a
column of answers is *wording*. A row with an answer is a person, unless it is a true summary.
"""

import re
from collections import Counter
from collections.abc import Set
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._messages import Message, Option, refusal
from .._words import item_names, listed
from .cells import BLANKS, Cell, Column, cell_text, parse, plain
from .limits import MAX_CATEGORIES, TOP
from .names import UNNAMED
from .options import Options
from .table import Table
from .typed import several
from .words import KNOWN, interpret

#: What a summary row may be called, by pandas' name for its statistic.
_SUMMARIES = {
    "max": r"max(imum)?\.?( points| marks| score)?|(total )?(points|marks)( possible)?|out of",
    "min": r"min(imum)?",
    "mean": r"mean|average|avg",
    "median": r"median",
    "mode": r"mode",
    "sum": r"totals?|sum",
    "count": r"count|n",
    "std": r"sd|std|st(andard|d?\.?) ?dev\w*",
}
_LABEL = "|".join(f"(?P<{statistic}>{words})" for statistic, words in _SUMMARIES.items())
_SUMMARY = re.compile(rf"(?:(?:grand|column|overall|group|item) )?(?:{_LABEL})\W*")


class Row(NamedTuple):
    """A row at the top or the bottom of a table."""

    place: int
    cells: list[Cell]
    wording: set[Cell]
    answers: list[Cell]


def find_people(table: Table, options: Options) -> pd.Index:
    """Name the columns, keep the people's rows, and give their positions below the header."""
    cells = table.cells if table.has_names else table.cells.dropna(axis=1, how="all")
    if cells.empty and not table.has_names:
        told = "The file is empty; pass one with a row a person and a column an item."
        raise refusal("unreadable", told)
    if table.has_names and all(dtype.kind in "biuf" for dtype in cells.dtypes):
        return pd.RangeIndex(len(cells))
    rows, titles, start = _outer_rows(cells, KNOWN | options.codes | {*options.ranks}), [], 0
    if not table.has_names and (at := _header(rows, options.header)) is not None:
        cells.columns = _names(cells, rows[at:])
        start, titles, rows = rows[at].place + 1, rows[:at], rows[at + 1 :]
    elif not table.has_names:
        cells.columns = item_names(cells.shape[1])
        told = "The file has no header; the columns were named X1, X2, and so on."
        table.notes.append(Message("no header", told))

    margins = _margins(rows, cells)
    if several(options.key):  # A teacher's sheet may hold the key as a row.
        margins += [r.place for r in rows[:1] + rows[-1:] if {"key", "answer key"} & {*r.cells}]
    for row in takewhile(lambda row: row.place in margins, rows):
        start = row.place + 1
    if skipped := sorted({*(r.place for r in titles), *margins, *_headers_again(cells, start)}):
        first = {cells.index[k]: cell_text(cells.iloc[k].dropna().iloc[0]) for k in skipped}
        shown = listed(f'row {number} ("{text[:40]}")' for number, text in first.items())
        table.notes.append(Message("skipped rows", f"Skipped as nobody's answers: {shown}."))
    places = pd.RangeIndex(start, len(cells)).difference(skipped)
    table.cells = cells.iloc[places]
    return places - start


def _outer_rows(table: pd.DataFrame, known: Set[Cell]) -> list[Row]:
    """Sort the cells of the first and the last rows. The `known` words need not recur."""
    places = np.flatnonzero(table.notna().to_numpy().any(axis=1))
    places = np.union1d(places[:TOP], places[-10:])
    typed = table.iloc[places].astype(object).to_numpy(na_value="")
    rows = [[parse(cell) for cell in row] for row in typed]
    # A1 recurs as A2, and P001 as P002. A header that is there twice does not recur.
    form = {cell: re.sub(r"\d", "#", str(cell)) for cell in set().union(*rows)}
    uses = Counter(each for row in set(map(tuple, rows)) for each in {form[cell] for cell in row})
    certain = {cell for cell in form if isinstance(cell, float) or cell in known} - BLANKS
    recurring = certain | {cell for cell in form if uses[form[cell]] > 2} - BLANKS
    found = [Row(place, row, set(), []) for place, row in zip(places.tolist(), rows, strict=True)]
    for column in zip(*rows, strict=True):
        filled = [pair for pair in zip(found, column, strict=True) if pair[1] not in BLANKS]
        # Among numbers, a word is no answer for recurring in another column.
        is_certain = 2 * sum(cell in certain for _, cell in filled) > len(filled)
        answers = certain if is_certain else recurring
        # A column of names or comments says nothing of its row.
        if 3 * sum(cell in answers for _, cell in filled) > len(filled) or not recurring:
            for row, cell in filled:
                (row.answers.append if cell in answers else row.wording.add)(cell)
    return found


def _header(rows: list[Row], header: bool | None) -> int | None:
    """Find the first row with about the most wording, if that covers most columns of answers."""
    most = max(len(row.wording) for row in rows)
    if header is not False and 2 * most > max(len(row.answers) for row in rows):
        return next(k for k, row in enumerate(rows) if len(row.wording) >= 0.8 * most)
    at = next((k for k, row in enumerate(rows) if len(row.answers) > 1), 0)
    first, below = rows[at].answers, {cell for row in rows[at + 1 :] for cell in row.answers}
    if header is not None or len({*first}) < max(len(first), 3):
        return at if header else None
    # No two cells of the first row are alike, as is so with names such as 1, 2, 3 or 1a, 1b, 2.
    counts_up = first in ([*range(len(first))], [*range(1, len(first) + 1)])
    if rows[at].wording or (counts_up and below.isdisjoint(first[-2:])):
        return at
    are_words = all(isinstance(cell, str) for cell in first)
    if counts_up or are_words or 2 * len({*first} - below) > len(first):
        told = f"The first row, {listed(map(plain, first))}, could be names or a person's answers"
        remedy = Option("header", True), " for names, or ", Option("header", False), "."
        raise refusal("which header", f"{told}; pass ", *remedy)
    return None


def _names(table: pd.DataFrame, rows: list[Row]) -> list[str]:
    """Give the names in the first of `rows`."""
    names = table.iloc[rows[0].place].astype(object)
    if len(rows) > 1 and _is_wording(rows[1]):
        # A question may span the columns of a grid, whose statements are then in the next row.
        below = table.iloc[rows[1].place].astype(object)
        is_gap = names.isna() & below.notna()
        names = below.where(is_gap | is_gap.shift(-1, fill_value=False)).combine_first(names)
    return [f"column {k + 1}" if pd.isna(name) else cell_text(name) for k, name in names.items()]


def _margins(rows: list[Row], table: pd.DataFrame) -> list[int]:
    """Find the rows before the first person and after the last: wording, and summaries."""
    ends = (takewhile(lambda row: _is_wording(row) or _claim(row), r) for r in (rows, rows[::-1]))
    outer = [row for end in ends for row in end]
    places = [row.place for row in outer]
    if not (claims := {row.place: _claim(row) for row in outer if not _is_wording(row)}):
        return places
    columns = interpret([Column(name, cells) for name, cells in table.items()], Options())
    x = pd.DataFrame(np.column_stack([column.numbers() for column in columns]))
    others = x[rows[0].place :].drop(places)
    others = others.loc[:, others.nunique().between(1, MAX_CATEGORIES)]
    return [k for k in places if k not in claims or _is_summary(x.loc[k], claims[k], others)]


def _is_wording(row: Row) -> bool:
    is_rule = re.fullmatch(r"[\W_]{3,}", str(row.cells[0]))  # Such as a Markdown fence.
    return len(row.wording) + bool(is_rule) > 4 * len(row.answers)


def _claim(row: Row) -> str:
    """Name the statistic that a row says it holds, in a cell that is no answer."""
    labels = (_SUMMARY.fullmatch(str(cell)) for cell in row.cells if cell not in row.answers)
    return next((label.lastgroup or "" for label in labels if label), "")


def _is_summary(row: pd.Series, statistic: str, others: pd.DataFrame) -> bool:
    """Tell whether a row's numbers are that statistic of the other rows, or mostly no answers."""
    if len(row := row[others.columns].dropna()) < 2:
        return False
    true = others.mode().iloc[0] if statistic == "mode" else others.agg(statistic)
    gap = row - true[row.index]
    # A mean may have been rounded to a whole number. So loose a match would fit any SD.
    is_near = gap.abs() <= (0.5 if statistic == "mean" else 0.01)
    is_true = {"max": gap >= 0, "min": gap <= 0}.get(statistic, is_near)
    is_answer = row.between(others.min(axis=None), others.max(axis=None)) & (row % 1 == 0)
    return bool(is_true.all() or is_answer.mean() <= 0.5)


def _headers_again(table: pd.DataFrame, start: int) -> list[int]:
    """Find where the header is repeated, as when files were joined."""
    places = np.arange(start, len(table))
    named = [(name, cells) for name, cells in table.items() if not UNNAMED.fullmatch(name)]
    for name, cells in named:
        places = places[cells.iloc[places].isin([name]).to_numpy()] if len(places) else places
    return places.tolist() if any(isinstance(parse(name), str) for name, _ in named) else []
