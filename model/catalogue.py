"""The list of bundled samples. It is light to import, so that the start page shows at once."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec

RESOURCES = Path(__file__).parents[1] / "resources"
SAMPLES = RESOURCES / "samples"


class Part(msgspec.Struct, frozen=True):
    name: str
    data: str
    hint: str
    rules: str | None = None  # None for a cascade, and empty to start from no rules
    soften: bool = False
    recruits: int = 15
    held_out: float = 0.25


class Sample(msgspec.Struct, frozen=True):
    title: str
    learner: str
    summary: str
    credit: str
    parts: list[Part]


@cache
def samples() -> dict[str, Sample]:
    return msgspec.convert(tomllib.loads((SAMPLES / "samples.toml").read_text("utf-8")), dict[str, Sample])
