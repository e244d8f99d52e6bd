"""Whether the gaps follow from the answers, and by what rule.

Choosing people by *other* items, or by the trait, only reweights the trait, and leaves a table of
the monotone homogeneity model as it should be. Choosing them by the table's own items does not:
if item 3 is skipped where items 1 and 2 are both 0, then among those who answered item 3, whoever
failed item 1 has passed item 2.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._statistics import critical
from .._types import Bools, Floats, Ints
from .._words import counted, listed
from ..data.answers import GAP, Answers

#: A rule is plain to see, so this many people, evenly spaced, are enough to read it off.
_READ = 5_000
#: Fewer people than this could skip alike by accident.
_FEWEST = 10
#: Interviewers slip, so a rule need only be followed this often.
_FOLLOWED = 0.95
#: A booklet goes to at least this proportion of the people.
_BOOKLET = 0.1
#: The most screening items of one rule, and the most failures that a stopping rule waits for.
_MOST_SCREENING, _MOST_FAILURES = 4, 10
#: People are turned into floats this many at a time.
_BLOCK = 20_000


@dataclass(frozen=True)
class SkipRule:
    """How the gaps depend on the answers.

    Attributes
    ----------
    kind : str
        "screening" or "stopping"; or "related", if gaps go with answers by no rule that we can
        read, as when weak pupils leave more blank.
    deciding, skipped : tuple of str
        The items whose answers decide, and those that are then left blank.
    description : str
        The rule, in a sentence.
    """

    kind: str
    deciding: tuple[str, ...]
    skipped: tuple[str, ...]
    description: str


def find_skip_rule(answers: Answers) -> SkipRule | None:
    """Name the screening or stopping rule that the gaps follow, if they plainly follow one."""
    if not answers.has_gaps:
        return None
    x = answers.x[:: -(-answers.n // _READ)]
    links = _links(x)
    if not links.any():
        return None
    return _stopping(x, answers) or _screening(x, links, answers)


def gaps_follow_answers(answers: Answers) -> SkipRule | None:
    """Name the rule, or else say that gaps and answers are related beyond chance, if they are."""
    if not answers.has_gaps:
        return None
    if rule := find_skip_rule(answers):
        return rule
    links = _links(answers.x)
    if not links.any():
        links = _links_to_pairs(answers.x)
    if not links.any():
        return None
    deciding, skipped = (_named(answers, links.sum(axis=axis) > 0) for axis in (0, 1))
    text = "Who leaves a gap is related to the answers given, by no plain rule."
    return SkipRule("related", deciding, skipped, text)


def _named(answers: Answers, chosen: Bools) -> tuple[str, ...]:
    return tuple(answers.items[i] for i in np.flatnonzero(chosen))


def _blocks(x: Ints) -> Iterator[tuple[Floats, Floats]]:
    """Yield who answered, and their scores less the item's mean, which are 0 at a gap."""
    n = np.maximum((x != GAP).sum(axis=0), 1)
    mean = (x.clip(0).sum(axis=0) / n).astype(np.float32)
    for start in range(0, len(x), _BLOCK):
        block = x[start : start + _BLOCK]
        answered = (block != GAP).astype(np.float32)
        yield answered, (block - mean) * answered


def _beyond_chance(
    n: Floats, n_gaps: Floats, excess: Floats, squares: Floats, tests: int
) -> Floats:
    """Give |z| where those with a gap differ from the rest in some quantity, and 0 elsewhere.

    `excess` sums the quantity's deviations over those with a gap, and `squares` their squares
    over all `n`. The two searches have half of the level each, and look both ways.
    """
    n = np.maximum(n, 1)
    spread = np.sqrt(np.maximum(squares, 0) / n)
    # Three deviations are forgiven, since one odd person with a rare gap is no pattern.
    z = (abs(excess) - 3 * spread) / (spread * np.sqrt(n_gaps * (1 - n_gaps / n)) + 1e-9)
    z[(n_gaps == 0) | (n_gaps == n)] = 0
    return np.where(z > critical(4 * tests), z, 0)


def _links(x: Ints) -> Floats:
    """Relate a gap in each item (rows) to the score on each item (columns)."""
    n_items = x.shape[1]
    n, squares = np.zeros((2, n_items))
    n_gaps, excess = np.zeros((2, n_items, n_items))
    for answered, centred in _blocks(x):
        n += answered.sum(axis=0)
        squares += (centred**2).sum(axis=0)
        n_gaps += (1 - answered).T @ answered
        excess += (1 - answered).T @ centred
    return _beyond_chance(n, n_gaps, excess, squares, n_items**2)


