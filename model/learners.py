"""The trainer for each method."""

from .cascade import regularized as regularized_cascade
from .cascade.kbann import KbannTrainer
from .cascade.trainer import CascadeSettings, CascadeTrainer
from .data.table import Table
from .method import Method
from .rapture import regularized as regularized_rapture
from .rapture.trainer import RaptureSettings, RaptureTrainer


def rapture_trainer(table: Table, settings: RaptureSettings) -> RaptureTrainer:
    kind = RaptureTrainer if settings.method == Method.PAPER else regularized_rapture.RegularizedTrainer
    return kind(table, settings)


def cascade_trainer(table: Table, settings: CascadeSettings) -> CascadeTrainer:
    if settings.rules is not None:
        return KbannTrainer(table, settings)
    kind = CascadeTrainer if settings.method == Method.PAPER else regularized_cascade.RegularizedTrainer
    return kind(table, settings)
