"""A cascade to 15 recruits with 8 candidates, beside FANN's with QuickProp, one sigmoid type and the same patience."""

import ctypes
from collections.abc import Iterator
from ctypes import POINTER, c_float, c_uint, c_void_p
from ctypes.util import find_library
from dataclasses import replace
from time import process_time

import numpy as np

from benchmarks.figures import Figure, versus
from benchmarks.generated import clusters
from model.arrays import Floats
from model.cascade import trainer
from model.cascade.inputs import encode, inputs_for
from model.data.frames import table_from_frame
from model.data.split import Split
from model.data.table import Column, Table
from model.samples import sample_table

if not (_LIBRARY := find_library("floatfann")):
    raise ModuleNotFoundError("No library named 'floatfann'")
fann = ctypes.CDLL(_LIBRARY)
fann.fann_create_shortcut_array.restype = fann.fann_create_train.restype = c_void_p
fann.fann_run.restype = POINTER(c_float)
QUICKPROP, SIGMOID, SYMMETRIC_SIGMOID, LINEAR_ERROR = 3, 3, 5, 0
SETTINGS = trainer.CascadeSettings(max_recruits=15, candidates=8)


class _TrainData(ctypes.Structure):
    _fields_ = (
        *(("errno", c_uint), ("log", c_void_p), ("error", c_void_p)),
        *(("cases", c_uint), ("inputs", c_uint), ("outputs", c_uint)),
        *(("input", POINTER(c_void_p)), ("output", POINTER(c_void_p))),
    )


def _network(inputs: int, outputs: int, seed: int) -> c_void_p:
    net = c_void_p(fann.fann_create_shortcut_array(2, (c_uint * 2)(inputs, outputs)))
    ctypes.CDLL(None).srand(seed)
    fann.fann_randomize_weights(net, c_float(-0.1), c_float(0.1))
    settings = {
        "training_algorithm": QUICKPROP,
        "activation_function_output": SIGMOID,
        "train_error_function": LINEAR_ERROR,
        "cascade_num_candidate_groups": SETTINGS.candidates,
        "cascade_output_change_fraction": c_float(trainer.OUTPUT_CHANGE),
        "cascade_candidate_change_fraction": c_float(trainer.INPUT_CHANGE),
        **{f"cascade_{phase}_stagnation_epochs": trainer.PATIENCE for phase in ("output", "candidate")},
        **{f"cascade_max_{phase}_epochs": trainer.PHASE_EPOCHS for phase in ("out", "cand")},
        **{f"cascade_min_{phase}_epochs": 0 for phase in ("out", "cand")},
    }
    for name, value in settings.items():
        getattr(fann, f"fann_set_{name}")(net, value)
    fann.fann_set_cascade_activation_functions(net, (c_uint * 1)(SYMMETRIC_SIGMOID), 1)
    fann.fann_set_cascade_activation_steepnesses(net, (c_float * 1)(0.5), 1)
    return net


def _theirs(training: Table, held: Table, seed: int) -> tuple[float, float]:
    """CPU seconds and held-out accuracy. FANN gets our standardised inputs ready made."""
    inputs, classes = inputs_for(training), training.classes
    cases, tests = (np.ascontiguousarray(encode(inputs, table).T) for table in (training, held))
    wanted = np.eye(len(classes), dtype=np.float32)[training.truth(classes)]
    data = c_void_p(fann.fann_create_train(len(cases), len(inputs), len(classes)))
    fields = ctypes.cast(data, POINTER(_TrainData)).contents
    ctypes.memmove(fields.input[0], cases.ctypes.data, cases.nbytes)
    ctypes.memmove(fields.output[0], wanted.ctypes.data, wanted.nbytes)
    net, start = _network(len(inputs), len(classes), seed), process_time()
    fann.fann_cascadetrain_on_data(net, data, SETTINGS.max_recruits, 0, c_float(0))
    seconds = process_time() - start
    assert fann.fann_get_num_layers(net) == 2 + SETTINGS.max_recruits
    choices = [np.argmax(fann.fann_run(net, case.ctypes.data_as(c_void_p))[: len(classes)]) for case in tests]
    fann.fann_destroy(net)
    fann.fann_destroy_train(data)
    return seconds, float(np.mean(held.truth(classes) == choices))


def _ours(training: Table, held: Table, seed: int) -> tuple[float, float]:
    start, grower = process_time(), trainer.CascadeTrainer(training, replace(SETTINGS, seed=seed))
    cascade = grower.finish(grower.start()).model
    seconds = process_time() - start
    assert len(cascade.units) == SETTINGS.max_recruits
    return seconds, cascade.predict(held).accuracy


def figures() -> Iterator[Figure]:
    frame, labels = clusters(26_667, 10, 5)
    names, codes = np.unique(labels, return_inverse=True)
    generated = table_from_frame(frame, Column("class", codes, tuple(names.tolist())))
    for name, table, seeds in (("vowels", sample_table("vowels-men"), 200), ("generated cases", generated, 1)):
        masks = [Split(seed=seed).held_out(table) for seed in range(seeds)]
        sides = [(table.take(np.flatnonzero(~held)), table.take(np.flatnonzero(held))) for held in masks]
        runs: Floats = np.array([(_ours(*pair, seed), _theirs(*pair, seed)) for seed, pair in enumerate(sides)])
        (ours, theirs), (right, their_right) = np.median(runs[..., 0], axis=0), runs[..., 1].mean(axis=0)
        yield versus(f"A cascade to 15 recruits on {len(sides[0][0]):,} {name}", ours, "FANN", theirs, 5)
        yield Figure(
            "Its held-out accuracy", f"{right:.1%}", "no less", right >= their_right, f"FANN {their_right:.1%}"
        )
