"""The places at which a ranked list or a column may be cut in an output, so that no cut singles out a few cases."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np
from numpy.typing import NDArray

from reportgen.core.cases import Floats
from reportgen.core.tally import Tally, running


class Boundaries:
    """Any two stored cuts can be subtracted, so all curves and histograms of one score share one set of them.

    A boundary is a number of steps down the tally. Between two boundaries lie at least `smallest` cases. The
    exceptions are the `fixed` ones, such as the cutoff in use, whose counts the report gives in any case.
    """

    def __init__(self, tally: Tally, smallest: int, fixed: Iterable[int] = ()) -> None:
        self.tally, self.smallest = tally, smallest
        self._cases_above = cases_above(tally)
        self._admitted = sorted({0, len(tally.scores), *fixed})

    def admit(self, steps: int) -> int:
        """These steps, if they are far enough from every boundary so far, or else the nearest boundary."""
        position = bisect_left(self._admitted, steps)
        neighbours = self._admitted[max(position - 1, 0) : position + 1]
        nearest = min(neighbours, key=lambda neighbour: self._cases_between(neighbour, steps))
        if self._cases_between(nearest, steps) < self.smallest:
            return nearest
        self._admitted.insert(position, steps)
        return steps

    def cutoff(self, steps: int) -> float:
        """A short number that flags this many steps. It is a score itself only if enough cases share that score."""
        scores = self.tally.scores
        last = float(scores[steps - 1])
        if self._cases_between(steps - 1, steps) >= self.smallest:
            return last
        if steps < len(scores):
            return shortest_between(last, float(scores[steps]))
        away = -1 if self.tally.high_is_positive else 1
        limit = 0.0 if self.tally.high_is_positive else 1.0
        if 0 <= last <= 1:
            return limit
        beyond = last + away * abs(last) / 10
        return shortest_between(last, beyond) if math.isfinite(beyond) else last

    def _cases_between(self, first: int, second: int) -> int:
        return round(abs(float(self._cases_above[second] - self._cases_above[first])))


def cases_above(tally: Tally) -> Floats:
    """How many cases are flagged after 0, 1, 2, ... steps, whatever their weights."""
    if tally.cases.weight is None and tally.class_scale is None:
        return tally.flagged
    if tally.cases.weight is None and tally.class_scale:
        return tally.false_positives / tally.class_scale[0] + tally.true_positives / tally.class_scale[1]
    assert tally.ranks is not None
    return running(np.bincount(tally.ranks, tally.cases.count, len(tally.scores)).astype(np.float64))


def discreet_edges(edges: Iterable[float], values: Floats, is_shared: NDArray[np.bool_]) -> list[float]:
    """Edges of bands (a, b] that divide the rising `values` as these do, and give away none that is not shared.

    An edge on such a value, or one float under it, moves into the gap beside it. Past either end of the values, that
    gap is as wide as the one next to it.
    """
    moved = []
    for edge in edges:
        above = int(np.searchsorted(values, edge, side="right"))
        if above > 0 and values[above - 1] == edge and not is_shared[above - 1]:
            edge = shortest_between(edge, _neighbour(values, above - 1, 1))
        elif above < len(values) and values[above] == math.nextafter(edge, math.inf) and not is_shared[above]:
            between = shortest_between(float(values[above]), _neighbour(values, above, -1))
            edge = min(between, edge)
        moved.append(edge)
    return sorted(moved)


def _neighbour(values: Floats, position: int, step: int) -> float:
    value = float(values[position])
    if 0 <= position + step < len(values):
        return float(values[position + step])
    gap = abs(value - float(values[position - step])) if len(values) > 1 else max(abs(value), 1)
    return value + step * gap


def shortest_between(flagged: float, unflagged: float) -> float:
    """The number with the fewest digits strictly between two scores. Two adjacent floats have none."""
    middle = Decimal(flagged / 2 + unflagged / 2)
    low, high = sorted((flagged, unflagged))
    candidates = (float(Context(prec=digits, rounding=ROUND_HALF_UP).plus(middle)) for digits in range(1, 18))
    return next((number for number in candidates if low < number < high), flagged)
