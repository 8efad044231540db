"""Monitoring charts: one figure over the periods, and how cases are spread over bands."""

import math
from itertools import groupby, pairwise

from reportgen.charts.canvas import (
    ALERT,
    BASELINE,
    GUIDE,
    HALF,
    MUTED,
    RULE,
    SIZE,
    SIZES,
    WATCH,
    WIDE,
    Canvas,
    Pen,
    Scale,
)
from reportgen.charts.drawing import Drawing
from reportgen.charts.placing import shortened
from reportgen.charts.subject import Subject
from reportgen.formats import sentence
from reportgen.metrics.registry import FIGURES
from reportgen.results.checks import Check
from reportgen.results.periods import HEADLINES, Period

MOST_PERIODS = 24
LIMIT = Pen(ALERT, (0, (1, 1.5)), width=0.8)


def _check(period: Period, metric: str) -> Check | None:
    return next((check for check in period.signals if check.metric == metric and check.is_overall), None)


def _time_scale(subject: Subject, names: list[str]) -> Scale:
    ticks, year = [], ""
    for i in range((len(names) - 1) % math.ceil(len(names) / 6), len(names), math.ceil(len(names) / 6)):
        ticks.append(
            (
                i,
                subject.formats.period(names[i], short=True)
                + (f"\n{names[i][:4]}" if names[i][:4] not in (year, names[i]) else ""),
            )
        )
        year = names[i][:4]
    return Scale("", -0.5, len(names) - 0.5, ticks)


def trend(subject: Subject, about: str) -> Drawing:
    """`about` is a metric, with a size after a colon for page one."""
    metric, _, size = about.partition(":")
    names = list(subject.evaluation.periods)[-MOST_PERIODS:]
    periods = [subject.evaluation.periods[name] for name in names]
    checks = {place: check for place, period in enumerate(periods) if (check := _check(period, metric))}
    implied = {
        place: value for place, period in enumerate(periods) if (value := period.implied.get(metric)) is not None
    }
    y = _value_scale(subject, metric, list(checks.values()), list(implied.values()))
    canvas, pen = Canvas(_time_scale(subject, names), y, SIZES[size] if size else (HALF, 135), right=6), subject.pen()

    if inside := [place for place, period in enumerate(periods) if period.in_baseline]:
        canvas.box((inside[0] - 0.5, inside[-1] + 0.5), (y.low, y.high), RULE, 0.13)
    _levels(canvas, checks, metric, with_limits=not size)
    regimes = [period.regime for period in periods]
    for place, (before, after) in enumerate(pairwise(regimes)):
        if before != after:
            canvas.line([place + 0.5] * 2, [y.low, y.high], GUIDE, "Changed", near=0.95)
    shown = {place: check for place, check in checks.items() if check.estimate.value is not None}
    _figures(canvas, shown, regimes, pen, metric)
    if implied:
        canvas.points(list(implied), list(implied.values()), pen, size=4, hollow=True)
        canvas.note(min(implied), implied[min(implied)], "Forecast")
    if shown:
        latest = shown[max(shown)].estimate
        canvas.note(max(shown), latest.value or 0, subject.show(latest, metric), pen.colour, first=True)
    return subject.finish(canvas)


def _upper_limit(check: Check) -> float | None:
    """That of a headline figure only marks a leak, and is far off."""
    return None if check.metric in HEADLINES else check.max


def _value_scale(subject: Subject, metric: str, checks: list[Check], implied: list[float]) -> Scale:
    ends: list[float | None] = [*implied]
    for check in checks:
        estimate = check.estimate
        ends += [estimate.value, estimate.low, estimate.high, check.baseline, check.min, _upper_limit(check)]
    known = [end for end in ends if end is not None] or [0, 1]
    words = subject.words
    titles = {
        "rows": f"{words['cases']} scored",
        "flagged": f"{words['cases']} {words['acted']} at our volume",
        "flag_rate": f"share of {words['cases']} {words['acted']}",
        "positive_rate": f"share that are {words['positives']}",
        "recall": f"share of {words['positives']} {words['caught']}",
        "precision": f"{words['positives']} among those {words['acted']}",
        "auc": "Strength of the ranking (AUC)",
        "psi": "Shift in scores (PSI)",
    }
    title = sentence(titles.get(metric) or FIGURES[metric].label)
    pad = (max(known) - min(known)) * 0.12 or 0.01
    low = 0 if metric in ("rows", "psi") else max(min(known) - pad, min(*known, 0))
    return Scale.over(
        title, low, max(known) + pad, lambda tick: subject.formats.typed(tick, metric), ticks=5, snap=False
    )


