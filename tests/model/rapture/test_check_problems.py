"""Each kind of problem that `check` finds."""

from pathlib import Path

import pytest

from model.data.reading import read_table
from model.data.table import Table
from model.rapture.check import check
from model.rapture.engine import Engine
from model.rapture.measures import Effects
from model.rules.parser import parse_rules

SOUND = "if fever then flu cf 0.6\nif not fever then cold cf 0.5\n"
CASES = """fever,cough,season,age,illness
yes,yes,winter,30,flu
yes,no,winter,41,flu
yes,yes,summer,25,cold
no,yes,summer,52,cold
"""


def cases(folder: Path, text: str = CASES) -> Table:
    (path := folder / "cases.csv").write_text(text)
    return read_table(path).table


def told(rules: str, table: Table | None) -> str:
    return "\n".join(map(str, check(Engine.of(parse_rules(rules), table), table)))


def test_sound_rules_have_no_problems(tmp_path: Path) -> None:
    assert told(SOUND, cases(tmp_path)) == ""


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (
            "if couhg then flu",
            "line 3: error: “couhg” is not a column, and no rule concludes it. Did you mean “cough”?",
        ),
        ("if season = wintre then flu", "“wintre” in “season”. Did you mean “winter”?"),
        ("if cough then colds", "not a class of the data. Did you mean “cold”?"),
        ("if season > 3 then flu", "line 3: error:"),
        ("if fever then flu cf 0.2", "r3 repeats r1 (if fever then flu), which inflates belief."),
        ("if age > 50 and age < 40 then flu", "r3 can never fire: its tests of “age” exclude each other."),
        ("if cough and not cough then flu", "r3 can never fire"),
        ("if cough then risk cf -0.5\nif risk then flu", "r4 can never fire: no evidence can lift its premise"),
        ("if age > 90 then flu", "r3 fires on none of the 4 cases."),
        ("if age > 1 then flu cf 0.99", "“flu” is saturated"),
        ("forbid seasn", "The forbidden “seasn” is not a column. Did you mean “season”?"),
        ("classes flu", "leaves out cold"),
    ],
)
def test_a_problem_is_named(tmp_path: Path, rule: str, message: str) -> None:
    assert message in told(SOUND + rule, cases(tmp_path))


def test_contradictory_cases_are_named(tmp_path: Path) -> None:
    assert "same findings but different classes" in told(SOUND, cases(tmp_path, CASES + "no,yes,summer,52,flu\n"))


def test_a_misspelt_term_is_found_without_cases() -> None:
    assert "Did you mean “feverish”?" in told("if hot then feverish\nif feverrish then flu", None)


def test_each_rule_is_measured(tmp_path: Path) -> None:
    table = cases(tmp_path)
    use = Effects(Engine.of(parse_rules(SOUND), table), table).uses()["r1"]
    assert (use.fires.tolist(), use.right, use.accuracy_without) == ([0, 1, 2], pytest.approx(2 / 3), 0.25)
