"""Keys, scales, groups, ids and standard words, given as values or as typed text."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import mhlab
from mhlab.data.answers import GAP, answers

KEY = "DBADCABC"


@pytest.fixture
def right():
    rng = np.random.default_rng(0)
    correct = rng.normal(size=(400, 1)) + rng.normal(size=(400, 8)) > -0.4
    return pd.DataFrame(correct.astype(int)).add_prefix("q")


@pytest.fixture
def letters(right):
    wrong = np.random.default_rng(1).integers(1, 4, right.shape) * (1 - right)
    return ((wrong + ["ABCD".index(letter) for letter in KEY]) % 4).map("ABCD".__getitem__)


@pytest.mark.parametrize(
    "key",
    [
        KEY,
        KEY.lower(),
        f'"{",".join(KEY)}"',
        " ".join(KEY),
        list(KEY),
        ", ".join(f"q{k}={letter}" for k, letter in enumerate(KEY)),
        pd.Series(list(KEY)).add_prefix("q"),
    ],
    ids=range(7),
)
def test_a_key_scores_letters(key, letters, right, read, same):
    letters.iloc[3, 2] = None
    responses = read(letters.assign(sex=["F", "M"] * 200, total=right.sum(axis=1)), key=key)
    same(responses, right.mask(letters.isna()))
    same(read(letters, **responses.options), right.mask(letters.isna()))


def test_options_without_a_key_are_told_so(letters, right, read, same):
    with pytest.raises(ValueError, match="key="):
        read(letters)
    numbers = letters.map(" ABCD".index)
    assert [note.kind for note in read(numbers).notes] == ["may need key"]
    same(read(numbers, key=[" ABCD".index(letter) for letter in KEY]), right)
    numbers.iloc[0, 0] = 8
    with pytest.raises(ValueError, match="missing=8"):
        read(numbers, key="42143123")


@pytest.mark.parametrize("n", [40, 60, 400])
def test_a_small_class_is_told_of_the_key_too(n, letters, read):
    numbers = letters[:n].map(" ABCD".index)
    assert "may need key" in [note.kind for note in read(numbers).notes]


def test_a_quiz_with_options_of_its_own_and_the_key_as_a_row(letters, right, read, same):
    names = [
        f"Question on {topic}"
        for topic in ["sun", "moon", "mars", "gold", "iron", "salt", "rain", "snow"]
    ]
    quiz = (letters + " " + pd.Series(names, letters.columns).str[12:]).set_axis(names, axis=1)
    key = [f"{letter} {name[12:]}" for letter, name in zip(KEY, names, strict=True)]
    same(read(quiz, key=key), right.set_axis(names, axis=1))
    sheet = pd.concat([pd.DataFrame([list(KEY)], ["KEY"], letters.columns), letters])
    same(read(sheet.reset_index(names="pupil"), key=KEY), right)


def test_an_item_may_have_two_right_answers(letters, read, same):
    expected = pd.DataFrame({"q0": letters["q0"].isin(["A", "D"]), "q1": letters["q1"] == "B"})
    same(read(letters, key={"q0": ["A", "D"], "q1": "B"}), expected)


@pytest.mark.parametrize(
    "scales",
    [
        {"A": "calm:alert", "B": ["active", "café"]},
        "A=calm:alert; B=active,café",
        ["A=calm,rested,alert", '"B=active:café"'],
    ],
)
def test_each_scale_is_reversed_within_its_own_range(scales, clean, read, same):
    table = clean.assign(active=clean["active"] + 2, café=clean["café"] + 2)
    responses = read(table, scales=scales, reverse="calm,café")
    same(responses, table.assign(calm=6 - table["calm"], café=10 - table["café"]))
    assert responses.scales == {"A": ("calm", "rested", "alert"), "B": ("active", "café")}


@pytest.mark.parametrize("missing", [9, "9", '"9"', "'9'", " 9.0", "[8, 9]", '"8,9"', ['"9"']])
def test_a_code_as_it_may_be_typed(missing, clean, read, same):
    coded = clean.copy()
    coded.loc[:3, "calm"] = 9
    responses = read(coded, missing=missing)
    same(responses, coded.mask(coded == 9))
    assert responses.options["missing"][-1] == 9
    assert responses.missing_found == (9,)


def test_a_code_that_never_occurs_is_named(clean, read):
    responses = read(clean, missing=99)
    assert responses.missing_found == ()
    assert "No item has 99" in responses.notes[0]


def test_responses_remember_their_steps(clean):
    data = mhlab.read_responses(clean, missing=5).select("calm:alert").complete()
    chosen = ["calm", "rested", "alert"]
    assert data.steps == (("read_responses", None), ("select", chosen), ("complete", None))
    assert mhlab.load_dataset("LSAT7").steps == (("load_dataset", "lsat7"),)


@pytest.mark.parametrize(
    "options",
    [
        {"missing": "6 7"},
        {"missing": "missing=6"},
        {"labels": "low,high"},
        {"key": "1,2"},
        {"key": "ABCDA"},
        {"scales": "calm,alert"},
        {"scales": "A=calm"},
        {"scales": "A=calm,alert", "items": "calm,rested"},
        {"group": "calm,alert"},
        {"id": "nobody"},
        {"header": "maybe"},
    ],
    ids=str,
)
def test_an_option_that_cannot_work_is_refused(options, clean, read):
    with pytest.raises(ValueError) as caught:
        read(clean, **options)
    assert caught.value.args[0].kind == "bad option"
    assert caught.value.args[0].options[0].name == next(iter(options))


def test_options_can_be_run_again(clean, read):
    first = read(clean, items='"calm:active"', reverse="r*", missing="", header="True")
    assert first.options == {
        "items": ["calm", "rested", "alert", "active"],
        "reverse": ["rested"],
        "missing": [],
        "header": True,
    }
    assert read(clean, **first.options).scores.equals(first.scores)


@pytest.mark.parametrize("header", [True, False])
def test_ids_stay_as_typed(header, clean, read):
    ids = [f"{k:03}" for k in clean.index]
    table = clean.set_axis(ids).reset_index(names="code")
    assert read(table.to_csv(index=False, header=header)).ids.tolist() == ids


def test_the_id_and_the_group_follow_their_people(clean, read):
    table = clean.assign(class_id=clean.index // 20, pupil=[f"=1+{k}" for k in clean.index])
    table = table.assign(sex=["Girl", "boy", "girl ", "NA"] * 20).astype({"calm": "Int8"})
    table.loc[1, "calm"] = pd.NA
    responses = read(table, group="sex").complete()
    assert responses.ids[:3].to_dict() == {0: "=1+0", 2: "=1+2", 3: "=1+3"}
    assert responses.groups.value_counts().to_dict() == {"Girl": 40, "boy": 19}
    assert read(table, id="class_id").ids.name == "class_id"
    long = table.drop(columns="class_id").melt(["pupil", "sex"], None, "item", "resp")
    assert read(long, group="sex").groups["=1+1"] == "boy"


@pytest.mark.parametrize(
    "words",
    [
        "Strongly disagree,Disagree,Neither agree nor disagree,Agree,Strongly Agree",
        "Strongly disagree,Somewhat disagree,Neutral,Somewhat agree,Strongly agree",
        "Disagree strongly,Disagree a little,Undecided,Agree a little,Agree strongly",
        "Never,Rarely,Sometimes,Often,Always",
        "Never,Almost never,Sometimes,Fairly often,Very often",
        "Never,Sometimes,About half the time,Most of the time,Always",
        "None of the time,Rarely,Some of the time,Often,All of the time",
        "A1,A2,A3,A4,A5",
        "AO01,AO02,AO03,AO04,AO05",
    ],
)
def test_standard_answers_are_scored_in_their_order(words, clean, read, same):
    table = clean.map(lambda x: words.split(",")[x - 1])
    assert f"{words.split(',')[0].lower()} = 1" in same(read(table), clean)
    table.loc[4, "alert"] = "Don't know"
    with pytest.raises(ValueError, match=r"don't know.*missing="):
        read(table)
    same(read(table, missing="Don't know"), clean.mask(table == "Don't know"))


def test_an_end_that_nobody_chose_keeps_its_score(clean, read, same):
    words = ["", "", "Disagree", "Neutral", "Agree", "Strongly agree"]
    same(read(clean.clip(2).map(words.__getitem__)), clean.clip(2))


@pytest.mark.parametrize("form", ["dta", "xport"])
def test_stata_and_sas(form, clean, tmp_path, same):
    clean, path = clean.rename(columns={"café": "cafe"}), tmp_path / f"a.{form.replace('or', '')}"
    getattr(pyreadstat, f"write_{form}")(clean, path)
    same(mhlab.read_responses(path), clean)


def test_a_sas_data_set():
    """pyreadstat cannot write this format, so the file was made by ReadStat's converter."""
    responses = mhlab.read_responses(Path(__file__).with_name("twelve.sas7bdat"))
    assert responses.ids.tolist() == [str(k) for k in range(101, 113)]
    assert responses.scores.sum().to_dict() == {"q1": 35, "q2": 31, "q3": 35}
    assert responses.scores["q2"].isna().tolist() == [k == 8 for k in range(12)]


