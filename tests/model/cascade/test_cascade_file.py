"""The .cascade file gives the same answers, and is never trusted."""

import json
import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from model.cascade.file import VERSION, read_cascade, write_cascade
from model.cascade.network import Unit
from model.cascade.rule_source import RuleSource
from model.cascade.trainer import CascadeSettings, CascadeTrainer
from model.data.seen import Seen
from model.errors import InputError
from model.rapture.engine import Engine
from model.samples import sample_rules, sample_table

ZOO = sample_table("zoo")


def holding(cascade, source):
    """`cascade` with one more recruit, wired at random."""
    rng, fan_in = np.random.default_rng(0), cascade.weights.shape[1]
    unit = Unit(rng.normal(size=(len(source.inputs) if source else 1, fan_in)).astype(np.float32), source)
    weights = rng.normal(size=(len(cascade.outputs), unit.end)).astype(np.float32)
    return replace(cascade, units=(*cascade.units, unit), weights=weights)


@cache
def nested():
    bare = CascadeTrainer(ZOO, CascadeSettings()).start("=1+1").model
    inner = holding(holding(bare, None), RuleSource(Engine.of(sample_rules("zoo"), ZOO), "rules"))
    return replace(holding(holding(bare, inner), inner), seen=Seen.of(ZOO))


@pytest.fixture
def path(tmp_path):
    write_cascade(tmp_path / "zoo.cascade", nested())
    return tmp_path / "zoo.cascade"


def test_nested_sources_give_the_same_answers(path):
    cascade = read_cascade(path)
    assert np.array_equal(cascade.predict(ZOO).scores, nested().predict(ZOO).scores)
    assert (cascade.name, cascade.depth) == ("=1+1", 3)
    assert cascade.seen.among(ZOO).all()
    assert cascade.units[0].source is cascade.units[1].source


def test_a_newer_file_is_refused_by_name(path):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"version": VERSION + 1, "models": "other"}))
    with pytest.raises(InputError, match=r"zoo\.cascade.*newer priorbench"):
        read_cascade(path)


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\xfe", b'{"format": "priorbench cascade", "x": ' + b"[" * 10**5])
def test_other_files_are_refused_by_name(path, content):
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"zoo\.cascade.*damaged"):
        read_cascade(path)


@pytest.mark.parametrize(("levels", "step", "cause"), [(1, 0, "damaged"), (40, 1, "limit")], ids=["itself", "doubling"])
def test_sources_nested_without_end_are_refused(path, levels, step, cause):
    file = json.loads(path.read_bytes())
    outer = file["models"][-1]
    for _ in range(levels):
        source = len(file["models"]) - step
        file["models"].append(outer | {"units": [unit | {"source": source} for unit in outer["units"]]})
    path.write_text(json.dumps(file))
    with pytest.raises(InputError, match=cause):
        read_cascade(path)


def mutate(node, rng):
    key = rng.choice(list(node)) if isinstance(node, dict) else rng.randrange(len(node))
    if isinstance(node[key], dict | list) and node[key] and rng.random() < 0.8:
        mutate(node[key], rng)
    elif rng.random() < 0.3:
        del node[key]
    else:
        node[key] = rng.choice([None, -1, 0, 1, 0.5, 1e300, "", "x", [], [[]], [0, 0]])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Damaged numbers may overflow.
def test_damaged_files_are_refused_or_answer_and_train(path):
    whole, rng, refused, tries = path.read_bytes(), random.Random(0), 0, 300
    for _ in range(tries):
        file = json.loads(whole)
        mutate(rng.choice(file["models"]), rng)
        path.write_text(json.dumps(file))
        try:
            cascade = read_cascade(path)
            assert cascade.predict(ZOO).scores.shape == (len(cascade.outputs), len(ZOO))
            trainer = CascadeTrainer(ZOO, CascadeSettings())
            assert trainer.step(trainer.step(trainer.resume(cascade))).epoch <= 1
        except InputError:
            refused += 1
    assert 0 < refused < tries
