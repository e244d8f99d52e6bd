r"""One verdict on a sample, from many tables.

Tests come in families. Family f has :math:`v_f` one-sided tests and a part :math:`w_f` of the
5%, the parts summing to 1. The familywise p-value is

.. math:: p = \min\Bigl(1, \min_f \frac{v_f}{w_f} \min_t p_{ft}\Bigr).

By Bonferroni's inequality it is at most 0.05 in at most 5% of the samples from a monotone
homogeneity model, however the tests overlap.
"""

from collections.abc import Iterable
from itertools import chain, combinations

import pandas as pd

from ..._messages import Message
from ..._statistics import LEVEL
from ..._types import Ints
from ...data.answers import GAP, answers
from ...data.responses import Data, Responses
from ...properties.definitions import property_name
from ...scaling.skip_rules import find_skip_rule, gaps_follow_answers
from . import blame, few_people, findings, gaps
from .evidence import CLUSTERS, EVENT, Evidence, gather
from .result import CheckResult


def check(data: Data, property: str | None = None) -> CheckResult:
    """Test whether responses refute the monotone homogeneity model, or one of its properties.

    Every answer given is used. The same data give the same result, whatever the order of the rows.

    Parameters
    ----------
    data : Responses, DataFrame or array_like of shape (N, J)
        Binary or ordered scores of up to a million people on 2 to 300 items, with or without gaps.
    property : str, optional
        NC, MM, NPC, SPOD, 3-SPOD, 3-CA, A, MTP2 or CA. By default, 60% of the 5% goes to one test
        of all the item pairs within their rest scores, and 25% to a split-sample test for two
        clusters of items. The rest is divided among NC, 3-CA, MM between bands of rest scores,
        and each item pair pooled over its rest scores.

    Returns
    -------
    CheckResult

    Notes
    -----
    Every table gets an exact one-sided test. The tests of all pairs and of two clusters need 100
    people, and use a normal approximation. Near the 5% line the sample is split some hundreds of
    times, which takes longer.

    *Many items.* All tables of A and CA are tested up to five items, of SPOD up to seven, and of
    MTP2 up to eight. Beyond, they are tested in every pair and triplet. For CA, pairs are also
    pooled over rest scores, and the worst event is sought in one part of the sample and tested in
    the other. MM gains tables between bands of rest scores from six items on.

    *Missing answers.* A table counts all who answered its own items. MM compares only people who
    answered the same items, in the commonest such groups. That is valid if the gaps depend on
    chance, the booklet or the trait. Where gaps are related to the answers, as with screening
    questions and stopping rules, a refutation must also survive filling them with draws from a
    fitted monotone model. Nothing is promised if gaps depend on the unseen answer itself, or on
    the trait and a rule at once.

    *NPC.* The partial covariance of two items given a binary third is their covariance pooled
    over its two scores, and is tested as such. The test is exact under the monotone homogeneity
    model, and approximate where a positive and a negative covariance cancel. NC is tested too.

    *Ordered items* are split at a category, as in ``[calm ≥ 3]``. Pairs and triplets use every
    split, or each item's most even ones where that would take over 300,000 tables. MM takes every
    split of an item against the rest score of the others' most even splits. All other tables use
    the most even splits.

    Examples
    --------
    >>> mhlab.check(mhlab.load_dataset("lsat7")).verdict
    'not refuted'
    >>> x = mhlab.LatentClassModel.logistic([2, 2, -2, 2], 0).simulate(300, rng=1)
    >>> result = mhlab.check(x)
    >>> result.verdict, result.reversed_items
    ('violated', ('X3',))
    """
    name = None if property is None else property_name(property)
    used = answers(data)
    found, observed = gather(used, name), blame.correlations(used.x)
    # Filling can only raise a p-value, so with nothing to overturn it is enough to name the rule.
    rule = gaps_follow_answers(used) if found.p_value < 1 else find_skip_rule(used)
    x, correlations, unfilled = used.x, observed, found.p_value
    # A rule can fake a reversed item too, so items are judged on a filled sample.
    if rule and (found.p_value < 1 or observed.r.min() < 0):
        filled = gaps.filled_samples(used)
        first = next(filled)
        x, correlations = first.x, blame.correlations(first.x)
        if found.p_value < 1:
            found = gaps.surviving(found, chain([first], filled), name)
    violated = found.p_value <= LEVEL
    verdict = "violated" if violated else "not refuted" if found.could_refute() else "too sparse"

    def named(items: Iterable[int]) -> tuple[str, ...]:
        return tuple(used.items[i] for i in items)

    reverse = blame.reverse_keyed(correlations, used.items, violated)
    apart, few, worst, blamed = None, None, None, []
    # The explanations, simplest first: reversed items, a few people, two clusters, other items.
    if violated and not reverse:
        keyed = data.options.get("reverse", ()) if isinstance(data, Responses) else ()
        few = few_people.find(used, name, keyed)
        apart = None if few else blame.two_clusters(x, correlations, found.rejects(CLUSTERS))
    if violated:
        worst = findings.worst(found, apart, used.items, used.n)
    if violated and not few:
        blamed = blame.at_fault([table.items for table in found.refuted], reverse, apart)
    clusters = tuple(map(named, apart.sides)) if apart else ()
    never, per_pair = _overlap(observed.n, used.items)
    event = named(found.event) if found.rejects(EVENT) else ()
    # Gaps that merely go with the answers are common, and are a finding only if they mattered.
    rules = [findings.rule_seen(rule)] if rule else []
    is_aside = rule and rule.kind == "related" and violated == (unfilled <= LEVEL)
    said = [
        findings.headline(verdict, name, found.p_value),
        *findings.patterns_found(named(reverse), clusters, event, len(used.items)),
        *([Message("few people", few.description)] if few else []),
        *([Message("size", worst.description)] if worst else []),
        *findings.tables_refuted(found, named(blamed)),
        *([] if is_aside else rules),
        *([findings.left_out(never)] if never else []),
        findings.people_used(used.n, used.items, used.n_dropped, per_pair),
    ]
    return CheckResult(
        verdict=verdict,
        p_value=found.p_value,
        name=name,
        findings=tuple(said),
        items_at_fault=named(blamed),
        reversed_items=named(reverse),
        clusters=clusters,
        worst=worst,
        few_people=few,
        skip_rule=rule,
        never_together=never,
        families=_families(found),
        n=used.n,
        n_dropped=used.n_dropped,
        n_complete=int((used.x != GAP).all(axis=1).sum()) if used.has_gaps else used.n,
        people_per_pair=per_pair,
        items=used.items,
        notes=(*used.notes, *found.notes, *(rules if is_aside else [])),
        _tables=found.tables,
    )


