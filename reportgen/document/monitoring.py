"""A monitoring report's checks and periods, arranged for its tables and charts."""

from typing import Any

from reportgen.conclusions.checks import overall_status, worst
from reportgen.conclusions.front_page import FrontPage
from reportgen.conclusions.monitoring import stories_in
from reportgen.conclusions.monitoring_causes import Story
from reportgen.conclusions.monitoring_kinds import LATEST_WORKLOAD
from reportgen.conclusions.monitoring_performance import headline_check
from reportgen.conclusions.monitoring_quiet import clearance
from reportgen.conclusions.monitoring_remarks import period_of
from reportgen.conclusions.ranked import KINDS
from reportgen.document.room import counts_in_table, effects_in_prose
from reportgen.document.wording import view_of
from reportgen.results.checks import Check, Status
from reportgen.results.evaluation import Evaluation
from reportgen.results.periods import HEADLINES, Monitoring, Period
from reportgen.results.serialization import plain

GRID_PERIODS, TREND_PERIODS, TABLE_PERIODS = 12, 24, 36
_KEY_FIGURES = ("recall", "precision", "flag_rate", *HEADLINES)
_MOST_NAMED_ALERTS = 2
_IN_PLAIN_WORDS = ("recall", "precision", "positive_rate", "flagged", "flag_rate", "rows", "accuracy")
_CHARTED = (
    *HEADLINES,
    "recall",
    "precision",
    "observed_to_expected",
    "positive_rate",
    "flagged",
    "flag_rate",
    "psi",
    "rows",
)


def monitored(evaluation: Evaluation, front: FrontPage) -> dict[str, Any] | None:
    summary = evaluation.monitoring
    if not summary:
        return None
    recent = dict(list(evaluation.periods.items())[-GRID_PERIODS:])
    dated = [_row(period_of(summary, check), check) for check in summary.signals]
    overall = {
        check.metric: check for check in summary.signals if check.is_overall and check.estimate.value is not None
    }
    # A sample's own flag rate is not that of real use, which the page gives.
    # Beside a latest workload, it would seem to contradict the other figures, which are of an earlier period.
    hides_flag_rate = summary.is_sampled or any(effect.kind == LATEST_WORKLOAD.name for effect in front.effects)
    shown = [key for key in _KEY_FIGURES if key in overall and not (hides_flag_rate and key == "flag_rate")]
    charted, stories = _charted(evaluation), stories_in(evaluation)
    leading = _leading_metric(front, charted)
    shifts = [check for check in summary.signals if check.metric == "psi"]
    alerts = [check for story in stories for check in story.checks]
    counts = counts_in_table(front)
    views = {
        "recent": list(recent),
        "counts_in_table": counts and view_of(counts),
        "effects_in_prose": [view_of(effect) for effect in effects_in_prose(front)],
        "alerts": len(alerts),
        "clearance": clearance(evaluation, alerts),
        "named_alerts": alerts if len(alerts) <= _MOST_NAMED_ALERTS else [],
        "causes": sum(bool(story.checks) for story in stories),
        "failing": [name for name, period in recent.items() if period.status == "fail"],
        "grid": _grid(list(recent.values())),
        "criteria_row": [overall_status(period.checks) or "not_assessable" for period in recent.values()],
        "checks": dated,
        "notable_checks": _by_cause(stories, summary),
        "key_figures": [{"period": period_of(summary, overall[key]), "check": overall[key]} for key in shown],
        "charted": charted,
        "front_chart": leading if leading in charted else next(iter(charted), None),
        "plain_chart": next((key for key in (leading, *charted) if key in charted and key in _IN_PLAIN_WORDS), None),
        "extremes": _extremes(evaluation),
        "shifts": [_shift(summary, check) for check in shifts],
        "moved": [_shift(summary, check) for check in shifts if check.status in ("fail", "warn")],
        "shifted": [_shift(summary, check) for check in shifts if check.status == "fail" or check.accepted],
        "slightly_shifted": [
            _shift(summary, check) for check in shifts if check.status == "warn" and not check.accepted
        ],
        "shifts_untested": all(check.status == "not_assessable" for check in shifts),
        "flags_moved": "flag_rate" in overall and overall["flag_rate"].status in ("fail", "warn"),
        "has_untested_levels": sum(check.kind == "segment" for check in summary.signals) < _levels(evaluation),
        "reasons": {name: view_of(period.reason) for name, period in evaluation.periods.items() if period.reason},
        "table_periods": list(evaluation.periods)[-TABLE_PERIODS:],
    }
    return dict(plain(views))


