"""A rule base as a source for a cascade, through its own forward and backward pass."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..data.seen import NOTHING_SEEN, Seen
from ..rapture import kernels
from ..rapture.engine import Engine
from .inputs import Input


@dataclass(frozen=True, eq=False)
class RuleSource:
    """Its inputs are the findings, cut to −1 to 1, and its outputs are the classes' CFs."""

    engine: Engine
    name: str = ""
    trained_on: str = ""
    seen: Seen = NOTHING_SEEN
    named = True
    depth = 1

    @cached_property
    def _wired(self) -> list[int]:
        """Every finding but `always`."""
        return [node.index for node in self.engine.network.findings if node.premise]

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(Input(node.premise) for node in self.engine.network.findings if node.premise)

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.engine.classes

    @property
    def size(self) -> int:
        return len(self.engine.cf) // 10

    def findings(self, inputs: Floats) -> Floats:
        findings = np.ones((len(self.engine.network.findings), inputs.shape[1]))
        findings[self._wired] = np.clip(inputs, -1, 1)
        return findings

    def forward(self, inputs: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        findings = self.findings(inputs)

        def backward(delta: Floats) -> Floats:
            _, slopes = kernels.backpropagate(
                self.engine.network.wiring, self.engine.cf, findings, delta.astype(float), len(findings)
            )
            return (slopes[self._wired] * (np.abs(inputs) <= 1)).astype(inputs.dtype)

        return self.engine.propagate(findings)[0].astype(inputs.dtype), backward
