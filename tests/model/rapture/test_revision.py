"""RAPTURE's loop, by both methods."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from model.data.frames import table_from_frame
from model.data.split import Split
from model.data.table import Column
from model.events import Kind
from model.experiments.generated import monk, parity
from model.learners import rapture_trainer
from model.method import Method
from model.rapture.deleting import with_stranded
from model.rapture.engine import Engine
from model.rapture.id3 import Tests, round_between
from model.rapture.trainer import RaptureSettings
from model.rules.changes import changes
from model.rules.parser import parse_rules
from model.rules.printer import print_link, print_premise
from model.rules.syntax import RuleBase
from model.samples import sample_rules, sample_table

REGULARIZED = Method.REGULARIZED


def revise(table, base, method=Method.PAPER, **settings):
    trainer = rapture_trainer(table, RaptureSettings(method=method, **settings))
    states = list(trainer.run(trainer.start(parse_rules(base) if isinstance(base, str) else base)))
    return states[-1], [event for state in states for event in state.events]


def sides(table, cases, seed):
    held = Split(1 - cases / len(table), seed=seed).held_out(table)
    return table.take(np.flatnonzero(~held)), table.take(np.flatnonzero(held))


def labelled(frame, labels):
    names, codes = np.unique(labels, return_inverse=True)
    return table_from_frame(frame, Column("class", codes, tuple(map(str, names))))


def test_the_zoo_loses_and_gains_rules_and_ends_right():
    state, events = revise(sides(sample_table("zoo"), 76, 0)[0], sample_rules("zoo"))
    assert state.now.wrong == 0
    assert {Kind.ADDED, Kind.DELETED} <= {event.kind for event in events}
    added = next(event for event in events if event.kind == Kind.ADDED)
    assert added.cases
    assert added.gain >= max(gain for _, gain in added.runners_up) > 0


@pytest.mark.parametrize(
    ("method", "cases", "target"),
    [(Method.PAPER, 20, 0.84), (Method.PAPER, 90, 0.94), (REGULARIZED, 20, 0.92), (REGULARIZED, 90, 0.96)],
)
def test_promoters_from_few_cases(method, cases, target):
    table, base = sample_table("promoters"), sample_rules("promoters", softened=True)
    splits = [sides(table, cases, seed) for seed in range(100 if method == Method.PAPER else 25)]
    accuracies = [
        revise(train, base, method, seed=n)[0].model.predict(test).accuracy for n, (train, test) in enumerate(splits)
    ]
    assert np.mean(accuracies) >= target


@pytest.mark.parametrize("table", [parity(), monk(1), monk(2)], ids=lambda table: table.name)
def test_upstart_solves_what_single_tests_cannot(table):
    state, events = revise(table, RuleBase())
    assert state.now.wrong == 0
    assert any("hidden term" in event.text for event in events)
    assert Engine.of(parse_rules(str(state.model.base))).predict(table).accuracy == 1
    assert revise(table, RuleBase(), upstart=False)[0].now.wrong > 0


@pytest.mark.parametrize("seed", range(3))
def test_300_soybean_cases_are_all_learned_but_for_contradictions(seed):
    table = sides(sample_table("soybean"), 300, seed)[0]
    assert revise(table, RuleBase())[0].now.wrong == len(table.contradictions())


def test_contradictory_cases_are_named_as_the_reason_to_stop():
    state, events = revise(labelled(pd.DataFrame({"a": [1, 1, 0, 0]}), list("xyzz")), RuleBase())
    assert state.now.wrong == 1
    assert "contradict" in events[-1].text
    assert events[-1].cases == ("case 1", "case 2")


@pytest.mark.parametrize("seed", range(8))
def test_any_cases_without_contradictions_are_learned(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"n": rng.normal(size=70), "c": rng.choice(list("pqrs"), 70), "b": rng.random(70) < 0.5})
    rules = "if b then k0 cf 0.9\nif c = p then k1\nif n > 0 then k1 cf -0.8" * (seed % 2)
    assert revise(labelled(frame, [f"k{k}" for k in rng.integers(0, 2 + seed % 3, 70)]), rules)[0].now.wrong == 0


@pytest.mark.parametrize("method", Method)
def test_training_obeys_locks_protections_and_bans_and_keeps_comments(method):
    text = str(sample_rules("zoo")).replace("mammal cf 0.3", "mammal cf 0.3333333 locked")
    text = (
        text.replace("reptile cf 0.3", "reptile cf 0.3 protected").replace("if not backbone", "if tail")
        + "forbid milk, eggs\nrejected if feathers then bird\n"
    )
    before = parse_rules(text)
    after = revise(sample_table("zoo"), before, method)[0].model.base
    added = [print_link(rule) for rule in after.rules if rule.id not in before.by_id]
    assert after.by_id["r2"].cf == 0.3333333
    assert "r8" in after.by_id
    assert added
    assert not [link for link in added if "milk" in link or "eggs" in link or link == "if feathers then bird"]
    assert str(after).startswith("# A beginner's guesses")
    assert parse_rules(str(after)) == after


@pytest.mark.parametrize("method", Method)
def test_a_fresh_trainer_goes_on_from_any_state_with_the_same_result(method):
    table, settings = sample_table("zoo"), RaptureSettings(3, method)
    trainer = rapture_trainer(table, settings)
    states = list(trainer.run(trainer.start(sample_rules("zoo"))))
    for state in states[:: len(states) // 4]:
        assert rapture_trainer(table, settings).finish(state).model.base == states[-1].model.base


def test_deletion_takes_stranded_terms_but_never_leaves_a_dangling_name():
    network = Engine.of(
        parse_rules("if a then t\nif t and b then x\nif c then u\nif not u then y\nif d then x")
    ).network
    assert with_stranded(network, {0}) == with_stranded(network, {1}) == {0, 1}
    assert with_stranded(network, {2}) is None
    assert with_stranded(network, {3}) == {2, 3}


def test_information_gain_agrees_with_a_search_of_every_test():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"n": rng.integers(0, 30, 60) / 10, "c": rng.choice(list("pqr"), 60)})
    wanted = (frame.n > 1.7) ^ (rng.random(60) < 0.2)

    def gain(passing):
        parts = [wanted[passing], wanted[~passing]]
        return entropy(np.bincount(wanted), base=2) - sum(len(p) / 60 * entropy(np.bincount(p), base=2) for p in parts)

    ranked = list(Tests(labelled(frame, wanted), RuleBase()).ranked(wanted * 1.0, ~wanted * 1.0))
    assert ranked[0].gain == pytest.approx(max(gain(frame.n > cut) for cut in np.unique(frame.n)[:-1]))
    assert ranked[0].gain == pytest.approx(gain(frame.eval(print_premise(ranked[0].test))))


@pytest.mark.parametrize(("low", "high", "rounded"), [(37.9, 38.4, 38), (2, 3, 2), (880, 1210, 1000)])
def test_thresholds_are_written_as_a_person_would(low, high, rounded):
    assert round_between(low, high) == rounded


@pytest.mark.parametrize(("op", "rounded"), [(">", 38.5), ("<=", 38.5), ("<", 38.6), (">=", 38.6)])
def test_a_threshold_between_neighbouring_readings_is_one_of_them(op, rounded):
    assert round_between(38.5, 38.6, op) == rounded


TRUE = """classes p, q, r
r1: if a then p cf 0.7\nr2: if b then p cf 0.4\nr3: if c then q cf 0.6\nr4: if d then q cf 0.5
r5: if e then r cf 0.75\nr6: if heat > 38 then r cf 0.65\nr7: if a then q cf -0.45\nr8: always r cf 0.1
r9: if never then p cf 0.123456"""


@pytest.fixture(scope="module")
def generated():
    """500 cases labelled by the rules TRUE, with one label in twenty wrong."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.random((500, 7)) < 0.4, columns=list("abcdefg"))
    frame = frame.assign(heat=rng.uniform(35, 41, 500).round(1), never=False)
    choice = Engine.of(parse_rules(TRUE)).predict(table_from_frame(frame)).choice
    return labelled(frame, np.array(list("pqr"))[(choice + (rng.random(500) < 0.05)) % 3])


