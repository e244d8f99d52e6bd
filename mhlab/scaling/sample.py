"""The answers that a scaling tool works on, and what every result says about them.

Gaps are left as they are, unless they follow a skip rule. If item 3 is asked only of those who pass
item 1 or item 2, the people who answered items 1 and 3 were chosen by their answer to item 1, and
no count of that pair is fair. Those gaps are filled with draws from a monotone model.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from .._messages import Message
from .._progress import progress
from .._results import Result
from .._types import Ints
from .._words import counted, listed
from ..data.answers import Answers, answers
from ..data.responses import Data
from ..models.filling import fillings
from . import tallies
from .skip_rules import find_skip_rule

#: Under a skip rule, fillings are pooled until they hold this many people, at which the luck of
#: the draws moves H by about 0.002, but never more than so many fillings.
_POOLED_PEOPLE, _MOST_FILLINGS = 20_000, 20
#: Resamples behind an error under a skip rule; enough to know it within a sixth.
RESAMPLES = 20
#: A resample has about this many people at most. More would hardly help, since what the skipped
#: people would have said is never seen, so the errors of larger samples stay at this size.
_RESAMPLED_PEOPLE = 2_000
#: An item's people are unlike the rest if their mean on another item is shifted by so many
#: standard deviations, with so many standard errors to spare, since there are many pairs.
_SHIFT, _SURE = 0.02, 5


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Result):
    """What every scaling result says about its data.

    Attributes
    ----------
    n, n_dropped : int
        The people who were used, and those who were not.
    pairs_n : DataFrame
        Items by items: the people who answered both.
    notes : tuple of str
    """

    n: int
    n_dropped: int
    pairs_n: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def item_names(self) -> tuple[str, ...]:
        """The items that were used, in the order of the data."""
        return tuple(self.pairs_n.index)

    @property
    def items_n(self) -> pd.Series:
        """The number of people who answered each item."""
        return pd.Series(np.diag(self.pairs_n), self.pairs_n.index, name="n")

    @property
    def has_gaps(self) -> bool:
        """Whether any of the people who were used left an item out."""
        return bool(self.items_n.min() < self.n)

    @property
    def pairs_left_out(self) -> tuple[tuple[str, str], ...]:
        """The pairs of items that fewer than two people answered together."""
        return _unseen(self.pairs_n.to_numpy(), self.item_names)

    def _findings(self) -> list[str]:
        raise NotImplementedError

    def _lines(self) -> list[str]:
        return [*self._findings(), *(f"Note: {note}" for note in self.notes)]

    def _items_line(self) -> str:
        """Name the items, for a result whose table does not."""
        return Message("items", f"Items: {listed(self.item_names, 30)}.")

    def _with_n(self, items: pd.DataFrame) -> pd.DataFrame:
        """Add each item's number of people to a table, if those numbers differ from `n`."""
        return items.assign(n=self.items_n) if self.has_gaps else items


@dataclass(frozen=True, eq=False)
class Sample:
    """The answers given, and the scores and pairs to count."""

    given: Answers
    #: A row a person, and its pairs. Under a skip rule, this is one filling.
    x: Ints
    pairs: tallies.Pairs
    #: The same, except that under a skip rule several fillings are stacked, to average out luck.
    pooled_x: Ints
    pooled: tallies.Pairs
    #: The people who answered both items of each pair.
    together: Ints
    notes: tuple[str, ...]

    @cached_property
    def names(self) -> pd.Index:
        return pd.Index(self.given.items, name="item")

    @property
    def is_filled(self) -> bool:
        return self.x is not self.given.x

    def refillings(self, classes: Ints | None = None) -> Iterator[tallies.Pairs]:
        """Resample the people, or their classes, and fit and fill each resample afresh.

        The spread of a figure over these is its error, the doubt about the filling included.
        """
        rng, n = np.random.default_rng(0), self.given.n
        classes = np.arange(n) if classes is None else classes
        n_classes = int(classes.max()) + 1
        for _ in progress(range(RESAMPLES), "Errors under a skip rule"):
            times = np.bincount(rng.integers(n_classes, size=n_classes), minlength=n_classes)
            people = rng.permutation(np.repeat(np.arange(n), times[classes]))[:_RESAMPLED_PEOPLE]
            yield tallies.pairs(next(fillings(self.given.x[people], rng)))

    def square(self, values: np.ndarray) -> pd.DataFrame:
        """Label a table of items by items."""
        return pd.DataFrame(values, self.names, self.names.rename(None))

    @cached_property
    def about(self) -> tuple[int, int, pd.DataFrame, tuple[str, ...]]:
        """The fields of an `Analysis`."""
        return self.given.n, self.given.n_dropped, self.square(self.together), self.notes