def refutes(data: Data, name: str | None) -> bool:
    """Give the verdict of `check` alone, for simulations.

    It takes the same splits, but stops once their side of the line is clear.
    """
    used = answers(data)
    found = gather(used, name, "verdict")
    if found.p_value <= LEVEL and gaps_follow_answers(used):
        # A family that was passed over may be the one to survive.
        found = gaps.surviving(gather(used, name), gaps.filled_samples(used), name, "verdict")
    return found.p_value <= LEVEL


def _overlap(
    together: Ints, items: tuple[str, ...]
) -> tuple[tuple[tuple[str, str], ...], tuple[int, int]]:
    """Name the pairs that nobody answered, and give the fewest and most people of the others."""
    pairs = list(combinations(range(len(items)), 2))
    never = tuple((items[i], items[j]) for i, j in pairs if together[i, j] == 0)
    people = [int(together[pair]) for pair in pairs if together[pair] > 0]
    return never, (min(people, default=0), max(people, default=0))


def _families(found: Evidence) -> pd.DataFrame:
    sizes = {family.name: family.size for family in found.tables}
    rows = [(sizes.get(name, 1), found.shares[name], p) for name, p in found.p_adjusted.items()]
    index = pd.Index(list(found.p_adjusted), name="family")
    return pd.DataFrame(rows, index, ["tests", "share", "p_adjusted"])