def test_planted_faults_are_repaired_and_sound_rules_are_left(generated):
    faulty = TRUE.replace("r5: if e then r cf 0.75", "r10: if f then q cf 0.7").replace("p cf 0.7", "p cf -0.7")
    revised = revise(generated, faulty, REGULARIZED)[0].model.base
    assert "r10" not in revised.by_id
    assert revised.by_id["r1"].cf > 0
    assert [print_link(rule) for rule in revised.rules if rule.id not in parse_rules(TRUE).by_id] == ["if e then r"]
    assert all(revised.by_id[id_].cf > 0 for id_ in ("r2", "r3", "r4", "r6"))
    assert revised.by_id["r9"].cf == 0.123456


def test_a_correct_base_comes_back_unchanged(generated):
    assert revise(generated, TRUE, REGULARIZED)[0].model.base.rules == parse_rules(TRUE).rules


@pytest.mark.parametrize("missing", ["if b then h", "if h then p", "if e and f then r"])
def test_a_missing_rule_is_found_at_any_depth_and_nothing_else_moves(missing):
    text = """classes p, q, r\nif a then h cf 0.6\nif b then h cf 0.8\nif h then p cf 0.7\nif g then p cf 0.3
        if c then q cf 0.5\nif h then q cf 0.2\nif d then q cf 0.35\nif e and f then r cf 0.85\nalways r cf 0.25"""
    rng, true = np.random.default_rng(2), parse_rules(text)
    frame = pd.DataFrame(rng.random((500, 7)) < 0.45, columns=list("abcdefg"))
    choice = Engine.of(true).predict(table_from_frame(frame)).choice
    table = labelled(frame, np.array(list("pqr"))[(choice + (rng.random(500) < 0.05)) % 3])
    faulty = true.replacing({rule.id: None for rule in true.rules if print_link(rule) == missing})
    revised = revise(table, faulty, REGULARIZED)[0].model.base
    assert [(change.kind, str(change)) for change in changes(faulty, revised)] == [("added", missing)]


