"""What a level's gap from the other levels comes to at the user's volume, in cases and in money."""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.segments import Contrast
from reportgen.core.estimate import Estimate, normal
from reportgen.core.rounding import rounded, two_figures, whole_money
from reportgen.results.result import Result

Side = Literal["loss", "gain", "unclear"]


@dataclass(frozen=True)
class GapSize:
    """How a level's results differ from those that it would have at the other levels' two error rates."""

    extra_misses: int | None
    """Negative if there are fewer, and None if the level has too few cases to tell."""
    extra_false_flags: int | None
    cost: float | None
    """Of the two together, and negative for a gain. A level that is flagged less often has more of one mistake, but
    fewer of the other."""
    cost_is: Side | None
    """Which side of zero the cost's 95% range is on."""


def gap_size(
    whole: Result, level: Result, recall: Contrast | None, false_flags: Contrast | None, has_fixed_values: bool
) -> GapSize | None:
    """Values that depend on each case's amount give no cost, since the level's amounts may not be typical."""
    projection, cells, all_cells = whole.volume, level.confusion, whole.confusion
    if not projection or projection.positive_rate is None or not cells or not all_cells:
        return None
    all_positives = projection.cases * projection.positive_rate
    positives = all_positives * (cells.tp + cells.fn) / (all_cells.tp + all_cells.fn)
    negatives = (projection.cases - all_positives) * (cells.fp + cells.tn) / (all_cells.fp + all_cells.tn)
    cost = Estimate(None)
    per_positive, per_negative = projection.gain_per_positive, projection.gain_per_negative
    if has_fixed_values and recall and false_flags and per_positive is not None and per_negative is not None:
        stakes = ((positives * per_positive, recall), (negatives * per_negative, false_flags))
        gain = sum(stake * contrast.gap for stake, contrast in stakes)
        variance = sum((stake * contrast.standard_error) ** 2 for stake, contrast in stakes)
        cost = normal(-gain, variance)
    return GapSize(
        extra_misses=_count(-positives * recall.gap) if recall else None,
        extra_false_flags=_count(negatives * false_flags.gap) if false_flags else None,
        cost=None if cost.value is None else whole_money(cost.value, two_figures(cost.value)),
        cost_is=_side_of_zero(cost),
    )


def _side_of_zero(cost: Estimate) -> Side | None:
    if cost.value is None:
        return None
    if cost.above(0):
        return "loss"
    return "gain" if cost.below(0) else "unclear"


def _count(cases: float) -> int:
    return int(rounded(cases, two_figures(cases)))
