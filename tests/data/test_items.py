"""Items are the columns that belong together, and nobody is lost or moved."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mhlab
from mhlab.report.outline import outline

AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
EVERYDAY = ["pace", "progress", "finished", "weight", "time", "support"]


def scale(names, n=200, categories=5, lowest=1, seed=0, trait=None):
    rng = np.random.default_rng([seed, categories])
    trait = rng.normal(size=n) if trait is None else trait
    noisy = 0.75 * trait[:, None] + 0.66 * rng.normal(size=(n, len(names)))
    cuts = np.linspace(-1.2, 1.2, categories - 1) if categories > 2 else [0]
    return pd.DataFrame(lowest + np.digitize(noisy, cuts), columns=names)


def numbered(stem, n_items=6):
    return [f"{stem}{k + 1}" for k in range(n_items)]


def question(read, table, **options):
    with pytest.raises(ValueError) as caught:
        read(table, **options)
    return caught.value.args[0]


@pytest.mark.parametrize("n", [15, 60, 1000])
@pytest.mark.parametrize("stem", ["mood", "Q2_", "Q2 ", "Item ", "phq9_", "G01Q03[SQ00"])
def test_a_series_is_taken_and_the_rest_named(stem, n, read, same):
    rng = np.random.default_rng(n)
    items = scale([name + "]" * ("[" in stem) for name in numbered(stem)], n)
    others = {
        "major": rng.integers(2, size=n),
        "Educ": rng.integers(1, 6, n),
        "passed": (items.sum(axis=1) > 18).astype(int),
        "overall": items.mean(axis=1).round(),
        **{f"race___{k}": rng.integers(2, size=n) for k in range(8)},
    }
    notes = same(read(items.assign(**others)), items)
    assert all(f"{name} (" in notes for name in others)


@pytest.mark.parametrize("stem", ["Q3_", "Q3.", "Q3 "])
def test_questions_beside_a_grid_are_not_its_items(stem, read, same):
    items, rng = scale(numbered(stem)), np.random.default_rng(1)
    same(read(items.assign(**{q: rng.integers(1, 6, 200) for q in ("Q1", "Q2", "Q4")})), items)


def test_background_questions_numbered_among_the_items(read, same):
    items, rng = scale(numbered("Q", 8), 400), np.random.default_rng(1)
    table = items.assign(Q9=rng.integers(1, 3, 400), Q10=rng.integers(1, 9, 400))
    told = question(read, table)
    assert told.startswith("Q9 and Q10 may or may not")
    same(read(table, items=told.options[0].value), items)


def test_two_items_of_a_subscale_stay_beside_a_series(read, same):
    items = scale([*numbered("A"), "B1", "B2"])
    same(read(items.assign(wave1=items["A1"][::-1].to_numpy())), items)


def test_a_bad_item_in_the_series_stays_for_the_analysis_to_find(read, same):
    items = scale(numbered("q")).assign(q7=np.random.default_rng(1).integers(1, 6, 200))
    same(read(items), items)


@pytest.mark.parametrize("names", [numbered("q", 7), ["calm", *EVERYDAY]], ids=["series", "words"])
@pytest.mark.parametrize("n", [8, 12, 20, 30, 60, 500])
def test_items_are_read_however_few_people_leave_scores_unused(names, n, read, same):
    items = scale(names, 500)
    items.iloc[:, 2] = (items.iloc[:, 2] - 3).clip(1) + (np.arange(500) > 490) * 3
    items.iloc[:, 4] = items.iloc[:, 4].clip(3)
    others = {"id": range(1, 501), "age": np.arange(500) % 40 + 18, "total": items.sum(axis=1)}
    same(read(items.assign(**others)[:n]), items[:n])


@pytest.mark.parametrize("n", [12, 30, 500])
@pytest.mark.parametrize("values", [[1, 2], [0, 1], [1, 3, 5, 6, 7, 8]], ids=str)
def test_a_numbered_background_question_asks_however_many_people_there_are(values, n, read):
    table = scale(numbered("Q", 9), n).assign(Q1=np.resize(values, n))
    assert question(read, table).startswith("Q1 may or may not")


def test_an_item_is_not_lost_as_a_subtotal_less_another_item(read):
    items = scale(EVERYDAY, 12).clip(upper=4)
    items.loc[0, "progress"], items["pace"] = 5, [1, 2] * 5 + [1, 1]
    items = items[["time", "pace", "progress", "weight"]]
    table = items.assign(both=items["pace"] + items["progress"])
    assert question(read, table).startswith("both may or may not")


def test_a_rating_that_happens_to_lie_above_binary_items_asks(read):
    table = scale(numbered("q", 4), 12, 2, 0).assign(q5=np.resize([4, 6, 5, 7], 12))
    assert question(read, table).startswith("q5 may or may not")


def test_a_series_that_nobody_passed_stays(read, same):
    items = scale(numbered("a", 4) + numbered("b", 4), 12, 2, 0).assign(b1=0, b2=0, b3=0)
    same(read(items), items)


@pytest.mark.parametrize("names", [numbered("q"), EVERYDAY], ids=["series", "words"])
@pytest.mark.parametrize("codes", [[99], [97, 98, 99], [-9, 99]], ids=str)
def test_codes_in_one_item_do_not_make_it_a_stranger(codes, names, read):
    table = scale(names)
    table.iloc[:60, 0] = np.resize(codes, 60)
    assert question(read, table).kind == "missing code"


@pytest.mark.parametrize("name", ["gad7_severity", "attention", "gadR3"])
def test_an_odd_name_in_a_series_asks(name, read):
    table = scale(numbered("gad", 7))
    table.insert(7 if "7" in name else 3, name, table.mean(axis=1).round())
    assert question(read, table).startswith(f"{name} may or may not")


def test_letter_case_and_an_order_of_display_change_no_series(read, same):
    items = scale(["Q1_1", "Q1_2", "q1_3", "Q1_4", "Q1_5", "Q1_6"])
    order = np.random.default_rng(0).random(items.shape).argsort(axis=1) + 1
    same(read(items.join(pd.DataFrame(order, columns=numbered("Q1_DO_")))), items)


@pytest.mark.parametrize("words", [AGREE, [1, 2, 3, 4, 5]], ids=["words", "numbers"])
def test_an_item_that_seldom_applies_is_not_taken_for_text(words, read, same):
    items = scale(numbered("q"))
    table = items.map(lambda x: words[x - 1]).astype(object)
    table.loc[40:159, "q3"] = "Not applicable"
    assert "'not applicable'" in question(read, table)
    same(read(table, missing="not applicable"), items.mask(table == "Not applicable"))


def test_other_columns_and_other_scales_change_no_words_score(read, same):
    four = scale(numbered("a"), categories=4)
    words = four.map(lambda x: [*AGREE[:2], *AGREE[3:]][x - 1])
    same(read(words.assign(satisfied=np.resize(["Somewhat agree", "Neutral"], 200))), four)
    five = scale(numbered("b"))
    both = words.join(five.map(lambda x: AGREE[x - 1]))
    same(read(both, scales="a=a*; b=b*"), four.join(five))


def test_everyday_names_that_go_together_are_items(read, same):
    assert not same(read(scale(EVERYDAY)), scale(EVERYDAY))


@pytest.mark.parametrize("n", [12, 30, 500])
@pytest.mark.parametrize("name", ["income", "Educ", "passed", "Year of study"])
def test_a_background_name_on_the_range_asks_however_many_people_there_are(name, n, read, same):
    table = scale([*EVERYDAY, name], n, categories=2)
    assert question(read, table).startswith(f"{name} may or may not")
    same(read(table.assign(**{name: 10 + table[name]})), table[EVERYDAY])


@pytest.mark.parametrize("place", [0, 6])
def test_a_stranger_on_the_range_before_or_after_the_items_asks(place, read):
    table = scale(EVERYDAY)
    table.insert(place, "region", np.random.default_rng(1).integers(1, 6, 200))
    assert question(read, table).startswith("region may or may not")


def test_a_weak_item_among_the_others_stays_for_the_analysis_to_find(read, same):
    table = scale(EVERYDAY).assign(weight=np.random.default_rng(1).integers(1, 6, 200))
    same(read(table), table)


def test_a_smaller_second_trait_with_no_series_is_kept(read, same):
    table = scale(EVERYDAY, 400).join(scale(["calm", "keen", "glad"], 400, seed=1))
    assert not same(read(table), table)


def test_a_pass_mark_among_binary_items_with_no_series(read, same):
    items = scale(EVERYDAY[:5], categories=2, lowest=0)
    table = items.assign(good=1 * (items.sum(axis=1) > 2))
    assert question(read, table).startswith("good may or may not")
    same(read(table, exclude="good"), items)


def test_each_option_in_a_question_settles_it(read):
    table = scale(numbered("phq"), categories=4, lowest=0).join(scale(numbered("sw", 4), seed=1))
    told = question(read, table)
    assert told.kind == "which items"
    found = [read(table, **{option.name: option.value}) for option in told.options]
    assert [len(each.items) for each in found] == [6, 6, 4, 10, 10]
    assert found[-1].scales == {"phq": tuple(numbered("phq")), "sw": tuple(numbered("sw", 4))}


def test_two_formats_are_one_test_only_in_one_series(read, same):
    trait = np.random.default_rng(5).normal(size=400)
    table = scale(numbered("mc"), 400, 2, 0, trait=trait)
    table = table.join(scale(numbered("essay", 3), 400, 5, 0, trait=trait))
    assert question(read, table).startswith("essay1, essay2 and essay3 may or may not")
    table.columns = numbered("q", 9)
    assert "differ in range" in same(read(table), table)


@pytest.mark.parametrize("n", [20, 30, 60, 500])
@pytest.mark.parametrize("names", [numbered("q"), numbered("Item "), EVERYDAY], ids=lambda n: n[0])
def test_mixed_formats_are_read_however_many_people_there_are(names, n, read, same):
    table = scale(names, 500)
    table[names[:3]] = 1 * (table[names[:3]] > 2)
    same(read(table[:n]), table[:n])


@pytest.mark.parametrize("n", [12, 30, 500])
@pytest.mark.parametrize("names", [numbered("Q", 7), [*EVERYDAY, "ill"]], ids=["series", "words"])
def test_a_lone_flag_asks_however_well_it_goes_with_the_items(names, n, read):
    table = scale(names, n)
    table[names[-1]] = 1 * (table[names[-1]] > 2)
    assert question(read, table).startswith(f"{names[-1]} may or may not")


@pytest.mark.parametrize("n", [30, 60, 500])
def test_two_flags_that_do_not_go_with_the_items_ask(n, read):
    flags = np.random.default_rng(n).integers(2, size=(2, n))
    table = scale(EVERYDAY, n).assign(major=flags[0], smoker=flags[1])
    assert question(read, table).startswith("major and smoker may or may not")


def test_a_stranger_does_not_enter_with_true_binary_items(read):
    table = scale(numbered("q", 9), 400)
    table.iloc[:, :4] = 1 * (table.iloc[:, :4] > 2)
    assert question(read, table.assign(q1=np.resize([0, 1], 400))).startswith("q1, q2")


@pytest.mark.parametrize("stem", ["QID", "Pregunta ", "Item"])
@pytest.mark.parametrize("n", [20, 30, 100, 500])
def test_gender_numbered_among_the_items_asks_whatever_the_stem(n, stem, read):
    table = scale(numbered(stem, 8), n).assign(**{f"{stem}1": np.resize([1, 2], n)})
    assert question(read, table).startswith(f"{stem}1 may or may not")


def test_a_binary_item_below_popular_ratings_is_not_left_out(read):
    table = scale(EVERYDAY, 40).clip(3).assign(pace=np.resize([0, 1], 40))
    assert question(read, table).startswith("pace may or may not")


def test_several_scales_are_said_first(read):
    table = scale(numbered("A")).join(scale(numbered("N"), seed=1)).assign(id=range(200))
    first = read(table).notes[0]
    assert (first.kind, first.options[0].value) == ("several scales", {"A": "A1:A6", "N": "N1:N6"})
    assert "form 2 scales" in first
    assert all(note.kind != "several scales" for note in read(table, scales="A=A*;N=N*").notes)
    one_trait = scale(numbered("A") + numbered("N"))
    assert read(one_trait).notes == ()


def test_strong_disagreement_is_no_standard_deviation(read, same):
    items = scale(numbered("q"))
    items.iloc[[0, 1, -2, -1], :2] = 1
    words = items.map(lambda x: ["SD", "D", "N", "A", "SA"][x - 1])
    same(read(words, labels="SD,D,N,A,SA"), items)


@pytest.mark.parametrize("words", [AGREE, ["A1", "A2", "A3", "A4", "A5"]])
def test_the_only_person_to_give_an_answer_is_no_header(words, read, same):
    items = scale(numbered("q"), 40).clip(2, 4)
    items.iloc[0], items.iloc[-1] = 1, 5
    same(read(items.map(lambda x: words[x - 1])), items)


def test_a_name_may_be_a_standard_answer(read, same):
    items = scale(numbered("q"), categories=2, lowest=0)
    long = items.assign(pupil=numbered("Ann ", 200)).melt("pupil", None, "item", "correct")
    same(read(long), items)


@pytest.mark.parametrize(
    ("rows", "n_people"),
    [
        (["Max,,5,5,5", "Min,,1,1,1"], 200),
        (["Overall average,,2.91,3.02,3.10", "SD,,1.4,1.3,1.4"], 200),
        (["Total,,601,598,611"], 200),
        (["Max,,5,4,5"], 201),
        (["Max,checked,5,5,5"], 200),
        (["Min,,1,1,1", "Max marks,,5,5,5"], 200),
        (["SD,,1,1,1"], 201),
        (["Ann,Key,2,3,2"], 201),
        (["Ann,M,3,3,3"], 201),
        (["Max,,5,5,5", "Ann,,2,3,2"], 202),
    ],
)
def test_only_a_true_summary_is_no_person(rows, n_people, read):
    table = scale(numbered("q", 3)).assign(name=numbered("P", 200), surname="")
    text = table[["name", "surname", "q1", "q2", "q3"]].to_csv(index=False) + "\n".join(rows)
    assert len(read(text).scores) == n_people


@pytest.mark.parametrize("statistic", ["min", "max", "mean", "median", "mode", "sum", "count"])
def test_each_summary_as_pandas_computes_it(statistic, read, same):
    items = scale(numbered("q")).set_axis(numbered("P", 200))
    row = items.mode()[:1] if statistic == "mode" else items.agg([statistic])
    same(read(pd.concat([items, row.set_axis([statistic])]).reset_index(names="who")), items)


@pytest.mark.parametrize("name", ["Max", "Min", "N", "SD"])
def test_a_name_like_a_summary_costs_nobody_who_answers_in_words(name, read, same):
    items = scale(numbered("q"), 20)
    table = items.map(lambda x: AGREE[x - 1]).assign(who=[*"abcdefghijklopqrstu", name])
    same(read(table), items)


def test_positions_are_those_of_pandas(read, tmp_path):
    items = scale(numbered("q")).astype("Int8")
    items.iloc[[0, 7, 8, 150]] = pd.NA
    responses = read(items.to_csv(index=False).replace("\n", "\n\n", 20))
    frame = pd.read_csv(tmp_path / "survey.csv")
    pd.testing.assert_frame_equal(responses.scores.astype(float), frame.dropna())
    assert responses.notes == mhlab.read_responses(frame).notes
    assert responses.notes == ("Left out with no answer: 4 rows.",)
    assert mhlab.scalability(responses).n_dropped == mhlab.scalability(frame).n_dropped == 4


def test_empty_rows_below_the_last_person_are_padding(read):
    assert read(scale(numbered("q", 3)).to_csv(index=False) + ",,\n,,\n").notes == ()


@pytest.mark.parametrize("n", [40, 700])
def test_an_item_bank_keeps_its_header(n, read, same):
    items = scale(numbered("q", 40), n, 2, 0).astype("Int8")
    order = np.random.default_rng(0).random(items.shape).argsort(axis=1)
    same(read(items.mask(order >= 12)), items.mask(order >= 12))


def test_outline_answers_where_reading_asks(tmp_path):
    table = scale(numbered("a"), categories=2).join(scale(numbered("b"), seed=1))
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as book:
        table.assign(id=range(200)).to_excel(book, sheet_name="Both", index=False)
        table[numbered("b")].to_excel(book, sheet_name="Retest", index=False)
    found = outline(path)
    assert (found.sheets, found.items) == (("Both", "Retest"), ())
    assert (found.columns, found.candidates) == ((*table, "id"), (*table,))
    assert outline(path, sheet="Retest").items == tuple(numbered("b"))


OTHERS = {
    "id": lambda t, rng: [f"{k:03}" for k in range(len(t))],
    "started": lambda t, rng: [f"2025-03-01 10:{k % 60:02}" for k in range(len(t))],
    "years": lambda t, rng: rng.integers(18, 26, len(t)),
    "major": lambda t, rng: rng.integers(2, size=len(t)),
    "region": lambda t, rng: rng.integers(1, 6, len(t)),
    "sum_all": lambda t, rng: t.sum(axis=1),
    "first_two": lambda t, rng: t.iloc[:, :2].sum(axis=1),
    "passed": lambda t, rng: 1 * (t.sum(axis=1) > t.sum(axis=1).median()),
    "seconds": lambda t, rng: rng.exponential(60, len(t)),
    "finished": lambda t, rng: 1,
    "overall": lambda t, rng: rng.choice(AGREE, len(t)),
    "remark": lambda t, rng: rng.choice(["", "'fine'", 'a "good", long one', "no"], len(t)),
}


@settings(
    max_examples=50,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    seed=st.integers(0, 2**16),
    n=st.integers(20, 300),
    n_items=st.integers(3, 8),
    categories=st.integers(2, 7),
    has_series=st.booleans(),
    others=st.lists(st.sampled_from(list(OTHERS)), unique=True, max_size=6),
    titles=st.lists(st.sampled_from(["Spring survey", "", "Exported:,2025", "```"]), max_size=2),
    n_empty=st.integers(0, 4),
)
def test_what_surrounds_a_table_changes_no_score_and_moves_nobody(
    read, seed, n, n_items, categories, has_series, others, titles, n_empty
):
    rng = np.random.default_rng(seed)
    names = (
        numbered("q", n_items)
        if has_series
        else [*["calm", "keen", "glad", "bold", "warm", "free", "sure", "fit"]]
    )
    n += 0 if has_series else 100  # With no series, only the correlations tell.
    items = scale(names[:n_items], n, categories, seed=seed)
    table = items.assign(**{name: OTHERS[name](items, rng) for name in others})
    table = table[sorted(table, key=lambda name: 0.5 if name in items else rng.random())]
    places = np.sort(rng.choice(n + n_empty, n, replace=False))
    table = table.astype(object).set_axis(places).reindex(range(n + n_empty))
    try:
        responses = read("".join(f"{title}\n" for title in titles) + table.to_csv(index=False))
    except ValueError as error:
        assert error.args[0].kind == "which items"
        assert any(error.args[0].startswith(name) for name in others)
    else:
        pd.testing.assert_frame_equal(
            responses.scores, items.set_axis(places), check_dtype=False, check_index_type=False
        )
