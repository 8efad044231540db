"""The calibration chart and the confusion heat map."""

import numpy as np

from reportgen.charts.canvas import BASELINE, HEIGHT, INK, RULE, SIZE, SIZES, WIDE, Canvas, Pen, Scale, stairs
from reportgen.charts.drawing import Drawing
from reportgen.charts.placing import shortened
from reportgen.charts.subject import Subject
from reportgen.formats import sentence

MOST_CLASSES = 12


def calibration(subject: Subject) -> Drawing:
    name, found = next((name, own.calibration) for name, own in subject.results.items() if own.calibration)
    pen, bands = subject.pen(name), found.bands
    top = min(max(max(band.expected, band.observed.high or band.observed.value or 0) for band in bands) * 1.05, 1)
    x = subject.shares(f"probability given by {name}", max(top, 10 * found.histogram_width))
    y = Scale(f"Share that were {subject.words['positives']}", -0.2 * x.high, x.high, x.ticks)
    canvas = Canvas(x, y, (WIDE, HEIGHT + 20))
    counts = np.array(found.histogram[: round(x.high / found.histogram_width)])
    across, up = stairs(
        np.linspace(0, len(counts) * found.histogram_width, len(counts) + 1), counts / max(counts.max(), 1e-300)
    )
    canvas.area(across, y.low + up * 0.17 * x.high, RULE, 0.7)
    canvas.line(across, y.low + up * 0.17 * x.high, Pen(RULE, width=0.1))
    canvas.note(x.high * 0.75, y.low * 0.55, sentence(f"{subject.words['cases']} at each probability"))
    canvas.line([0, x.high], [0, x.high], BASELINE, "Exactly right", near=0.95)
    ranges = [
        [(b.expected, b.observed.low), (b.expected, b.observed.high)] for b in bands if b.observed.low is not None
    ]
    canvas.segments(ranges, Pen(pen.colour, width=0.9), block=True)
    expected, observed = [band.expected for band in bands], [band.observed.value or 0 for band in bands]
    canvas.line(expected, observed, Pen(pen.colour, width=1), key=name)
    canvas.points(expected, observed, pen, size=4.5)
    worst, share = bands[found.worst_band], subject.formats.share
    canvas.mark(
        worst.expected,
        worst.observed.value or 0,
        pen,
        f"Said {share(worst.expected)}, was {share(worst.observed.value)}",
    )
    return subject.finish(canvas)


def heat_map(subject: Subject, size: str = "half") -> Drawing:
    """The largest classes. Each row is shaded by the share of its true class."""
    matrix, labels = np.array(subject.reviewed.matrix, dtype=np.float64), subject.evaluation.setup.classes
    shown = np.sort(np.argsort(-matrix.sum(1), kind="stable")[: MOST_CLASSES if size == "wide" else MOST_CLASSES // 2])
    count, (width, height) = len(shown), SIZES[size]
    rows = [(count - 0.5 - i, shortened(labels[own], 60, SIZE)) for i, own in enumerate(shown)]
    columns = [(i + 0.5, shortened(labels[own], (width - 70) / count, SIZE)) for i, own in enumerate(shown)]
    scales = Scale("Predicted class", 0, count, columns), Scale("True class", 0, count, rows)
    canvas = Canvas(*scales, (width, max(height, 50 + 17 * count)), grid="", right=4)
    for i, true in enumerate(shown):
        for j, taken in enumerate(shown):
            share = matrix[true, taken] / (matrix[true].sum() or 1)
            canvas.box(
                (j + 0.02, j + 0.98), (count - i - 0.97, count - i - 0.03), subject.pen().colour, 0.04 + 0.96 * share
            )
            if share >= 0.005 or count <= 6:
                centre, text = canvas.to_points(j + 0.5, count - i - 0.5), subject.formats.percent(share)
                canvas.text(text, centre, "center", "center_baseline", "white" if share > 0.65 else INK, bold=i == j)
    return subject.finish(canvas)
