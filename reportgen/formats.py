"""Numbers, money and dates as text in one locale, rounded to what their intervals support."""

import copy
import datetime
import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import Any

from babel import Locale
from babel.numbers import get_group_symbol

from reportgen.core.rounding import WIDE, Ranged, coarse_digits, digits_apart, margin_of, rounded, two_figures
from reportgen.metrics.registry import METRICS, OTHER_FIGURES

NOTHING = "–"
P_VALUES = ("jeffreys_p", "binomial_p")
COUNTS = ("flagged", "positives", "rows")
PERCENTS = {key for key, metric in (METRICS | OTHER_FIGURES).items() if metric.percent} | {"share", "missing"}


def _share_digits(share: float) -> int:
    """The decimals of a percentage that give two significant figures, less any that would be a trailing zero."""
    if not 0 < abs(share) < 0.0995:
        return 0
    two_figures = Decimal(f"{abs(share) * 100:.2g}").normalize()
    return min(max(-int(two_figures.as_tuple().exponent), 0), 6)


def _digits_within(margin: float | None, size: float) -> int:
    """The decimals that a margin of error supports: at least two, and at most three or, for a small figure, four."""
    if not margin:
        return 2
    return min(max(math.ceil(-math.log10(margin)), 2), 4 if size < 0.1 else 3)