def _links_to_pairs(x: Ints) -> Floats:
    """Relate each item's gaps to the product of any two scores, or to the square of one.

    That finds rules which leave the means alone, such as "skip if the two answers agree".
    """
    n_items = x.shape[1]
    n, products, squares = np.zeros((3, n_items, n_items))
    for answered, centred in _blocks(x):
        n += answered.T @ answered
        products += centred.T @ centred
        squares += (centred**2).T @ centred**2
    mean = products / np.maximum(n, 1)
    n_gaps, excess = np.zeros((2, n_items, n_items, n_items), np.float32)
    for answered, centred in _blocks(x):
        for item, gap in enumerate(answered.T == 0):
            who, scores = answered[gap], centred[gap]
            n_gaps[item] += who.T @ who
            excess[item] += scores.T @ scores
    tests, squares = n_items**3 // 2, squares - n * mean**2
    return np.array(
        [
            _beyond_chance(n, gaps, sums - gaps * mean, squares, tests).max(axis=1)
            for gaps, sums in zip(n_gaps, excess, strict=True)
        ]
    )


def _stopping(x: Ints, answers: Answers) -> SkipRule | None:
    """Of the stopping rules that people obeyed, take the one that explains the most gaps."""
    answered = x != GAP
    text, best = "", np.zeros_like(answered)
    for rule, stopped in _stopping_rules(x, answers.lowest):
        people = stopped.any(axis=1)
        if people.sum() >= _FEWEST and stopped.sum() > best.sum():
            went_on = (stopped & answered).any(axis=1)
            if went_on.sum() <= (1 - _FOLLOWED) * people.sum():
                text, best = rule, stopped & ~went_on[:, None]
    # If all stop at one place, it is screening.
    if len(set(best.sum(axis=1).tolist()) - {0}) < 2:
        return None
    return SkipRule("stopping", answers.items[:-1], _named(answers, best.any(axis=0)), text)


def _stopping_rules(x: Ints, lowest: int) -> Iterator[tuple[str, Bools]]:
    """Yield each rule of k lowest or highest scores, in a row or in all, and what it skips."""
    for score in (0, int(x.max())):
        in_all = np.cumsum(x == score, axis=1, dtype=np.int16)
        at_last_break = np.maximum.accumulate(in_all * ((x != score) & (x != GAP)), axis=1)
        longest_run = np.maximum.accumulate(in_all - at_last_break, axis=1)
        for how, so_far in ((" in a row", longest_run), (" in all", in_all)):
            for k in range(1, _MOST_FAILURES + 1):
                stopped = np.zeros(x.shape, bool)
                stopped[:, 1:] = so_far[:, :-1] >= k
                scores = f"{counted(k, 'score')} of {score + lowest}{how if k > 1 else ''}"
                yield f"The test stops after {scores}.", stopped


def _screening(x: Ints, links: Floats, answers: Answers) -> SkipRule | None:
    """Explain each item's gaps by the few items that go with them most."""
    gaps = x == GAP
    deciding, skipped = np.zeros((2, x.shape[1]), bool)
    rules = []
    for item in np.flatnonzero(links.any(axis=1)):
        if skipped[item] or not (found := _screen_of(x, gaps[:, item], links[item])):
            continue
        screen, sent_on = found
        # An item that hardly anyone answers is blank for these people too, but not by this rule.
        blank = (gaps[sent_on].mean(axis=0) >= _FOLLOWED) & links[:, screen].any(axis=1)
        deciding[screen], skipped[blank] = True, True
        names = [answers.items[i] for i in screen]
        shown = np.unique(x[np.ix_(sent_on, screen)], axis=0).astype(int) + answers.lowest
        if len(shown) == 1:
            when = "where " + listed(f"{a} is {b}" for a, b in zip(names, shown[0], strict=True))
        else:
            when = f"after certain answers to {listed(names)}"
        verb = "is" if blank.sum() == 1 else "are"
        rules.append(f"{listed(_named(answers, blank))} {verb} skipped {when}")
    if not rules:
        return None
    text = "; ".join(rules[:3]) + ("; and more of the kind." if len(rules) > 3 else ".")
    return SkipRule("screening", _named(answers, deciding), _named(answers, skipped), text)


def _screen_of(x: Ints, gap: Bools, links: Floats) -> tuple[Ints, Bools] | None:
    """Find the fewest items of which some answers always bring `gap`, and who gave those."""
    suspects = np.argsort(-links, stable=True)[: min(_MOST_SCREENING, np.count_nonzero(links))]
    best, covered = None, 0
    for size in range(1, len(suspects) + 1):
        screen = np.sort(suspects[:size])
        shown, pattern = np.unique(x[:, screen], axis=0, return_inverse=True)
        people = np.bincount(pattern)
        always = (np.bincount(pattern, gap) >= _FOLLOWED * people) & (people >= _FEWEST)
        sent_on = (always & (shown != GAP).all(axis=1))[pattern]
        # A further item must explain clearly more, and a rule at least a quarter of the gaps.
        if sent_on.sum() > max(1.1 * covered, gap.sum() / 4):
            best, covered = (screen, sent_on), sent_on.sum()
    # Where nearly everyone has the gap, some answers will always bring it by accident.
    if best is None or gap[~best[1]].mean() >= 1 / 2 + gap.mean() / 4:
        return None
    # A screening question is put to everyone. If many were given the item in its place, these are
    # booklets, and the answers only betray that they were dealt by ability.
    unasked = (x[:, best[0]] == GAP).any(axis=1)
    are_booklets = unasked.mean() > _BOOKLET and gap[unasked].mean() <= 1 - _FOLLOWED
    return None if are_booklets else best
