"""Which columns are items, and what their cells mean."""

import numpy as np
import pandas as pd
import pytest

import mhlab
from mhlab._messages import Option
from mhlab.data.answers import answers

LIKERT = ["Never", "Rarely", "At times", "Mostly", "Always"]


def with_cell(table, cell, rows=(7,)):
    table = table.astype(object)
    table.loc[list(rows), "rested"] = cell
    return table


def test_other_columns_are_left_out_and_named(clean, read, same):
    rng = np.random.default_rng(1)
    others = {
        "id": [f"P{k:03}" for k in clean.index],
        "total": clean.sum(axis=1),
        "calm_rested": clean["calm"] + clean["rested"],
        "keyed": clean["alert"] + 6 - clean["active"],
        "avg": clean.mean(axis=1),
        "age": rng.integers(18, 24, 80),
        "gender": rng.integers(1, 3, 80),
        "rt": rng.random(80),
        "town": rng.choice(["Leeds", "York"], 80),
        "remark": None,
    }
    notes = same(read(clean.assign(**others)), clean)
    assert all(f"{name} (" in notes for name in others)
    assert "calm_rested (the total of calm and rested)" in notes


def test_a_column_that_may_be_an_item_stops(clean, read, same):
    table = clean.assign(education=clean["calm"][::-1].to_numpy())
    with pytest.raises(ValueError, match="exclude='education'"):
        read(table)
    same(read(table, exclude="education"), clean)
    same(read(table, items="*"), table)


def test_items_by_name_range_and_wildcard(clean, read, same):
    same(read(clean, items=["café", "calm"]), clean[["café", "calm"]])
    same(read(clean, items="rested:active"), clean[["rested", "alert", "active"]])
    assert "calm, rested and café" in same(read(clean, items="a*"), clean[["alert", "active"]])
    with pytest.raises(ValueError, match=r"'clam' in items=.*'calm'"):
        read(clean, items="clam,alert")


def test_a_chosen_total_and_a_recoded_copy_are_remarked_on(clean, read):
    table = clean.assign(both=clean["calm"] + clean["alert"])
    assert "2 to 10 for both" in read(table, items="*").notes[0]
    assert "calm and calm_r hold the same" in read(clean.assign(calm_r=6 - clean["calm"])).notes[0]


@pytest.mark.parametrize("cell", ["", " ", "NA", "n/a", ".", "#N/A", "NaN"])
def test_typed_gaps(cell, clean, read, same):
    responses = read(with_cell(clean, cell))
    same(responses, with_cell(clean, np.nan))
    assert mhlab.scalability(responses).n == 80
    assert mhlab.scalability(responses.complete()).n == 79


@pytest.mark.parametrize("code", [99, 9, -1, -99, 999, 0.5, "skipped"])
def test_codes_are_never_scores(code, clean, read, same):
    with pytest.raises(ValueError, match=f"missing=.?{code}") as caught:
        read(with_cell(clean, code))
    assert "rested" in str(caught.value)
    notes = same(read(with_cell(clean, code), missing=code), with_cell(clean, np.nan))
    assert f'"{code}" (1 answer)' in notes


def test_a_code_among_binary_scores(clean, read):
    with pytest.raises(ValueError, match="missing=9"):
        read(with_cell((clean > 3).astype(int), 9))


def test_minus_one_below_a_longer_scale_is_asked_about_in_a_file(clean, read, same):
    for n_people in (10, 80):
        with pytest.raises(ValueError, match=r"missing=-1.*missing=''"):
            read(clean[:n_people] - 2)
    same(read(clean - 2, missing=""), clean - 2)


@pytest.mark.parametrize("highest", [3, 5])
def test_minus_one_for_a_skipped_item_is_no_score(highest, clean, read):
    skipped = np.random.default_rng(0).random(clean.shape) < 0.1
    skipped[:8, 1:] = True
    coded = (clean.clip(2, highest) - 2).mask(skipped, -1)
    for take in (read, mhlab.Responses, lambda table: mhlab.scalability(table.to_numpy())):
        with pytest.raises(ValueError, match="missing=-1"):
            take(coded)


@pytest.mark.parametrize(
    "values",
    [[-1, 0, 1, 2], [-1, 0, 1], [-1, 1], [-2, -1, 0, 1, 2], [-3, -2, -1, 1, 2, 3]],
    ids=str,
)
def test_scales_round_zero_are_scores(values, read, same):
    rng = np.random.default_rng(0)
    noisy = rng.normal(size=(200, 1)) + rng.normal(size=(200, 5))
    steps = np.digitize(noisy, np.linspace(-1.5, 1.5, len(values) + 1)[1:-1])
    table = pd.DataFrame(np.take(values, steps), columns=["X1", "X2", "X3", "X4", "X5"])
    assert same(mhlab.Responses(table), table) == same(mhlab.Responses(table.to_numpy()), table)
    if values[0] == -values[-1] and values != [-1, 0, 1]:
        same(read(table), table)


