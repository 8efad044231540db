"""Stored results for a whole dataset, and the change from one dataset to another."""

from dataclasses import dataclass, field
from typing import Literal

from reportgen.core.cases import Account
from reportgen.core.estimate import Estimate
from reportgen.results.comparison import Comparison
from reportgen.results.cutoffs import Advice
from reportgen.results.features import FeatureResult
from reportgen.results.folds import CrossValidation
from reportgen.results.mistakes import Suspicion
from reportgen.results.result import Result


@dataclass(frozen=True)
class Span:
    """The model under review on a run of a dataset's dates, with both ends included."""

    first_date: str
    last_date: str
    result: Result


@dataclass(frozen=True)
class DatasetResult:
    rows: int
    """The cases used. A row with a `count` is that many cases."""
    positives: int | None
    models: dict[str, Result]
    comparisons: list[Comparison] = field(default_factory=list)
    best_on_both_rates: list[str] = field(default_factory=list)
    ahead_untested: list[str] = field(default_factory=list)
    """Models with no comparison that beat the one under review on both recall and the false-positive rate."""
    account: Account | None = None
    """None for typed counts, which have no rows."""
    auc_error: dict[str, float] = field(default_factory=dict)
    """For each model whose scores were banded, the most by which that can have moved its AUC."""
    advice: Advice | None = None
    """For the judged dataset, on the cutoff of the first model that has scores."""
    overlap: dict[str, float] = field(default_factory=dict)
    """On the judged dataset: by other dataset, the share of these cases that are also in it, if any are."""
    features: dict[str, FeatureResult] = field(default_factory=dict)
    suspicions: list[Suspicion] = field(default_factory=list)
    """On the judged dataset, signs that a column is not what the config says."""
    cross_validation: CrossValidation | None = None
    spans: list[Span] = field(default_factory=list)
    """On the judged dataset, its first dates and then the later ones that they are compared with, if any were."""


@dataclass(frozen=True)
class Step:
    """The drop in the headline figure, earlier minus later, treating the datasets as separate samples."""

    model: str
    earlier: str
    later: str
    drop: Estimate
    p_value: float | None
    verdict: Literal["fell", "rose", "no_clear_change", "not_assessable"]
    trivial: bool
