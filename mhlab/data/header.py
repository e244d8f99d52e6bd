"""Step 2: which row holds the names, and which rows are people.

One distinction settles both. An *answer* is a number or a word that recurs, and other text in a
column of answers is *wording*. A row with an answer is a person, unless it is a true summary.
"""

import re
from collections import Counter
from collections.abc import Set
from itertools import compress, takewhile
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
from .words import KNOWN

#: What a summary row may be called. Each group is named for a method of pandas.
_SUMMARY = re.compile(
    r"(?:(?:grand|column|overall|group|item) )?(?:(?P<max>max\w*( points| score)?|points possible)"
    r"|(?P<min>min(imum)?)|(?P<mean>mean|average|avg)|(?P<median>median)|(?P<sum>totals?|sum)"
    r"|(?P<count>count|n)|(?P<std>sd|std|st(andard|d?\.?) ?dev\w*))\W*"
)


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
        typed = cells.iloc[rows[at].place].items()
        cells.columns = [f"column {k + 1}" if pd.isna(n) else cell_text(n) for k, n in typed]
        start, titles, rows = rows[at].place + 1, rows[:at], rows[at + 1 :]
    elif not table.has_names:
        cells.columns = item_names(cells.shape[1])
        told = "The file has no header; the columns were named X1, X2, and so on."
        table.notes.append(Message("no header", told))

    margins = _margins(rows, cells)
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
    form = {cell: re.sub(r"\d+$", "#", str(cell)) for cell in set().union(*rows)}
    uses = Counter(each for row in set(map(tuple, rows)) for each in {form[cell] for cell in row})
    answers = {c for c in form if isinstance(c, float) or c in known or uses[form[c]] > 2} - BLANKS
    wording = form.keys() - answers - BLANKS
    # A column of names or comments says nothing of its row.
    weight = {cell: 2 * (cell in answers) - (cell in wording) for cell in form}
    of_answers = [
        sum(map(weight.__getitem__, c)) > 0 or not answers for c in zip(*rows, strict=True)
    ]
    inner = (list(compress(row, of_answers)) for row in rows)
    return [
        Row(place, row, wording.intersection(cells), [cell for cell in cells if cell in answers])
        for place, row, cells in zip(places.tolist(), rows, inner, strict=True)
    ]


def _header(rows: list[Row], header: bool | None) -> int | None:
    """Find the first row with about the most wording, if that covers most columns of answers."""
    most = max(len(row.wording) for row in rows)
    if header is not False and 2 * most > max(len(row.answers) for row in rows):
        return next(k for k, row in enumerate(rows) if len(row.wording) >= 0.8 * most)
    at = next((k for k, row in enumerate(rows) if len(row.answers) > 1), 0)
    first, below = rows[at].answers, {cell for row in rows[at + 1 :] for cell in row.answers}
    counts_up = len(first) > 2 and first in ([*range(len(first))], [*range(1, len(first) + 1)])
    if header is None and counts_up and below.isdisjoint(first[-2:]):
        return at
    if header is None and (counts_up or 2 * len({*first} - below) > max(len(first), 2)):
        told = f"The first row, {listed(map(plain, first))}, could be names or a person's answers"
        remedy = Option("header", True), " for names, or ", Option("header", False), "."
        raise refusal("which header", f"{told}; pass ", *remedy)
    return at if header else None


def _margins(rows: list[Row], table: pd.DataFrame) -> list[int]:
    """Find the rows before the first person and after the last: wording, and summaries."""
    ends = (takewhile(lambda row: _is_wording(row) or _claim(row), r) for r in (rows, rows[::-1]))
    outer = [row for end in ends for row in end]
    places = [row.place for row in outer]
    if not (claims := {row.place: _claim(row) for row in outer if not _is_wording(row)}):
        return places
    x = pd.DataFrame({k: Column("", table.iloc[:, k]).numbers() for k in range(table.shape[1])})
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
    gap = row - others[row.index].agg(statistic)
    is_true = {"max": gap >= 0, "min": gap <= 0}.get(statistic, gap.abs() <= 0.5)
    is_answer = row.between(others.min(axis=None), others.max(axis=None)) & (row % 1 == 0)
    return bool(is_true.all() or is_answer.mean() <= 0.5)


def _headers_again(table: pd.DataFrame, start: int) -> list[int]:
    """Find where the header is repeated, as when files were joined."""
    places = np.arange(start, len(table))
    named = [(name, cells) for name, cells in table.items() if not UNNAMED.fullmatch(name)]
    for name, cells in named:
        places = places[cells.iloc[places].isin([name]).to_numpy()] if len(places) else places
    return places.tolist() if any(isinstance(parse(name), str) for name, _ in named) else []