def test_a_stray_score_is_kept_and_named(clean, read, same):
    assert "rested has 1 answer of 0" in same(read(with_cell(clean, 0)), with_cell(clean, 0))


@pytest.mark.parametrize("words", [["no", "yes"], ["FALSE", "TRUE"], ["wrong", "right"], [1, 2]])
def test_binary_codings_give_one_analysis(words, clean, read):
    binary = (clean > 3).astype(int)
    table = binary.map(lambda x: words[x]).astype(str)
    table[::2] = table[::2].map(lambda word: f" {word.title()} ")
    assert mhlab.scalability(read(table)).h == mhlab.scalability(binary).h


def test_words_need_their_order(clean, read, same):
    words = clean.map(lambda x: LIKERT[x - 1])
    with pytest.raises(ValueError, match=r"'always', 'at times', 'mostly'.*labels="):
        read(words)
    with pytest.raises(ValueError, match="'always'"):
        read(words, labels=LIKERT[:4])
    assert "never = 1" in same(read(words, labels=",".join(LIKERT)), clean)
    same(read(words, labels=dict(zip(LIKERT, range(5), strict=True))), clean - 1)
    same(mhlab.read_responses(words.astype(pd.CategoricalDtype(LIKERT, ordered=True))), clean)


def test_numbers_can_be_relabelled(clean, read, same):
    same(read(25 * clean - 25, labels="0,25,50,75,100"), clean)
    same(read(clean / 2, labels=[0.5, 1, 1.5, 2, 2.5]), clean)
    with pytest.raises(ValueError, match="'1' and '2'"):
        read(clean, labels="3,4,5")
    with pytest.raises(ValueError, match="twice"):
        read(clean, labels="1,1,2")


def test_words_at_the_ends_only(clean, read, same):
    ends = clean.astype(object).replace({1: "never", 5: "always"})
    same(read(ends, labels="never,2,3,4,always"), clean)
    with pytest.raises(ValueError, match="'at times'"):
        read(clean.map(lambda x: LIKERT[x - 1]), labels="never,always")
    same(read(ends, labels={"never": 1, "always": 5}), clean)
    for labels in (None, "never,always"):
        with pytest.raises(ValueError, match="labels="):
            read(ends, labels=labels)


def test_rows_that_may_not_be_people(clean, read):
    assert "repeated in 40 rows" in read(clean.assign(id=clean.index // 2)).notes[1]
    assert "more items than people" in " ".join(read(clean.T.to_csv(), items="0:79").notes)
    with pytest.raises(ValueError, match="'freq' seems to count"):
        read(clean.value_counts().mul(11).reset_index(name="freq"))


def test_words_that_differ_between_items_are_not_dropped(clean, read):
    words = clean.map(lambda x: LIKERT[x - 1])
    words["café"] = clean["café"].map(lambda x: ["awful", "poor", "fair", "good", "great"][x - 1])
    with pytest.raises(ValueError, match=r"café may or may not.*exclude="):
        read(words, labels=LIKERT)


def test_reversal_uses_the_scale_and_not_the_items_own_range(clean, read, same):
    clean["rested"] = clean["rested"].clip(2)
    notes = same(read(clean, reverse="rested"), clean.assign(rested=6 - clean["rested"]))
    assert "6 minus the score: rested" in notes


def test_unused_categories_keep_their_codes(clean, read, same):
    clean["calm"], clean["alert"] = clean["calm"].clip(2), clean["alert"].replace(3, 4)
    same(read(clean), clean)


def test_binary_and_ordered_items_together(clean, read, same):
    clean[["calm", "rested"]] = (clean[["calm", "rested"]] > 3).astype(int)
    assert "0 to 1 for calm and rested" in same(read(clean), clean)
    same(
        read(clean, reverse="calm,alert"), clean.assign(calm=1 - clean.calm, alert=6 - clean.alert)
    )


@pytest.mark.parametrize("shift", [-3, -1, 0])
def test_scales_need_not_start_at_zero_or_one(shift, clean, read, same):
    same(read(clean + shift), clean + shift)


def test_a_perfect_guttman_scale(read):
    responses = read(pd.DataFrame(np.tri(5, 4, -1, int).repeat(20, axis=0)).add_prefix("q"))
    assert responses.notes == ()
    assert mhlab.scalability(responses).h == 1
    assert mhlab.check(responses).verdict == "not refuted"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.rename(columns={"alert": "calm"}), "2 columns are named 'calm'"),
        (lambda t: t[["calm"]], "Found 1 item"),
        (lambda t: t + np.random.default_rng(0).random(t.shape), "whole-number scores"),
        (lambda t: t * 20 + np.arange(80)[:, None], "at most 20 categories"),
        (lambda t: with_cell(t, 2.5), "'rested' has 2.5 in row 9"),
        (lambda t: with_cell(t, "3 or 4"), "'rested' has '3 or 4' in row 9"),
        (lambda t: with_cell(t, "inf"), "'rested' has 'inf'"),
    ],
)
def test_refusals(change, message, clean, read):
    with pytest.raises(ValueError, match=message):
        read(change(clean))


