"""The two ways in which each learner can train."""

from enum import StrEnum


class Method(StrEnum):
    PAPER = "paper"  # as published: until every training case is right
    REGULARIZED = "regularized"  # for accuracy on new cases
