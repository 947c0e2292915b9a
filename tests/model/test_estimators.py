"""The public interface."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from model import CascadeClassifier, CascadeRegressor, RaptureClassifier
from model.catalogue import SAMPLES
from model.rules.parser import parse_rules


def sample(name, label):
    frame = pd.read_csv(SAMPLES / f"{name}.csv").drop(columns=["name", "speaker"], errors="ignore")
    return frame, frame.pop(label)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([RaptureClassifier(), CascadeClassifier(), CascadeRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", ["paper", "regularized"])
def test_revised_rules_are_text_that_gives_the_same_answers(method):
    zoo, types = sample("zoo", "type")
    fitted = RaptureClassifier((SAMPLES / "zoo.rules").read_text(), method=method).fit(zoo, types)
    assert parse_rules(str(fitted.rules_)) == fitted.rules_
    assert len(fitted.rules_) == str(fitted.rules_).count(" cf ")
    assert fitted.score(zoo, types) > 0.95
    shuffled = zoo[zoo.columns[::-1]].rename(columns=str.upper).assign(extra=1)
    assert list(pickle.loads(pickle.dumps(fitted)).predict(shuffled)) == list(fitted.predict(zoo))


def test_an_undecided_case_goes_to_the_commonest_tied_class():
    frame = pd.DataFrame({"a": [1, 1, 1, 0, 0], "b": [0, 0, 0, 1, 1]})
    fitted = RaptureClassifier("if a then y\nif b then x", method="paper").fit(frame, list("yyyxx"))
    assert list(fitted.predict(pd.DataFrame({"a": [0, 1, 0], "b": [0, 1, 1]}))) == ["y", "y", "x"]


def test_sources_stay_fitted_through_cloning_pipelines_and_searches():
    (women, spoken), (men, vowels) = sample("vowels-women", "vowel"), sample("vowels-men", "vowel")
    source = CascadeClassifier(max_recruits=3, method="paper").fit(women, spoken)
    rules = RaptureClassifier(method="paper", upstart=False).fit(women[:60], spoken[:60])
    learner = CascadeClassifier(sources=[source, rules], max_recruits=1, method="paper")
    assert clone(learner).fit(men, vowels).model_.units[0].source is source.model_
    assert GridSearchCV(learner, {"max_recruits": [0, 1]}, cv=2).fit(men, vowels).best_params_ == {"max_recruits": 1}
    assert cross_val_score(make_pipeline(StandardScaler(), CascadeClassifier()), men, vowels, cv=2).mean() > 0.75
    with pytest.raises(NotFittedError, match="Fit each source"):
        CascadeClassifier([CascadeClassifier()]).fit(men, vowels)


def test_arrays_are_wired_by_position():
    (women, spoken), (men, vowels) = sample("vowels-women", "vowel"), sample("vowels-men", "vowel")
    source = CascadeClassifier().fit(women.to_numpy(), spoken)
    few = men.groupby(vowels).sample(1, random_state=0)
    helped, alone = (CascadeClassifier(each).fit(few, vowels[few.index]) for each in ([source], []))
    assert helped.model_.units[0].source is source.model_
    assert helped.score(men, vowels) > alone.score(men, vowels)


@pytest.mark.parametrize("learner", [RaptureClassifier(), CascadeClassifier()])
def test_categories_gaps_and_new_values(learner):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"region": rng.choice(["NA", "EU", None], 90), "size": rng.choice([1.0, 2, np.nan], 90)})
    learner.fit(frame, labels := (frame.region == "NA").to_numpy())
    assert (learner.predict(frame) == labels).all()
    assert list(learner.predict(pd.DataFrame({"size": [9, 1], "region": ["Mars", "NA"]}))) == [False, True]
    with pytest.raises(ValueError, match="no column “region”"):
        learner.predict(frame[["size"]])