def test_names_stay_text(clean, read, same):
    table = clean.set_axis(["<b>bold</b>", "=1+1", "$x$", "a,b", "[1]"], axis=1)
    responses = read(table)
    same(responses, table)
    assert "<b>" not in responses._repr_html_()
    same(read(table, items=["a,b", "[1]"]), table[["a,b", "[1]"]])


@pytest.mark.parametrize(
    "order", [["never", "2", "3", "4", "always"], [50, 40, 30, 20, 10], ["--", "-", "0", "+", "++"]]
)
def test_an_ordered_column_is_scored_by_its_order(order, clean, same):
    table = clean.map(lambda x: order[x - 1])
    same(mhlab.read_responses(table.astype(pd.CategoricalDtype(["N/A", *order], True))), clean)


def test_an_ordered_column_that_lacks_a_category_is_scored_like_the_others(clean, same):
    clean["calm"] = clean["calm"].clip(2)
    table = clean.map(lambda x: LIKERT[x - 1]).astype(pd.CategoricalDtype(LIKERT, True))
    table["calm"] = table["calm"].cat.remove_unused_categories()
    same(mhlab.read_responses(table), clean)


def test_no_answer_is_not_the_highest_category_and_a_set_is_no_order(clean):
    words = with_cell(clean.map(lambda x: LIKERT[x - 1]), "Don't know")
    with pytest.raises(ValueError, match="don't know"):
        mhlab.read_responses(words.astype(pd.CategoricalDtype([*LIKERT, "Don't know"], True)))
    with pytest.raises(ValueError, match="no order"):
        mhlab.read_responses(words, labels=set(LIKERT))


def test_a_third_answer_does_not_cost_an_item(clean, read, same):
    words = with_cell(clean.map(lambda x: "yes" if x > 3 else "no"), "unsure")
    with pytest.raises(ValueError, match=r"'rested'.*'unsure'"):
        read(words)
    same(read(words, missing="unsure"), with_cell(clean > 3, np.nan))


@pytest.mark.parametrize("codes", [[0], [6], [6, 7]])
def test_a_code_beside_the_scores_is_remarked_on(codes, clean, read):
    many, rng = pd.concat([clean] * 5, ignore_index=True), np.random.default_rng(0)
    many["calm"] = 6 - many["calm"]
    assert read(many).notes == ()
    coded = many.mask(rng.random(many.shape) < 0.08, rng.choice(codes, many.shape))
    for note in (
        *read(coded).notes,
        *mhlab.Responses(coded).notes,
        *answers(coded.to_numpy()).notes,
    ):
        assert note.kind == "doubtful code"
        assert note.options == (Option("missing", codes if len(codes) > 1 else codes[0]),)
    assert (
        read(coded).notes == mhlab.Responses(coded).notes == answers(coded.to_numpy()).notes != ()
    )
    assert read(coded, missing="").notes == ()


def test_a_score_beyond_a_gap_is_remarked_on(clean, read):
    assert "between 1 and 5" in read(with_cell((clean > 3).astype(int), 5)).notes[0]


def test_names_that_hint_at_something_else(clean, read, same):
    assert "Your gender" in same(read(clean.assign(**{"Your gender": clean.index % 2})), clean)
    table = clean.clip(upper=4).assign(alert=clean["alert"]).add_suffix("_score")
    same(read(table), table)


def test_a_shorter_scale_is_reversed_within_its_own_range(clean, read, same):
    clean["rested"], clean["alert"] = clean["rested"].clip(upper=3), clean["alert"].clip(2)
    same(read(clean, reverse="alert"), clean.assign(alert=6 - clean.alert))
    notes = same(read(clean, reverse="rested"), clean.assign(rested=4 - clean.rested))
    assert "1 to 3 for rested" in notes
