"""The record in a written file knows its cases as the project does, and holds nothing from which to solve them."""

import json
import pickle
from dataclasses import replace
from time import process_time

import msgspec
import numpy as np
import pytest

from model.cascade.file import write_cascade
from model.data.seen import Seen
from model.data.sketch import Sketch, StoredSketch
from model.data.table import Column, Role, Table
from model.errors import InputError
from model.rules import record
from model.rules.record import split_record, with_record
from model.samples import sample_table
from tests.model.cascade.test_cascade_file import nested
from tests.model.data.test_seen import EDITS, MEN, ZOO, added, copied, renamed, without

DNA = sample_table("promoters")


def written(seen):
    return split_record(with_record("", seen))[1]


def first(table, cases=50):
    return written(Seen.of(table.take(np.arange(cases))))


def generated(seed, cases, measurements, answers=0, label=False):
    rng = np.random.default_rng(seed)
    columns = [Column("id", seed * cases + np.arange(cases, dtype=float), role=Role.LABEL)] * label
    columns += [Column(f"m{i}", rng.normal(size=cases)) for i in range(measurements)]
    columns += [Column(f"a{i}", rng.integers(0, 2, cases), ("no", "yes")) for i in range(answers)]
    return Table((*columns, Column("c", rng.integers(0, 2, cases), ("p", "q"), role=Role.TARGET)))


@pytest.mark.parametrize("table", [ZOO, MEN, DNA], ids=["zoo", "vowels", "promoters"])
@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("shuffled", [False, True])
def test_edited_columns_hide_no_case(table, edit, shuffled):
    rows = np.random.default_rng(0).permutation(len(table))[:100] if shuffled else np.arange(len(table))
    seen, other = first(table), EDITS[edit](copied(table, rows))
    found = seen.among(other)
    assert found[rows < 50].all()
    rough = shuffled and edit in ("removed", "three removed", "replaced", "a bit of each")
    assert found[rows >= 50].mean() <= 0.1 * rough
    assert seen.among(other.take(np.arange(40, 60))).tolist() == found[40:60].tolist()
    assert not seen.unsure(other)


def test_unchanged_rows_are_known_by_any_columns():
    other = renamed(without(ZOO, *range(14)), 0, 1, 2)
    assert np.flatnonzero(first(ZOO).among(other)).tolist() == list(range(50))


def test_without_their_names_cases_are_known_by_their_exact_findings():
    table, rows = generated(0, 3000, 2, 2, label=True), np.arange(3000)[::-1]
    assert first(table, 2000).among(without(copied(table, rows), 0)).tolist() == (rows < 2000).tolist()


def test_a_single_case_is_known_among_others_that_lack_a_column():
    assert np.flatnonzero(first(DNA).among(without(copied(DNA, np.arange(49, 106)), 5))).tolist() == [0]


@pytest.mark.parametrize(("measurements", "answers"), [(2, 0), (4, 0), (6, 0), (4, 3), (12, 0), (0, 40)])
@pytest.mark.parametrize("cases", [3, 40, 600])
def test_chance_claims_no_case_of_an_unrelated_table(measurements, answers, cases):
    seen = first(generated(0, 500, measurements, answers), 500)
    for lacking in range(4):
        assert not seen.among(without(generated(1 + lacking, cases, measurements, answers), *range(lacking))).any()


def test_too_few_shared_columns_are_reported_and_other_tables_are_not():
    seen = first(ZOO)
    assert seen.unsure(without(copied(ZOO, np.arange(60)), *range(8)))
    assert not seen.unsure(MEN)
    assert not seen.among(MEN).any()


def test_cases_add_up_through_files_and_writing_again_changes_nothing():
    seen = written(first(ZOO, 30) | Seen.of(ZOO.take(np.arange(20, 50))) | Seen(MEN.keys[:7]))
    assert (len(seen), len(seen | Seen.of(ZOO))) == (57, 108)
    assert (seen.among(added(ZOO)).sum(), seen.among(MEN).sum()) == (50, 7)
    assert seen | written(seen) is seen
    assert pickle.loads(pickle.dumps(seen)).among(ZOO).sum() == 50


def test_hashes_are_short_sorted_and_not_sums_of_cells():
    a, b = (Column(name, np.array(cells, float)) for name, cells in (("a", [0, 0, 1, 1]), ("b", [0, 1, 0, 1])))
    seen = Seen.of(Table((a, b)))
    keys = seen.traces[0].keys.tolist()
    assert (keys[0] - keys[1] - keys[2] + keys[3]) % 2**64 == 0
    sketch = written(seen).traces[0]
    for hashes in (sketch.keys.tolist(), sketch.rough.keys.tolist()):
        assert hashes == sorted(hashes)
        assert not any(each % 2**35 for each in hashes)
        gaps = [(2 * (hashes[0] + each) - sum(hashes) + 2**63) % 2**64 - 2**63 for each in hashes[1:]]
        assert min(map(abs, gaps)) > 2**40
    assert not (sketch.prints % 2**50 > 1).any()


def test_no_model_in_a_cascade_file_keeps_keys_or_sums(tmp_path):
    inner = replace(nested(), seen=Seen.of(DNA))
    outer = replace(nested(), units=tuple(replace(unit, source=inner) for unit in nested().units))
    write_cascade(path := tmp_path / "a.cascade", outer)
    models = json.loads(path.read_bytes())["models"]
    assert not any({"seen", "traces"} & set(model) for model in models)
    assert sum("sketches" in model for model in models) == 2


@pytest.mark.parametrize("field", StoredSketch.__struct_fields__)
def test_a_damaged_sketch_is_refused_or_still_answers(field):
    stored = Seen.of(ZOO).stored()[0]
    value = getattr(stored, field)
    for damaged in (b"", value[1:], value[8:], b"\xff" * len(value)) if isinstance(value, bytes) else (-1, 0, 2**70):
        try:
            sketch = Sketch.restored(msgspec.structs.replace(stored, **{field: damaged}))
        except ValueError:
            continue
        sketch.among(without(copied(ZOO, np.arange(60)), 2, 3, 4))


def test_a_sketch_that_would_lose_cases_is_refused():
    stored = Seen.of(ZOO).stored()[0]
    damage = {name: getattr(stored, name)[::-1] for name in ("keys", "findings", "rough", "rows")}
    for field, value in (*damage.items(), ("rows", b""), ("size", 50)):
        with pytest.raises(ValueError, match="does not fit"):
            Sketch.restored(msgspec.structs.replace(stored, **{field: value}))


def test_a_wide_table_is_not_taken_for_a_narrow_one_by_chance():
    wide = renamed(generated(0, 30, 1000), 0)
    assert not any(first(generated(seed, 20, 1), 20).among(wide).any() for seed in range(1, 40))


def test_thousands_of_records_are_read_quickly():
    text = "".join(with_record("", Seen(np.array([key], np.uint64))) for key in range(2000))
    start = process_time()
    assert len(split_record(text)[1]) == 2000
    assert process_time() - start < 2


def test_a_newer_record_is_refused_as_such(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(record, "VERSION", record.VERSION + 1)
        text = with_record("", Seen.of(ZOO))
    with pytest.raises(InputError, match="newer priorbench"):
        split_record(text)
