"""What `check` gives back: the verdict, its reasons, and every table behind it."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ... import _validate
from ..._messages import Message
from ..._results import Result
from ..._statistics import LEVEL, Z_95
from ..._types import Floats, Ints
from ...scaling.skip_rules import SkipRule
from . import exact_tests
from .counting import Family
from .few_people import FewPeople
from .findings import Worst


@dataclass(frozen=True, repr=False, eq=False)
class CheckResult(Result):
    """The verdict of `check`, with its reasons.

    Attributes
    ----------
    verdict : str
        "violated" if `p_value` is at most 0.05; "too sparse" if no table's margins would have
        allowed that; otherwise "not refuted".
    p_value : float
        Familywise, over all tests.
    name : str or None
        The property tested; None for the default check.
    findings : tuple of str
        The verdict and its reasons, in plain sentences. The ``kind`` of each is "verdict",
        "reversed", "clusters", "event", "few people", "size", "at fault", "tables", "skip rule",
        "never together" or "people".
    items_at_fault : tuple of str
        The reversed items, or else the few that between them are in every refuted table, the most
        involved first. It is empty if the violation lies between `clusters`, comes from
        `few_people`, or shows in no single table.
    reversed_items : tuple of str
        Items that run against the majority. Nothing is reversed for you.
    clusters : tuple of tuple of str
        Two clusters that explain the violation, if no item looks reverse-keyed.
    worst : record or None
        If violated, the size of the clearest violation: its ``items``, their ``correlation``, the
        ``n`` people behind it, a ``description``, and a ``grade``. By this book's convention a
        table is "small" above −0.15, "large" below −0.3, and "moderate" between; for two
        clusters the limits are 0.7 and 0.5.
    few_people : record or None
        At most 5% of the people, who gave one answer throughout or answered erratically, and
        without whom nothing is refuted: their ``rows`` in the file, and a ``description``.
    skip_rule : record or None
        How gaps follow from answers: its ``kind`` ("screening", "stopping", or "related" if no
        rule is plain), the ``deciding`` and the ``skipped`` items, and a ``description``.
    never_together : tuple of tuple of str
        The pairs that nobody answered together, which are left out.
    families : DataFrame
        A row a family: its number of ``tests``, its part of the 5% (``share``), and the familywise
        p-value of its worst test, ``p_adjusted``.
    n, n_dropped, n_complete : int
        People used, people left out, and people who answered every item.
    people_per_pair : tuple of int
        The fewest and the most people who answered both items of a pair.
    items, notes : tuple of str
        The items used, and all that was decided for you.

    Examples
    --------
    >>> result = mhlab.check(mhlab.load_dataset("length"), "NC")
    >>> result.verdict, result.n, len(result.to_frame())
    ('not refuted', 425, 6)
    """

    verdict: str
    p_value: float
    name: str | None
    findings: tuple[Message, ...]
    items_at_fault: tuple[str, ...]
    reversed_items: tuple[str, ...]
    clusters: tuple[tuple[str, ...], ...]
    worst: Worst | None
    few_people: FewPeople | None
    skip_rule: SkipRule | None
    never_together: tuple[tuple[str, str], ...]
    families: pd.DataFrame
    n: int
    n_dropped: int
    n_complete: int
    people_per_pair: tuple[int, int]
    items: tuple[str, ...]
    notes: tuple[str, ...]
    _tables: list[Family]

    @property
    def size(self) -> str:
        """How large the clearest violation is, in a sentence; empty if there is none."""
        return self.worst.description if self.worst else ""

    def to_frame(self, worst: int | None = None) -> pd.DataFrame:
        """Give a row to each table.

        Parameters
        ----------
        worst : int, optional
            Give only this many of the most negative tables, in order of their familywise p-value.

        Returns
        -------
        DataFrame
            The ``family`` and the ``table`` in words; its ``n`` people, and its cells ``n00`` to
            ``n11``; the log odds ratio ``log_odds``, with ``se`` and the 95% Wald interval from
            ``lower`` to ``upper``; the exact one-sided ``p_value``, and the familywise
            ``p_adjusted``, which under a skip rule is no less than its family's after filling. A
            table with an empty cell has a p-value but no interval. A pooled row stands for several
            tables, so it has no cells, and its log odds ratio is Mantel and Haenszel's.
        """
        if worst is not None:
            worst = _validate.whole(worst, "worst")
        frames = []
        for family in self._tables:
            rows = np.arange(len(family.cells))
            if worst is not None:
                lowest = np.argsort(exact_tests.z_scores(family.cells))[:worst]
                rows = np.union1d(exact_tests.suspects(family.cells, family.size), lowest)
            p = exact_tests.p_values(family.cells[rows])
            kept = slice(None) if worst is None else np.argsort(p, stable=True)[:worst]
            share, least = self.families.loc[family.name, ["share", "p_adjusted"]]
            adjusted = np.clip(p[kept] * family.size / share, least, 1)
            frames.append(_frame(family, rows[kept], p[kept], adjusted))
        frame = pd.concat(frames, ignore_index=True)
        if worst is None:
            return frame
        return frame.sort_values(["p_adjusted", "p_value"], ignore_index=True).head(worst)

    def to_dict(self) -> dict[str, Any]:
        """Give all but the tables, in the types of JSON."""
        lists = "findings", "items", "items_at_fault", "reversed_items", "notes", "people_per_pair"
        records = "worst", "few_people", "skip_rule"
        return {
            "verdict": self.verdict,
            "p_value": self.p_value,
            "property": self.name,
            "n": self.n,
            "n_dropped": self.n_dropped,
            "n_complete": self.n_complete,
            "size": self.size,
            **{field: _plain(getattr(self, field)) for field in records},
            "never_together": [list(pair) for pair in self.never_together],
            **{field: list(getattr(self, field)) for field in lists},
            "clusters": [list(cluster) for cluster in self.clusters],
            "families": self.families.reset_index().to_dict("records"),
        }

    def _lines(self) -> list[str]:
        return [*self.findings, *(f"Note: {note}" for note in self.notes)]

    def _table(self) -> pd.DataFrame | None:
        table = self.families.rename_axis(None).rename(columns={"share": "level"})
        table["level"] = [f"{LEVEL * part:.3%}" for part in table["level"]]
        return table if len(table) > 1 else None


def _plain(record: Worst | FewPeople | SkipRule | None) -> dict[str, Any] | None:
    if record is None:
        return None
    return {key: list(v) if isinstance(v, tuple) else v for key, v in asdict(record).items()}


def _frame(family: Family, rows: Ints, p: Floats, adjusted: Floats) -> pd.DataFrame:
    cells = family.cells[rows]
    estimate, se = exact_tests.log_odds(cells)
    counts = pd.DataFrame(cells[:, 0], columns=["n00", "n01", "n10", "n11"], dtype="Int64")
    return pd.DataFrame(
        {
            "family": family.name,
            "table": [family.label(key) for key in family.keys[rows].tolist()],
            "n": cells.sum(axis=(1, 2)),
            **(counts if cells.shape[1] == 1 else counts * pd.NA).astype("Int64"),
            "log_odds": estimate,
            "se": se,
            "lower": estimate - Z_95 * se,
            "upper": estimate + Z_95 * se,
            "p_value": p,
            "p_adjusted": adjusted,
        }
    )
