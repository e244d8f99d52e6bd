"""Step 3: what the cells of a column mean.

A column is held as its few distinct cells and a small code for each row, so that a cell is
interpreted once however many people gave it. Missing codes, labels, a key and reversal all work by
giving those few cells a new meaning.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .._types import Floats
from .limits import MAX_CATEGORIES

#: A number, or text without regard to case and spacing.
Cell: TypeAlias = float | str

#: What people and programs type for no answer.
BLANKS: set[Cell] = {"", ".", "..", "-", "--", "–", "—", "?", "*", "na", "n/a", "n.a.", "nan"}
BLANKS |= {"<na>", "null", "missing", "#n/a", "#null!", "#value!", "#div/0!", "#ref!", "#num!"}
BLANKS |= {"\\n"}
#: Labels that a file may rank among its answers, though they are probably none.
NO_ANSWER = re.compile(
    r"(?i)\b(don.?t know|do not know|not applicable|n/a|no (answer|opinion|response)|not answered"
    r"|refus\w+|missing|prefer not|weet (het )?niet|wei(ß|ss) nicht|keine angabe|ne sai. pas)\b"
)
#: A column with more distinct cells is no item however they are spelt, and its codes pass a byte.
_CROWD = 200


def cell_text(cell: object) -> str:
    """Give a cell as it was typed: 3.0 as "3", and without spaces round it."""
    return str(plain(cell)).strip()


def plain(cell: object) -> Any:
    """Give a cell as one would write it in an option: 99.0 as 99."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def fold(cell: object) -> str:
    """Give the text of a cell without regard to case, spacing and the form of accents."""
    return " ".join(unicodedata.normalize("NFKC", str(cell)).casefold().split())


def parse(cell: object) -> Cell:
    """Give the number in a cell, or else its text in one case and with single spaces."""
    if isinstance(cell, int):
        return float(cell)
    if not isinstance(cell, str) and isinstance(cell, float | Real | np.bool_):
        return round(float(cell), 9) + 0.0  # Rounding undoes the error of a formula.
    return _parse_text(str(cell))


@lru_cache(maxsize=1024)
def _parse_text(cell: str) -> Cell:
    text = fold(cell).replace("−", "-").replace("’", "'")
    number = re.fullmatch(r"'?([-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?)", text)
    return float(number[1].replace(",", ".")) if number else text


class Column:
    """One column of a table. It has no cells if they are too many for an item."""

    def __init__(self, name: str, cells: pd.Series, stem: str | None = None, labels: Any = None):
        try:
            codes, distinct = pd.factorize(cells.values, size_hint=MAX_CATEGORIES)
        except (TypeError, ValueError):  # Lists in the cells, or numbers in another byte order.
            codes, distinct = pd.factorize(pd.Series(cells.tolist()).map(str, na_action="ignore"))
        #: `stem` is what its name shares with those numbered like it.
        self.name, self.stem = name, stem
        #: The distinct cells, and each row's place among them. The empty cell is the first.
        self.typed = ["", *distinct.tolist()] if len(distinct) <= _CROWD else []
        self.parsed = [parse(cell) for cell in self.typed]
        self.codes = (codes + 1).astype(np.uint8)
        self.counts = np.bincount(self.codes, minlength=len(self.typed)).tolist()
        #: The categories of a DataFrame's ordered column.
        self.order = list(cells.dtype.categories) if getattr(cells.dtype, "ordered", False) else []
        #: The labels that an SPSS or Stata file gives to the codes.
        self.labels: dict[Cell, str] = {parse(code): text for code, text in (labels or {}).items()}

    def reset(self) -> None:
        """Take every cell at its word, as the first step of interpreting them."""
        self.kind = "numbers"
        #: What each distinct cell stands for, None being no answer.
        self.meanings: list[Cell | None] = list(self.parsed)
        self.recode({"": None})

    def recode(self, new: Mapping[Any, Cell | None]) -> None:
        """Give some of the cells a new meaning."""
        if not new:
            return
        self.meanings = [new.get(meaning, meaning) for meaning in self.meanings]
        #: How often each answer is given.
        self.tally: Counter[Any] = Counter()
        for meaning, count in zip(self.meanings, self.counts, strict=False):
            if meaning is not None and count:
                self.tally[meaning] += count
        #: The answers that are numbers, the lowest first, and the others.
        self.scores = sorted(answer for answer in self.tally if not isinstance(answer, str))
        self.words = [answer for answer in self.tally if isinstance(answer, str)]

    def as_typed(self) -> list[Cell | None]:
        """Give the distinct cells before any scoring, with None for no answer."""
        cells = zip(self.parsed, self.meanings, strict=True)
        return [None if meaning is None else cell for cell, meaning in cells]

    def blanks(self) -> Counter[str]:
        """Count what was typed for no answer."""
        cells = zip(self.typed, self.meanings, self.counts, strict=True)
        found = {cell_text(cell): n for cell, meaning, n in cells if meaning is None}
        return Counter({text: n for text, n in found.items() if text})

    def share(self, answers: Iterable[Cell]) -> float:
        """Give the part of the column's answers that these make up."""
        return sum(self.tally[answer] for answer in answers) / max(self.tally.total(), 1)

    def numbers(self, step: int = 1) -> Floats:
        """Give the score in every `step`-th row, or NaN."""
        scores = [
            np.nan if cell is None or isinstance(cell, str) else cell for cell in self.meanings
        ]
        return np.array(scores or [np.nan]).take(self.codes[::step], mode="clip")
