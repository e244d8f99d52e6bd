"""One questionnaire, saved in many ways, must give the same scores."""

import unicodedata

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mhlab


def text(table, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def below_header(table, *rows):
    header, body = text(table).split("\n", 1)
    return "\n".join([header, *rows, body])


FORMS = {
    "plain": text,
    "Windows line ends": lambda t: text(t, lineterminator="\r\n"),
    "old Mac line ends": lambda t: text(t, lineterminator="\r"),
    "byte-order mark": lambda t: text(t).encode("utf-8-sig"),
    "European Excel": lambda t: text(t, sep=";").encode("cp1252"),
    "Unicode text": lambda t: text(t, sep="\t").encode("utf-16"),
    "decimal commas": lambda t: text(t.astype(float), sep=";", decimal=","),
    "decimal points": lambda t: text(t.astype(float)),
    "bars": lambda t: text(t, sep="|"),
    "spaces": lambda t: text(t, sep=" "),
    "aligned columns": lambda t: t.to_string(index=False),
    "space after commas": lambda t: text(t).replace(",", ", "),
    "all quoted": lambda t: text(t, quoting=1),
    "trailing commas": lambda t: text(t).replace("\n", ",,\n"),
    "Excel's hint": lambda t: "sep=;\n" + text(t, sep=";"),
    "title and empty rows": lambda t: '"Survey, spring",,,,\n,,,,\n' + text(t) + ",,,,\n\n",
    "comments": lambda t: "# exported\n# wave 2\n" + text(t),
    "a Markdown fence": lambda t: f"```csv\n{text(t)}```\n",
    "a footnote": lambda t: text(t) + "\nExported in spring\n",
    "a remark in single quotes": lambda t: text(t.assign(remark=["'fine'", ""] * 40)),
    "rule": lambda t: below_header(t, "-,-,-,-,-"),
    "units": lambda t: below_header(t, "(1-5),(1-5),(1-5),(1-5),(1-5)"),
    "means below": lambda t: (
        text(t.set_axis([f"P{k}" for k in t.index]), index=True) + "Mean,3.1,2.9,3.0,3.2,3.1\n"
    ),
    "two files joined": lambda t: text(t[:30]) + text(t[30:]),
    "pandas' index": lambda t: text(t, index=True),
    "R's write.table": lambda t: text(t.set_axis(t.index + 1), index=True, index_label=False),
    "R's write.table, with spaces": lambda t: text(t, index=True, index_label=False, sep=" "),
    "R's write.table, with empty cells last": lambda t: text(
        t.assign(remark=["", "fine"] * 40), index=True, index_label=False, sep="\t"
    ),
    "R's write.table, with spaces and empty text last": lambda t: text(
        t.assign(remark=["fine", ""] * 40), index=True, index_label=False, sep=" ", quoting=2
    ),
    "a spanning question": lambda t: (
        "id,Started,How do you feel?,,,,\n"
        + text(t.assign(at=1).set_index([t.index, "at"]).rename_axis(["", ""]), index=True)
    ),
    "a printed DataFrame": lambda t: t.to_string(),
    "a last column with no name": lambda t: text(t.reset_index(names="id").assign(**{"": "ok"})),
    "a comment of two lines": lambda t: text(t.assign(remark='Fine,\nbut for "1,2"')),
    "a grade book": lambda t: below_header(t.reset_index(names="id"), "Points Possible,5,5,5,5,5"),
    "long, with times": lambda t: text(
        t.reset_index(names="id").melt("id", None, "item", "resp").assign(rt=1.5)
    ),
    "labelled scores": lambda t: text(t.map(lambda x: f"{x} - {'abcde'[x - 1]}gree")),
    "long": lambda t: text(t.reset_index(names="id").melt("id", None, "item", "resp")),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(form, clean, read, same):
    same(read(FORMS[form](clean)), clean)


def test_a_clean_file_has_no_notes(clean, read):
    assert read(clean).notes == ()


def test_survey_tool_export(clean, read, same):
    table = clean.copy()
    table.insert(0, "ResponseId", [f"R_{k:x}q" for k in clean.index])
    table.insert(0, "Finished", 1)
    table.insert(0, "StartDate", "2024-03-01 10:00:00")
    questions = ",".join(f'"Today, I feel {name}"' for name in table)
    imports = ",".join(f'"{{""ImportId"":""QID{k}""}}"' for k in range(8))
    notes = same(read(below_header(table, questions, imports)), clean)
    assert all(word in notes for word in ["row 2", "row 3", "StartDate", "Finished", "ResponseId"])


@pytest.mark.parametrize("form", ["{} [{}]", "{} - {}"])
def test_the_question_of_a_grid_is_dropped_from_its_names(form, clean, read, same):
    question = "How did you feel this morning?"
    table = clean.rename(columns=lambda name: form.format(question, name))
    assert question in same(read(table, reverse="calm"), clean.assign(calm=6 - clean["calm"]))
    both = table.join(clean.rename(columns=lambda name: form.format(f"And {question}", name)))
    same(read(both), both)


def test_no_header_loses_nobody(clean, read, same):
    notes = same(
        read(text(clean, header=False)), clean.set_axis(range(1, 6), axis=1).add_prefix("X")
    )
    assert "no header" in notes


def test_numbers_that_may_be_names_or_answers(clean, read):
    numbered = clean.set_axis(range(1, 6), axis=1)
    with pytest.raises(ValueError, match="header=True"):
        read(numbered)
    assert len(read(numbered, header=True).scores) == 80
    assert len(read(numbered, header=False).scores) == 81


@pytest.mark.parametrize("names", ["1 2 3 4 5", "1a 1b 2 3 4"])
def test_a_grade_book_with_numbers_for_names(names, clean, read, same):
    items = clean.set_axis(names.split(), axis=1)
    same(read(items.assign(Total=items.sum(axis=1))), items)


@pytest.mark.parametrize("other", [["P001", "P002", "P003"], ["P1", "P2", "P3"]], ids=str)
def test_cells_that_look_like_the_names_do_not_hide_the_header(other, clean, read, same):
    items = clean.set_axis([f"P{k}" for k in range(1, 6)], axis=1)
    same(read(items.assign(form=np.resize(other, 80))), items)


def test_names_that_are_also_the_answers_codes(clean, read, same):
    items = clean.set_axis([f"A{k}" for k in range(1, 6)], axis=1)
    with pytest.raises(ValueError, match="header=True"):
        read(items.map("A{}".format))
    same(read(items.map("A{}".format), header=True), items)


def test_named_encoding(clean, read, same):
    greek = clean.rename(columns={"café": "ηρεμία"})
    same(read(text(greek).encode("cp1253"), encoding="cp1253"), greek)


def test_long_files_match_names_loosely_and_keep_identifiers(clean, read, same):
    long = clean.set_axis(clean.index + 500).reset_index(names="id").melt("id", None, "item")
    long.loc[[0, 6, 399], "item"] = "CALM", "calm ", unicodedata.normalize("NFD", "café")
    responses = read(long.drop(index=90))
    same(responses, clean.mask((clean.index == 10)[:, None] & (clean.columns == "rested")))
    assert responses.scores.index[0] == 500
    with pytest.raises(ValueError, match="Person '500' answers 'calm' a second time in row 402"):
        read(pd.concat([long, long[:1]]))


def test_the_people_of_a_long_table_may_be_named_as_its_id(clean, same):
    long = clean.set_axis([f"P{k}" for k in clean.index]).reset_index(names="id").melt("id")
    long.loc[0, "id"] = "P0 "
    same(mhlab.read_responses(long, id="id"), clean)


def test_a_large_long_file_whose_first_rows_hold_one_item(clean, read, same):
    many = pd.concat([clean] * 60, ignore_index=True)
    same(read(many.reset_index(names="id").melt("id")), many)


def test_long_columns_can_be_named(clean, read, same):
    long = clean.reset_index(names="id").melt("id", None, "item", "first").assign(second=1)
    with pytest.raises(ValueError, match="long="):
        read(long)
    assert "second" in same(read(long, long="id,item,first"), clean)


def test_a_long_file_with_unfamiliar_names_is_not_read_as_wide(clean, read):
    long = clean.reset_index(names="subject").melt("subject", None, "stimulus", "rating")
    with pytest.raises(ValueError, match="long="):
        read(long.assign(block=long["subject"] % 3))


@pytest.mark.parametrize("n", [4, 12, 80])
def test_three_columns_that_cross_are_not_read_as_wide(n, clean, read, same):
    numbered = clean[:n].set_axis(range(1, 6), axis=1)
    long = numbered.reset_index(names="wie").melt("wie", None, "wat", "hoe")
    with pytest.raises(ValueError, match=r"wie, wat and hoe may hold one row an answer.*long="):
        read(long)
    same(read(long, long="wie,wat,hoe", items="*"), numbered.rename(columns=str))


def test_workbook(clean, tmp_path, same):
    path = tmp_path / "survey.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Collected in spring"]).to_excel(book, sheet_name="About")
        clean.to_excel(book, sheet_name="Answers", index=False, startrow=2, startcol=1)
    assert "Read the sheet Answers" in same(mhlab.read_responses(path), clean)
    with pd.ExcelWriter(path, "openpyxl", mode="a") as book:
        clean[:40].to_excel(book, sheet_name="Retest", index=False)
    with pytest.raises(ValueError, match=r"'Answers' and 'Retest'.*sheet="):
        mhlab.read_responses(path)
    same(mhlab.read_responses(path, sheet="Retest"), clean[:40])
    with pytest.raises(ValueError, match="no sheet 'Pilot'"):
        mhlab.read_responses(path, sheet="Pilot")


