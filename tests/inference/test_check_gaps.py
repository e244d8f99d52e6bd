"""The verdict with missing answers: what is counted, the rules seen, and the level kept."""

import json
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import isotonic_regression

import mhlab
from mhlab.data.answers import answers
from mhlab.inference.check.evidence import gather
from mhlab.models import filling
from mhlab.scaling.skip_rules import find_skip_rule, gaps_follow_answers
from mhlab.studies import violating_model
from mhlab.studies.power_gaps import WithGaps

CELLS = ["n00", "n01", "n10", "n11"]
RASCH = mhlab.LatentClassModel.logistic(1, np.linspace(-1.5, 1.5, 8))


def count(u, v):
    return [int(np.sum((u == a) & (v == b))) for a in (0, 1) for b in (0, 1)]


def unordered(tables):
    return sorted((a, *sorted([b, c]), d) for a, b, c, d in tables)


def scattered(n_items, n=400):
    model = mhlab.LatentClassModel.logistic(1, np.linspace(-1, 1, n_items))
    return WithGaps(model, "chance").simulate(n, rng=1)


def test_pairs_and_triplets_count_all_who_answered_their_items():
    x = scattered(6)
    frame = mhlab.check(x).to_frame().set_index("family")
    pairs = [count(u, v) for u, v in combinations(x.T, 2)]
    assert frame.loc["NC", CELLS].to_numpy(int).tolist() == pairs
    assert frame.loc["pooled pairs", "n"].tolist() == np.sum(pairs, axis=1).tolist()
    triplets = [
        count(*x[x[:, k] == score][:, [i, j]].T)
        for i, j in combinations(range(6), 2)
        for k in set(range(6)) - {i, j}
        for score in (0, 1)
    ]
    assert unordered(frame.loc["3-CA", CELLS].to_numpy(int)) == unordered(triplets)


def test_a_listed_table_needs_only_its_own_items():
    x = scattered(4)
    frame = mhlab.check(x, "CA").to_frame().set_index("table")
    assert frame.loc["X1 vs X2", CELLS].tolist() == count(x[:, 0], x[:, 1])
    # This event says only that X3 was passed.
    given = frame.loc["X1 vs X2 given (X3, X4) in {10, 11}", CELLS]
    assert given.tolist() == count(*x[x[:, 2] == 1, :2].T)


def test_a_pair_is_pooled_over_a_rest_score_in_which_a_gap_scores_the_mean():
    x = scattered(5)
    rest = np.rint(np.where(np.isnan(x), np.nanmean(x, axis=0), x)[:, 2:].sum(axis=1))
    a, b, c, d = t = np.transpose([count(*x[rest == r, :2].T) for r in range(4)])
    expected = np.log((a * d / t.sum(axis=0)).sum() / (b * c / t.sum(axis=0)).sum())
    frame = mhlab.check(x).to_frame().query("family == 'pooled pairs'")
    assert frame["log_odds"].iloc[0] == pytest.approx(expected)


def test_booklets_name_the_pairs_left_out_and_mm_stays_within_a_booklet():
    x = WithGaps(RASCH, "booklet").simulate(800, rng=2)
    result = mhlab.check(x)
    apart = [(f"X{i + 1}", f"X{j + 1}") for i, j in combinations(range(8), 2) if (j - i) % 4 == 2]
    assert list(result.never_together) == apart
    assert (result.verdict, result.n, result.n_complete) == ("not refuted", 800, 0)
    assert (result.people_per_pair, result.families["tests"]["NC"]) == ((200, 400), 20)
    assert result.skip_rule is None
    assert "nobody answered both items: 8 pairs (X1 with X3," in str(result)
    assert mhlab.check(x, "MM").to_frame()["n"].max() <= 200
    json.dumps(result.to_dict(), allow_nan=False)


@pytest.mark.parametrize("name", [None, *mhlab.PROPERTIES])
def test_nobody_answered_any_two_items(name):
    x = np.where(np.arange(300)[:, None] % 6 == np.arange(6), RASCH.simulate(300, 1)[:, :6], np.nan)
    result = mhlab.check(x, name)
    assert (result.verdict, len(result.never_together)) == ("too sparse", 15)
    assert result.to_frame(worst=3).empty


@pytest.mark.parametrize(
    ("gaps", "words"),
    [
        ("screening", "X3, X4, X5, X6, X7 and X8 are skipped where X1 is 0 and X2 is 0."),
        ("stopping", "The test stops after 3 scores of 0 in a row."),
    ],
)
def test_a_skip_rule_is_named_and_fakes_no_violation(gaps, words):
    for seed in range(2):
        x = WithGaps(RASCH, gaps).simulate(1000, rng=seed)
        assert gather(answers(x), None).p_value < 0.001
        result = mhlab.check(x)
        assert (result.verdict, result.items_at_fault, result.reversed_items) == (
            "not refuted",
            (),
            (),
        )
        assert (result.skip_rule.kind, result.skip_rule.description) == (gaps, words)
        assert words in str(result)
        assert result.to_frame()["p_adjusted"].min() > 0.05


