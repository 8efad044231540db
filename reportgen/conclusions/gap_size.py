"""What a level's gap from the other levels comes to at the user's volume, in cases and in money."""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.segments import Contrast
from reportgen.core.estimate import Estimate, difference, normal
from reportgen.core.rounding import rough_count, two_figures, whole_money
from reportgen.results.result import Result
from reportgen.results.volume import Projection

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
    whole: Result, recall: Contrast | None, false_flags: Contrast | None, has_fixed_values: bool
) -> GapSize | None:
    """Values that depend on each case's amount give no cost, since the level's amounts may not be typical."""
    projection, cells = whole.volume, whole.confusion
    if not projection or projection.positive_rate is None or not cells:
        return None
    positives = projection.cases * projection.positive_rate
    negatives = projection.cases - positives
    extra_catches = _at_volume(recall, positives, cells.tp + cells.fn)
    extra_false_flags = _at_volume(false_flags, negatives, cells.fp + cells.tn)
    cost = _cost(projection, extra_catches, extra_false_flags) if has_fixed_values else Estimate(None)
    return GapSize(
        extra_misses=None if extra_catches.value is None else rough_count(-extra_catches.value),
        extra_false_flags=None if extra_false_flags.value is None else rough_count(extra_false_flags.value),
        cost=None if cost.value is None else whole_money(cost.value, two_figures(cost.value)),
        cost_is=_side_of_zero(cost),
    )


def _at_volume(rate: Contrast | None, cases_at_volume: float, cases_in_data: float) -> Estimate:
    """A level's gap in a rate, as cases. The two totals count the outcome that the rate is a share of."""
    if rate is None:
        return Estimate(None)
    return normal(rate.gap, rate.standard_error**2).times(cases_at_volume * rate.size / cases_in_data)


def _cost(projection: Projection, extra_catches: Estimate, extra_false_flags: Estimate) -> Estimate:
    if projection.gain_per_positive is None or projection.gain_per_negative is None:
        return Estimate(None)
    lost = extra_false_flags.times(-projection.gain_per_negative)
    won = extra_catches.times(projection.gain_per_positive)
    return difference(lost, won)


def _side_of_zero(cost: Estimate) -> Side | None:
    if cost.value is None:
        return None
    if cost.above(0):
        return "loss"
    return "gain" if cost.below(0) else "unclear"
