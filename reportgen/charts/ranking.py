"""ROC, precision-recall, gain and lift charts, and the scores of the two classes."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from reportgen.charts.canvas import BASELINE, GUIDE, HEIGHT, MUTED, RULE, SIZE, SIZES, WIDE, Canvas, Pen, Scale, stairs
from reportgen.charts.drawing import Drawing
from reportgen.charts.placing import shortened, width_of
from reportgen.charts.subject import Subject
from reportgen.formats import sentence
from reportgen.results.result import Result

PERFECT = Pen(RULE, (0, (1, 1.5)), width=0.8)
MOSTLY_POSITIVE = 0.8
MOST_LABELLED_LINES = 2
"""With more lines, a label would sit on a line that is not its own, so a key names them."""


def _point(result: Result, x: str, y: str) -> tuple[float, float] | None:
    across, up = result.at_stated_rate(x).value, result.at_stated_rate(y).value
    return None if across is None or up is None else (across, up)


def _positive_rate(subject: Subject) -> float:
    return subject.ranked[0][1].at_stated_rate("positive_rate").value or 0


def _lines(
    subject: Subject, canvas: Canvas, lines: list[tuple[ArrayLike, ArrayLike]], near: float, key_at: str
) -> None:
    """A line for each of `subject.ranked`. A key, if one is needed, goes in the top or bottom right corner."""
    is_labelled = len(lines) <= MOST_LABELLED_LINES
    for (name, _, pen), (x, y) in zip(subject.ranked, lines, strict=True):
        canvas.line(x, y, pen, name if is_labelled else "", near, key=name)
    if is_labelled:
        return
    (width, height), row_height, sample = canvas.room.size, SIZE * 1.3, 16
    names = [shortened(name, width * 0.42, SIZE) for name, _, _ in subject.ranked]
    left = width - max(width_of(name, SIZE) for name in names) - sample - 4
    top = height - 3 if key_at == "top" else row_height * len(names) + 3
    for row, (name, (_, _, pen)) in enumerate(zip(names, subject.ranked, strict=True)):
        middle = top - row_height * (row + 0.5)
        canvas.segments([canvas.to_data([(left, middle), (left + sample, middle)]).tolist()], pen)
        canvas.text(name, (left + sample + 4, middle), "left", "center_baseline", pen.colour)
    canvas.room.add_box(np.array([left, top - row_height * len(names)]), np.array([width, top]))


def _curves(subject: Subject, x: str, y: str) -> list[tuple[ArrayLike, ArrayLike]]:
    return [(getattr(result.curve, x), getattr(result.curve, y)) for _, result, _ in subject.ranked]


def _mark_cutoffs(subject: Subject, canvas: Canvas, x: str, y: str, label: str = "") -> None:
    """Every model's operating point. The first is labelled with its cutoff, and with `label` under that."""
    for position, (_, result, pen) in reversed(list(enumerate(subject.ranked))):
        if result.cutoff is not None and (point := _point(result, x, y)):
            text = f"Cutoff {subject.formats.typed(result.cutoff)}\n{label}".strip()
            canvas.mark(*point, pen, "" if position else text)


def _spoken(subject: Subject, key: str) -> str:
    return subject.spoken(subject.ranked[0][1].at_stated_rate(key))


def _roc_canvas(subject: Subject, size: str = "half") -> Canvas:
    words, several = subject.words, bool(subject.evaluation.setup.classes)
    x = "other classes taken for it" if several else f"{words['negatives']} wrongly {words['acted']}"
    y = "each class found" if several else f"{words['positives']} {words['caught']}"
    x, y = f"{x} (false-positive rate)", f"{y} (recall)"
    if not subject.evaluation.setup.has_cutoff:
        x, y = f"share of {words['negatives']} reached", f"share of {words['positives']} reached"
    canvas = Canvas(subject.shares(x), subject.shares(y), SIZES[size])
    canvas.line([0, 1], [0, 1], BASELINE, "Guessing", near=0.75)
    return canvas


def roc(subject: Subject, size: str = "half") -> Drawing:
    canvas = _roc_canvas(subject, size)
    canvas.line([0, 0, 1], [0, 1, 1], PERFECT, "Perfect", near=0.48)
    _lines(subject, canvas, _curves(subject, "false_positive_rate", "recall"), 0.55, "bottom")
    _mark_cutoffs(subject, canvas, "false_positive_rate", "recall")
    return subject.finish(canvas)


def roc_points(subject: Subject, size: str = "half") -> Drawing:
    """Each model's decisions as one point. Models that share a point share a label."""
    canvas = _roc_canvas(subject, size)
    models_at: dict[tuple[float, float], list[str]] = {}
    for name, result in subject.results.items():
        if point := _point(result, "false_positive_rate", "recall"):
            models_at.setdefault(point, []).append(name)
    for point, names in reversed(models_at.items()):
        canvas.mark(*point, subject.pen(names[0]), " and ".join(names), bold=True)
    return subject.finish(canvas)


