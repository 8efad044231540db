"""Stored signs that a column is not what the config says it is."""

from dataclasses import dataclass
from typing import Literal

Pattern = Literal[
    "confidence",
    "outcome_is_threshold",
    "other_class",
    "mirror",
    "threshold_of",
    "flagged_unknown",
    "unflagged_unknown",
]


@dataclass(frozen=True)
class Suspicion:
    pattern: Pattern
    model: str
    other: str | None = None
    """The model whose scores this one's column follows from."""
    mean_score: float | None = None
    """As a probability of a positive case."""
    cases: tuple[int, int] | None = None
    """On the side of the cutoff that lacks outcomes, the cases whose outcome is known, and all of them."""
