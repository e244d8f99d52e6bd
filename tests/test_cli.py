import json
import os
import re
import shlex
import subprocess
import sys
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import mhlab
from mhlab._messages import Option
from mhlab.cli import main
from mhlab.report import analyse, figures, views
from mhlab.report.spelling import for_command


@pytest.fixture(autouse=True)
def scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(figures, "_files", lambda *_: {"svg": b""})  # Drawing takes seconds.
    table = mhlab.load_dataset("lsat7").scores
    table.to_csv("lsat.csv", index=False)
    flawed = table.assign(Q3=1 - table["Q3"])
    flawed.loc[[0, 1], "Q1"] = np.int16([-9, -8])
    flawed.to_csv("flawed.csv", index=False)
    (table / 2).to_csv("halves.csv", index=False)
    Path("empty.csv").touch()
    return table


def run(line):
    return CliRunner().invoke(main, ["check", *shlex.split(line)], catch_exceptions=False)


def test_findings_come_first():
    result = run("lsat.csv")
    assert result.exit_code == 0
    lines = result.stdout.splitlines()
    assert lines[0].startswith("May the sum score order these people? Roughly.")
    assert [line for line in lines[1:] if line[:1].strip()] == [
        *("Scalability and reliability", "Test of the model", "What to do", "Data")
    ]
    assert "Q1, Q2, Q3, Q4 and Q5" in result.stdout
    assert "Families of tests" not in result.stdout
    detailed = run("lsat.csv --details").stdout
    assert detailed.startswith(result.stdout) and "nonnegative covariances" in detailed


def test_the_terminal_the_json_and_the_page_say_the_same():
    line = "flawed.csv --missing -9,-8"
    text, found = run(line).stdout, json.loads(run(f"{line} --json --html out.html").stdout)
    page = unescape(re.sub("<[^>]*>", "", Path("out.html").read_text(encoding="utf-8")))
    sentences = [each for topic in found["headline"].values() for each in topic]
    assert len(sentences) > 8
    for view in text, page:
        places = [view.index(sentence) for sentence in sentences]
        assert places == sorted(places)
        assert "pass --reverse Q3" in view
        assert not re.search(r"(?<![\w'\[-])-\d\.\d", view), "a hyphen stands for a minus sign"
    assert {"kind": "reverse", "option": "reverse", "value": ["Q3"]} in found["suggestions"]


def test_complete_leaves_out_the_people_with_a_gap():
    line = "flawed.csv --missing -9,-8 --reverse Q3 --json"
    found = json.loads(run(f"{line} --complete").stdout)
    assert (found["n"], found["n_dropped"]) == (998, 2)
    assert found["h"] == pytest.approx(mhlab.scalability(mhlab.load_dataset("lsat7").scores[2:]).h)


@pytest.mark.parametrize("names", [["a b", "c"], ["a, b", "c"], ["$a", 'b"'], ["-1", "it's"]])
def test_a_suggested_option_can_be_pasted(scores, names):
    renamed = scores.set_axis([*names, "x", "y", "z"], axis=1)
    renamed.to_csv("names.csv", index=False)
    pasted = for_command(Option("items", names))
    assert json.loads(run(f"names.csv --header {pasted} --json").stdout)["items"] == names


def test_a_key_scores_multiple_choice_options(scores):
    wrong = np.random.default_rng(0).choice(["B", "C"], scores.shape)
    scores.astype(object).mask(scores == 1, "A").mask(scores == 0, wrong).to_csv(
        "options.csv", index=False
    )
    assert "--key" in run("options.csv").stderr
    found = json.loads(run("options.csv --key A,A,A,A,A --json").stdout)
    assert found["h"] == pytest.approx(mhlab.scalability(scores).h)


