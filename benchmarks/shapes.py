"""The samples, the estimators and the command line, with default settings, on generated shapes."""

import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType

from benchmarks.figures import Figure, cpu_seconds, duration, within
from benchmarks.generated import categories, chain, clusters
from model.catalogue import samples
from model.estimators import CascadeClassifier, RaptureClassifier
from model.learners import rapture_trainer
from model.method import Method
from model.project.project import Project
from model.project.study import RuleStudy
from model.rapture.trainer import RaptureSettings
from model.samples import add_sample
from model.warm_up import warm_up

PATIENCE = 20  # CPU seconds for one fit
SHAPES = {
    "small (200 × 5)": (partial(clusters, 200, 5, 3), None),
    "long (20,000 × 10)": (partial(clusters, 20_000, 10, 3), None),
    "wide (500 × 2,000)": (partial(clusters, 500, 2000, 2), None),
    "deep (2,000 × 10, rules 100 deep)": (partial(clusters, 2000, 10, 2), chain(100)),
    "50 classes (3,000 × 20)": (partial(clusters, 3000, 20, 50), None),
    "300 values (5,000 × 8)": (partial(categories, 5000, 8, 300), None),
}


def _limited(work: Callable[[], object]) -> float:
    def give_up(_: int, frame: FrameType | None) -> None:
        if frame and frame.f_globals["__name__"].startswith("model."):  # Inside numba, it would become a SystemError.
            raise TimeoutError

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, PATIENCE, 0.05)
    try:
        return cpu_seconds(work, 1)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _command(*arguments: str | Path) -> str:
    """CPU time of the whole process, from Python's start."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, Path(__file__).parents[1] / "main.py", *arguments], check=True, capture_output=True)
    return duration(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def _revise(project: Project, study: RuleStudy, method: Method) -> None:
    trainer = rapture_trainer(project.datasets[study.data].training, RaptureSettings(method=method))
    trainer.finish(trainer.start(study.engine.base))


def figures() -> Iterator[Figure]:
    warm_up()
    for name in samples():
        project, id_ = add_sample(Project(), name)
        if isinstance(study := project.studies[id_], RuleStudy):
            for method in Method:
                yield within(f"Revising {name}, {method}", cpu_seconds(partial(_revise, project, study, method), 2), 2)
    for name, (make, rules) in SHAPES.items():
        frame, labels = make()
        with TemporaryDirectory() as folder:
            data, given = Path(folder, "generated.csv"), Path(folder, "given.rules")
            frame.assign(**{"class": labels}).to_csv(data, index=False)
            given.write_text(rules or "")
            for estimator, command, option, model in (
                (RaptureClassifier(rules), "revise", "--rules", Path(folder, "out.rules")),
                (CascadeClassifier([rules] if rules else []), "grow", "--source", Path(folder, "out.cascade")),
            ):
                try:
                    text = f"`fit` {duration(_limited(partial(estimator.fit, frame, labels)))}"
                    text += f", `{command}` {_command(command, data, '-o', model, *[option, str(given)] * bool(rules))}"
                    text += f", `predict` {_command('predict', model, data)}"
                except TimeoutError:
                    text = f"`fit` over {PATIENCE} s"
                yield Figure(f"{'RAPTURE' if command == 'revise' else 'Cascade'}, {name}", text)