def _figures(canvas: Canvas, checks: dict[int, Check], regimes: list[int], pen: Pen, metric: str) -> None:
    values = {place: check.estimate.value or 0 for place, check in checks.items()}
    ranges = [
        [(place, check.estimate.low), (place, check.estimate.high)]
        for place, check in checks.items()
        if check.estimate.low is not None
    ]
    canvas.segments(ranges, Pen(pen.colour, width=0.9), block=True)
    # The line breaks at a gap, and where the model, cutoff or baseline changed.
    for _, run in groupby(enumerate(checks), key=lambda pair: (pair[1] - pair[0], regimes[pair[1]])):
        places = [place for _, place in run]
        canvas.line(places, [values[place] for place in places], Pen(pen.colour, width=1.2), key=metric)
    marks = {"fail": (Pen(ALERT, marker="s"), 6), "warn": (Pen(WATCH, marker="^"), 6)}
    for status in dict.fromkeys(check.status for check in checks.values()):
        marker, size = marks.get(status, (pen, 4))
        places = [place for place, check in checks.items() if check.status == status]
        canvas.points(places, [values[place] for place in places], marker, size=size)


def _levels(canvas: Canvas, checks: dict[int, Check], metric: str, with_limits: bool) -> None:
    """The baseline and the limits, as steps, since they can differ from period to period."""
    name = {"flagged": "Capacity", "rows": "Usual"}.get(metric, "Baseline")
    lines = [
        (name, BASELINE, {place: check.baseline for place, check in checks.items() if metric != "psi"}),
    ]
    # A shift has no baseline to draw, so it keeps its limit on page one too.
    if with_limits or metric == "psi":
        lines.append(("Limit", LIMIT, {place: check.min for place, check in checks.items()}))
        lines.append(("Limit", LIMIT, {place: _upper_limit(check) for place, check in checks.items()}))
    for label, pen, levels in lines:
        points = [(place + side, level) for place, level in levels.items() if level is not None for side in (-0.5, 0.5)]
        if points:
            across, up = zip(*points, strict=True)
            canvas.line(across, up, pen, label, near=0.05)


def spread(subject: Subject, column: str = "") -> Drawing:
    """A feature's bands, or with no column the scores'."""
    monitoring = subject.evaluation.monitoring
    assert monitoring
    banded = monitoring.features[column] if column else monitoring.scores
    assert banded
    last_year = subject.evaluation.periods[monitoring.period].compared_with
    rows = [
        row
        for row in zip(subject.formats.bands(vars(banded)), banded.baseline, banded.current, strict=True)
        if any(row[1:])
    ]
    ticks = [(len(rows) - 0.5 - i, shortened(name, 95, SIZE)) for i, (name, _, _) in enumerate(rows)]
    x = subject.shares(f"share of {subject.words['cases']}", max(max(row[1:]) for row in rows) * 1.25)
    canvas = Canvas(
        x,
        Scale(subject.evaluation.setup.column_label(column) if column else "Score", 0, len(rows), ticks),
        (WIDE, 52 + 12.5 * len(rows)),
        grid="x",
    )
    for (y, _), (_, before, now) in zip(ticks, rows, strict=True):
        canvas.box((0, before), (y + 0.02, y + 0.38), RULE, 0.6)
        canvas.box((0, now), (y - 0.38, y - 0.02), subject.pen().colour)
        canvas.room.add_box(canvas.to_points(0, y - 0.4), canvas.to_points(max(before, now), y + 0.4))
    canvas.note(rows[0][1], ticks[0][0] + 0.2, subject.formats.period(last_year) if last_year else "Baseline", MUTED)
    longest = max(range(len(rows)), key=lambda i: rows[i][2] * (i > 0))
    canvas.note(
        rows[longest][2], ticks[longest][0] - 0.2, subject.formats.period(monitoring.period), subject.pen().colour
    )
    return subject.finish(canvas)