def precision_recall(subject: Subject) -> Drawing:
    words, rate = subject.words, _positive_rate(subject)
    steps: list[tuple[ArrayLike, ArrayLike]] = []
    for _, result, _ in subject.ranked:
        assert result.curve
        # Steps, because a straight line between two points would promise precision that no cutoff gives.
        precision = np.array(result.curve.precision[1:], dtype=np.float64)
        steps.append((np.repeat(result.curve.recall, 2)[1:-1], np.repeat(precision, 2)))
    heights = np.concatenate([np.asarray(y) for _, y in steps])
    low, high = float(heights.min()) if rate > 0.5 else 0, min(max(float(heights.max()), rate) * 1.1, 1)
    title = sentence(f"those {words['acted']} that are right (precision)")
    y = Scale.over(title, low, high, lambda tick: subject.formats.typed(tick, "share"))
    if len(steps) > MOST_LABELLED_LINES:
        y = replace(y, high=y.high + (y.high - y.low) * 0.07 * len(steps))  # Room for the key.
    canvas = Canvas(subject.shares(f"{words['positives']} {words['caught']} (recall)"), y)
    canvas.line([0, 1], [rate] * 2, BASELINE, "Guessing", near=0.15)
    _lines(subject, canvas, steps, 0.75, "top")
    _mark_cutoffs(subject, canvas, "recall", "precision")
    return subject.finish(canvas)


def _depth_scale(subject: Subject) -> Scale:
    words, info = subject.words, subject.evaluation.models.get(subject.ranked[0][0])
    if subject.evaluation.setup.classes:
        return subject.shares(f"share of {words['cases']}, most probable first")
    end = "lowest" if info and info.positive_when == "low" else "highest"
    cases = f"{words['cases']} {words['acted']}" if subject.evaluation.setup.has_cutoff else words["cases"]
    return subject.shares(f"share of {cases}, {end} score first")


def gain(subject: Subject, size: str = "half") -> Drawing:
    several = bool(subject.evaluation.setup.classes)
    y = "share of each class reached" if several else f"share of {subject.words['positives']} reached"
    canvas = Canvas(_depth_scale(subject), subject.shares(y), SIZES[size])
    canvas.line([0, 1], [0, 1], BASELINE, "Random order", near=0.7)
    rate = _positive_rate(subject)
    # Where most cases are positive, a perfect order is so near a random one that the lines could not be told apart.
    if not several and rate < MOSTLY_POSITIVE:
        canvas.line([0, rate, 1], [0, 1, 1], PERFECT, "Perfect", near=0.4)
    _lines(subject, canvas, _curves(subject, "depth", "recall"), 0.65, "bottom")
    label = "" if several else f"first {_spoken(subject, 'flag_rate')} holds {_spoken(subject, 'recall')}"
    _mark_cutoffs(subject, canvas, "flag_rate", "recall", label)
    return subject.finish(canvas)


def lift(subject: Subject) -> Drawing:
    depths, formats = np.linspace(0.02, 1, 99), subject.formats
    lifts = [np.interp(depths, depth, recall) / depths for depth, recall in _curves(subject, "depth", "recall")]  # type: ignore[arg-type]
    _, first, pen = subject.ranked[0]
    point = _point(first, "flag_rate", "recall") if first.cutoff is not None else None
    at_cutoff = point[1] / point[0] if point and point[0] else None
    lowest, highest = min(float(np.min(lifts)), at_cutoff or 1, 1), max(float(np.max(lifts)), at_cutoff or 1, 1)
    bottom = 0 if highest > 1.5 else max(lowest - (highest - lowest) / 5, 0)
    top = highest + (highest - bottom) / 20
    y = Scale.over("Times as many as random order (lift)", bottom, top, lambda tick: f"{formats.typed(tick)}×")
    canvas = Canvas(_depth_scale(subject), y)
    canvas.line([0, 1], [1, 1], BASELINE, "Random order", near=0.1)
    _lines(subject, canvas, [(depths, heights) for heights in lifts], 0.15, "top")
    if point and at_cutoff is not None:
        label = f"Cutoff {formats.typed(first.cutoff)}\nlift {formats.lift(at_cutoff)}×"
        canvas.mark(point[0], at_cutoff, pen, label)
    return subject.finish(canvas)


def distribution(subject: Subject) -> Drawing:
    name, result = next((name, result) for name, result in subject.results.items() if result.histogram)
    assert result.histogram
    edges, words = result.histogram.edges, subject.words
    classes = [
        (words["negatives"], np.array(result.histogram.negatives), Pen(MUTED, (0, (3, 1)), width=1)),
        (words["positives"], np.array(result.histogram.positives), Pen(subject.pen(name).colour, width=1.3)),
    ]
    classes = [(label, counts / counts.sum(), pen) for label, counts, pen in classes if counts.any()]
    y = subject.shares("share of each group", min(max(shares.max() for _, shares, _ in classes) * 1.3, 1))
    title = sentence(name) if "score" in name.lower() else f"Score of {name}"
    x = Scale.over(title, edges[0], edges[-1], subject.formats.typed, ticks=6, snap=False)
    canvas = Canvas(x, y, (WIDE, HEIGHT - 30))
    for label, shares, pen in classes:
        canvas.area(*stairs(edges, shares), pen.colour, 0.16)
        # Each label stands at the peak of its own shape, where it cannot be taken for the other's.
        peak = int(shares.argmax())
        canvas.line(*stairs(edges, shares), pen, key=label)
        canvas.note((edges[peak] + edges[peak + 1]) / 2, shares[peak], sentence(label), pen.colour, first=True)
    if result.cutoff is not None and x.low <= result.cutoff <= x.high:
        canvas.line([result.cutoff] * 2, [0, y.high], GUIDE)
        side = "above" if subject.evaluation.models[name].positive_when == "high" else "below"
        text = f"{sentence(words['acted'])} at {subject.formats.typed(result.cutoff)} or {side}"
        canvas.note(result.cutoff, y.high * 0.95, text, GUIDE.colour)
    return subject.finish(canvas)
