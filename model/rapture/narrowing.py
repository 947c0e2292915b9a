"""Cutting a network down to the nodes that a change of some CFs can move."""

import numpy as np

from ..arrays import Ints, Mask
from .network import FINDING, Wiring


def owners(net: Wiring) -> Ints:
    """The node that each link feeds."""
    return np.repeat(np.arange(len(net.kinds)), np.diff(net.starts))


def cut_down(net: Wiring, inner: Ints, links: Mask, outputs: Ints, extra: int = 0) -> tuple[Wiring, Ints]:
    """The `inner` nodes and those of the `links` that feed them, as a network whose classes are `outputs`.

    Its findings are the other nodes that it reads, which are given too, in rising order. After them come `extra`
    findings, each of which is a further class.
    """
    fed = owners(net)
    kept = np.flatnonzero(links & np.isin(fed, inner))
    given = np.setdiff1d(np.concatenate([net.sources[kept], outputs]), inner)
    findings = len(given) + extra
    place = np.zeros(len(net.kinds), np.uint32)
    place[given], place[inner] = np.arange(len(given)), findings + np.arange(len(inner))
    counts = np.bincount(place[fed[kept]], minlength=findings + len(inner))
    wiring = net._replace(
        findings=findings,
        kinds=np.concatenate([np.full(findings, FINDING, np.uint32), net.kinds[inner]]),
        ks=np.concatenate([np.zeros(findings, np.uint32), net.ks[inner]]),
        starts=np.append(0, counts.cumsum()).astype(np.uint32),
        sources=place[net.sources[kept]],
        rules=net.rules[kept],
        outputs=np.concatenate([place[outputs], np.arange(len(given), findings, dtype=np.uint32)]),
    )
    return wiring, given
