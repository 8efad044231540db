"""What monitoring adds to an Evaluation."""

from dataclasses import dataclass, field
from typing import Literal

from reportgen.config.monitor import Unit
from reportgen.core.estimate import Estimate
from reportgen.results.bands import Spread
from reportgen.results.checks import Check, Status
from reportgen.results.conclusions import Conclusion
from reportgen.results.result import Result

SCORE, OUTCOME, FEATURE = "score:", "outcome:", "feature:"
"""The subjects of checks on blank values. A feature's name follows its prefix."""

HEADLINES = ("auc", "balanced_accuracy", "accuracy")
"""The figures that a model is judged by: one with scores, one with yes/no decisions, one with several classes."""

Outcomes = Literal["mature", "pending", "missing"]
MonitoringVerdict = Literal[
    "no_data",
    "stale",
    "no_outcomes",
    "few_outcomes",
    "degraded",
    "shifted",
    "no_baseline",
    "closed",
    "baseline",
    "unknown",
    "watch",
    "working",
]


@dataclass(frozen=True)
class Cost:
    """A period against its baseline, at the user's volume or else at the period's own."""

    extra_missed: Estimate
    """Than the baseline's recall would give at the period's positive rate."""
    extra_false_flags: Estimate
    value_change: Estimate | None
    """What those two are worth together."""
    gain: Estimate | None = None
    """What the period's decisions add to doing nothing."""
    baseline_gain: float | None = None
    """What the baseline's added, at its own positive rate."""
    positives: float | None = None
    baseline_positives: float | None = None
    baseline_caught: float | None = None
    baseline_false_flags: float | None = None


@dataclass(frozen=True)
class MixChange:
    """A change in the shares of a segment column's levels, with the level that moved most."""

    column: str
    level: str
    baseline: float
    current: float
    explains: dict[str, float]
    """By metric, the share of its change that is not found within the levels, from 0 to 1."""


@dataclass(frozen=True)
class DaysOver:
    """The days on which more cases were flagged than the capacity."""

    days: int
    over: int
    busiest: float


@dataclass(frozen=True)
class Period:
    status: Status
    rows: int
    """The cases scored, with or without a known outcome."""
    data: Literal["present", "missing", "stale", "closed"]
    outcomes: Outcomes
    in_baseline: bool
    models: dict[str, Result] = field(default_factory=dict)
    """Empty until the outcomes are mature."""
    last_day: str | None = None
    known_outcomes: int = 0
    signals: list[Check] = field(default_factory=list)
    """The checks against the baseline."""
    checks: list[Check] = field(default_factory=list)
    """Those of the criteria."""
    implied: dict[str, float | None] = field(default_factory=dict)
    """Until it is mature, the performance that its probabilities imply, where that has tracked the truth."""
    restated: bool = False
    restated_from: dict[str, float | None] | None = None
    """The number of cases and the headline figure before its data changed."""
    regime: int = 1
    """Periods with the same number share a model, cutoff and baseline."""
    restated_in: str | None = None
    """The period whose report first had the changed data."""
    version: str | None = None
    note: str | None = None
    compared_with: str | None = None
    """The period a year before, if that stands in for the baseline."""
    cost: Cost | None = None
    mix: list[MixChange] = field(default_factory=list)
    days_over: DaysOver | None = None
    scores_alike: bool = False
    """Whether every case has one score, though those of the baseline differ."""
    is_retired: bool = False
    """Whether its version of the model was replaced before its outcomes were read, so that they never will be."""
    reason: Conclusion | None = None
    """The leading conclusion on its own cases. Its status follows from them."""
    expected: dict[str, float | None] = field(default_factory=dict)
    """Once it is mature, the performance that its probabilities had implied."""


@dataclass(frozen=True)
class Change:
    """From this period on, the figures rest on another model, cutoff or baseline."""

    period: str
    what: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Monitoring:
    period: str
    unit: Unit
    verdict: MonitoringVerdict
    judged: str | None
    """The latest period of this version of the model whose outcomes are due."""
    outcome_delay: str | None
    baseline_kind: Literal["dataset", "range", "figures"]
    baseline_dataset: str | None
    baseline_periods: list[str]
    baseline_rows: int | None
    signals: list[Check]
    """This period's stability with the judged period's performance, worst first."""
    criteria: list[Check]
    scores: Spread | None
    features: dict[str, Spread]
    cost: Cost | None
    changes: list[Change]
    material: dict[str, float]
    not_read_again: list[str] = field(default_factory=list)
    """Periods whose figures come from the history, because some or all of their data has been deleted."""
    early: dict[str, str] = field(default_factory=dict)
    """By early outcome, the latest period for which it is due."""
    first_outcomes: str | None = None
    """For a new version with none yet, the period whose report will have its first outcomes."""
    is_sampled: bool = False
    """Whether figures are corrected to the stated positive rate."""
    implied_tested: int = 0
    """The past periods on which implied figures were tried."""
    implied_untracked: list[str] = field(default_factory=list)
    """The implied figures that are withheld, because they have not tracked the truth."""
    implied_largest_errors: dict[str, float] = field(default_factory=dict)
    """For each implied figure that is shown, the furthest that it was from the truth in those periods."""