def test_few_cases_leave_a_rule_alone_that_none_of_them_fires():
    frame = pd.DataFrame({"a": [1, 0, 1, 0] * 4, "b": [0, 1, 0, 1] * 4})
    rules = "if a then x cf 0.3\nif b then y cf 0.3\nr3: if a and b then x cf 0.61"
    assert revise(labelled(frame, list("xyxy" * 4)), rules, REGULARIZED)[0].model.base.by_id["r3"].cf == 0.61


def test_values_that_speak_alike_share_one_rule():
    month = np.tile(["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug"], 25)
    table = labelled(pd.DataFrame({"month": month}), np.where(np.isin(month, ["jun", "jul", "aug"]), "hot", "cold"))
    state, _ = revise(table, RuleBase(), REGULARIZED)
    assert state.now.wrong == 0
    first = next(rule for rule in state.model.base.rules if rule.premise)
    assert (first.premise.op, set(first.premise.values)) == ("in", {"jun", "jul", "aug"})


def test_from_no_rules_a_table_of_numbers_is_learned_nearly_as_by_logistic_regression():
    numbers, labels = load_wine(return_X_y=True)
    ours, theirs = [], []
    for train, test in StratifiedShuffleSplit(12, test_size=0.3, random_state=0).split(numbers, labels):
        model = revise(labelled(numbers[train], labels[train]), RuleBase(), REGULARIZED)[0].model
        assert len(model.cf) <= 35
        ours.append(model.predict(labelled(numbers[test], labels[test])).accuracy)
        logistic = make_pipeline(StandardScaler(), LogisticRegression()).fit(numbers[train], labels[train])
        theirs.append(logistic.score(numbers[test], labels[test]))
    assert np.mean(ours) >= np.mean(theirs) - 0.02