@pytest.mark.parametrize(("width", "message"), [(0, "is empty"), (1, "Found 1 item")])
def test_a_workbook_with_no_table_says_what_it_lacks(width, message, clean, tmp_path):
    clean.iloc[:, :width].to_excel(path := tmp_path / "survey.xlsx", index=False)
    with pytest.raises(ValueError, match=message):
        mhlab.read_responses(path)


def test_a_text_file_has_no_sheet(clean, read):
    with pytest.raises(ValueError, match="is for a workbook"):
        read(clean, sheet="Answers")


def test_spss(clean, tmp_path, same):
    path, coded = tmp_path / "survey.sav", clean.copy()
    coded.loc[3, "calm"] = 6
    gaps = coded.mask(coded == 6)
    labels = {"calm": {1: "never", 5: "always", 6: "Don't know"}}
    pyreadstat.write_sav(coded, path, variable_value_labels=labels, missing_ranges={"calm": [6]})
    assert "declares: 6" in same(mhlab.read_responses(path), gaps)

    pyreadstat.write_sav(coded, path, variable_value_labels=labels)
    with pytest.raises(ValueError, match=r"don't know.*missing="):
        mhlab.read_responses(path)
    same(mhlab.read_responses(path, missing=6), gaps)
    same(mhlab.read_responses(path, missing="don't know"), gaps)
    same(mhlab.read_responses(path, missing=""), coded)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.csv", "is empty"),
        (b"\n\n,,\n", "a.csv", "is empty"),
        (b"a,b,c\n", "a.csv", "no responses"),
        (bytes(range(256)), "a.csv", "save it"),
        (b"a,b\n1,2\n2,1\0\n1,1\n", "a.csv", "NUL"),
        (b"a,b\n" + b"1,2\n2,1\n" * 60 + b"1,2,3\n", "a.csv", "line 122"),
        (b"a,b\n" + b"1,2\n2,1\n" * 6 + b"1,2,3\n2,1\n", "a.csv", "line 14"),
        (b'a,b,c\n1,2,x\n2,1,"so\n1,1,y\n2,2,5" nail\n1,2,z\n', "a.csv", "quotation mark in row 3"),
        (b"a b c\n1 2 1\n2  1\n1 1 2\n2 2 2\n", "a.txt", "row 3 lacks a cell"),
        (b"1.1,1.2,2.1\n" + b"1,2,1\n2,1,2\n" * 9, "a.csv", "header=True"),
        (b"a,b\n" + b"1,\n1,1\n,1\n" * 9, "a.csv", "fill in the 0"),
        (b"a,b\n1,2\n", "a.xlsx", "Cannot read"),
        (b"a,b\n1,2\n", "a.sav", "Cannot read"),
    ],
    ids=range(13),
)
def test_unreadable_files(content, name, message, read):
    with pytest.raises(ValueError, match=message):
        read(content, name)