def _leading_metric(front: FrontPage, charted: list[str]) -> str | None:
    """That of the headline or, if it is about one input or level, of what follows from it."""
    figures = front.lead.figures if front.lead else {}
    checks = filter(None, (figures.get("rate"), figures.get("check"), *figures.get("named", ())))
    metrics = (check["metric"] for check in checks if not check["subject"] and not check["level"])
    shown = ("flagged" if key == "flag_rate" and key not in charted else key for key in metrics)
    return next((key for key in shown if key in charted), None)


def _row(period: str | None, check: Check, leads: bool = False, follows: bool = False) -> dict[str, Any]:
    return {"period": period, "check": check, "leads": leads, "follows": follows}


def _by_cause(stories: list[Story], summary: Monitoring) -> list[dict[str, Any]]:
    """Each cause's alerts in the order of the conclusions, and then the other checks that are worth listing."""
    ranks = {name: rank for rank, name in enumerate(KINDS)}
    rows = []
    for story in sorted(stories, key=lambda story: ranks[story.kind.name]):
        rows += [_row(story.period, check, leads=True) for check in story.signs]
        rows += [_row(period, check, follows=True) for period, check in story.symptoms]
    others = (check for check in summary.signals if check.status != "fail" and not _is_routine(check))
    return rows + [_row(period_of(summary, check), check) for check in others]


def _levels(evaluation: Evaluation) -> int:
    result = evaluation.judged.models.get(evaluation.reviewed)
    return sum(map(len, result.segments.values())) if result else 0


def _is_routine(check: Check) -> bool:
    """One of the many checks that are only worth listing when they show something."""
    is_one_of_many = check.segment is not None or check.metric == "missing"
    return is_one_of_many and check.status in ("pass", "not_assessable")


def _grid(periods: list[Period]) -> list[dict[str, Any]]:
    """A row for each check, with its worst status in each period. A column's levels share a row, as do all blanks."""
    rows: dict[tuple[str | None, ...], tuple[Check, list[list[Status]]]] = {}
    for position, period in enumerate(periods):
        for check in period.signals:
            key = ("missing",) if check.metric == "missing" else (check.kind, check.metric, check.subject)
            statuses = rows.setdefault(key, (check, [[] for _ in periods]))[1][position]
            statuses += [check.status] * (check.status != "not_assessable")
    ordered = sorted(rows.values(), key=lambda row: (row[0].metric == "missing", row[0].kind == "stability"))
    return [
        {"check": check, "statuses": [worst(cell) or "not_assessable" for cell in cells]} for check, cells in ordered
    ]


def _charted(evaluation: Evaluation) -> list[str]:
    """The figures that have a trend to draw. The workload stands for the flag rate, unless that is an alert now."""
    periods = list(evaluation.periods.values())[-TREND_PERIODS:]
    checks = (check for period in periods for check in period.signals)
    known = {check.metric for check in checks if check.is_overall and check.estimate.value is not None}
    alerts = {check.metric for check in periods[-1].signals if check.is_overall and check.status == "fail"}
    redundant = {"flag_rate"} - alerts if "flagged" in known else set()
    return [key for key in _CHARTED if key in known - redundant]


def _extremes(evaluation: Evaluation) -> list[dict[str, Any]]:
    """The periods with the lowest and the highest headline figure, if there are two."""
    checks = {name: headline_check(period) for name, period in list(evaluation.periods.items())[-TREND_PERIODS:]}
    known = [
        (check.estimate.value, name) for name, check in checks.items() if check and check.estimate.value is not None
    ]
    return [{"period": name, "check": checks[name]} for _, name in (min(known), max(known))] if known[1:] else []


def _shift(summary: Monitoring, check: Check) -> dict[str, Any]:
    spread = summary.features[check.subject] if check.subject else summary.scores
    assert spread
    pairs = enumerate(zip(spread.baseline, spread.current, strict=True))
    one_sided = [band for band, (before, now) in pairs if (before == 0) != (now == 0)]
    return {"check": check, "spread": spread, "band": spread.most_moved, "empty_on_one_side": one_sided}
