"""What each command does. Results go to standard output, and progress to standard error."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from model.cascade.file import write_cascade
from model.cascade.network import Cascade
from model.cascade.pool import Offer
from model.cascade.trainer import CascadeSettings, CascadeState
from model.data.roles import Expected
from model.data.writing import csv_text, prediction_rows, write_table
from model.errors import InputError, RuleError, in_file
from model.files import read_text
from model.learners import cascade_trainer, rapture_trainer
from model.rapture.check import check as find_problems
from model.rapture.engine import Engine
from model.rapture.explain import Consultation, figure, soft_key
from model.rapture.measures import Effects
from model.rapture.trainer import RaptureSettings, RaptureState
from model.rapture.why_not import explain as explanation_of
from model.rules.parser import parse_leniently
from model.rules.printer import print_link
from model.rules.reading import MAX_TEXT_BYTES, expected_by
from model.rules.soften import is_logical
from model.rules.syntax import RuleBase
from model.rules.writing import write_rules
from model.scoring import Predictions, wilson_interval
from model.words import brief, count, fold, listing, percent

from .inputs import Inputs, tell

State = TypeVar("State", RaptureState, CascadeState)


def run(options: Namespace) -> int:
    inputs = Inputs(options)
    commands = {each.__name__: each for each in (check, revise, grow, predict, evaluate, explain, render, experiment)}
    with in_file(inputs.data or inputs.model or ""), in_file(inputs.model or inputs.data or "", RuleError):
        commands[options.command](inputs, options)
    return 0


def _told(states: Iterable[State]) -> State:
    for state in states:
        for event in state.events:
            tell(f"epoch {state.epoch}: {event.text}" + f" {event.detail}" * (state.done and bool(event.detail)))
    return state


def revise(inputs: Inputs, options: Namespace) -> None:
    inputs.check_output(".rules", ".txt", ".csv", ".xlsx")
    base = inputs.rules(inputs.model)
    table = inputs.table_for(base, labelled=True)
    if table.target and table.target.numeric:
        raise InputError(
            f"“{table.target.name}” holds measurements, and rules conclude classes. Choose the class with --target, "
            "say with --category that these numbers are classes, or approximate them with grow."
        )
    if len(base) and all(is_logical(rule) or rule.locked for rule in base.rules):
        tell("These rules are all-or-nothing. With --soften, partial matches count as evidence.")
    tell(f"Learning “{table.labels.name}” from {count(len(table.labelled), 'case')}.")
    trainer = rapture_trainer(table, RaptureSettings(options.seed, options.method, upstart=not options.no_upstart))
    state = _told(trainer.run(trainer.start(base)))
    model = state.model
    write_rules(options.output, model.base, inputs.seen[inputs.model] | state.seen)
    if key := soft_key(rule.premise for rule in model.base.rules):
        tell(key)
    right = percent(model.predict(table).accuracy)
    print(f"{options.output}: {count(len(model.cf), 'rule')}, {right} of the training cases right")


def grow(inputs: Inputs, options: Namespace) -> None:
    inputs.check_output(".cascade")
    offers = tuple(map(Offer, inputs.sources()))
    table = inputs.table(Expected(frozenset(each.column for offer in offers for each in offer.source.inputs)))
    tell(f"Learning “{table.labels.name}” from {count(len(table.labelled), 'case')}.")
    trainer = cascade_trainer(table, CascadeSettings(options.seed, options.method, options.recruits, offers=offers))
    model = _told(trainer.run(trainer.start(options.output.stem))).model
    write_cascade(options.output, model)
    accuracy = model.predict(table).accuracy
    fit = (
        f"R² {brief(accuracy, 3)} on the training cases"
        if model.scale
        else f"{percent(accuracy)} of the training cases right"
    )
    print(f"{options.output}: {count(len(model.units), 'recruit')}, {fit}")


def predict(inputs: Inputs, options: Namespace) -> None:
    inputs.check_output(".csv", ".xlsx")
    model = inputs.any_model(inputs.model)
    table = inputs.table_for(model, labelled=False)
    rows = prediction_rows((model if isinstance(model, Cascade) else Engine.for_cases(model, table)).predict(table))
    if options.output:
        write_table(options.output, rows)
    else:
        sys.stdout.write(csv_text(rows))


def _figures(predictions: Predictions) -> dict[str, object]:
    assert predictions.table.target is not None
    if predictions.choice is None:
        error = float(np.sqrt(np.mean((predictions.scores[0] - predictions.table.target.numbers()) ** 2)))
        r2 = None if np.isnan(predictions.accuracy) else predictions.accuracy
        return {"cases": len(predictions.table), "accuracy": None, "undecided": 0, "r2": r2, "rmse": error}
    confusion = predictions.confusion()
    per_class = zip(
        confusion.classes, confusion.counts.sum(axis=1).tolist(), confusion.precision, confusion.recall, strict=True
    )
    return {
        "cases": confusion.cases,
        "accuracy": confusion.right / confusion.cases,
        "undecided": confusion.undecided,
        "interval": wilson_interval(confusion.right, confusion.cases),
        "classes": {
            name: {"cases": cases, "precision": None if np.isnan(p) else p, "recall": None if np.isnan(r) else r}
            for name, cases, p, r in per_class
        },
    }


def evaluate(inputs: Inputs, options: Namespace) -> None:
    model = inputs.any_model(inputs.model)
    table = inputs.table_for(model, labelled=True).labelled
    predictions = (model if isinstance(model, Cascade) else Engine.of(model, table)).predict(table)
    tell(f"Scoring against “{table.labels.name}”.")
    figures = _figures(predictions) | {"target": table.labels.name}
    if isinstance(model, Cascade) and model.scale is None and (table.truth(model.outputs) < 0).all():
        raise InputError(f"“{table.labels.name}” holds none of the cascade's classes: {listing(model.outputs)}.")
    figures["trained_on"] = trained = int(inputs.seen[inputs.model].among(table).sum())
    inputs.tell_if_unsure(table)
    if trained:
        subject = "The cascade was trained" if isinstance(model, Cascade) else "The rules were revised"
        tell(f"{subject} on {trained:,} of these cases, so this is not a held-out figure.")
    if options.json:
        print(json.dumps(figures, indent=2, ensure_ascii=False))
    elif predictions.choice is None:
        fit = f"R² {brief(predictions.accuracy, 4)}, root mean squared error {figures['rmse']:.4g}"
        print(f"{count(len(table), 'case')}: {fit}")
    else:
        confusion = predictions.confusion()
        low, high = wilson_interval(confusion.right, confusion.cases)
        print(
            f"{confusion.right:,} of {count(confusion.cases, 'case')} right: {percent(predictions.accuracy)}", end=" "
        )
        print(f"(95% interval {percent(low)} to {percent(high)}), {confusion.undecided:,} undecided")
        width = max(map(len, confusion.classes))
        for name, precision, recall in zip(confusion.classes, confusion.precision, confusion.recall, strict=True):
            print(f"  {name:{width}}  precision {percent(precision):>6}  recall {percent(recall):>6}")


def _checked_rules(inputs: Inputs) -> RuleBase:
    """Where the text does not parse, list every error before refusing with the first."""
    try:
        return inputs.rules(inputs.model)
    except RuleError:
        if inputs.model and inputs.model.suffix.lower() == ".rules":
            for error in parse_leniently(read_text(inputs.model, MAX_TEXT_BYTES))[1]:
                print(f"line {error.line}: error: {error.cause}")
        raise


def check(inputs: Inputs, _options: Namespace) -> None:
    base = _checked_rules(inputs)
    table = inputs.table(expected_by(base)) if inputs.data else None
    engine = Engine.of(base, table)
    problems = find_problems(engine, table)
    print("\n".join(map(str, problems)) or f"No problems in {count(len(base), 'rule')}.")
    if problems and problems[0].error:
        raise RuleError(problems[0].text, line=problems[0].rule.line if problems[0].rule else 0)
    if table is not None and len(base):
        effects = Effects(engine, table.labelled)
        print(f"\nAccuracy on {count(len(effects.right), 'case')}: {percent(float(effects.right.mean()))}")
        print(f"{'rule':8}{'fires on':>9}{'right':>8}{'without it':>12}")
        for id_, use in effects.uses().items():
            figures = f"{len(use.fires):9,}{percent(use.right):>8}{percent(use.accuracy_without):>12}"
            print(f"{id_:8}{figures}  {print_link(base.by_id[id_])}")


def explain(inputs: Inputs, options: Namespace) -> None:
    base = inputs.rules(inputs.model)
    table = inputs.table_for(base, labelled=False)
    if not 1 <= options.row <= len(table):
        raise InputError(f"There is no row {options.row}. The cases are numbered 1 to {len(table)}.")
    engine = Engine.for_cases(base, table)
    if options.why_not and fold(options.why_not) not in map(fold, engine.classes):
        raise RuleError(f"“{options.why_not}” is not one of the classes: {listing(engine.classes, 20)}.")
    seen = Consultation(engine, table.take(np.array([options.row - 1])))
    found = explanation_of(seen, table, options.why_not)
    print(f"{table.case_name(options.row - 1)}: {seen.verdict}" + f" Its class is {found.actual}." * bool(found.actual))
    for name, cf in seen.ranking:
        print(f"  {figure(cf):>8}  {name}")
    for step in seen.hows():
        print("\nHOW", "\n".join(step.lines()))
    if found.rival is not None:
        print(f"\nWHY NOT {engine.classes[found.rival]}", *found.why_not, sep="\n  ")
    if found.question:
        print(f"\n{found.question}")


def render(inputs: Inputs, options: Namespace) -> None:
    inputs.check_output(".svg", ".png", ".pdf")
    model = inputs.any_model(inputs.model)
    from app.headless import render_model  # noqa: PLC0415 (loads Qt)

    render_model(model if isinstance(model, Cascade) else Engine.of(model), options.output)


def experiment(inputs: Inputs, options: Namespace) -> None:
    from .experiment import run_experiment  # noqa: PLC0415 (loads scikit-learn)

    run_experiment(inputs, options)
