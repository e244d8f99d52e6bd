"""Tables with one row an answer: recognising them by their names, and giving each person a row."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd

from .._messages import Message, Option, refusal
from .._types import Ints
from .._words import listed
from .cells import cell_text, fold
from .limits import MAX_ITEMS, MAX_PEOPLE, check_size
from .names import PERSON, is_named
from .options import bad_option
from .table import Table

_ITEM = r"(item|variable|question)( ?(id|name|nr|no|number|code))?"
_SCORE = r"resp|response|score|value|answer|rating|correct"


def long_columns(cells: pd.DataFrame) -> list[str]:
    """Name the person, item and score columns of a table with a row an answer, if it is one."""
    names = list(cells.columns) if cells.columns.is_unique else []
    item = [name for name in names if is_named(name, _ITEM) and not cells[name].is_unique]
    score = [name for name in names if is_named(name, _SCORE)]
    person = [n for n in names if is_named(n, PERSON) and n not in item and not cells[n].is_unique]
    if len(person) == len(item) == len(score) == 1:
        return person + item + score
    is_repeated = person and score and 2 * cells[person[0]].nunique() < len(cells)
    if item or is_repeated or (len(names) in (3, 4) and _has_a_crossing(cells)):
        told = f"The columns {listed(names)} may hold one row an answer; name three of them as in "
        remedy = Option("long", "person,item,score"), ", or pass ", Option("long", "")
        raise refusal("long", told, *remedy, " if each row is a person.")
    return []


def _has_a_crossing(table: pd.DataFrame) -> bool:
    """Tell whether two of a few columns meet in nearly every combination, and in none twice."""
    sizes = table.nunique()
    return any(
        max(9, sizes[a], sizes[b]) < len(table) > 0.75 * sizes[a] * sizes[b]
        and not table.duplicated([a, b]).any()
        for a, b in combinations(table.columns, 2)
    )


def distinct(cells: pd.Series, key: Callable[[object], str] = fold) -> tuple[Ints, list[str]]:
    """Number the names in a column, -1 being none, and give each in its commonest spelling."""
    codes, names = pd.factorize(cells)
    merged, _ = pd.factorize(np.array([key(name) for name in names], object))
    by_use = np.argsort(-np.bincount(codes + 1)[1:], kind="stable")
    usual = by_use[np.unique(merged[by_use], return_index=True)[1]]
    return np.append(merged, -1)[codes], [cell_text(name) for name in names[usual]]


def widen(table: Table, three: list[str], beside: list[str]) -> None:
    """Give each person one row, indexed by their id, with the columns `beside` the items.

    People and items stay in their order of first appearance.
    """
    if len(three) != 3:
        raise bad_option(
            "long", f"names {listed(three)}; pass the columns of person, item and score."
        )
    cells = table.cells.dropna(how="all", subset=three)
    rows, people = distinct(cells[three[0]], cell_text)
    places, items = distinct(cells[three[1]], lambda name: fold(name).rstrip("."))
    check_size(people=len(people), columns=len(items))
    if len(people) * len(items) > MAX_PEOPLE * MAX_ITEMS:
        check_size(items=len(items), max_items=MAX_ITEMS)
    if (nameless := (rows < 0) | (places < 0)).any():
        told = f"Row {cells.index[nameless.argmax()]} lacks its {three[0]!r} or its {three[1]!r}"
        raise refusal("bad data", f"{told}; fill it in or remove the row.")
    for k in np.flatnonzero(pd.Index(rows * len(items) + places).duplicated()):
        told = f"Person {people[rows[k]]!r} answers {items[places[k]]!r} a second time in row "
        raise refusal("bad data", f"{told}{cells.index[k]}; keep one occasion.")
    answers = cells[three[2]].astype("category").array
    codes = np.full((len(items), len(people)), -1, answers.codes.dtype)
    codes[places, rows] = answers.codes
    wide = {
        n: pd.Categorical.from_codes(codes[k], dtype=answers.dtype) for k, n in enumerate(items)
    }
    for name in (name for name in beside if name != three[0]):
        by_person = cells[name].astype(object).groupby(rows)
        for k in np.flatnonzero(by_person.nunique() > 1):
            raise refusal(
                "bad data", f"Person {people[k]!r} has more than one {name!r}; correct that."
            )
        wide[name] = by_person.first().array
    told = "Read as one row an answer, with people in {}, items in {} and scores in {}"
    others = listed(name for name in cells.columns if name not in three + beside)
    table.notes.append(
        Message("long", told.format(*three), f"; left out: {others}." if others else ".")
    )
    ids = pd.Index(people)
    index = ids.astype(int) if ids.str.fullmatch(r"0|[1-9]\d{0,17}").all() else ids
    table.cells, table.rows = pd.DataFrame(wide | {three[0]: people}, index), "of person " + ids
    table.value_labels |= dict.fromkeys(items, table.value_labels.get(three[2], {}))
    table.person = three[0]