class Formats:
    def __init__(self, locale: str, currency: str | None = None, auc_bands: Iterable[float] = ()) -> None:
        """An AUC is never rounded across the start of one of the `auc_bands`, which would belie its word."""
        self._auc_bands = list(auc_bands)
        self.locale, self.currency = Locale.parse(locale), currency
        self._written = lru_cache(maxsize=None)(self._write)

    def _write(self, value: Decimal, digits: int, kind: str) -> str:
        patterns: dict[str, Any] = {
            "number": self.locale.decimal_formats[None],
            "percent": self.locale.percent_formats[None],
            "money": self.locale.currency_formats["standard"],
        }
        pattern = copy.copy(patterns[kind])
        pattern.frac_prec = (max(digits, 0),) * 2
        currency = self.currency if kind == "money" else None
        if abs(value) >= 1e21:
            return f"{value:.3e}"
        # Babel drops apostrophes in pairs, as quote marks, even where they part the thousands, as in de_CH.
        by_apostrophe = get_group_symbol(self.locale) == "'"
        text: str = pattern.apply(
            value, self.locale, currency=currency, currency_digits=False, group_separator=not by_apostrophe
        )
        if by_apostrophe:
            text = re.sub(r"\d+", lambda whole: f"{int(whole[0]):,}".replace(",", "’"), text, count=1)
        # A line may break between a minus and a currency sign, and then a loss reads as a gain.
        return re.sub("−(?=[^0-9])", "−\u2060", text.replace("-", "−"))

    def number(self, value: float | None, digits: int = 0) -> str:
        return NOTHING if value is None else self._written(rounded(value, digits), digits, "number")

    def percent(self, value: float | None, digits: int = 0) -> str:
        """What is not exactly 0% or 100% never reads so."""
        if value is None:
            return NOTHING
        digits = digits_apart(digits + 2, [value], [0, 1], 6) - 2
        return self._written(rounded(value, digits + 2), digits, "percent")

    def share(self, value: float | None) -> str:
        """A share with no interval to go by: whole percents, and two significant figures for a small one."""
        return self.percent(value, _share_digits(value or 0))

    def points(self, gap: float) -> str:
        """A gap between two shares, in percentage points."""
        return self.number(gap * 100, _share_digits(gap))

    def shares(self, values: list[Any]) -> list[str]:
        """Shares that are to be compared, with a decimal if they would otherwise read the same."""
        if all(value and value > 0.9 for value in values):
            # Near 100% it is the remainder that differs.
            digits = max(_share_digits(1 - value) for value in values)
            if digits:
                return [self.percent(value, digits) for value in values]
        plain = [self.share(value) for value in values]
        digits = max(1, *(_share_digits(value or 0) for value in values))
        finer = [self.percent(value, digits) for value in values]
        nearly_all = any(value and 0.995 <= value < 1 for value in values)
        return finer if len(set(plain)) < len(set(finer)) or nearly_all else plain

    def column_of_shares(self, values: list[float]) -> list[str]:
        """With one precision, which gives the largest three significant figures."""
        digits = 1 + max(-math.floor(math.log10(max(values) * 10)), 0) if max(values) > 0 else 0
        return [self.percent(round(value, 12), min(digits, 4)) for value in values]

    def column_of_counts(self, values: list[float]) -> list[str]:
        """With a decimal if they are small and some are not whole."""
        has_fractions = max(values) < 100 and any(round(value, 6) % 1 for value in values)
        return [self.number(value, 1 if has_fractions else 0) for value in values]

    def column_digits(self, estimates: list[Ranged], key: str) -> int | None:
        """One precision for a column of estimates: what its typical range supports, and finer for small shares."""
        known = [estimate for estimate in estimates if estimate["value"] is not None]
        if not known or key in COUNTS or key == "money":
            return None
        margins = sorted(margin_of(estimate) or 0 for estimate in known)
        largest = max(abs(estimate["value"]) for estimate in known)
        digits = _digits_within(margins[len(margins) // 2], largest)
        return max(digits, _share_digits(largest) + 2) if key in PERCENTS and largest < 0.01 else digits

    def typed(self, value: float | None, key: str = "") -> str:
        """A number that someone typed, or a cutoff, with all of its digits."""
        if value is None:
            return NOTHING
        digits = max(-int(Decimal(repr(float(value))).normalize(WIDE).as_tuple().exponent), 0)
        if key in PERCENTS:
            return self.percent(value, max(digits - 2, 0))
        if digits > 15:
            return repr(value)
        return self.number(value, max(digits, 2) if key and key not in COUNTS else digits)

    def significant(self, value: float, figures: int = 3) -> str:
        return self.typed(float(f"{value:.{figures}g}"))

    def money(self, value: float | None, digits: int | None = None, figures: int = 3) -> str:
        """By default to three figures, which is as much as an estimate of money can bear."""
        if value is None:
            return NOTHING
        if digits is None:
            digits = min(figures - 1 - int(math.log10(abs(value))), 0) if abs(value) >= 10 else 2 if value % 1 else 0
        return self._written(rounded(value, digits), digits, "money" if self.currency else "number")

    def lift(self, value: float) -> str:
        """With a second decimal where the first would hide most of the gain."""
        return self.number(value, 2 if 0.85 < value < 1.15 else 1)

    def price(self, value: float) -> str:
        """A sum that someone typed."""
        return self.money(value, 0 if value == int(value) else max(2, -int(Decimal(repr(value)).as_tuple().exponent)))

    def p_value(self, p: float | None, limits: Iterable[float] = (0.05,)) -> str:
        if p is None:
            return NOTHING
        if p < 0.001:
            return f"<\u00a0{self.number(0.001, 3)}"
        return self.number(p, digits_apart(3 if p < 0.1 else 2, [p], limits, 6))

    def estimate(
        self, estimate: Ranged, key: str = "", limits: Iterable[float | None] = (), digits: int | None = None
    ) -> dict[str, str]:
        """The value and its range as text. A figure that differs from one of the `limits` never reads as it."""
        ends = [estimate["value"], estimate["low"], estimate["high"]]
        if ends[0] is None:
            return {"value": NOTHING, "range": "", "low": "", "high": ""}
        margin, known = margin_of(estimate), [end for end in ends if end is not None]
        marks = [limit for limit in limits if limit is not None]
        if key in P_VALUES:
            return {"value": self.p_value(ends[0], marks), "range": "", "low": "", "high": ""}
        if key in COUNTS or key == "money":
            # However wide the range, the value itself keeps two figures.
            digits = digits_apart(max(coarse_digits(margin), two_figures(ends[0])), known, marks, 1)
            if key == "money" and max(map(abs, known)) < 10:
                digits = 2
            texts = [self.money(end, digits) if key == "money" else self.number(end, digits) for end in ends]
        else:
            # In a column of PSIs or IVs, next to nothing may read as nothing.
            bounds = [] if digits is not None and key in ("psi", "iv") else [0, 1]
            if digits is None:
                digits = _digits_within(margin, max(map(abs, known)))
                if key in PERCENTS and 0 < abs(ends[0]) < 0.01:
                    digits = max(digits, _share_digits(ends[0]) + 2)
            word_edges = self._auc_bands if key == "auc" else []
            digits = digits_apart(digits_apart(digits, known, marks, 8), known[:1], [*bounds, *word_edges], 5)
            texts = [self.percent(end, digits - 2) if key in PERCENTS else self.number(end, digits) for end in ends]
        spread = f"{texts[1]} to {texts[2]}" if margin else ""
        return {"value": texts[0], "range": spread, "low": texts[1], "high": texts[2]}

    def spoken(self, estimate: Ranged) -> str:
        """A share for a sentence: as plain as `share`, and no finer than its range supports."""
        return min(self.share(estimate["value"]), self.estimate(estimate, "share")["value"], key=len)

    def estimates(self, estimates: list[Ranged], key: str, first: int = 0) -> list[str]:
        """Values that are to be compared, all rounded as the least certain of them is, from the `first` on."""
        margin = max(margin_of(estimate) or 0 for estimate in estimates[first:])
        return [self.estimate({**ranged, "low": 0, "high": 2 * margin}, key)["value"] for ranged in estimates]

    def set_against(self, shares: list[Ranged]) -> list[str]:
        """Shares as each is spoken elsewhere, unless that would make them read the same."""
        spoken = [self.spoken(share) for share in shares]
        return spoken if len(set(spoken)) == len(spoken) else self.compared(shares, "share")

    def compared(self, estimates: list[Ranged], key: str) -> list[str]:
        """Values for a sentence that sets one against another."""
        if key in PERCENTS:
            return self.shares([estimate["value"] for estimate in estimates])
        return self.estimates(estimates, key)

    def figure(self, value: float | None, key: str, digits: int = 3) -> str:
        """A metric with no interval to go by."""
        if key in PERCENTS:
            return self.share(value)
        return self.number(value, 0 if key in COUNTS else 2 if key == "psi" else digits)

    def bands(self, spread: Mapping[str, Any]) -> list[str]:
        """Names for a spread's bands. A band of numbers includes its upper edge."""
        edges: list[float] | None = spread["edges"]
        if edges is None:
            return list(spread["bands"])
        # An edge one float under a value parts that value from those below it.
        above = [math.nextafter(edge, math.inf) for edge in edges]
        is_under = [
            len(repr(value)) < len(repr(edge)) - 8 or value == 0 for edge, value in zip(edges, above, strict=True)
        ]
        is_under = [under or value in edges for under, value in zip(is_under, above, strict=True)]
        values = [value if under else edge for edge, value, under in zip(edges, above, is_under, strict=True)]
        # Edges get only as many digits as tell them apart.
        for figures in range(2, 18):
            texts = [self.significant(value + 0.0, max(figures, len(f"{abs(value):.0f}"))) for value in values]
            if len(set(texts)) == len(set(values)):
                break
        ends = list(zip(texts, is_under, strict=True))
        inner = [
            low if low == high else f"{low} to under {high}" if under else f"{low} to {high}"
            for (low, _), (high, under) in pairwise(ends)
        ]
        named = ["any number"]
        if ends:
            first = f"under {texts[0]}" if is_under[0] else f"up to {texts[0]}"
            named = [first, *inner, f"{texts[-1]} or more" if is_under[-1] else f"over {texts[-1]}"]
        return [*named, *spread["bands"][len(named) :]]

    def date(self, day: str) -> str:
        from babel.dates import format_date

        return format_date(datetime.date.fromisoformat(day), "long", locale=self.locale)

    def period(self, name: str, short: bool = False) -> str:
        """October 2025 for 2025-10. Weeks and quarters keep their numbers."""
        if name.isdigit():
            return name
        if name.count("-") == 2:
            return f"{int(name[8:])}\u00a0{self.period(name[:7], short=True)}" if short else self.date(name)
        year, part = name.split("-")
        if not part.isdigit():
            return part if short else f"{'week ' + part[1:].lstrip('0') if part[0] == 'W' else part} of {year}"
        month = self.locale.months["stand-alone"]["abbreviated" if short else "wide"][int(part)]
        return str(month) if short else f"{month} {year}"


def sentence(text: str) -> str:
    """With a capital first letter, unless the first word has its own capitals, as eBook does."""
    return text[:1].upper() + text[1:] if text.split(" ")[0].islower() else text
