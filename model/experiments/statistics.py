"""Means with intervals, and tests of differences."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

from ..arrays import Floats
from .experiment import Line, Record


def values(records: list[Record], name: str, **where: Any) -> Floats:
    return np.array([each[name] for each in records if all(each[key] == value for key, value in where.items())], float)


def distinct(records: list[Record], name: str) -> list[Any]:
    return list(dict.fromkeys(each[name] for each in records))


def mean(sample: Floats) -> float:
    return float(sample.mean()) if sample.size else float("nan")


def half_interval(sample: Floats) -> float:
    """Half of the 95% t interval of the mean."""
    if sample.size < 2:
        return float("nan")
    return float(stats.t.ppf(0.975, sample.size - 1) * sample.std(ddof=1) / np.sqrt(sample.size))


def with_interval(sample: Floats, decimals: int = 1) -> str:
    if not sample.size:
        return ""
    return f"{mean(sample):.{decimals}f}" + f" ± {half_interval(sample):.{decimals}f}" * (sample.size > 1)


def line(name: str, x: Sequence[float], samples: Sequence[Floats], *, bold: bool = False) -> Line:
    return Line(
        name, np.array(x, float), np.array(list(map(mean, samples))), np.array(list(map(half_interval, samples))), bold
    )


def p_text(p: float) -> str:
    return "" if p != p else "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def paired_t(one: Floats, other: Floats) -> float:
    """The two-sided p of a paired t-test, over the pairs that are complete."""
    differences = one[: len(other)] - other[: len(one)]
    if differences.size < 2 or np.ptp(differences) < 1e-9:
        return float("nan") if differences.size < 2 else float(abs(differences[0]) < 1e-9)
    return float(stats.ttest_1samp(differences, 0).pvalue)


def _within(groups: Sequence[Floats]) -> tuple[float, int]:
    freedom = sum(map(len, groups)) - len(groups)
    return (sum(float(((each - each.mean()) ** 2).sum()) for each in groups) / freedom if freedom > 0 else 0), freedom


def anova(groups: Sequence[Floats]) -> tuple[float, float]:
    """One-way: F and p."""
    if not all(map(len, groups)) or not _within(groups)[0]:
        return float("nan"), float("nan")
    result = stats.f_oneway(*groups)
    return float(result.statistic), float(result.pvalue)


def scheffe(groups: Sequence[Floats], one: int, other: int) -> float:
    """The p of Scheffé's post hoc test between two of the groups."""
    if not all(map(len, groups)) or not (within := _within(groups))[0]:
        return float("nan")
    a, b = groups[one], groups[other]
    f = (a.mean() - b.mean()) ** 2 / (within[0] * (1 / len(a) + 1 / len(b))) / (len(groups) - 1)
    return float(stats.f.sf(f, len(groups) - 1, within[1]))