def test_spss_labels_and_encoding(clean, tmp_path):
    labels = {"calm": {1: "né", 5: "always"}, "arm": {0: "control", 1: "treated"}}
    table = clean.rename(columns={"café": "cafe"}).assign(arm=clean.index % 2)
    pyreadstat.write_sav(table, path := tmp_path / "a.sav", variable_value_labels=labels)
    responses = mhlab.read_responses(path, group="arm")
    assert "1 = né and 5 = always" in responses.notes[0]
    assert responses.groups[:2].tolist() == ["control", "treated"]
    assert "nÃ©" in mhlab.read_responses(path, group="arm", encoding="cp1252").notes[0]


def test_a_hidden_sheet_is_skipped_unless_named(clean, tmp_path, same):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx", "openpyxl") as book:
        clean.to_excel(book, sheet_name="Answers", index=False)
        clean[:40].to_excel(book, sheet_name="Old", index=False)
        book.sheets["Old"].sheet_state = "hidden"
    same(mhlab.read_responses(path), clean)
    same(mhlab.read_responses(path, sheet='"Old"'), clean[:40])


def test_an_item_bank_is_read_but_too_large_for_pairs():
    bank = mhlab.Responses(np.eye(1000, dtype=int))
    assert len(bank.items) == 1000
    with pytest.raises(ValueError, match="1,000 items are more than the limit of 300"):
        mhlab.scalability(bank)


def test_too_many_items_are_refused_before_any_cell_is_looked_at():
    with pytest.raises(ValueError, match="301 items are more than the limit of 300"):
        mhlab.scalability(np.full((5, 301), "unheard of"))


@pytest.mark.parametrize("n", [30, 120])
def test_background_columns_do_not_count_towards_the_limit(n, read):
    bank = pd.DataFrame(np.random.default_rng(0).integers(2, size=(n, 1000))).add_prefix("q")
    assert len(read(bank.assign(id=range(n), gender=bank["q0"] + 1)).items) == 1000


def test_answers_by_their_definition():
    table = pd.DataFrame([[2, 7, None], [None] * 3, [4, 7, 3], [None, 7, 2]], [10, 11, 12, 13])
    for data in (table - 1, mhlab.Responses(table - 1)):
        used = answers(data)
        assert used.x.tolist() == [[0, GAP], [2, 1], [GAP, 0]]
        assert (used.items, used.lowest, used.n_dropped) == (("0", "2"), 1, 1)
        assert used.rows.tolist() == [10, 12, 13]
    with pytest.raises(ValueError, match="not a whole number"):
        mhlab.Responses(table / 4)
