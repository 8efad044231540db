"""What one model did on one set of cases."""

from dataclasses import dataclass, field
from typing import Literal

from reportgen.core.estimate import Estimate, undefined
from reportgen.metrics.dependence import Dates
from reportgen.metrics.gains import Gain
from reportgen.results.calibration import Calibration, Grade, GradeSummary
from reportgen.results.curves import Curve, Histogram
from reportgen.results.cutoffs import Option, Profit
from reportgen.results.fairness import Fairness, Folded
from reportgen.results.features import Search, WeakSpot
from reportgen.results.volume import Projection, WhatIf

Verdict = Literal["not_assessable", "too_few", "constant", "backwards", "chance", "useful", "perfect"]
Stance = Literal["better", "chance", "worse"]

FEWEST_TO_JUDGE = 10


@dataclass(frozen=True)
class Counts:
    """Whole numbers, unless the cases are weighted."""

    tp: int | float
    fp: int | float
    fn: int | float
    tn: int | float


@dataclass(frozen=True)
class Callouts:
    """The levels of a column whose headline figure differs from the other levels' beyond noise, furthest first."""

    weak: list[str]
    strong: list[str]
    untested: list[str]
    others: dict[str, float]
    """For each tested level, the mean figure of all the others."""
    gap_errors: dict[str, dict[str, float]] = field(default_factory=dict)
    """With dates, by metric and level, the standard error of its gap from the others. Shared dates drop out of it."""


@dataclass(frozen=True)
class Mistake:
    """Cases of one class that are taken for another."""

    true: str
    predicted: str
    cases: int | float
    share: float


@dataclass(frozen=True)
class Result:
    rows: int
    positives: int | None
    metrics: dict[str, Estimate]
    """As measured on the data."""
    headline: str
    """The metric that verdicts rest on: auc for scores, and balanced_accuracy or accuracy for decisions."""
    standard_error: float | None
    verdict: Verdict
    strength: str | None = None
    corrected: dict[str, Estimate] = field(default_factory=dict)
    """The metrics that follow the positive rate, at `volume.positive_rate`, if that differs from the data's."""
    confusion: Counts | None = None
    cutoff: float | None = None
    stance: Stance | None = None
    """How the decisions at the cutoff compare with guessing."""
    distinct_scores: int | None = None
    tied_pairs: float | None = None
    """The share of positive-negative pairs that have the same score."""
    gains: list[Gain] = field(default_factory=list)
    volume: Projection | None = None
    curve: Curve | None = None
    histogram: Histogram | None = None
    cutoffs: list[Option] = field(default_factory=list)
    profit: Profit | None = None
    scenarios: list[WhatIf] = field(default_factory=list)
    calibration: Calibration | None = None
    segments: dict[str, dict[str, "Result"]] = field(default_factory=dict)
    callouts: dict[str, Callouts] = field(default_factory=dict)
    folded: dict[str, Folded] = field(default_factory=dict)
    """By column of `segments`, the cases that are counted in a level other than their own."""
    grades: dict[str, Grade] = field(default_factory=dict)
    """From the lowest risk up. Grades with too few cases share a row, named like "F + G"."""
    grade_summary: GradeSummary | None = None
    fairness: dict[str, Fairness] = field(default_factory=dict)
    classes: dict[str, "Result"] = field(default_factory=dict)
    """With several classes, each against the rest."""
    matrix: list[list[int | float]] | None = None
    """With several classes, a row for each true class and a column for each predicted one."""
    mistakes: list[Mistake] = field(default_factory=list)
    disagreement: float | None = None
    """For a model with predictions and probabilities, the share of cases not predicted as their most probable class."""
    expected_rate: float | None = None
    """For a model with probabilities and no cutoff, their mean in real use. It is known even with one outcome."""
    rate_by_scores: float | None = None
    """For a level, if the scores are not probabilities: the positive rate of all cases at scores such as its own."""
    dates: Dates | None = None
    """None if no dates were looked at, so that intervals and tests do not allow for them."""
    weak_spots: list[WeakSpot] = field(default_factory=list)
    weak_spot_search: Search | None = None
    """None if none was made, as for any model but the one under review."""

    @property
    def grade_rows(self) -> dict[str, Grade]:
        """The grades, in results of any version."""
        return self.grades or (self.calibration and self.calibration.grades) or {}

    def at_stated_rate(self, key: str) -> Estimate:
        """A metric as it would be in real use."""
        return self.corrected.get(key) or self.metrics.get(key) or undefined("it is not computed for this model")
