"""A threshold with a margin: `temperature > 38 ± 1`."""

import numpy as np
import pytest

from model.data.table import Column, Table
from model.errors import RuleError
from model.rapture.check import check
from model.rapture.engine import Engine
from model.rapture.explain import Consultation
from model.rapture.findings import finding_values
from model.rapture.questions import case_of, questions
from model.rules.parser import parse_premise, parse_rules
from model.rules.printer import print_link
from model.rules.reading import RuleOptions, import_text, read_rules
from model.rules.textbook import as_written
from model.rules.writing import write_rules

READINGS = Table((Column("t", np.array([30, 37, 37.5, 38, 39, 45, np.nan])),))


@pytest.mark.parametrize(
    ("premise", "values"),
    [
        ("t > 38 ± 1", [0, 0, 0.25, 0.5, 1, 1, 0]),
        ("t >= 38 ± 1", [0, 0, 0.25, 0.5, 1, 1, 0]),
        ("t < 38 ± 1", [1, 1, 0.75, 0.5, 0, 0, 0]),
        ("not t > 38 ± 1", [1, 1, 0.75, 0.5, 0, 0, 0]),
    ],
)
def test_it_goes_evenly_from_no_to_yes_and_a_missing_cell_gives_nothing(premise, values):
    assert finding_values(parse_premise(premise), READINGS).tolist() == values


@pytest.mark.parametrize("typed", ["38 ± 1.5", "38±1.5", "38 +- 1,5", "38+/-1.5", "38 +/- 1.50"])
def test_its_spellings(typed):
    for base in (
        parse_rules(f'if "body heat" > {typed} and cough then flu'),
        import_text(f"1. IF body heat is above {typed} AND cough THEN flu", RuleOptions()).base,
    ):
        assert print_link(base.rules[0]) == 'if "body heat" > 38 ± 1.5 and cough then flu'
    assert parse_premise(as_written(f"body heat > {typed}")).ends == (36.5, 39.5)


@pytest.mark.parametrize("margin", ["0", "-1", "5%"])
def test_a_margin_is_a_distance(margin):
    with pytest.raises(RuleError, match="after ±"):
        parse_rules(f"if t > 38 ± {margin} then flu")


@pytest.mark.parametrize("name", ["out.rules", "out.csv", "out.xlsx"])
def test_it_reads_back(tmp_path, name):
    base = parse_rules('if "body heat" < -0.5 ± 1e-07 then flu cf 0.5')
    write_rules(tmp_path / name, base)
    assert read_rules(tmp_path / name).base == base


def test_an_explanation_shows_how_far_along_a_case_lies():
    base = parse_rules("if t < 0.3 ± 0.1 then low cf 0.8")
    seen = Consultation(Engine.of(base), case_of(base, {"t": "0.25"}))
    assert "gives 0.75: t is 0.25, which is 0.75 of the way from 0.4 to 0.2." in "\n".join(seen.hows()[0].lines())
    assert {"0.2", "0.3", "0.4"} <= set(questions(base)[0].options)


@pytest.mark.parametrize(("other", "clash"), [("t < 3.5 ± 1", False), ("t < 3 ± 0.5", True), ("t > 5 ± 2", False)])
def test_only_margins_that_do_not_meet_exclude_each_other(other, clash):
    problems = check(Engine.of(parse_rules(f"if t > 5 ± 1 and {other} then flu")), None)
    assert any("never fire" in str(problem) for problem in problems) == clash


@pytest.mark.parametrize("numbers", ["3 ± 1e-3", "3E5 +- 1", "1e+16 ± 2e+15"])
def test_exponents_are_not_taken_for_a_phrase(numbers):
    assert as_written(f"body heat > {numbers}").split() == ['"body', 'heat"', ">", *numbers.split()]


@pytest.mark.parametrize("premise", ["t = 9 ± 5", "t ± 3", "t > 9 + - 5"])
def test_a_misplaced_sign_is_explained(premise):
    with pytest.raises(RuleError, match="A soft threshold is written with"):
        parse_rules(f"if {premise} then flu")
