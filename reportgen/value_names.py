"""Names for some values of an input, which tables, sentences and charts share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reportgen.analysis.levels import POOLED
from reportgen.core.cases import BLANK_LEVEL
from reportgen.formats import Formats
from reportgen.results.setup import Setup

_SPECIAL_NAMES = {POOLED: "other values", BLANK_LEVEL: "blank"}
_FIGURES_KEPT = 5
_PERCENT = " (%)"
_YEARS = range(1900, 2101)


@dataclass(frozen=True)
class ValueNames:
    """Each method takes a stored Condition as plain data."""

    formats: Formats
    setup: Setup

    def labelled(self, condition: Mapping[str, Any]) -> str:
        """Such as "age over 60"."""
        return " ".join(self.in_sentence(condition)).strip()

    def in_sentence(self, condition: Mapping[str, Any]) -> tuple[str, str]:
        """The input's name and its values. "(%)" moves from the name to the numbers, and a name is not said twice."""
        label = self.setup.column_label(condition["column"])
        if condition["is_range"] and label.endswith(_PERCENT):
            return label.removesuffix(_PERCENT), self.values(condition, unit="%")
        values = self.values(condition)
        return "" if f" {label} " in f" {values} " else label, values

    def values(self, condition: Mapping[str, Any], unit: str = "") -> str:
        """Such as "over 60", "over 20, up to 30" or "mobile"."""
        if not condition["is_range"]:
            column = condition["column"]
            return ", ".join(self._level(column, value) for value in condition["values"])
        low, high = condition["low"], condition["high"]
        if low is None and high is None:
            return "any number"
        start, end = (text + unit for text in self._ends(low, high))
        if low == high:
            return self._level(condition["column"], start)
        if high is None:
            return f"{start} or more" if condition["low_included"] else f"over {start}"
        if low is None:
            return f"up to {end}" if condition["high_included"] else f"under {end}"
        if not condition["high_included"]:
            return f"{start} to under {end}" if condition["low_included"] else f"over {start} and under {end}"
        return f"{start} to {end}" if condition["low_included"] else f"over {start} up to {end}"

    def _level(self, column: str, level: str) -> str:
        label = self.setup.level_label(column, level)
        return _SPECIAL_NAMES.get(label, label)

    def _ends(self, *edges: float | None) -> list[str]:
        """Short edges are written in full, and longer ones with three figures, or more if they would read the same."""
        if all(edge is None or edge in _YEARS for edge in edges):
            # A year has no thousands separator, and any other such number reads as well without one.
            return ["" if edge is None else f"{edge:.0f}" for edge in edges]
        if len(set(edges)) == 1:
            return [self.formats.typed(edge) for edge in edges]
        for figures in range(3, 18):
            texts = ["" if edge is None else self._edge(edge, figures) for edge in edges]
            if len(set(texts)) == len(texts):
                break
        return texts

    def _edge(self, edge: float, figures: int) -> str:
        if float(f"{edge:.{_FIGURES_KEPT}g}") == edge or edge % 0.5 == 0:
            return self.formats.typed(edge)
        return self.formats.significant(edge, max(figures, len(f"{abs(edge):.0f}")))
