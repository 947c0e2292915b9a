"""Rules, data and both learners, without Qt. The scikit-learn estimators are the public interface."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .estimators import CascadeClassifier, CascadeRegressor, RaptureClassifier

__all__ = ["CascadeClassifier", "CascadeRegressor", "RaptureClassifier"]


def __getattr__(name: str) -> Any:
    """Import the estimators on first use, because scikit-learn takes seconds to load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import estimators  # noqa: PLC0415

    return getattr(estimators, name)
