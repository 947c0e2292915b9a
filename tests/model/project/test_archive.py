"""The .priorbench file holds everything, is written whole or not at all, and is never trusted."""

import errno
import json
import random
import signal
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import cache

import numpy as np
import pytest

from model.cascade.trainer import CascadeSettings, Phase
from model.catalogue import RESOURCES, samples
from model.data.split import Split
from model.errors import InputError
from model.method import Method
from model.project import archive, rule_edits, study_edits
from model.project.archive import read_project, write_project
from model.project.dataset import Dataset
from model.project.project import Project
from model.project.run import Run
from model.project.study import Place
from model.rapture.network import Network
from model.rules.changes import changes
from model.rules.syntax import RuleBase
from model.samples import add_sample, sample_table


def plain(value):
    """Everything in a value, in a form that compares by content."""
    if isinstance(value, np.ndarray):
        return (
            value.dtype.kind,
            value.shape,
            value.astype(np.int64 if value.dtype.kind == "i" else value.dtype).tobytes(),
        )
    if isinstance(value, RuleBase):
        return str(value)
    if isinstance(value, Network):
        return str(value.base), value.class_terms
    if is_dataclass(value):
        return [plain(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return list(map(plain, value))
    return "nan" if value != value else value


def train(project, id_, steps=float("inf"), until=None):
    study = project.studies[id_]
    return study_edits.extend(project, id_, Run(project, study).advance(study.last, steps, float("inf"), until))


def reopened(project, folder):
    write_project(folder / "a.priorbench", project, verify=True)
    return read_project(folder / "a.priorbench")[0]


def in_input_phase(frame):
    return frame.state.phase == Phase.INPUT


def recruit_source(project, source, data):
    """A new cascade that has just recruited `source`."""
    project, id_ = study_edits.new_cascade_study(project, "Cascade", data, CascadeSettings(candidates=2))
    project = train(study_edits.offer(project, id_, source, ()), id_, until=in_input_phase)
    return train(study_edits.choose_recruit(project, id_, 1), id_, 2), id_


@cache
def full_project():
    project, rules = add_sample(Project(), "zoo")
    project = train(project, rules)
    study = project.studies[rules]
    first, second, *_ = changes(study.prior.base, study.engine.base)
    project = rule_edits.review(project, rules, [first.rule.id], accept=True)
    project = rule_edits.review(project, rules, [second.rule.id], accept=False)
    project = rule_edits.keep_draft(project, rules, "if hair then")
    placed = replace(project.studies[rules], places={"a": Place(1.5, -2)}, collapsed=frozenset({"b"}))
    project = project.with_study(rules, placed).keep_version(rules, 3)
    spirals = sample_table("spirals")
    project, data = project.add_dataset(Dataset(spirals, Split(0.3, "", 7), spirals))
    project, inner = study_edits.new_cascade_study(project, "Inner", data, CascadeSettings(max_recruits=0))
    project, middle = recruit_source(train(project, inner), inner, data)
    project, outer = recruit_source(project, middle, data)
    return train(train(project, outer, until=in_input_phase), outer, 2)


def members(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def pack(path, parts):
    with zipfile.ZipFile(path, "w") as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return path


@pytest.fixture
def path(tmp_path):
    write_project(tmp_path / "old.priorbench", add_sample(Project(), "zoo")[0], "s2")
    return tmp_path / "old.priorbench"


def test_a_project_holds_everything(tmp_path):
    project = full_project()
    assert list(project.studies.values())[-1].last.state.shape.depth == 3
    assert plain(reopened(project, tmp_path)) == plain(project)


@pytest.mark.parametrize("name", samples())
def test_every_sample_opens_again(name, tmp_path):
    project, id_ = add_sample(Project(), name)
    project = train(project, id_, 3)
    assert plain(reopened(project, tmp_path)) == plain(project)


def test_the_study_on_show_is_remembered(path):
    assert read_project(path)[1] == "s2"


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("name", ["zoo", "spirals"])
def test_twenty_steps_saved_and_one_more_equal_twenty_one(name, method, tmp_path):
    project, id_ = add_sample(Project(), name)
    project = study_edits.configure(project, id_, method=method)
    resumed = reopened(train(project, id_, 20), tmp_path)
    assert plain(train(resumed, id_, 1)) == plain(train(project, id_, 21))
    assert plain(train(resumed, id_, 30)) == plain(train(project, id_, 50))


def test_a_run_resumes_in_the_middle_of_an_input_phase(tmp_path):
    project = full_project()
    id_ = list(project.studies)[-1]
    assert in_input_phase(project.studies[id_].last)
    resumed = train(reopened(project, tmp_path), id_, 40)
    assert plain(resumed.studies[id_]) == plain(train(project, id_, 40).studies[id_])


STALLED_SAVE = """
import os, sys
from pathlib import Path
from model.project.archive import write_project
from model.project.project import Project

def stall(file):
    os.ftruncate(file, 40)
    print("half written", flush=True)
    sys.stdin.read()

os.fsync = stall
write_project(Path(sys.argv[1]), Project())
"""


def test_a_kill_in_the_middle_of_a_save_leaves_the_old_file_whole(path):
    before = path.read_bytes()
    command = [sys.executable, "-c", STALLED_SAVE, path]
    with subprocess.Popen(command, cwd=RESOURCES.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"half written"
        child.kill()
        assert child.wait() in (1, -signal.SIGKILL)
    assert path.read_bytes() == before


@pytest.mark.parametrize(("call", "code"), [("os.fsync", errno.ENOSPC), ("pathlib.Path.open", errno.EROFS)])
def test_a_full_disk_or_a_read_only_folder_leaves_the_old_file_whole(path, monkeypatch, call, code):
    def fail(*_):
        raise OSError(code, "No way")

    before = path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(call, fail)
        with pytest.raises(InputError, match=r"old\.priorbench.*No way"):
            write_project(path, Project())
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_project_that_would_not_open_again_replaces_nothing(path):
    before = path.read_bytes()
    with pytest.raises(InputError, match="would not open again"):
        write_project(path, Project({"d1": Dataset(sample_table("zoo"), Split(2))}), verify=True)
    assert path.read_bytes() == before


def test_a_newer_file_is_refused_by_name(path):
    header = json.dumps({"format": archive.FORMAT, "version": archive.VERSION + 1})
    with pytest.raises(InputError, match=r"old\.priorbench.*newer priorbench"):
        read_project(pack(path, {"format.json": header}))


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.99])
def test_a_file_cut_short_is_refused_by_name(path, share):
    whole = path.read_bytes()
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match=r"old\.priorbench.*damaged"):
        read_project(path)


@pytest.mark.parametrize("name", ["format.json", "records.json", "numbers.bin"])
def test_a_member_that_unpacks_to_gigabytes_is_not_unpacked(path, name):
    parts = members(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for each, content in parts.items():
            file.writestr(each, content)
        file.getinfo(name).file_size = 2_000_000_000
    with pytest.raises(InputError, match="unpacks to more than"):
        read_project(path)


def test_sources_nested_without_end_are_refused(tmp_path):
    project = full_project()
    id_, study = list(project.studies.items())[-1]
    cascade = holder = study.last.state.shape
    for _ in range(30):
        cascade = replace(holder, units=(replace(holder.units[0], source=cascade),))
    deep = replace(study, frames=(replace(study.frames[0], state=study.frames[0].state._replace(shape=cascade)),))
    write_project(tmp_path / "deep.priorbench", project.with_study(id_, deep))
    with pytest.raises(InputError, match="levels of sources"):
        read_project(tmp_path / "deep.priorbench")


def test_flipped_bytes_are_refused_or_change_nothing(path):
    whole, expected, rng = path.read_bytes(), plain(read_project(path)), random.Random(0)
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[rng.choice([rng.randrange(len(whole)), -rng.randrange(1, 200)])] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        with suppress(InputError):
            assert plain(read_project(path)) == expected


def mutate(records, rng):
    record = rng.choice(records)
    key = rng.choice(list(record))
    kin = rng.choice([each for each in records if each["is"] == record["is"]])
    odd = [None, -1, 0, 3, 0.5, "", "x", "<f4", "<f8", "<i8", [], [1], {"at": rng.randrange(len(records))}]
    record[key] = kin.get(key) if rng.random() < 0.6 else rng.choice(odd)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Damaged numbers may overflow.
def test_damaged_records_are_refused_or_train_without_a_crash(path):
    project = full_project()
    brief = {id_: replace(study, frames=study.frames[-1:]) for id_, study in project.studies.items()}
    write_project(path, replace(project, studies=brief))
    parts, rng, refused, tries = members(path), random.Random(0), 0, 120
    for _ in range(tries):
        records = json.loads(parts["records.json"])
        mutate(records, rng)
        try:
            damaged = read_project(pack(path, parts | {"records.json": json.dumps(records)}))[0]
        except InputError:
            refused += 1
            continue
        for id_, study in damaged.studies.items():
            with suppress(InputError):
                train(damaged, id_, 2)
                if dataset := damaged.data_of(study):
                    assert study.last.state.model.predict(dataset.table).scores.shape[1] == len(dataset.table)
    assert 0 < refused < tries
