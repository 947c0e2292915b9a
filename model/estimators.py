"""Both learners as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .arrays import Floats
from .cascade.inputs import encode
from .cascade.network import Cascade, Source
from .cascade.pool import Offer
from .cascade.rule_source import RuleSource
from .cascade.trainer import CascadeSettings
from .data.frames import table_from_frame
from .data.seen import NOTHING_SEEN, Seen
from .data.table import Column, Table
from .errors import InputError
from .learners import cascade_trainer, rapture_trainer
from .method import Method
from .rapture.engine import Engine
from .rapture.kernels import TIE
from .rapture.trainer import RaptureSettings
from .rules.parser import parse_rules
from .rules.record import split_record
from .rules.soften import soften
from .rules.syntax import RuleBase
from .scoring import softmax
from .words import fold, unused_name


class _Learner(BaseEstimator):  # type: ignore[misc]
    method: str
    random_state: Any
    _categories: frozenset[str]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _table(self, X: Any, target: Column | None = None) -> Table:
        """Named columns match by name, in any order. An array's match by position."""
        fitting = target is not None
        if not fitting:
            check_is_fitted(self)
        named = isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns)
        if not (isinstance(X, pd.DataFrame) and X.size):
            X = check_array(
                np.asarray(X, object) if isinstance(X, list) else X, dtype=None, ensure_all_finite=False, estimator=self
            )
        if fitting or not (named and hasattr(self, "feature_names_in_")):
            validate_data(self, X, reset=fitting, skip_check_array=True)
            X = pd.DataFrame(X).set_axis(getattr(self, "feature_names_in_", range(self.n_features_in_)), axis=1)
        table = table_from_frame(X, target, frozenset() if fitting else self._categories)
        if fitting:
            self._categories = table.categories
        return table

    def _target(self, X: Any, y: Any) -> tuple[str, np.ndarray]:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        name = getattr(y, "name", None)
        y = column_or_1d(check_array(y, dtype=None, ensure_2d=False, input_name="y"), warn=True)
        check_consistent_length(X, y)
        taken = {fold(str(column)) for column in getattr(X, "columns", ())}
        return unused_name(name if isinstance(name, str) else "class", taken), y

    def _settings(self) -> dict[str, Any]:
        if self.method not in list(Method):
            raise ValueError(f"method must be 'paper' or 'regularized', not {self.method!r}.")
        whole = isinstance(self.random_state, int | np.integer)
        generator = check_random_state(self.random_state)
        seed = self.random_state if whole else generator.randint(2**31)
        return {"method": Method(self.method), "seed": int(seed)}


class _Classifier(ClassifierMixin, _Learner):  # type: ignore[misc]
    def _training_table(self, X: Any, y: Any) -> Table:
        name, y = self._target(X, y)
        check_classification_targets(y)
        self.classes_, codes, self._counts = np.unique(y, return_inverse=True, return_counts=True)
        labels = tuple(" ".join(str(label).split()) for label in self.classes_)
        if len(set(map(fold, labels))) < len(labels) or "" in labels:
            raise InputError("A label is empty, or two differ only in letter case or spaces.")
        self._labels = Column(name, np.arange(len(labels)), labels)
        return self._table(X, self._labels.take(codes))

    def _order(self, outputs: Sequence[str]) -> np.ndarray:
        """The model's output for each of `classes_`."""
        return table_from_frame(np.empty((len(self.classes_), 0)), self._labels).truth(outputs)

    def _logits(self, X: Any) -> Floats:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> Floats:
        return softmax(self._logits(X)).T

    def predict(self, X: Any) -> np.ndarray:
        winners = self._logits(X).argmax(axis=0)
        return np.asarray(self.classes_[winners])


def _rules(given: str | RuleBase) -> tuple[RuleBase, Seen]:
    """With the cases that the text of a rule file records."""
    if isinstance(given, RuleBase):
        return given, NOTHING_SEEN
    text, seen = split_record(given)
    return parse_rules(text), seen


