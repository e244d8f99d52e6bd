"""Answers in words whose order is given, or beyond doubt. No other words are ever put in order."""

import re
from collections.abc import Mapping, Set

from .cells import BLANKS, NO_ANSWER, Cell, Column, parse
from .options import Options

#: Each scale runs upwards. Words with a bar between them take the same step.
_PAIRS = (
    "no,yes n,y false,true f,t incorrect|wrong,correct|right unchecked,checked fail,pass non,oui "
    "nee|nein|nej|nei,ja no,sí|si|sì não,sim falsch,wahr onwaar,waar faux,vrai falso,verdadero"
)
_FREQUENCIES = (
    "never,almost never|hardly ever|very rarely,rarely|seldom,sometimes|occasionally,"
    "about half the time,fairly often,often|frequently,"
    "very often|very frequently|usually|most of the time,almost always,always",
    "never,rarely|seldom,occasionally,sometimes,often|frequently,usually,always",
    "none of the time,a little of the time|rarely,some of the time,often,most of the time,"
    "all of the time",
    "not at all,several days,more than half the days,nearly every day",
)
_AGREE = (
    "slightly #|# slightly|# a little|mildly #,somewhat #|# somewhat,#|moderately #|mostly #,"
    "strongly #|# strongly,completely #|# completely|totally #"
)
_AGREEMENT = (
    ",".join(_AGREE.replace("#", "disagree").split(",")[::-1])
    + ",neutral|undecided|uncertain|neither|neither agree nor disagree|neither disagree nor agree"
    + f"|neither agree or disagree,{_AGREE.replace('#', 'agree')}"
)
#: For each scale, the step of each answer.
_SCALES: dict[str, dict[Cell, int]] = {
    scale: {word: k for k, step in enumerate(scale.split(",")) for word in step.split("|")}
    for scale in (_AGREEMENT, *_FREQUENCIES, *_PAIRS.split())
}
#: Single letters are left out, as they may be names.
KNOWN: set[Cell] = {word for steps in _SCALES.values() for word in steps if len(str(word)) > 1}
#: A score with its label, as in "4 - agree", "4 (agree)" and "agree (4)".
_LABELLED = re.compile(r"\(?(-?\d+) ?[-–=:.()] ?[^\W\d].*|[^\W\d].*\((-?\d+)\)")


def interpret(columns: list[Column], options: Options) -> list[Column]:
    """Give a score to every answer that has one for certain, and each column its kind.

    Words are ranked among those that these columns use, so other company can give other scores.
    """
    missing, labels = options.codes, options.ranks
    for column in columns:
        column.reset()
        labelled = (code for code, text in column.labels.items() if parse(text) in missing)
        column.recode(dict.fromkeys([*missing, *labelled]))
        if not labels.keys().isdisjoint(column.tally):
            _apply_labels(column, labels)
        elif column.order:
            # pandas.read_stata leaves out the categories that nobody chose.
            orders = (c.order for c in columns if {*column.order} <= {*c.order})
            _apply_order(column, max(orders, key=len), missing)
        column.recode(dict.fromkeys(BLANKS.intersection(column.words)))
        if column.kind == "numbers" and column.words:
            _take_numbers(column, missing)
    waiting = [column for column in columns if column.kind == "numbers" and column.words]
    words = {word for column in waiting for word in column.words}
    # Frequency scales share words, so the one that knows the most of these answers comes first.
    for scale in sorted(_SCALES, key=lambda s: -len(words & _SCALES[s].keys())) if words else ():
        _apply_scale([column for column in waiting if column.kind == "numbers"], scale)
    for column in columns:
        if column.share(column.words) > 0.5 and len(column.words) >= len(column.scores):
            column.kind = "words"
    return columns


def _apply_labels(column: Column, labels: Mapping[Cell, int]) -> None:
    # A bare number is a score only between the scores of labels that are all words.
    are_words = all(isinstance(label, str) for label in labels)
    low, high = min(labels.values()), max(labels.values())
    strays = {n: f"{n:g}" for n in column.scores if not (are_words and low <= n <= high)}
    column.recode({**strays, **labels})
    column.kind = "labels"


def _apply_order(column: Column, order: list, missing: Set[Cell]) -> None:
    """Score the categories of an ordered column 1, 2, ..., unless they are rising numbers."""
    steps = [parse(step) for step in order if not NO_ANSWER.search(str(step))]
    steps = [step for step in steps if step not in missing | (BLANKS - {"-", "--"})]
    if steps != sorted(step for step in steps if isinstance(step, float)):
        column.recode({step: rank for rank, step in enumerate(steps, 1)})


def _take_numbers(column: Column, missing: Set[Cell]) -> None:
    """Score "4 - agree" by its number, and so too codes such as A1 to A5."""
    numbers = {w: m[1] or m[2] for w in column.words if (m := _LABELLED.fullmatch(w))}
    codes = {w: m for w in column.words if (m := re.fullmatch(r"([^\W\d]+ ?)(\d\d?)", w))}
    if len({code[1] for code in codes.values()}) == 1 and column.share(codes) > 0.5:
        numbers, column.kind = {word: code[2] for word, code in codes.items()}, "codes"
    column.recode({w: None if float(n) in missing else float(n) for w, n in numbers.items()})


def _apply_scale(columns: list[Column], scale: str) -> None:
    """Score the columns that are on a standard scale, by the steps that they use between them."""
    steps, is_pair = _SCALES[scale], scale.count(",") == 1
    users = [c for c in columns if _is_on(c, steps.keys(), {0, 1} if is_pair else set())]
    given = {word for column in users for word in column.words if word in steps}
    used = {steps[word] for word in given}
    if len(used) < len(given):  # Two wordings of one step may be two steps.
        return
    if is_pair or scale == _AGREEMENT:  # These are symmetric, even if nobody chose one end.
        used |= {max(steps.values()) - step for step in used}
    is_binary = is_pair or (scale == _AGREEMENT and len(used) == 2)
    for column in users:
        column.recode({word: sorted(used).index(steps[word]) + (not is_binary) for word in given})
        column.kind = "yes or no" if is_binary else scale


def _is_on(column: Column, words: Set[Cell], numbers: Set[Cell]) -> bool:
    """Tell whether a column's answers are a scale's, but for a stray word or two."""
    n_known = len(words & column.tally.keys())
    is_mostly = n_known > len(column.words) / 2 or (n_known > 1 and column.share(words) > 0.5)
    return {*column.scores} <= numbers and is_mostly
