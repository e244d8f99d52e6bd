"""What to do next. It follows from how good the order is, and never from a p-value alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from .._messages import Message, Option
from .._words import listed, rounded
from ..data.responses import Responses
from ..data.typed import in_brief
from ..people.sentences import percent, reversal
from .sentences import of_kind, without

if TYPE_CHECKING:
    from .analysis import Report

#: Mokken's least H for a scale, and for an item in it.
USUAL_BOUND = 0.3
#: Notes on the data on which every result depends.
_DOUBTS = ("doubtful code", "stray score", "different ranges", "copies", "total", "unproven items")
#: Parts whose traits correlate less than this share under a quarter of their variance.
_SEPARATE = 0.5
#: Below this many people, chapter 20 finds little power against all but gross violations.
_FEW_FOR_A_TEST = 1000


def first(report: Report) -> list[str]:
    """Give what must be known before the answer: unscored options, or several scales as one."""
    notes = report.responses.notes
    named = of_kind(notes, "may need key") or of_kind(notes, "several scales")
    return named or list(_unnamed_scales(report))


def is_unscored(report: Report) -> bool:
    """Say whether the numbers may be multiple-choice options, of which none can be reversed."""
    return bool(of_kind(report.responses.notes, "may need key"))


def _unnamed_scales(report: Report) -> Iterator[Message]:
    """Find several scales by their correlations alone, where the names do not show them."""
    order = report.person_ordering
    large = [k for k, part in enumerate(order.parts) if len(part) > 2]
    # With two parts, the advice to split says enough.
    if len(large) < 3 or order.answer != "no":
        return
    between = order.part_correlations.to_numpy()[np.ix_(large, large)]
    typical = np.median(np.abs(between[np.triu_indices(len(large), 1)]))
    parts = {f"part{k + 1}": list(order.parts[k]) for k in large}
    if typical < _SEPARATE and sum(map(len, parts.values())) >= 2 / 3 * len(order.items):
        scales = {name: in_brief(part, report.responses.items) for name, part in parts.items()}
        yield Message(
            "several scales",
            f"The items seem to form {len(parts)} scales, by their correlations, but were taken as "
            "one. Declare the questionnaire's own scales, or try ",
            Option("scales", scales),
            ".",
        )


def weak_items(report: Report) -> list[str]:
    """List the items whose own H is below the usual bound."""
    items = report.scalability.items
    return list(items.index[items["h"] < USUAL_BOUND])


def backwards(report: Report) -> list[str]:
    """List the items that seem to be keyed the wrong way."""
    return list(report.check.reversed_items or report.person_ordering.backwards)


def doubts(data: Responses) -> Iterator[Message]:
    """Point to the notes on which everything depends."""
    if of_kind(data.notes, *_DOUBTS):
        yield Message(
            "doubts",
            "Read the notes on the data. They raise a doubt whether every number is a score and "
            "every column an item, and all the results depend on that.",
        )


def reverse(data: Responses, items: list[str], gain: str = "") -> Message:
    """Advise turning `items` round, which for one that was reversed already means undoing that."""
    already = data.options.get("reverse", [])
    option = reversal(items, already)
    how: list[str | Option] = ["pass ", option]
    if not option.value:
        how = ["clear ", Option("reverse")]
    elif already:
        how.append(" in place of the present list")
    runs = "it runs" if len(items) == 1 else "they run"
    return Message(
        "reverse",
        f"Read the wording of {listed(items, 12)}. If {runs} the other way, ",
        *how,
        f"{gain}. Settle this first, as every figure depends on it.",
    )


def steps(report: Report) -> Iterator[Message]:
    """Give the advice, the most pressing first. A fault in the scoring makes the rest moot."""
    order, result = report.person_ordering, report.check
    yield from doubts(report.responses)
    if is_unscored(report):
        yield Message("key", "If these are multiple-choice options, give the key and run again.")
        return
    if first(report):
        text = "Analyse each scale on its own. The figures here are for one sum of all the items."
        yield Message("several scales", text)
        return
    if items := backwards(report):
        gain = ""
        if order.if_reversed is not None and set(items) == set(order.backwards):
            gain = f": the right order then becomes about {percent(order.if_reversed)}"
        yield reverse(report.responses, items, gain)
        return
    for step in without(order.advice, "reverse"):
        assert isinstance(step, Message)
        yield step
    if result.verdict == "violated":
        yield from _after_a_violation(report)
    elif result.verdict == "too sparse" and not order.too_small:
        yield Message("more people", "Collect more responses: these are too few to test the model.")
    elif result.verdict == "not refuted" and result.n < _FEW_FOR_A_TEST and order.answer != "no":
        text = 'Read little into "not refuted": with under 1,000 people, only gross faults show.'
        yield Message("little power", text)
    if result.name:
        text = f"Only {result.name} was tested. For the whole check, run again without "
        yield Message("one property", text, Option("property"), ".")
    weak = weak_items(report)
    # Where parts are blended, an item's H in the blend says little about the item.
    is_blend = order.split or any(_distinct_parts(report))
    could_be_better = order.answer in ("roughly", "no") and not order.too_small
    if could_be_better and not is_blend and 0 < len(weak) < len(result.items) / 2:
        yield Message("weak items", f"Consider rewording what adds little: {listed(weak)}.")
    if report.groups and report.groups.flagged:
        yield Message(
            "biased items",
            f"Before you compare the groups, read {listed(report.groups.flagged)} as each group "
            "would, and report the difference with and without the flagged items.",
        )


def _after_a_violation(report: Report) -> Iterator[Message]:
    result, order = report.check, report.person_ordering
    if result.few_people:
        rows = listed(result.few_people.rows, 5)
        text = (
            f"Look at the few people behind the violation (at positions {rows} in the file, "
            "counted from 0), and report the results with and without them."
        )
        yield Message("few people", text)
    elif result.items_at_fault and not order.split:
        yield Message(
            "at fault",
            f"Read {listed(result.items_at_fault)} beside the other items, for a second topic or "
            "an answer that is not simply more of the trait. To see whether an item helps or "
            "harms, compare the right order with it left out, as by ",
            Option("exclude", result.items_at_fault[0]),
            ".",
        )
    if order.split:
        yield Message(
            "confirm", "Confirm in a new sample any scale that you choose from these data."
        )
    elif order.answer in ("yes", "roughly"):
        yield from _distinct_parts(report)
        text = (
            "Report the violation together with the right order. The test says that the model is "
            "not exactly true; the right order says how useful the sum is all the same."
        )
        yield Message("report both", text)


def _distinct_parts(report: Report) -> Iterator[Message]:
    """Point to parts that order people as well as the whole, if they differ more than a little."""
    order, worst = report.person_ordering, report.check.worst
    scales = {
        f"part{k + 1}": in_brief(list(part), report.responses.items)
        for k, part in enumerate(order.parts)
        if len(part) > 2 and order.part_figures[k] >= order.right_order
    }
    if worst and worst.grade != "small" and len(scales) > 1:
        text = "Parts of the scale order people at least as well as the sum. To analyse them, pass "
        yield Message("distinct parts", text, Option("scales", scales), ".")


def warnings(report: Report) -> Iterator[str]:
    """Say where an H that passes the usual rule hides a violation."""
    h, selection = report.scalability.h, report.selection
    if report.check.verdict == "violated" and h >= USUAL_BOUND:
        yield (
            f"H = {rounded(h)} passes the usual rule of 0.3, yet the model is refuted. H measures "
            "how strongly the items go together on average, and not whether one trait explains it."
        )
    refuted = [
        number
        for number, (h, result) in enumerate(zip(selection.h, report.scale_checks, strict=True), 1)
        if result is not report.check and result.verdict == "violated" and h >= USUAL_BOUND
    ]
    if refuted:
        scales = "scale" if len(refuted) == 1 else "scales"
        yield (
            f"Item selection accepts {scales} {listed(refuted, len(refuted))}, for which the model "
            "is refuted. The selection asks only whether items go together enough."
        )
