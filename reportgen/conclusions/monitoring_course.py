"""The course of a shift: how long it has lasted, and whether it went on into the reported period or seems over."""

import math
from collections.abc import Iterator
from itertools import takewhile

from reportgen.conclusions import monitoring_kinds as kinds
from reportgen.conclusions.kinds import Figure
from reportgen.conclusions.monitoring_causes import Story, has_risen
from reportgen.core.estimate import Z
from reportgen.results.checks import Check
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.periods import Period


def periods_off(evaluation: Evaluation, name: str, check: Check) -> int:
    """For how many periods in a row, up to this one, the figure has been an alert or watched in the same direction."""

    def is_off(period: Period) -> bool:
        return any(
            before.is_overall
            and before.status in ("fail", "warn")
            and (before.metric, has_risen(before)) == (check.metric, has_risen(check))
            for before in period.signals
        )

    earlier = [period for other, period in evaluation.periods.items() if other < name]
    return 1 + len(list(takewhile(is_off, reversed(earlier))))


def in_reported_period(evaluation: Evaluation, story: Story) -> dict[str, Figure]:
    """Whether the shifts in an earlier period's story went on into the reported one, or had ended."""
    assert evaluation.monitoring
    name = evaluation.monitoring.period
    shifts = {(check.metric, check.subject): check for check in story.checks if check.kind == "stability"}
    if name == story.period:
        return {"went_on": None, "ended": None}
    if any(period == name for period, _ in story.symptoms):
        return {"went_on": name, "ended": None}
    later = [check for check in evaluation.periods[name].signals if (check.metric, check.subject) in shifts]
    has_ended = bool(later) and all(check.status in ("pass", "warn") and not check.accepted for check in later)
    has_ended = has_ended and not _forecasts_unusual_rate(evaluation.periods[name], story.rate)
    return {"went_on": None, "ended": name if has_ended else None}


def _forecasts_unusual_rate(period: Period, rate: Check | None) -> bool:
    """Whether the period's probabilities imply a positive rate that is outside the limits of the check on it."""
    forecast = period.implied.get("positive_rate")
    if forecast is None or rate is None:
        return False
    return (rate.min is not None and forecast < rate.min) or (rate.max is not None and forecast > rate.max)


def _seems_over(alert: Conclusion) -> bool:
    """Only where the inputs were the cause does their return to normal suggest that the results will follow."""
    return alert.kind == kinds.INPUTS_MOVED_RATE.name and alert.figures["ended"] is not None


def on_return_to_normal(evaluation: Evaluation, alerts: list[Conclusion]) -> Iterator[Conclusion]:
    """No outcome shows it yet, so the report gives the sign that it rests on, and how reliable that has been."""
    summary = evaluation.monitoring
    assert summary
    shift = next(filter(_seems_over, alerts), None)
    if shift is None:
        return
    about: dict[str, Figure] = {"period": summary.period, "rose": shift.figures["rate_rose"]}
    forecast = evaluation.periods[summary.period].implied.get("positive_rate")
    largest_error = summary.implied_largest_errors.get("positive_rate")
    if forecast is None or largest_error is None:
        yield kinds.INPUTS_BACK_TO_NORMAL(evaluation.reviewed, **about)
    else:
        # A few back-tests can all come closer than the period's own number of cases allows for.
        by_chance = Z * math.sqrt(forecast * (1 - forecast) / evaluation.periods[summary.period].rows)
        margin = max(largest_error, by_chance)
        yield kinds.FORECAST_BACK_TO_NORMAL(
            evaluation.reviewed, forecast=forecast, largest_error=largest_error, margin=margin, **about
        )
