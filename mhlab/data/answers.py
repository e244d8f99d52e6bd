"""Responses as an analysis needs them: small integers from 0, with the gaps kept."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._messages import Message, refusal
from .._patterns import MAX_ITEMS as MAX_PATTERN_ITEMS
from .._patterns import pattern_counts
from .._types import Ints
from .._words import listed
from .correlations import GAP
from .limits import MAX_ITEMS, check_size
from .responses import Data, as_responses, no_answers
from .scoring import NO_SCORE


@dataclass(frozen=True, eq=False)
class Answers:
    """Everyone who gave an answer, on the items that vary."""

    #: Shape (N, J), int8, the lowest score being 0 and a missing one `GAP`. Cast it before summing.
    x: Ints
    items: tuple[str, ...]
    #: The score, in the data's own codes, that became 0.
    lowest: int
    #: Each person's position in the file.
    rows: pd.Index
    #: The people of the file who are not here.
    n_dropped: int
    notes: tuple[str, ...]

    @property
    def n(self) -> int:
        return len(self.x)

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.x.min() == GAP)

    def counts(self) -> Ints:
        """Count the patterns of binary items with no gaps, the last item changing fastest."""
        low, high = self.x.min(axis=0), self.x.max(axis=0)
        if (high - low).max() > 1:
            k = (high - low).argmax()
            first, last = int(low[k]) + self.lowest, int(high[k]) + self.lowest
            raise refusal(
                "not binary",
                f"This analysis is for binary items, but {self.items[k]!r} has scores from "
                f"{first} to {last}; cut every item at one score, as in "
                f"data.scores.dropna() >= {(first + last + 1) // 2}.",
            )
        if (n_items := len(self.items)) > MAX_PATTERN_ITEMS:
            raise refusal(
                "limit",
                f"{n_items} items have too many response patterns to list; "
                f"pass at most {MAX_PATTERN_ITEMS}.",
            )
        return pattern_counts(self.x - low)


def answers(data: Data | Answers) -> Answers:
    """Leave out the constant items and then the people with no answer, and say so."""
    if isinstance(data, Answers):
        return data
    data = as_responses(data)
    items, rows, notes = list(data.items), data.scores.index, list(data.notes)
    check_size(items=len(items), max_items=MAX_ITEMS)
    scores = data.scores.to_numpy(np.int16, na_value=NO_SCORE).T
    is_given, lows = scores < NO_SCORE, scores.min(axis=1, initial=NO_SCORE).tolist()
    is_above = (scores > np.array(lows, np.int16)[:, None]) & is_given
    varying = np.flatnonzero(is_above.any(axis=1)).tolist()
    if len(varying) < len(items):
        notes.append(_constant(items, lows, varying, notes))
    lowest = min(lows[j] for j in varying)
    x = np.empty((len(rows), len(varying)), np.int8, order="F")
    for column, j in zip(x.T, varying, strict=True):
        column[:] = (scores[j] - (lowest + GAP)) * is_given[j] + GAP  # Quicker than np.where.
    if n_blank := int((is_blank := x.max(axis=1) == GAP).sum()):
        x, rows = x.T[:, ~is_blank].copy().T, rows[~is_blank]
        notes = [note for note in notes if getattr(note, "kind", "") != "no answers"]
        notes.append(no_answers(n_blank + data.n_dropped))
    names = tuple(items[j] for j in varying)
    return Answers(x, names, lowest, rows, n_blank + data.n_dropped, tuple(notes))


def complete(data: Data) -> Answers:
    """Give the answers of those who answered every item, for an analysis of whole patterns."""
    return answers(as_responses(data).complete())


def _constant(items: list[str], lows: list[int], varying: list[int], notes: list[str]) -> Message:
    is_reduced = any(getattr(note, "kind", "") == "incomplete" for note in notes)
    among = " among those who answered every item" if is_reduced else ""
    constant = listed(
        f"{name} ({'no answers' if lows[j] == NO_SCORE else f'always {lows[j]}'})"
        for j, name in enumerate(items)
        if j not in varying
    )
    if len(varying) < 2:
        told = f"Fewer than two items vary{among}; constant: {constant}."
        raise refusal("too few items", told, " Pass more people, or other items.")
    return Message("constant items", f"Left out as constant{among}: {constant}.")