def sample(data: Data) -> Sample:
    """Count the answers, and say how many people stand behind them."""
    given = answers(data)
    pairs = tallies.pairs(given.x)
    if not tallies.off_diagonal(pairs.weights).any():
        raise ValueError(
            f"No two of the items {listed(given.items)} were answered together by two people; "
            "pass items that the same people answered."
        )
    together = pairs.n.astype(int)
    notes = (*given.notes, *_gap_notes(given, together))
    if not (rule := find_skip_rule(given)):
        notes = (*notes, *_selection_notes(given, pairs))
        return Sample(given, given.x, pairs, given.x, pairs, together, notes)
    text = (
        f"{rule.description} Such a rule distorts the answers given, so the gaps were filled with "
        "draws from a monotone model. That leans towards one trait; the more is filled, the less "
        "these figures can show against it."
    )
    n_fillings = min(math.ceil(_POOLED_PEOPLE / given.n), _MOST_FILLINGS)
    # One seed gives every tool the same fillings.
    filled = list(islice(fillings(given.x, np.random.default_rng(0)), n_fillings))
    x, stack = np.asfortranarray(filled[0]), np.asfortranarray(np.vstack(filled))
    notes = (*notes, Message("skip rule", text))
    return Sample(given, x, tallies.pairs(x), stack, tallies.pairs(stack), together, notes)


def _selection_notes(given: Answers, pairs: tallies.Pairs) -> list[str]:
    """Warn if an item's people are clearly not like the rest, judging by their other answers."""
    if not given.has_gaps:
        return []
    n, everyone = np.maximum(pairs.n, 1), np.diag(pairs.n)[:, None]
    means = pairs.totals / n
    spread = np.sqrt(np.diag(pairs.products / n - means**2))[:, None]
    shift = np.abs(means - np.diag(means)[:, None]) / spread
    are_enough = np.minimum(n, everyone - n) >= tallies.ENOUGH  # With the item, and without it.
    is_clear = are_enough & (shift - _SURE * np.sqrt(1 / n - 1 / everyone) > _SHIFT)
    if not is_clear.any():
        return []
    text = (
        f"Those who answered {listed(np.array(given.items)[is_clear.any(axis=0)], 4)} differ from "
        "the rest on other items. Each pair describes its own people, and a narrower group has a "
        "lower H and reliability than the whole would have."
    )
    return [Message("selective gaps", text)]


def _unseen(together: Ints, names: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    return tuple((names[i], names[j]) for i, j in np.argwhere(np.triu(together < 2, 1)).tolist())


def _gap_notes(given: Answers, together: Ints) -> list[str]:
    if not given.has_gaps:
        return []
    missing = 1 - np.trace(together) / given.x.size
    sizes = together[np.triu(together >= 2, 1)]
    low, high = sizes.min(), sizes.max()
    span = f"{low:,}" if low == high else f"{low:,} to {high:,}"
    share = f"{missing:.1%}" if missing >= 0.001 else "Under 0.1%"
    text = f"{share} of the answers are missing. A pair of items rests on {span} people."
    notes: list[str] = [Message("gaps", text)]
    if unseen := _unseen(together, given.items):
        named = listed((f"{first} with {second}" for first, second in unseen), 4)
        text = f"Left out, since no two people answered both items: {counted(len(unseen), 'pair')}"
        notes.append(Message("pairs left out", f"{text} ({named})."))
    return notes
