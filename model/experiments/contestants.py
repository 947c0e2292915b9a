"""The learners that experiments compare. Each is trained on one table, and scored on another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import process_time
from typing import Any

import numpy as np
from sklearn import ensemble, linear_model, neural_network, tree

from ..cascade.inputs import encode, inputs_for
from ..cascade.network import Source
from ..cascade.pool import Offer
from ..cascade.trainer import CascadeSettings
from ..data.table import Table
from ..learners import cascade_trainer, rapture_trainer
from ..method import Method
from ..rapture.cf_kbann import cf_kbann_settings, fully_connected
from ..rapture.engine import Engine
from ..rapture.trainer import RaptureSettings
from ..rules.syntax import RuleBase
from ..scoring import r_squared
from .experiment import Record

STANDARD = ("logistic regression", "random forest", "backpropagation", "entropy tree")


@dataclass(frozen=True)
class Rules:
    name: str
    base: RuleBase
    method: Method | None = Method.PAPER  # None leaves the rules unrevised
    upstart: bool = True
    connected: bool = False  # CF-KBANN

    def figures(self, training: Table, test: Table, seed: int) -> Record:
        if self.method is None:
            return {"accuracy": Engine.of(self.base, training).predict(test).accuracy, "size": len(self.base)}
        base, settings = self.base, RaptureSettings(seed, self.method, upstart=self.upstart)
        if self.connected:
            base, settings = fully_connected(base, training, seed), cf_kbann_settings(settings)
        trainer = rapture_trainer(training, settings)
        state = trainer.finish(trainer.start(base))
        torn = sum(len(rows) - np.bincount(training.labels.codes[rows]).max() for rows in training.contradictions())
        return {
            "accuracy": state.model.predict(test).accuracy,
            "size": len(state.model.cf),
            "training": 100 - 100 * state.now.wrong / len(training),
            "converged": int(state.now.wrong <= torn),
            "epochs": state.epoch,
        }


@dataclass(frozen=True)
class Net:
    name: str
    settings: CascadeSettings
    sources: Sequence[Source] = ()

    def figures(self, training: Table, test: Table, seed: int) -> Record:
        trainer = cascade_trainer(training, replace(self.settings, seed=seed, offers=tuple(map(Offer, self.sources))))
        state = trainer.finish(trainer.start())
        accuracy = state.model.predict(test).accuracy
        return {
            "accuracy": accuracy,
            "size": len(state.shape.units),
            "training": 100 * state.accuracy,
            "epochs": state.epoch,
        }


@dataclass(frozen=True)
class Standard:
    """A scikit-learn learner with its default settings, on the inputs that a cascade gets."""

    name: str

    def _model(self, seed: int, *, numeric: bool) -> Any:
        match self.name:
            case "logistic regression":
                return linear_model.Ridge() if numeric else linear_model.LogisticRegression(max_iter=1000)
            case "random forest":
                return (ensemble.RandomForestRegressor if numeric else ensemble.RandomForestClassifier)(
                    random_state=seed
                )
            case "backpropagation":
                return (neural_network.MLPRegressor if numeric else neural_network.MLPClassifier)(
                    max_iter=1000, random_state=seed
                )
        return (
            tree.DecisionTreeRegressor(random_state=seed)
            if numeric
            else tree.DecisionTreeClassifier(criterion="entropy", random_state=seed)
        )

    def figures(self, training: Table, test: Table, seed: int) -> Record:
        inputs, numeric = inputs_for(training), bool(training.target and training.target.numeric)
        wanted, actual = (
            each.labels.numbers() if numeric else each.truth(training.classes) for each in (training, test)
        )
        if np.ptp(wanted) == 0:
            return {"accuracy": float((actual == wanted[0]).mean())}
        fitted = (
            self._model(seed, numeric=numeric).fit(encode(inputs, training).T, wanted).predict(encode(inputs, test).T)
        )
        return {"accuracy": r_squared(fitted, actual.astype(float)) if numeric else float((fitted == actual).mean())}


Contestant = Rules | Net | Standard


def standard() -> list[Contestant]:
    return [Standard(name) for name in STANDARD]


def contest(contestants: Sequence[Contestant], training: Table, test: Table, seed: int, **labels: Any) -> list[Record]:
    """Every contestant on the same split. Accuracy is in percent."""
    records = []
    for each in contestants:
        began = process_time()
        figures = each.figures(training, test, seed)
        figures |= {"accuracy": 100 * figures["accuracy"], "seconds": process_time() - began}
        records.append({**labels, "learner": each.name, "tested": len(test), **figures})
    return records
