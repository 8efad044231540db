"""One look for every chart: fixed margins, thin rules and labels placed directly on what they name."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reportgen.charts.drawing import Drawing, Mark
from reportgen.charts.placing import Room, shortened, width_of
from reportgen.core.cases import Floats

INK, MUTED, RULE, FAINT = "#1c232b", "#59636e", "#9aa3ad", "#e4e8ec"
ALERT, WATCH = "#b3261e", "#8f5b00"
SIZE = 7.5
HALF, WIDE, HEIGHT = 244, 330, 160
SIZES = {"half": (HALF, HEIGHT), "tall": (HALF, HALF), "wide": (WIDE, HEIGHT + 40)}

# Okabe and Ito's colours, darkened to be read as text. Dashes and shapes repeat the difference for greyscale.
_COLOURS = ["#c25400", "#007a5a", "#a8508c", "#8a6d00", "#2f86b8", "#444444"]
_DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)), (0, (2.5, 2.5)), (0, (8, 2))]
_MARKERS = "osD^vph"


@dataclass(frozen=True)
class Pen:
    colour: str
    dashes: Any = "-"
    marker: str = "o"
    width: float = 1.5


BASELINE = Pen(RULE, (0, (3, 2)), width=0.8)
GUIDE = Pen(INK, width=0.8)


def pen_for(position: int, accent: str) -> Pen:
    colour = accent if position == 0 else _COLOURS[(position - 1) % len(_COLOURS)]
    return Pen(colour, _DASHES[position % len(_DASHES)], _MARKERS[position % len(_MARKERS)])


@dataclass(frozen=True)
class Scale:
    """An axis: its title, its ends, and its ticks with their labels."""

    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @classmethod
    def over(
        cls, title: str, low: float, high: float, write: Callable[[float], str], ticks: int = 5, snap: bool = True
    ) -> "Scale":
        """Round ticks over a range. `snap` widens the range to the outer ticks."""
        if high - low <= abs(high) * 1e-12:
            low, high = low - (abs(low) / 10 or 0.5), high + (abs(high) / 10 or 0.5)
        values = _round_ticks(low, high, ticks)
        if snap:
            low, high = values[0], values[-1]
        slack = (high - low) * 1e-9
        values = [0.0 if abs(tick) < slack else tick for tick in values if low - slack <= tick <= high + slack]
        return cls(title, low, high, [(tick, write(tick)) for tick in values])


def _round_ticks(low: float, high: float, steps: int) -> list[float]:
    """Multiples of the smallest round step that is at least an even share of the range, far enough to cover it."""
    least = (high - low) / steps * (1 - 1e-9)
    magnitude = 10 ** math.floor(math.log10(least))
    step = next(size * magnitude for size in (1, 2, 2.5, 5, 10) if size * magnitude >= least)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [float(f"{position * step:.15g}") for position in range(first, last + 1)]


class Canvas:
    """Lays out a drawing with one set of axes."""

    def __init__(
        self, x: Scale, y: Scale, size: tuple[float, float] = (HALF, HEIGHT), grid: str = "y", right: float = 14
    ) -> None:
        self.x, self.y = x, y
        left = max((width_of(label, SIZE) for _, label in y.ticks), default=4) + 7
        bottom = 6 + 9 * max((label.count("\n") + 1 for _, label in x.ticks), default=0) + (13 if x.title else 0)
        self.room = Room(size[0] - left - right, size[1] - bottom - (19 if y.title else 6))
        width, height = self.room.size
        self._size, self._frame = size, (left / size[0], bottom / size[1], width / size[0], height / size[1])
        self._marks: list[Mark] = []
        self._labels: list[tuple[str, Floats, str, bool]] = []

        across = [[(x.low, at), (x.high, at)] for at, _ in y.ticks if grid == "y"]
        upright = [[(at, y.low), (at, y.high)] for at, _ in x.ticks if grid == "x"]
        self.segments(across + upright, Pen(FAINT, width=0.6), layer=0)
        marks = [[(at, y.low), tuple(self.to_data(self.to_points(at, y.low) - (0, 2.5)))] for at, _ in x.ticks]
        self.segments([[(x.low, y.low), (x.high, y.low)], *marks], Pen(RULE, width=0.6), layer=1)
        for at, label in x.ticks:
            self.text(label, (self.to_points(at, 0)[0], -5), "center", "top")
        for at, label in y.ticks:
            self.text(label, (-4, self.to_points(0, at)[1]), "right", "center_baseline")
        self.text(
            shortened(x.title, size[0] - 20, SIZE),
            (min(width / 2, size[0] / 2 - left + 8), 3 - bottom),
            "center",
            "baseline",
            INK,
        )
        self.text(
            shortened(y.title, size[0] - 4, SIZE, bold=True),
            (1 - left, height + 10),
            "left",
            "baseline",
            INK,
            bold=True,
        )

    def to_points(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """From data to points, measured from the lower left of the axes."""
        data = np.stack(np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float)), axis=-1)
        spans = (self.x.high - self.x.low, self.y.high - self.y.low)
        points: Floats = (data - (self.x.low, self.y.low)) / spans * self.room.size
        return points

    def to_data(self, points: ArrayLike) -> Floats:
        spans = np.array([self.x.high - self.x.low, self.y.high - self.y.low])
        data: Floats = np.asarray(points) / self.room.size * spans + (self.x.low, self.y.low)
        return data

    def text(
        self, text: str, points: ArrayLike, align: str, valign: str, colour: str = MUTED, bold: bool = False
    ) -> None:
        if text:
            x, y = self.to_data(points)
            style = {"color": colour, "weight": 600 if bold else 400, "size": SIZE, "ha": align, "va": valign}
            self._marks.append(Mark("text", x, y, {"text": text.replace("\u2060", ""), "zorder": 6, **style}))

    def _draw(self, x: ArrayLike, y: ArrayLike, pen: Pen, layer: float, **more: Any) -> None:
        style = {"color": pen.colour, "linestyle": pen.dashes, "linewidth": pen.width, "clip_on": False} | more
        self._marks.append(Mark("line", x, y, {"zorder": layer, **style}))

    def segments(self, pieces: Sequence[Sequence[Any]], pen: Pen, layer: float = 3, block: bool = False) -> None:
        """Many straight pieces as one artist. `block` keeps labels off them."""
        if pieces:
            x, y = np.array([point for piece in pieces for point in (*piece, (np.nan, np.nan))]).T
            self._draw(x, y, pen, layer)
        for piece in pieces if block else ():
            self.room.add_line(self.to_points(*np.array(piece).T))

    def line(self, x: ArrayLike, y: ArrayLike, pen: Pen, label: str = "", near: float = 0.5, key: str = "") -> None:
        """A line, labelled as close as there is room to the share `near` of the way along it."""
        faint = pen.width < 1
        self._draw(x, y, pen, 2 if faint else 3, clip_on=bool(np.nanmin(y) < self.y.low), label=key or label)
        points = self.to_points(x, y)
        points = points[np.isfinite(points).all(axis=1)]
        even = self.room.add_line(np.clip(points, -5, self.room.size + 5), faint)
        even = even[(even[:, 1] >= 0) & (even[:, 1] <= self.room.size[1] + 0.1)]
        if label and len(even):
            shares = sorted(np.linspace(0.06, 0.94, 12), key=lambda share: abs(share - near))
            anchors = even[(np.array(shares) * (len(even) - 1)).astype(int)]
            self._labels.append((label, anchors, MUTED if pen.colour == RULE else pen.colour, not faint))

    def points(self, x: ArrayLike, y: ArrayLike, pen: Pen, size: float = 5.5, hollow: bool = False) -> None:
        face, edge = ("white", pen.colour) if hollow else (pen.colour, "white")
        style = {"marker": pen.marker, "markersize": size, "markeredgewidth": 1 if hollow else 0.6}
        self._draw(x, y, pen, 5, linestyle="none", markerfacecolor=face, markeredgecolor=edge, **style)
        for point in self.to_points(x, y):
            self.room.add_box(point - 1.5, point + 1.5)

    def mark(self, x: float, y: float, pen: Pen, label: str = "", bold: bool = False, hollow: bool = False) -> None:
        """One point with its label, which gets the first choice of room."""
        self.points([x], [y], pen, hollow=hollow)
        if label:
            self._labels.insert(0, (label, self.to_points([x], [y]), pen.colour if bold else INK, bold))

    def note(self, x: float, y: float, label: str, colour: str = MUTED, first: bool = False) -> None:
        self._labels.insert(0 if first else len(self._labels), (label, self.to_points([x], [y]), colour, first))

    def area(self, x: ArrayLike, y: ArrayLike, colour: str, alpha: float = 1) -> None:
        self._marks.append(Mark("area", x, y, {"facecolor": colour, "alpha": alpha, "zorder": 1.5}))

    def box(self, x: tuple[float, float], y: tuple[float, float], colour: str, alpha: float = 1) -> None:
        self.area([x[0], x[1], x[1], x[0]], [y[0], y[0], y[1], y[1]], colour, alpha)

    def finish(self, fonts: Sequence[str]) -> Drawing:
        for label, anchors, colour, bold in self._labels:
            lines = [shortened(line, self.room.size[0] * 0.75, SIZE, bold) for line in label.split("\n")]
            size = np.array([width_of("\n".join(lines), SIZE, bold), len(lines) * SIZE * 1.25])
            anchor, corner, gap = self.room.place(anchors, size)
            align, shift = ("right", size[0]) if corner[0] + size[0] <= anchor[0] else ("left", 0)
            for row, line in enumerate(reversed(lines)):
                self.text(line, corner + np.array([shift, (row * 1.25 + 0.28) * SIZE]), align, "baseline", colour, bold)
            if gap > 6:
                ends = self.to_data([anchor, np.clip(anchor, corner - 1, corner + size + 1)])
                self.segments([ends.tolist()], Pen(colour, width=0.4), layer=4, block=True)
        x, y = ((scale.low, scale.high) for scale in (self.x, self.y))
        return Drawing(self._size, self._frame, x, y, self._marks, list(fonts))


def stairs(edges: ArrayLike, heights: ArrayLike) -> tuple[Floats, Floats]:
    """The outline of a histogram, from the ground up and down again."""
    return np.repeat(np.asarray(edges, float), 2), np.r_[0, np.repeat(heights, 2), 0]
