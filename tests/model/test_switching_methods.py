"""Going back along the timeline after a change of method hands a trainer a state of the other method."""

from itertools import islice, permutations

import pytest

from model.cascade.trainer import CascadeSettings, Phase
from model.learners import cascade_trainer, rapture_trainer
from model.method import Method
from model.rapture.trainer import RaptureSettings
from model.samples import sample_rules, sample_table

ORDERS = list(permutations(Method))


@pytest.mark.parametrize("methods", ORDERS)
@pytest.mark.parametrize("phase", [Phase.OUTPUT, Phase.INPUT])
def test_a_cascade_goes_on(methods, phase):
    table = sample_table("vowels-children")
    first, second = (cascade_trainer(table, CascadeSettings(method=method, max_recruits=2)) for method in methods)
    state = next(islice((each for each in first.run(first.start()) if each.phase == phase), 3, None))
    for start in [state] + ([second.recruit(state, 0)] if phase == Phase.INPUT else []):
        assert second.finish(start).model.predict(table).accuracy > 0.7


@pytest.mark.parametrize("methods", ORDERS)
def test_a_revision_goes_on(methods):
    table = sample_table("zoo")
    first, second = (rapture_trainer(table, RaptureSettings(method=method)) for method in methods)
    state = next(islice(first.run(first.start(sample_rules("zoo"))), 4, None))
    assert second.finish(state).model.predict(table).accuracy > 0.9