def test_a_wrong_threshold_is_moved(generated):
    state, events = revise(generated, TRUE.replace("> 38", "> 39.5"), REGULARIZED)
    assert float(state.model.base.by_id["r6"].premise.values[0]) == pytest.approx(38, abs=0.15)
    assert any(event.kind == Kind.MOVED and event.rules == ("r6",) for event in events)


def test_the_regularized_method_adds_conjunctions_where_single_tests_fail():
    state, _ = revise(monk(1), RuleBase(), REGULARIZED)
    assert state.now.wrong == 0
    assert len(state.model.base) <= 14


def test_saturated_rules_are_scaled_so_that_evidence_counts_again():
    rng = np.random.default_rng(0)
    signs, frame = rng.choice([-1, 1], (2, 24)), pd.DataFrame(rng.random((400, 24)) < 0.6).add_prefix("f")
    table = labelled(
        frame, np.array(["p", "q"])[(frame.to_numpy() @ signs.T + rng.normal(size=(400, 2)) / 9).argmax(axis=1)]
    )
    base = parse_rules(
        "\n".join(
            f"if f{i} then {c} cf {s * rng.choice([0.8, 1])}"
            for c, row in zip("pq", signs, strict=True)
            for i, s in enumerate(row)
        )
    )
    train, test = sides(table, 80, 0)
    assert revise(train, base, REGULARIZED)[0].model.predict(test).accuracy > max(
        Engine.of(base).predict(test).accuracy + 0.1, 0.85
    )


@pytest.mark.parametrize("strength", [0.5, 1])
def test_a_rough_cf_matrix_and_few_cases_beat_logistic_regression(strength):
    """Generated: each class has its own rate of each finding, and the CFs follow those rates roughly."""
    leads = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        rates, truth = rng.uniform(0.15, 0.85, (3, 20)), rng.integers(3, size=660)
        frame = pd.DataFrame(rng.random((660, 20)) < rates[truth]).add_prefix("f")
        cfs = strength * np.clip(3 * (rates - rates.mean(axis=0)) + rng.normal(0, 0.4, rates.shape), -1, 1)
        base = parse_rules("\n".join(f"if f{i} then c{c} cf {cf:.2f}" for (c, i), cf in np.ndenumerate(cfs)))
        table = labelled(frame, np.char.add("c", truth.astype(str)))
        ours = revise(table.take(np.arange(60)), base, REGULARIZED)[0].model.predict(table.take(np.arange(60, 660)))
        leads.append(ours.accuracy - LogisticRegression().fit(frame[:60], truth[:60]).score(frame[60:], truth[60:]))
    assert np.mean(leads) > 0.01


def test_from_no_rules_exceptions_to_a_known_test_are_found():
    """Generated: a rare plan raises the risk, but only beside one of two other findings."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2000, 18))).add_prefix("x").assign(plan=rng.random(2000) < 0.2)
    risk = (frame.x0 > 1.2) | (frame.plan & ((frame.x1 > 0.8) | (frame.x2 < -0.8)))
    train, test = sides(labelled(frame, np.where(risk ^ (rng.random(2000) < 0.03), "high", "low")), 600, 0)
    assert revise(train, RuleBase(), REGULARIZED)[0].model.predict(test).accuracy > 0.95


@pytest.mark.parametrize("method", Method)
def test_one_class_a_constant_column_and_single_cases_all_train(method):
    frame = pd.DataFrame({"same": [1.5] * 4, "gap": [np.nan] * 4, "n": [1, 2, 3, 4]})
    assert revise(labelled(frame, list("aaaa")), RuleBase(), method)[0].now.wrong == 0
    state, _ = revise(labelled(frame, list("aabc")), "if n > 3 then c cf 0.5", method)
    assert state.done
    assert state.model.classes == ("a", "b", "c")


@pytest.mark.parametrize("method", Method)
def test_a_handful_of_clear_cases_is_enough(method):
    assert revise(labelled(pd.DataFrame({"a": [1, 0, 1, 0]}), list("xyxy")), RuleBase(), method)[0].now.wrong == 0