class RaptureClassifier(_Classifier):
    """Revises certainty-factor `rules` (text, or None to start from none) against cases.

    After `fit`, `rules_` is the revised rule base: `str()` gives its text, and `len()` counts its rules.
    """

    def __init__(
        self,
        rules: str | RuleBase | None = None,
        *,
        method: str = "regularized",
        soften: bool = False,
        upstart: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.rules, self.method, self.soften, self.upstart, self.random_state = (
            rules,
            method,
            soften,
            upstart,
            random_state,
        )

    def fit(self, X: Any, y: Any) -> Self:
        settings = RaptureSettings(upstart=self.upstart, **self._settings())
        base, seen = _rules("" if self.rules is None else self.rules)
        trainer = rapture_trainer(self._training_table(X, y), settings)
        state = trainer.finish(trainer.start(soften(base) if self.soften else base))
        self.rules_ = state.model.base
        self.model_ = RuleSource(state.model, "rules", seen=seen | state.seen)
        self._sharpness = trainer.sharpness(state)
        return self

    def _logits(self, X: Any) -> Floats:
        table = self._table(X)
        cfs = self.model_.engine.predict(table).scores[self._order(self.model_.outputs)]
        # The rules may leave a case undecided, but `predict` must answer: the commonest of the tied classes.
        winners = np.where(cfs >= cfs.max(axis=0) - TIE, self._counts[:, None], -1).argmax(axis=0)
        cfs[winners, np.arange(len(table))] += 2 * TIE
        return np.asarray(self._sharpness * cfs)


def _source(given: Any) -> Source:
    if isinstance(given, _Learner):
        check_is_fitted(given, msg="Fit each source before offering it. This %(name)s is not fitted.")
        given = given.model_
    if isinstance(given, str | RuleBase):
        base, seen = _rules(given)
        return RuleSource(Engine.of(base), "rules", seen=seen)
    if not isinstance(given, Cascade | RuleSource):
        raise TypeError(f"A source must be a fitted priorbench estimator or rule text, not {type(given).__name__}.")
    return given


class _Grower(_Learner):
    def __init__(
        self, sources: Sequence[Any] = (), *, max_recruits: int = 15, method: str = "regularized", random_state: Any = 0
    ) -> None:
        self.sources, self.max_recruits, self.method, self.random_state = sources, max_recruits, method, random_state

    def __sklearn_clone__(self) -> Self:
        """Sources are knowledge, not settings: they stay fitted."""
        return type(self)(**self.get_params(deep=False))

    def _grow(self, table: Table) -> Self:
        if not isinstance(self.max_recruits, int | np.integer) or self.max_recruits < 0:
            raise ValueError(f"max_recruits must be a whole number from 0 up, not {self.max_recruits!r}.")
        if not isinstance(self.sources or (), list | tuple):
            raise TypeError("sources must be a list, even of one source.")
        offers = tuple(Offer(_source(each)) for each in self.sources or ())
        trainer = cascade_trainer(
            table, CascadeSettings(max_recruits=int(self.max_recruits), offers=offers, **self._settings())
        )
        state = trainer.finish(trainer.start())
        self.model_, self.n_recruits_, self.n_epochs_ = state.model, len(state.model.units), state.epoch
        return self


class CascadeClassifier(_Grower, _Classifier):
    """Grows a cascade, in which fitted `sources` compete with sigmoid units to be recruited."""

    def fit(self, X: Any, y: Any) -> Self:
        return self._grow(self._training_table(X, y))

    def _logits(self, X: Any) -> Floats:
        table = self._table(X)
        return np.asarray(self.model_.logits(encode(self.model_.inputs, table))[self._order(self.model_.outputs)])


class CascadeRegressor(RegressorMixin, _Grower):  # type: ignore[misc]
    """Grows a cascade with one linear output, to approximate a function."""

    def fit(self, X: Any, y: Any) -> Self:
        name, y = self._target(X, y)
        return self._grow(self._table(X, Column(name, check_array(y, dtype=float, ensure_2d=False, input_name="y"))))

    def predict(self, X: Any) -> Floats:
        table = self._table(X)
        return np.asarray(self.model_.predict(table).scores[0])
