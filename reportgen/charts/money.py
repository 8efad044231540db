"""Workload, profit and net benefit."""

import numpy as np

from reportgen.charts.canvas import BASELINE, GUIDE, INK, MUTED, RULE, SIZE, SIZES, Canvas, Pen, Scale
from reportgen.charts.drawing import Drawing
from reportgen.charts.placing import shortened, width_of
from reportgen.charts.subject import Subject
from reportgen.conclusions.counts import rounding_of
from reportgen.formats import sentence


def _per(subject: Subject) -> str:
    volume = subject.evaluation.setup.volume
    return f" per {volume.per}" if volume and volume.per else ""


def _policies(subject: Subject) -> tuple[str, str]:
    """The names of the two policies that need no model."""
    act = sentence(subject.words["act"])
    return f"{act} none", f"{act} all"


def _proposed(subject: Subject) -> list[float | None]:
    on_cutoff = [conclusion for conclusion in subject.evaluation.conclusions if conclusion.topic == "cutoff"]
    return [conclusion.figures["proposed"]["cutoff"] for conclusion in on_cutoff if "proposed" in conclusion.figures]


def _clear_of(line: float | None, start: float, end: float) -> tuple[float, float]:
    """The longest stretch of a bar that an upright line does not cross."""
    if line is None or not start < line < end:
        return start, end
    return (start, line) if line - start >= end - line else (line, end)


def _with_parts(heading: str, parts: list[str], width: float) -> str:
    """A bar's heading, followed by as many of its last parts as fit the width."""
    texts = (f"{heading} ({', '.join(parts[first:])})" for first in range(len(parts)))
    return next((text for text in texts if width_of(text, SIZE, bold=True) <= width), heading)


def workload(subject: Subject, size: str = "wide") -> Drawing:
    """The flags and the positives as two bars, which share the cases that are caught."""
    volume, formats, pen = subject.reviewed.volume, subject.formats, subject.pen()
    assert volume
    counts, words = rounding_of(subject.evaluation).at_volume(volume), subject.words
    counts["positives"] = counts["tp"] + counts["fn"]
    longest = max(counts["flagged"], counts["positives"], 1)
    capacity = volume.capacity if volume.capacity and volume.capacity < 3 * longest else None
    title = sentence(subject.words["cases"]) + _per(subject)
    x = Scale.over(title, 0, max(longest, capacity or 0) * 1.04, formats.typed, ticks=4, snap=False)
    canvas = Canvas(x, Scale("", 0, 2.4, []), (SIZES[size][0], 132), grid="")
    flagged_y = 1.15
    rows = [
        (flagged_y, sentence(words["acted"]), counts["flagged"], counts["fp"], f"wrongly {words['acted']}", "#e9c9a8"),
        (0.12, sentence(subject.words["positives"]), counts["positives"], counts["fn"], "missed", "#cfd5db"),
    ]
    # With the user's own verb, "called" alone would name both the bar and a part of it.
    caught = f"rightly {words['acted']}" if words["caught"] == words["acted"] else words["caught"]
    for y, heading, whole, rest, meaning, colour in rows:
        parts = [(0, counts["tp"], caught, pen.colour, "white"), (counts["tp"], rest, meaning, colour, INK)]
        text, crowded = f"{shortened(heading, SIZES[size][0] * 0.45, SIZE)}: {formats.number(whole)}", []
        for start, length, word, fill, ink in parts:
            canvas.box((start, start + length), (y, y + 0.48), fill)
            label = f"{formats.number(length)} {word}"
            left, right = _clear_of(capacity if y == flagged_y else None, start, start + length)
            if width_of(label, SIZE) + 6 < canvas.to_points(right - left, 0)[0]:
                canvas.text(label, canvas.to_points((left + right) / 2, y + 0.24), "center", "center_baseline", ink)
            elif length:
                crowded.append(label)
        text = _with_parts(text, crowded, canvas.room.size[0])
        canvas.text(text, canvas.to_points(0, y + 0.6), "left", "baseline", INK, bold=True)
        canvas.room.add_box(
            canvas.to_points(0, y), np.array([width_of(text, SIZE, bold=True), canvas.to_points(0, y + 0.8)[1]])
        )
        canvas.room.add_box(canvas.to_points(0, y), canvas.to_points(whole, y + 0.48))
    if capacity:
        canvas.line([capacity] * 2, [1.08, 1.7], GUIDE)
        canvas.note(capacity, 1.7, f"Capacity {formats.number(capacity)}", INK)
    return subject.finish(canvas)