def test_groups_and_classes_come_from_their_columns(scores):
    rng = np.random.default_rng(0)
    table = scores.assign(sex=rng.choice(["f", "m"], 1000), school=np.arange(1000) // 50)
    table.to_csv("pupils.csv", index=False)
    found = json.loads(run("pupils.csv --group sex --nested-in school --json").stdout)
    assert found["items"] == list(scores)
    assert {g["group"]: g["n"] for g in found["groups"]["groups"]} == dict(table.sex.value_counts())
    assert found["h_se"] == pytest.approx(mhlab.scalability(scores, nested_in=table.school).h_se)
    assert found["h_se"] > 2 * mhlab.scalability(scores).h_se  # The rows are sorted by pattern.
    assert "\nGroups\n" in run("pupils.csv --items Q1:Q5 --group sex").stdout
    table.assign(sex=["f"] * 995 + ["m"] * 5).to_csv("pupils.csv", index=False)
    assert "m (5)" in run("pupils.csv --items Q1:Q5 --group sex").stdout


def test_a_narrow_terminal_breaks_lines_but_no_option():
    result = analyse(mhlab.read_responses("flawed.csv", missing=[-9, -8]))
    text = views.as_text(result, for_command, width=30)
    assert max(map(len, text.splitlines())) <= 30
    assert "--reverse Q3" in text
    assert text.split() == views.as_text(result, for_command).split()


def test_the_readme_quotes_the_real_output():
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    quoted = re.search("```text\n(.*?)```", readme, re.DOTALL)[1].split()
    assert run("lsat.csv").stdout.split()[: len(quoted)] == quoted


def test_json_agrees_with_the_library(scores):
    found = json.loads(run("lsat.csv --json --property mm").stdout)
    assert found.items() >= mhlab.check(scores, "MM").to_dict().items()
    assert found.keys() >= {"verdict", "p_value", "n", "items", "notes"}
    order = mhlab.person_ordering(scores)
    assert (found["answer"], found["right_order"]) == (order.answer, order.right_order)
    assert found["h"] == mhlab.scalability(scores).h
    assert found["reliability"] == mhlab.scaling.reliability(scores).lambda2


def test_json_has_null_for_what_cannot_be_estimated(scores):
    scores[::70].to_csv("few.csv", index=False)
    found = json.loads(run("few.csv --json").stdout, parse_constant=pytest.fail)
    assert (found["answer"], found["right_order"], found["n"]) == (None, None, 15)


def test_a_violation_exits_with_zero_and_reversing_cures_it():
    result = run("flawed.csv --missing -9,-8")
    assert result.exit_code == 0
    assert "Possibly reverse-keyed: Q3" in result.stdout
    found = json.loads(run("flawed.csv --missing -9 -8 --reverse Q3 --json").stdout)
    assert (found["verdict"], found["n"]) == ("not refuted", 1000)


@pytest.mark.parametrize(
    "line",
    [
        "lsat.csv --items Q1,Q2,Q3",
        "lsat.csv --items Q1 Q2 Q3",
        "lsat.csv --items=Q1:Q3",
        "--items Q1 --items Q2,Q3 lsat.csv",
        "lsat.csv --exclude Q4 Q5",
    ],
)
def test_ways_to_list_items(line):
    assert json.loads(run(f"{line} --json").stdout)["items"] == ["Q1", "Q2", "Q3"]


def test_html_beside_json():
    result = run("lsat.csv --html out.html --lower-bound 0.2 --json")
    assert json.loads(result.stdout)["n"] == 1000
    assert "lower bound 0.2." in Path("out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("absent.csv", "There is no file 'absent.csv'"),
        ("~$lsat.xlsx", "There is no file"),
        ("empty.csv", "is empty"),
        ("halves.csv", "whole"),
        ("flawed.csv", "pass --missing -9,-8"),
        ("lsat.csv --items Q1,Q9", "'Q9' in --items is not"),
        ("lsat.csv --property XYZ", "Unknown property 'XYZ'"),
        ("lsat.csv --encoding klingon", "klingon"),
        ("lsat.csv --html lsat.csv", "is the input"),
        ("flawed.csv --html out.html", "--missing"),
        ("flawed.csv --figures figures --tables out.xlsx", "--missing"),
        ("lsat.csv --tables out.csv", "end it in .xlsx"),
        ("lsat.csv --figures flawed.csv", "is no folder"),
        ("lsat.csv --scale a=Q1", "--scale needs two items or more in 'a'"),
        ("lsat.csv --nested-in school", "'school' in --nested-in is not"),
    ],
)
def test_bad_input_gives_one_line_and_exit_2(line, words):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(line)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def python(code, **environment):
    environment |= {"PYTHONPATH": str(Path(mhlab.__file__).parents[1])}
    options = {"capture_output": True, "check": True, "env": os.environ | environment}
    return subprocess.run([sys.executable, "-c", code], **options).stdout.decode("latin-1")


def test_help_loads_no_numerical_library():
    code = "import sys, mhlab.cli as c; c.main(['check', '-h'], standalone_mode=False)"
    printed = python(f"{code}; print(sorted({{'numpy', 'pandas'}} & set(sys.modules)))")
    assert "--reverse" in printed
    assert printed.split()[-1] == "[]"


def test_a_console_that_cannot_show_a_name(scores):
    scores.assign(**{"平": 1 - scores["Q1"]}).to_csv("names.csv", index=False)
    code = "import mhlab.cli as c; c.main(['check', 'names.csv'])"
    assert "\\u5e73" in python(code, PYTHONIOENCODING="cp1252")
