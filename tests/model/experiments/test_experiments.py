"""The ready experiments, their statistics, and their command."""

import csv

import numpy as np
import pytest
from scipy import stats

from app.cli.main import main
from model.cascade.trainer import CascadeSettings
from model.errors import InputError
from model.experiments import statistics
from model.experiments.experiment import Setup, record_rows, run_trials
from model.experiments.generated import monk
from model.experiments.ready import EXPERIMENTS
from model.learners import cascade_trainer
from model.samples import sample_rules, sample_table


def source(name):
    trainer = cascade_trainer(sample_table(name), CascadeSettings(max_recruits=1))
    return trainer.finish(trainer.start(name)).model


def without_times(records):
    return list(record_rows([{key: value for key, value in each.items() if key != "seconds"} for each in records]))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_experiment_reports_from_its_first_trial(name):
    setup = Setup(quick=True, table=sample_table("zoo"), rules=sample_rules("zoo"))
    if name == "transfer":
        setup = Setup(quick=True, table=sample_table("vowels-men"), sources=(source("vowels-women"),))
    records = next(run_trials(EXPERIMENTS[name].trials(setup)[:1], 1))
    report = EXPERIMENTS[name].report(records)
    assert any(np.isfinite(line.y).any() for line in report.plots[0].lines)
    assert report.summaries[0].title in str(report)
    assert "nan" not in str(report).split()


def test_results_depend_on_the_seed_and_not_on_the_number_of_workers():
    def run(seed, jobs):
        trials = EXPERIMENTS["vowels"].trials(Setup(seed, quick=True))[:3]
        return without_times([record for records in run_trials(trials, jobs) for record in records])

    assert run(1, 1) == run(1, 2) != run(2, 1)


def test_a_source_is_never_tested_on_its_own_cases():
    setup = Setup(quick=True, table=sample_table("vowels-men"), sources=(source("vowels-men"),))
    with pytest.raises(InputError, match="trained on all of the test cases"):
        EXPERIMENTS["transfer"].trials(setup)[0]()


def test_the_statistics_agree_with_scipy():
    a, b = np.random.default_rng(0).normal([[0], [0.6]], size=(2, 12))
    assert statistics.paired_t(a, b) == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert statistics.scheffe([a, b], 0, 1) == pytest.approx(stats.ttest_ind(a, b).pvalue)
    assert statistics.scheffe([a, b, a + 0.3], 0, 1) > statistics.scheffe([a, b], 0, 1)
    assert a.mean() + statistics.half_interval(a) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval().high)


def test_the_monk_problems_have_their_known_numbers_of_positives():
    assert [int(monk(problem).labels.codes.sum()) for problem in (1, 2)] == [216, 142]


def test_the_command_prints_the_papers_figure_and_saves_figures_and_a_picture(tmp_path, capsys, qapp):
    table, picture = tmp_path / "runs.csv", tmp_path / "runs.svg"
    assert main(["experiment", "spirals", "--quick", "--jobs", "1", "-o", str(table), "-o", str(picture)]) == 0
    out = capsys.readouterr().out
    assert "5 of 5" in out
    assert "15.2" in out
    assert [row["training"] for row in csv.DictReader(table.read_text().splitlines())] == ["100"] * 5
    assert "hidden units" in picture.read_text()
    assert main(["experiment", "spiral"]) == 2
    assert "Did you mean “spirals”?" in capsys.readouterr().err