def test_no_such_file(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(ValueError, match="There is no file"):
            mhlab.read_responses(path)


@settings(
    max_examples=60,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    seed=st.integers(0, 2**16),
    n=st.integers(30, 150),
    n_items=st.integers(2, 9),
    lowest=st.sampled_from([0, 1]),
    steps=st.integers(1, 5),
    share_missing=st.sampled_from([0, 0.1]),
    blank=st.sampled_from(["", "NA", "."]),
    sep=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_table_survives_saving(
    read, same, seed, n, n_items, lowest, steps, share_missing, blank, sep, encoding
):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(lowest + rng.integers(steps + 1, size=(n, n_items)), dtype="Int64")
    table = table.add_prefix("ítem, ").mask(rng.random(table.shape) < share_missing)
    table = table.dropna(how="all")
    same(read(text(table, sep=sep, na_rep=blank).encode(encoding)), table)


def test_tabs_count_as_gaps_between_spaces(tmp_path):
    x = np.random.default_rng(0).integers(0, 2, (40, 3))
    file = tmp_path / "spaces.txt"
    np.savetxt(file, x, "%d", header="a\tb\tc\td\te f\na b c", comments="")
    with pytest.raises(ValueError, match="lacks a cell"):
        mhlab.read_responses(file)


@pytest.mark.parametrize("last", ["```", "-----"])
def test_a_closing_line_of_marks_is_nobody(tmp_path, last):
    rows = [f"p{k},{k % 3},{k // 4},{k % 3}" for k in range(12)]
    (path := tmp_path / "a.csv").write_text("\n".join(["```", "id,q1,q2,q3", *rows, last]))
    assert mhlab.read_responses(path).ids.tolist() == [f"p{k}" for k in range(12)]