def profit(subject: Subject) -> Drawing:
    name, result, pen = subject.ranked[0]
    formats, summary, volume = subject.formats, result.profit, result.volume
    assert summary and volume and result.curve and result.curve.value
    flagged, value = np.array(result.curve.depth) * volume.cases, np.array(result.curve.value)
    in_use = volume.value.value if volume.value and volume.value.value is not None else summary.nobody
    # Where few cases are flagged, or flagging everybody loses a lot, the part that matters would be too small to see.
    capacity = volume.capacity if volume.capacity and volume.capacity < volume.cases else 0
    matters = max(*summary.near_best_flagged, volume.flagged.value or 0, capacity, 0)
    end = 3 * matters if 0 < matters < volume.cases / 8 else volume.cases
    kept = flagged < end
    flagged, value = np.r_[flagged[kept], end], np.r_[value[kept], np.interp(end, flagged, value)]
    gain = summary.best - summary.nobody
    low = min(max(float(value.min()), summary.nobody - gain * 0.6), in_use) if gain else float(value.min())
    title = f"Value{_per(subject)}" + (f", in {formats.currency}" if formats.currency else "")
    y = Scale.over(title, low, summary.best + (summary.best - low) * 0.2, formats.typed, ticks=6, snap=False)
    x_title = f"{sentence(subject.words['cases'])} {subject.words['acted']}{_per(subject)}"
    x = Scale.over(x_title, 0, end, formats.typed, 4, snap=False)
    nobody, everybody = _policies(subject)
    canvas = Canvas(x, y, right=18)
    if summary.near_best_flagged:
        canvas.box((summary.near_best_flagged[0], summary.near_best_flagged[1]), (y.low, y.high), pen.colour, 0.1)
    canvas.line([0, end], [summary.nobody] * 2, BASELINE, nobody, near=0.9)
    canvas.line(flagged, value, pen, key=name)
    if summary.everybody >= y.low and end == volume.cases:
        canvas.mark(volume.cases, summary.everybody, Pen(MUTED), everybody, hollow=True)
    else:
        canvas.note(end, y.low + (y.high - y.low) * 0.1, f"{everybody}:\n{formats.money(summary.everybody, figures=2)}")
    if capacity:
        canvas.line([capacity] * 2, [y.low, y.high], GUIDE, "Capacity", near=0.05)
    for option in result.cutoffs:
        is_proposed = "more_value" in option.roles and option.cutoff is not None and option.cutoff in _proposed(subject)
        if is_proposed and option.volume and option.volume.value:
            place = option.volume.flagged.value or 0, option.volume.value.value or 0
            canvas.mark(*place, pen, f"Proposed: {formats.typed(option.cutoff)}", hollow=True)
    if result.cutoff is not None:
        canvas.mark(volume.flagged.value or 0, in_use, pen, f"In use: {formats.typed(result.cutoff)}")
    return subject.finish(canvas)


def decision_curve(subject: Subject) -> Drawing:
    curves = [(name, result.calibration, pen) for name, result, pen in subject.ranked if result.calibration]
    observed, first = curves[0][1].observed, curves[0][1].decision_curve
    end = min(max([*first.useful, observed * 2]) * 1.25, max(first.thresholds, default=0) or 1)
    x = subject.shares("chance at which acting pays", end)
    title = f"Net benefit per 100 {subject.words['cases']}"
    canvas = Canvas(x, Scale.over(title, -observed * 10, observed * 104, subject.formats.typed, snap=False))

    def draw(thresholds: list[float], benefits: list[float], pen: Pen, label: str) -> None:
        shown = np.array(thresholds) <= x.high
        if shown.any():
            canvas.line(np.array(thresholds)[shown], np.array(benefits)[shown] * 100, pen, label)

    nobody, everybody = _policies(subject)
    canvas.line([0, x.high], [0, 0], BASELINE, nobody, near=0.05)
    across = np.linspace(0, min(x.high, 0.999), 100)
    benefit = observed - (1 - observed) * across / (1 - across)
    canvas.line(across, benefit * 100, Pen(RULE, width=0.9), everybody, near=0.7)
    for name, calibration, pen in curves:
        draw(calibration.decision_curve.thresholds, calibration.decision_curve.model, pen, name)
    return subject.finish(canvas)
