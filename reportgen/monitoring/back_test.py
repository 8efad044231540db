"""Whether the figures that the probabilities imply have tracked the truth."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.conclusions.monitoring_kinds import FEWEST_BACK_TESTS, TRACKED_SHARE
from reportgen.config.monitor import Material
from reportgen.monitoring.evidence import margin_of
from reportgen.results.history import Record

_MOST_TESTS = 12


@dataclass(frozen=True)
class BackTest:
    periods: int
    tracked: list[str]
    untracked: list[str]
    largest_errors: dict[str, float]
    """Of the figures that have tracked the truth."""


def back_test(judged: Sequence[Record], material: Material) -> BackTest:
    """A figure has tracked the truth if it was right in the latest period and in most of those before."""
    records = [record for record in judged if record.implied and record.result and record.result.positives][
        -_MOST_TESTS:
    ]
    keys, tracked = list(judged[-1].implied if judged else ()), []
    for key in keys if len(records) >= FEWEST_BACK_TESTS else ():
        hits = [_was_right(record, key, material) for record in records]
        if hits[-1] and sum(hits) >= TRACKED_SHARE * len(hits):
            tracked.append(key)
    largest_errors = {key: max(_error(record, key) or 0 for record in records) for key in tracked}
    return BackTest(len(records), tracked, [key for key in keys if key not in tracked], largest_errors)


def _error(record: Record, key: str) -> float | None:
    implied, truth = record.implied.get(key), record.result.metrics.get(key) if record.result else None
    if implied is None or truth is None or truth.value is None:
        return None
    return abs(implied - truth.value)


def _was_right(record: Record, key: str, material: Material) -> bool:
    """To within a material change, or the margin of error of the truth."""
    error = _error(record, key)
    if error is None or record.result is None:
        return False
    truth = record.result.metrics[key]
    if truth.value is None or truth.low is None:
        return False
    allowed = truth.value * material.positive_rate if key == "positive_rate" else getattr(material, key)
    return error <= max(allowed, margin_of(truth))
