"""Everything that a user has open, as one immutable value."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ..cascade.pool import Offer
from ..cascade.trainer import CascadeSettings
from ..data.seen import Seen
from ..errors import InputError
from ..words import fold, unused_name
from .dataset import Dataset
from .study import CascadeStudy, RuleStudy, Study


@dataclass(frozen=True, eq=False)
class Project:
    datasets: Mapping[str, Dataset] = field(default_factory=dict)
    studies: Mapping[str, Study] = field(default_factory=dict)
    next_id: int = 1

    def add_dataset(self, dataset: Dataset) -> tuple[Project, str]:
        id_ = f"d{self.next_id}"
        return replace(self.with_dataset(id_, dataset), next_id=self.next_id + 1), id_

    def add_study(self, study: Study) -> tuple[Project, str]:
        id_, name = f"s{self.next_id}", unused_name(study.name, {fold(each.name) for each in self.studies.values()})
        return replace(self.with_study(id_, replace(study, name=name)), next_id=self.next_id + 1), id_

    def with_dataset(self, id_: str, dataset: Dataset) -> Project:
        return replace(self, datasets={**self.datasets, id_: dataset})

    def with_study(self, id_: str, study: Study) -> Project:
        return replace(self, studies={**self.studies, id_: study})

    def without(self, id_: str) -> Project:
        """Without a study or a dataset. Models outlive their data, and recruits outlive their source."""
        studies = {key: replace(s, data="") if s.data == id_ else s for key, s in self.studies.items() if key != id_}
        return replace(self, studies=studies, datasets={key: d for key, d in self.datasets.items() if key != id_})

    def data_of(self, study: Study) -> Dataset | None:
        return self.datasets.get(study.data)

    def rule_study(self, id_: str) -> RuleStudy:
        study = self.studies[id_]
        assert isinstance(study, RuleStudy)
        return study

    def cascade_study(self, id_: str) -> CascadeStudy:
        study = self.studies[id_]
        assert isinstance(study, CascadeStudy)
        return study

    def offer(self, id_: str, mapping: tuple[tuple[str, str], ...] = ()) -> Offer | None:
        """A study's model as it is now, if it is there and has anything to offer."""
        study = self.studies.get(id_)
        data = study and self.data_of(study)
        source = study and study.source(data.name if data else "")
        return Offer(source, mapping) if source else None

    def cascade_settings(self, study: CascadeStudy) -> CascadeSettings:
        offers = (self.offer(id_, mapping) for id_, mapping in study.offered.items())
        return replace(study.settings, offers=tuple(offer for offer in offers if offer))

    def seen_by(self, study: Study) -> Seen:
        """The cases that the model, or a source on offer to it, was trained on."""
        seen = study.last.state.seen
        for id_ in study.offered if isinstance(study, CascadeStudy) else ():
            seen = seen | self.studies[id_].last.state.seen if id_ in self.studies else seen
        return seen

    def divide_cases(self) -> None:
        """Work out each study's training and held-out cases ahead of their first use, which is slow on large tables."""
        for study in self.studies.values():
            if dataset := self.data_of(study):
                with suppress(InputError):
                    _ = dataset.training.keys, dataset.held_out(self.seen_by(study))

    def _cut(self, id_: str, frame: int | None) -> Study:
        study: Any = self.studies[id_]
        cut: Study = study if frame is None else replace(study, frames=study.frames[: frame + 1])
        return cut

    def keep_version(self, id_: str, frame: int | None = None) -> Project:
        """Keep a copy of a study, up to `frame`."""
        study = self._cut(id_, frame)
        version = replace(
            study, name=f"{study.name} at epoch {study.last.state.epoch}", version_of=study.version_of or id_, hint=""
        )
        return self.add_study(version)[0]

    def rewound(self, id_: str, frame: int | None) -> Project:
        """Cut back to `frame`, to go on from there. The run that is cut off stays as a version."""
        if frame is None or frame >= len(self.studies[id_].frames) - 1:
            return self
        return self.keep_version(id_).with_study(id_, self._cut(id_, frame))
