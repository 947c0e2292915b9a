"""The trainer for each method."""

from .cascade.trainer import CascadeSettings, CascadeTrainer
from .data.table import Table
from .rapture.trainer import RaptureSettings, RaptureTrainer


def rapture_trainer(table: Table, settings: RaptureSettings) -> RaptureTrainer:
    return RaptureTrainer(table, settings)


def cascade_trainer(table: Table, settings: CascadeSettings) -> CascadeTrainer:
    return CascadeTrainer(table, settings)