@pytest.mark.parametrize("name", ["MM", "3-CA", "CA"])
def test_one_property_is_safe_from_a_skip_rule_too(name):
    x = WithGaps(RASCH, "screening").simulate(1000, rng=3)
    assert mhlab.check(x, name).verdict == "not refuted"


def test_a_rule_that_leaves_the_means_alone_is_seen():
    x = np.random.default_rng(4).integers(0, 2, (1000, 4)).astype(float)
    x[x[:, 0] == x[:, 1], 2] = np.nan
    assert gather(answers(x), "3-CA").p_value < 1e-6
    result = mhlab.check(x, "3-CA")
    assert (result.verdict, result.skip_rule.skipped) == ("not refuted", ("X3",))


def test_a_rule_is_told_in_the_codes_of_the_data():
    rng = np.random.default_rng(5)
    x = np.digitize(rng.normal(size=(600, 1)) + rng.normal(size=(600, 5)), [-1, 0, 1]) + 1.0
    x[x[:, 1] == 1, 2:4] = np.nan
    rule = find_skip_rule(answers(pd.DataFrame(x, columns=list("abcde"))))
    assert (rule.deciding, rule.skipped) == (("b",), ("c", "d"))
    assert rule.description == "c and d are skipped where b is 1."


@pytest.mark.parametrize("gaps", ["chance", "trait", "booklet"])
def test_no_rule_is_made_up(gaps):
    samples = [answers(WithGaps(RASCH, gaps).simulate(1000, rng=seed)) for seed in range(20)]
    assert not any(map(find_skip_rule, samples))
    related = sum(gaps_follow_answers(sample) is not None for sample in samples)
    assert related >= 15 if gaps == "trait" else related <= 3


def test_gaps_that_go_with_the_trait_and_change_nothing_are_only_a_note():
    model = WithGaps(mhlab.LatentClassModel.logistic([2, 2, 2, -2, 2], 0), "trait")
    result = mhlab.check(model.simulate(1500, rng=1))
    assert (result.verdict, result.skip_rule.kind) == ("violated", "related")
    assert "skip rule" not in [finding.kind for finding in result.findings]
    assert result.notes[-1].kind == "skip rule"


def test_a_real_fault_survives_a_skip_rule_and_the_screening_items_are_not_blamed():
    model = mhlab.LatentClassModel.logistic([1.5] * 5 + [-1.5] + [1.5] * 2, 0)
    x = WithGaps(model, "screening").simulate(1000, rng=6)
    result = mhlab.check(x)
    assert (result.verdict, result.items_at_fault) == ("violated", ("X6",))
    assert mhlab.check(x[::-1]).to_dict() == result.to_dict()


def test_two_traits_are_found_with_a_fifth_of_the_answers_missing():
    model = WithGaps(violating_model("two traits", 0.55, 12), "chance")
    results = [mhlab.check(model.simulate(3000, rng=seed)) for seed in range(5)]
    assert {result.verdict for result in results} == {"violated"}
    assert results[0].clusters[0] == tuple(f"X{i}" for i in range(1, 7))


def test_the_worst_event_is_sought_with_gaps():
    x = WithGaps(violating_model("two traits", 1, 12), "chance").simulate(8000, rng=7)
    (event,) = (f for f in mhlab.check(x, "CA").findings if f.kind == "event")
    i, j = re.match(r"X(\d+) and X(\d+)", event).groups()
    assert int(i) <= 6 < int(j)


def test_the_isotonic_step_is_scipys():
    rng = np.random.default_rng(8)
    people = rng.uniform(1, 50, (5, 20))
    passes = people * rng.random(people.shape)
    expected = [
        isotonic_regression(p / n, weights=n).x for p, n in zip(passes, people, strict=True)
    ]
    np.testing.assert_allclose(filling._isotonic(passes, people), expected)


def test_fillings_keep_the_answers_and_restore_what_a_rule_hid():
    model = mhlab.LatentClassModel.logistic(1.5, np.linspace(-1, 1, 8))
    x = answers(WithGaps(model, "stopping").simulate(8000, rng=9)).x
    filled = next(filling.fillings(x, np.random.default_rng(1)))
    assert (filled[x >= 0] == x[x >= 0]).all()
    truth = model.probabilities @ model.weights
    assert x[x[:, -1] >= 0, -1].mean() > truth[-1] + 0.1
    np.testing.assert_allclose(filled.mean(axis=0), truth, atol=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_booklets_dealt_by_ability_are_not_called_a_skip_rule(seed):
    rng = np.random.default_rng(seed)
    theta = np.sort(rng.normal(size=(900, 1)), axis=0)
    x = 1.0 * (1.5 * (theta - np.linspace(-1.5, 1.5, 9)) > rng.logistic(size=(900, 9)))
    booklets, screened = x.copy(), x.copy()
    for k in range(3):
        booklets[300 * k : 300 * (k + 1), k::3] = np.nan
    assert gaps_follow_answers(answers(booklets)).kind == "related"
    screened[(x[:, 3] == 0) & (x[:, 4] == 0), 5:] = np.nan
    screened[rng.random(x.shape) < 0.15] = np.nan
    assert find_skip_rule(answers(screened)).kind == "screening"
