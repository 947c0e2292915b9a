"""CFBP epochs on splice, beside the same network in jit-compiled JAX, in double precision like ours."""

from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

import jax  # type: ignore[import-not-found, unused-ignore]
import jax.numpy as jnp  # type: ignore[import-not-found, unused-ignore]
import numpy as np

from benchmarks.figures import Figure, cpu_seconds, versus
from model.rapture import kernels
from model.rapture.batch import Batch, Standing
from model.rapture.engine import Engine
from model.rapture.findings import findings_matrix
from model.rapture.network import GATE, NOT, Network
from model.samples import sample_rules, sample_table

jax.config.update("jax_enable_x64", True)
RATE, LOSS = 0.05, kernels.Loss(10.0, 0.03, 3)


def _classes(network: Network, cf: Any, findings: Any) -> Any:
    """The classes' CFs, for one case or for findings × cases."""
    values = [findings[index] for index in range(len(network.findings))]
    for node in network.nodes[len(values) :]:
        parts = [values[source.index] for source in node.sources]
        if node.kind == GATE:
            assert node.k in (1, len(parts))
            values.append(reduce(jnp.maximum if node.k == 1 else jnp.minimum, parts))
        elif node.kind == NOT:
            values.append(1 - jnp.maximum(parts[0], 0))
        else:
            doubt_for = doubt_against = jnp.ones_like(findings[0])
            for rule, premise in zip(node.rules, parts, strict=True):
                evidence = jnp.where(premise > network.base.threshold, cf[rule] * premise, 0)
                doubt_for *= jnp.where(cf[rule] >= 0, 1 - evidence, 1)
                doubt_against *= jnp.where(cf[rule] >= 0, 1, 1 + evidence)
            values.append(doubt_against - doubt_for)
    return jnp.stack([values[node.index] for node in network.outputs])


def _loss(network: Network, cf: Any, findings: Any, truth: Any) -> Any:
    shares = jax.nn.softmax(LOSS.sharpness * _classes(network, cf, findings), axis=0)
    own = jnp.take_along_axis(shares, truth[None], axis=0)
    return -jnp.log((1 - LOSS.noise) * own + LOSS.noise / len(shares)).sum()


def _epoch(network: Network, free: Any, cf: Any, cases: Any) -> Any:
    def learn(cf: Any, case: Any) -> tuple[Any, None]:
        scores, back = jax.vjp(lambda cf: _classes(network, cf, case), cf)
        limit = jnp.maximum(kernels.LIMIT, jnp.abs(cf))
        return jnp.clip(cf + RATE * back(-jnp.maximum(scores, 0))[0] * free, -limit, limit), None

    return jax.lax.scan(learn, cf, cases)[0]


def figures() -> Iterator[Figure]:
    table = sample_table("splice")
    network = Engine.of(sample_rules("splice", softened=True), table).network
    findings, truth, cf = findings_matrix(network, table), table.truth(network.classes), network.cf
    free = np.array([not rule.locked for rule in network.base.rules])

    slope, given = np.empty(len(cf)), jax.device_put((cf, findings, truth))
    batch = jax.jit(jax.value_and_grad(partial(_loss, network)))
    prepared = Standing(Batch(network.wiring, findings, truth, LOSS), cf).narrowed(free)
    ours = cpu_seconds(lambda: prepared.misfit(cf, slope), 20, 100)
    theirs = cpu_seconds(lambda: jax.block_until_ready(batch(*given)), 20, 100)
    np.testing.assert_allclose(-slope[free], np.asarray(batch(*given)[1])[free], rtol=1e-4, atol=1e-2)
    yield versus("A full-batch CFBP epoch on splice", ours, "JAX", theirs, 5)

    # Our epoch skips a case that is right. With a class that no answer equals, every case updates.
    cases, order, strangers = np.ascontiguousarray(findings.T), np.arange(len(table)), np.full(len(table), -2)
    scan, given = jax.jit(partial(_epoch, network, free)), jax.device_put((cf, cases))

    def epoch() -> np.ndarray:
        moved = cf.copy()
        kernels.cfbp_epoch(network.wiring, moved, free, cases, strangers, order, RATE)
        return moved

    ours, theirs = cpu_seconds(epoch, 50), cpu_seconds(lambda: jax.block_until_ready(scan(*given)), 50)
    np.testing.assert_allclose(epoch(), scan(*given), atol=1e-9)
    yield versus("A case-by-case CFBP epoch on splice, every case updating", ours, "JAX scan", theirs, 10)
