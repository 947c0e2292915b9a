"""What a cascade's units give over a plane, each worked out once."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from operator import is_

import numpy as np

from ..arrays import Floats
from ..progress import checked
from .inspect import Path, Plane, along, inputs_within
from .network import Cascade, Source, Unit
from .pool import Offer, direct_wiring
from .prototypes import Prototypes

_Rows = tuple[tuple[Unit, ...], tuple[Unit, ...], Floats]  # the units around a cascade, its own, and their outputs


def _slow(units: Iterable[Unit]) -> bool:
    """Whether any holds prototypes, which compare every point with each of theirs."""
    sources = (unit.source for unit in units)
    return any(isinstance(each, Prototypes) or (isinstance(each, Cascade) and _slow(each.units)) for each in sources)


@dataclass(eq=False)
class Responses:
    """Its mappings are replaced and never changed, so that a worker can go on from them."""

    plane: Plane
    _rows: dict[Path, _Rows] = field(default_factory=dict)  # of the outermost cascade, and the last one opened
    _own: dict[Source, Floats] = field(default_factory=dict)

    def _known(self, top: Cascade, path: Path) -> int | None:
        """How many leading units of the cascade at `path` have their rows, if it has any."""
        around, units, _ = self._rows.get(path, (None, (), None))
        shown = along(top, path)[-1]
        if not isinstance(shown, Cascade) or around != (top.units[: path[0] + 1] if path else ()):
            return None
        return sum(takewhile(bool, map(is_, units, shown.units)))

    def rows(self, top: Cascade, path: Path = ()) -> Floats:
        """Of the units only, because those of the inputs may be many. A recruit adds just its own."""
        shown = along(top, path)[-1]
        assert isinstance(shown, Cascade)
        first, same = 1 + len(shown.inputs), self._known(top, path)
        kept = shown.units[same - 1].end - first if same else 0
        if same == len(shown.units):
            return self._rows[path][2][:kept]
        stretches, start = [], 0
        for part in checked(self.plane.parts()):
            every = np.empty((shown.weights.shape[1], part.shape[1]), np.float32)
            every[0], every[1:first] = 1, inputs_within(top, path, part)
            if kept:
                every[first : first + kept] = self._rows[path][2][:kept, start : start + part.shape[1]]
            for unit in shown.units[same or 0 :]:
                unit.forward(every)
            stretches.append(every[first:].copy())
            start += part.shape[1]
        others = {key: each for key, each in self._rows.items() if not (key and path)}
        self._rows = others | {path: (top.units[: path[0] + 1] if path else (), shown.units, np.hstack(stretches))}
        return self._rows[path][2]

    def of(self, top: Cascade, path: Path, unit: Unit) -> Floats:
        """The outputs of a unit of the cascade at `path`."""
        first = 1 + len(along(top, path)[-1].inputs)
        return self.rows(top, path)[unit.first - first : unit.end - first]

    def own(self, top: Cascade, source: Source) -> Floats:
        """A source's outputs if each input of the same name were handed on unchanged, and the rest were average."""
        if source not in self._own:
            direct = np.nan_to_num(direct_wiring(Offer(source), top))
            bias, weights = direct[:, :1], direct[:, 1 : 1 + len(top.inputs)]
            outputs = np.hstack([source.forward(bias + weights @ part)[0] for part in checked(self.plane.parts())])
            recruited = {unit.source for unit in top.units}
            self._own = {key: each for key, each in self._own.items() if key in recruited} | {source: outputs}
        return self._own[source]

    def _slow_sources(self, top: Cascade) -> list[Cascade]:
        sources = (unit.source for unit in top.units)
        return [each for each in sources if isinstance(each, Cascade) and each not in self._own and _slow(each.units)]

    def quick(self, top: Cascade, path: Path) -> bool:
        """Whether what is still unknown of `top`, opened at `path`, takes only a moment."""
        shown = along(top, path)[-1]
        unopened = path and isinstance(shown, Cascade) and self._known(top, path) != len(shown.units)
        return not (_slow(top.units[0 if unopened else self._known(top, ()) or 0 :]) or self._slow_sources(top))

    def completed(self, top: Cascade, path: Path) -> Responses:
        """A copy that is `quick` for these."""
        copy = Responses(self.plane, self._rows, self._own)
        copy.rows(top)
        if isinstance(along(top, path)[-1], Cascade):
            copy.rows(top, path)
        for source in copy._slow_sources(top):
            copy.own(top, source)
        return copy
