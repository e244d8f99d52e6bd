"""What a check found, in plain sentences. Each is a `Message`, whose kind a view can act on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..._messages import Message
from ..._words import counted, listed, p_in_words, rounded
from ...scaling.skip_rules import SkipRule
from . import exact_tests
from .blame import Clusters
from .evidence import ALL_PAIRS, Evidence, Refuted

_MOST_NAMED = 24
#: Conventions of this book. A negative correlation is small above the first and large below the
#: second; and likewise the correlation of two clusters, which one trait would make 1.
_OF_A_TABLE, _OF_CLUSTERS = (-0.15, -0.3), (0.7, 0.5)


@dataclass(frozen=True)
class Worst:
    """How large the clearest violation is.

    Attributes
    ----------
    items : tuple of str
        The items compared.
    correlation : float
        Within the table; or between two clusters, with their unreliability allowed for.
    n : int
        The people behind it.
    grade : str
        "small", "moderate" or "large".
    description : str
    """

    items: tuple[str, ...]
    correlation: float
    n: int
    grade: str
    description: str


def worst(found: Evidence, apart: Clusters | None, names: Sequence[str], n: int) -> Worst | None:
    """Measure the two clusters if there are any, or else the clearest table."""
    if apart:
        r, grade = apart.correlation, _grade(apart.correlation, _OF_CLUSTERS)
        text = (
            f"The violation is {grade}: the two clusters correlate {rounded(r)} once their "
            "unreliability is allowed for, where one trait would give about 1."
        )
        return Worst(tuple(names[i] for side in apart.sides for i in side), r, n, grade, text)
    tables = found.refuted or list(_most_negative(found))
    if not tables:
        return None
    table = min(tables, key=lambda table: (table.p_adjusted, table.label))
    cells = table.family.cells[table.row]
    r, n = exact_tests.correlation(cells), int(cells.sum())
    grade = _grade(r, _OF_A_TABLE)
    text = (
        f"The clearest violation is {grade}: a correlation of {rounded(r)} among "
        f"{counted(n, 'person', 'people')}, where the model allows none below 0 ({table.label})."
    )
    return Worst(tuple(names[i] for i in table.items), r, n, grade, text)


def _most_negative(found: Evidence) -> Iterator[Refuted]:
    """Yield the most negative table of the last, and broadest, family; z stands for its p."""
    for family in found.tables[-1:]:
        z = exact_tests.z_scores(family.cells)
        if z.min(initial=0) < 0:
            yield Refuted(z.min(), family, int(z.argmin()))


def _grade(correlation: float, limits: tuple[float, float]) -> str:
    if correlation > limits[0]:
        return "small"
    return "moderate" if correlation > limits[1] else "large"


def headline(verdict: str, name: str | None, p: float) -> Message:
    """Say what the verdict means."""
    model = "the monotone homogeneity model"
    if verdict == "violated":
        what = f"{name}, and with it {model}" if name else model
        text = f"Violated: the responses refute {what} (familywise {p_in_words(p)})."
    elif verdict == "too sparse":
        text = (
            f"Too sparse: with so few people, or such rare scores, no table could have refuted "
            f"{name or model}."
        )
    else:
        text = (
            f"Not refuted: the tests find nothing against {name or model} beyond chance "
            f"(familywise {p_in_words(p)}). That does not show it to be true."
        )
    return Message("verdict", text)


def patterns_found(
    reverse: Sequence[str], clusters: Sequence[Sequence[str]], pair: Sequence[str], n_items: int
) -> Iterator[Message]:
    """Describe reverse-keyed items, two clusters, and the pair of the worst event."""
    if reverse:
        runs, it = ("runs", "it") if len(reverse) == 1 else ("run", "them")
        tie = " (or the other way round)" if 2 * len(reverse) == n_items else ""
        yield Message(
            "reversed",
            f"Possibly reverse-keyed: {listed(reverse, _MOST_NAMED)} {runs} against the other "
            f"items{tie}. If the wording agrees, reverse {it} and check again; if not, try "
            f"leaving {it} out.",
        )
    if pair:
        yield Message(
            "event",
            f"{listed(pair)} are negatively associated in a group defined by the other items, "
            "which was found in one part of the sample and confirmed in the other.",
        )
    if clusters:
        first, second = (listed(cluster, _MOST_NAMED) for cluster in clusters)
        yield Message(
            "clusters",
            f"The items fall in two clusters: {first} on one side; {second} on the other.",
        )


def tables_refuted(found: Evidence, blamed: Sequence[str]) -> Iterator[Message]:
    """Name the items at fault, if any, and the clearest refuted table."""
    if blamed:
        items = "Item" if len(blamed) == 1 else "Items"
        yield Message("at fault", f"{items} at fault: {listed(blamed, _MOST_NAMED)}.")
    if found.refuted:
        table = min(found.refuted, key=lambda table: (table.p_adjusted, table.label))
        estimate = exact_tests.log_odds(table.family.cells[[table.row]])[0][0]
        size = f"log odds ratio {rounded(estimate)}" if np.isfinite(estimate) else "an empty cell"
        yield Message(
            "tables",
            f"{counted(len(found.refuted), 'table has', 'tables have')} a negative association "
            f"beyond chance. The clearest is {table.label} ({size}).",
        )
    elif found.rejects(ALL_PAIRS):
        yield Message(
            "tables",
            "No table is negative beyond chance by itself, but the item pairs together are, "
            "within their rest scores.",
        )


def rule_seen(rule: SkipRule) -> Message:
    """Name the skip rule, and say what was done about it."""
    return Message(
        "skip rule",
        f"{'' if rule.kind == 'related' else 'Skip rule: '}{rule.description} That can fake a "
        "violation, so one counts only if it survives filling the gaps from a monotone model.",
    )


def left_out(never_together: Sequence[tuple[str, str]]) -> Message:
    """Name the pairs that could not be tested."""
    pairs = listed((f"{a} with {b}" for a, b in never_together), 4)
    count = counted(len(never_together), "pair")
    return Message("never together", f"Left out, as nobody answered both items: {count} ({pairs}).")


def people_used(n: int, items: Sequence[str], n_dropped: int, per_pair: tuple[int, int]) -> Message:
    """Say which items and how many people were used, and how many stand behind a pair of items."""
    dropped = f"{n_dropped:,} left out" if n_dropped else "none dropped"
    text = f"{n:,} people used on {len(items)} items ({listed(items, 12)}); {dropped}."
    fewest, most = per_pair
    if fewest < n:
        span = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
        text += f" Each table counts all who answered its items: {span} people for a pair."
    return Message("people", text)
