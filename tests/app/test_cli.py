"""The commands, from arguments to output and exit code."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from app.cli.main import main

MAIN = Path(__file__).parents[2] / "main.py"
FILES = {
    "a.rules": "if fever then flu cf 0.8\nif t < 37.5 then healthy cf 0.5\nif region = NA then flu cf 0.1\n",
    "a.csv": "\ufefffever,t,region,ward,class\n" + "yes,39.5,NA,1,flu\nno,36.5,EU,1,healthy\n" * 4 + "no,?,EU,1,rare\n",
    "other.csv": "Class;Region;T;Ward;Fever\nHealthy;Asia;36,5;1;N\nFLU;NA;39,5;1;Y\n",
    "new.csv": "region,ward,t,fever\nEU,1,36.5,no\nNA,1,39.5,yes\n",
    "one.csv": "fever,t,region,class\nyes,39,NA,flu\nno,36,EU,flu\n",
    "bad.rules": "if fever then flu\nif fever flu\n",
    "typo.rules": "if fevr then flu\n",
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")

    def run(command, code=0):
        result = main(command.split())
        output = capsys.readouterr()
        assert result == code, output.err
        return output.err if code else output.out

    return run


@pytest.mark.parametrize("data", ["other.csv", "new.csv"])
def test_columns_match_by_name(run, data):
    assert run(f"predict a.rules {data}") == "prediction,flu,healthy\nhealthy,0,0.5\nflu,0.82,0\n"


@pytest.mark.parametrize(("data", "cases", "accuracy"), [("a.csv", 9, 1), ("other.csv", 2, 1), ("one.csv", 2, 0.5)])
def test_evaluate(run, data, cases, accuracy):
    figures = json.loads(run(f"evaluate a.rules {data} --json"))
    assert (figures["cases"], figures["accuracy"]) == (cases, pytest.approx(accuracy))


@pytest.mark.parametrize("command", ["revise a.csv --rules a.rules -o m.rules", "grow a.csv --recruits 1 -o m.cascade"])
def test_a_trained_model_answers_other_files(run, command):
    run(f"{command} --method paper")
    model = command.split()[-1]
    assert [line.split(",")[0] for line in run(f"predict {model} new.csv").split()] == ["prediction", "healthy", "flu"]
    assert json.loads(run(f"evaluate {model} other.csv --json"))["cases"] == 2


def test_check_and_explain(run):
    assert "Accuracy on 2 cases: 100%" in run("check a.rules other.csv")
    assert "WHY NOT healthy" in run("explain a.rules a.csv --row 1 --why-not healthy")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check bad.rules", "bad.rules, line 2, column 10: Expected"),
        ("evaluate typo.rules a.csv", "Did you mean “fever”?"),
        ("evaluate a.rules absent.csv", "absent.csv: Cannot be read"),
        ("evaluate a.rules a.csv --target nope", "no column “nope”"),
        ("explain a.rules a.csv --row 99", "no row 99"),
        ("render a.rules -o a.gif", "must end in"),
        ("predict a.rules a.csv -o ./a.csv", "also an input"),
        ("revise a.csv --rules a.rules -o a.rules", "also an input"),
        ("grow a.csv -o a.csv", "also an input"),
        ("predikt", "Did you mean “predict”?"),
    ],
)
def test_bad_input_exits_2_and_changes_no_file(run, command, message):
    assert message in run(command, code=2)
    assert {path.name: path.read_text(encoding="utf-8") for path in Path().iterdir()} == FILES


def in_own_process(command, **environment):
    arguments = [sys.executable, str(MAIN), *command.split()]
    return subprocess.run(
        arguments, env=os.environ | environment, capture_output=True, check=True, encoding="utf-8"
    ).stdout


def test_a_german_locale_changes_nothing(run, tmp_path):
    build = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", str(tmp_path / "de_DE")]
    if not shutil.which("localedef") or subprocess.run(build, capture_output=True, check=False).returncode:
        pytest.skip("The German locale cannot be built.")
    command = "predict a.rules other.csv"
    assert in_own_process(command, LOCPATH=str(tmp_path), LC_ALL="de_DE") == run(command)


@pytest.mark.usefixtures("run")
def test_render_needs_no_display():
    in_own_process("render a.rules -o a.svg", DISPLAY="")
    assert "<svg" in Path("a.svg").read_text(encoding="utf-8")
