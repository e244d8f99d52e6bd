"""The validator that every analysis uses, the limits, and the published data."""

import numpy as np
import pandas as pd
import pytest

import mhlab
from mhlab.data import files, limits
from mhlab.data.answers import complete
from mhlab.data.responses import as_responses


@pytest.mark.parametrize(
    "convert",
    [
        lambda t: t,
        lambda t: t.astype(float),
        lambda t: t.astype("Int8"),
        lambda t: t.astype(str),
        lambda t: t.to_numpy(np.uint8),
        lambda t: t.to_numpy(float),
        lambda t: t.to_numpy().astype(">i4") * 0.1 * 3 / 0.3,
        lambda t: t.to_numpy().tolist(),
    ],
)
def test_any_container_gives_the_same_scores_and_is_unchanged(convert, clean):
    data = convert(clean)
    used = complete(data)
    np.testing.assert_array_equal(used.x, clean - 1)
    assert (used.lowest, used.notes) == (1, ())
    np.testing.assert_array_equal(data, convert(clean))


def test_reading_takes_arrays_nested_names_and_odd_cells(clean, same):
    coded = clean.mask(clean == 5, 9).to_numpy().astype(">i4")
    assert mhlab.read_responses(coded, missing=9).scores.isna().sum().sum() == (coded == 9).sum()
    assert mhlab.read_responses(pd.concat({"a": clean}, axis=1)).items[0] == "a calm"
    same(mhlab.read_responses(clean.assign(tags=[["x"]] * 80)), clean)


@pytest.mark.parametrize("lowest", [-9000, 120, 250, 9000])
def test_scores_far_from_zero_are_counted_from_zero(lowest, clean):
    used = complete(clean - 1 + lowest)
    assert used.lowest == lowest
    np.testing.assert_array_equal(used.x, clean - 1)


def test_masked_answers_are_missing(clean):
    assert complete(np.ma.masked_equal(clean.to_numpy(), 5)).n == (clean < 5).all(axis=1).sum()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([0, 1, 1], "shape"),
        ([[0, 1], [1]], "shape"),
        ("survey.csv", "read_responses"),
        (np.empty((0, 3), int), "no responses"),
        ([[0], [1]], "at least two"),
        ([[0, 1], [1, 0.5]], "'X2' has 0.5"),
        ([[0, 1], [1, np.inf]], "'X2' has inf"),
        ([[0, 1], [1, 0], [99, 1]], r"missing=99.*read_responses"),
        ([[0, 1], [0, 0]], r"X1 \(always 0\)"),
        ([[0, None], [None, 1]], "0 of the 2 people"),
        (np.broadcast_to(1, (1_000_001, 2)), "limit of 1,000,000"),
        (np.ones((2, 301), int), "limit of 300"),
        (np.tile(np.arange(21), (2, 1)).T, "limit of 20 categories"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(ValueError, match=message):
        complete(data)


def test_the_limits_themselves_are_allowed():
    assert as_responses(np.eye(300, dtype=int)).scores.shape == (300, 300)
    assert complete(np.tile(np.arange(20), (2, 1)).T).x.max() == 19


def test_files_past_a_limit_are_refused(read, monkeypatch):
    with pytest.raises(ValueError, match="limit of 1,000,000"):
        read("a,b\n" + "0,1\n1,0\n" * 600_000)
    with pytest.raises(ValueError, match="1,001 items"):
        read(pd.DataFrame(np.random.default_rng(0).integers(2, size=(9, 1001))).add_prefix("q"))
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    with pytest.raises(ValueError, match="past the limit"):
        read("a,b\n0,1\n1,0\n")


def test_a_large_file_past_a_limit_is_refused_before_it_is_parsed(read, monkeypatch):
    rng = np.random.default_rng(0)
    bank = pd.DataFrame(rng.integers(2, size=(40, 1200))).add_prefix("q").to_csv(index=False)
    assert len(read(bank, items="q0:q9").items) == 10
    monkeypatch.setattr(pd, "read_csv", None)
    with pytest.raises(ValueError, match="1,200 items"):
        read(bank)
    monkeypatch.setattr(limits, "MAX_PEOPLE", 100)
    with pytest.raises(ValueError, match="450 people"):
        read(pd.DataFrame(rng.integers(2, size=(450, 21))).add_prefix("q"))
    with pytest.raises(ValueError, match="limit of 20 categories"):
        read(pd.DataFrame(rng.random((10_000, 6))).add_prefix("q"))


def test_costly_items_are_named_only_when_many_people_are_lost(clean):
    clean = clean.astype(float)
    clean.loc[0, "calm"] = np.nan
    assert "calm" not in complete(clean).notes[0]
    clean.loc[:19, "alert"] = np.nan
    used = complete(clean)
    assert (used.n, used.n_dropped, used.rows[0]) == (60, 20, 20)
    assert "alert (20) and calm (1)" in used.notes[0]


def test_an_item_left_constant_by_dropping_is_named(clean):
    table = clean.astype(float).assign(rested=3)
    table.loc[0, ["calm", "rested"]] = np.nan, 4
    used = complete(table)
    assert "rested" not in used.items
    assert "rested (always 3)" in used.notes[-1]


def test_counts_go_there_and_back():
    counts = [3, 0, 1, 2, 5, 0, 0, 4]
    responses = mhlab.Responses.from_counts(counts, "abc")
    assert complete(responses).counts().tolist() == counts
    assert complete(responses.scores + np.array([0, 1, 0])).counts().tolist() == counts


@pytest.mark.parametrize(
    "counts", [[1, 2, 3], [1, 2, 3, -1], [1, 2, 3, 0.5], [0] * 4, [[1, 2], [3, 4]], [1e12] * 4]
)
def test_bad_counts(counts):
    with pytest.raises(ValueError, match=r"; (pass|analyse)"):
        mhlab.Responses.from_counts(counts)


@pytest.mark.parametrize(
    ("name", "correct"),
    [("lsat6", [924, 709, 553, 763, 870]), ("lsat7", [828, 658, 772, 606, 843])],
)
def test_lsat_margins(name, correct):
    scores = mhlab.load_dataset(name).scores
    assert (len(scores), scores.sum().tolist()) == (1000, correct)
