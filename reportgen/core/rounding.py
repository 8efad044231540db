"""Rounding counts and money to what their intervals support, so that the rounded figures still add up."""

import math
from collections.abc import Iterable, Mapping
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

WIDE = Context(prec=400)

Ranged = Mapping[str, Any]
"""An estimate as plain data: value, low and high."""


def rounded(value: float, digits: int) -> Decimal:
    """Halves round away from zero, as people expect. Negative digits round to tens, hundreds and so on."""
    return WIDE.plus(Decimal(f"{value:.15g}").quantize(Decimal(1).scaleb(-digits), ROUND_HALF_UP, WIDE))


def margin_of(estimate: Ranged) -> float | None:
    return None if estimate["low"] is None else (estimate["high"] - estimate["low"]) / 2


def coarse_digits(margin: float | None) -> int:
    """Digits for a count or a sum of money: the unit is at most a third of the margin of error."""
    return -int(math.log10(margin / 3)) if margin and margin > 3 else 0


def two_figures(value: float) -> int:
    """The digits that keep two significant figures of a whole number."""
    return min(1 - int(math.log10(abs(value))), 0) if abs(value) >= 1 else 0


def rough_count(count: float) -> int:
    """A count to two significant figures."""
    return int(rounded(count, two_figures(count)))


def digits_apart(digits: int, values: list[float], marks: Iterable[float], most: int) -> int:
    """Enough digits that no value is rounded onto or across a mark."""
    pairs = [(value, mark) for value in values for mark in marks if abs(value - mark) > 1e-12]
    while digits < most and any((float(rounded(v, digits)) - mark) * (v - mark) <= 0 for v, mark in pairs):
        digits += 1
    return digits


def whole_money(value: float, digits: int) -> float:
    """A sum in the report's unit. One that is small beside that unit keeps two figures, or its cents."""
    return float(rounded(value, 2 if abs(value) < 10 else max(digits, two_figures(value))))


def count_digits(projection: Mapping[str, Any]) -> int:
    """The coarsest unit that a projection's ranges call for, as far as its counts keep two figures and their shares."""
    counts = [projection[key] for key in ("tp", "fp", "fn")]
    by_margin = [coarse_digits(margin_of(count)) for count in counts]
    smallest = min((count["value"] for count in counts if count["value"]), default=0)
    digits = min(max(by_margin), max(min(by_margin), two_figures(smallest)))
    tp, fp, fn = (count["value"] for count in counts)
    while digits < 0 and any(_share_is_lost(tp, whole, digits) for whole in (tp + fp, tp + fn)):
        digits += 1
    return digits


def _share_is_lost(part: float, whole: float, digits: int) -> bool:
    """Whether a reader who divides the rounded counts would miss the stated share by a percentage point or more."""
    shown_whole = rounded(whole, digits)
    return bool(shown_whole) and abs(float(rounded(part, digits) / shown_whole) - part / whole) >= 0.01


def whole_counts(projection: Mapping[str, Any], digits: int | None = None, money_digits: int = 0) -> dict[str, Any]:
    """A projection's counts, rounded to one unit so that they add up and stay on their side of the capacity."""
    exact = {key: projection[key]["value"] for key in ("flagged", "tp", "fp", "fn")}
    capacity = projection["capacity"]
    if digits is None:
        digits = count_digits(projection)
    if capacity and round(exact["flagged"]) != capacity:
        digits = digits_apart(digits, [exact["flagged"]], [capacity], 0)
    elif capacity:
        trailing_zeros = len(str(capacity)) - len(str(capacity).rstrip("0"))
        digits = max(digits, -trailing_zeros)
    # A count that is not zero never rounds to it while a finer unit would show it.
    digits = digits_apart(digits, list(exact.values()), [0], 0)
    flagged = min(int(rounded(exact["flagged"], digits)), projection["cases"])
    tp = min(int(rounded(exact["tp"], digits)), flagged)
    positives = int(rounded(exact["tp"] + exact["fn"], digits))
    counts = {"flagged": flagged, "tp": tp, "fp": flagged - tp, "fn": positives - tp, "positives": positives}
    counts["tn"] = max(projection["cases"] - flagged - counts["fn"], 0)
    value = projection.get("value")
    money = {"value": whole_money(value["value"], money_digits)} if value and value["value"] is not None else {}
    return {**counts, **money, "digits": digits}
