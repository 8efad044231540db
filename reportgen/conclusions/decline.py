"""Whether the model under review gets worse over the dates of the judged dataset. If it does not, nothing is said."""

import math
from collections.abc import Iterator
from datetime import date

from reportgen.analysis.evidence import critical_z
from reportgen.conclusions.kinds import Catalogue, Kind
from reportgen.conclusions.segments import NEAR_CHANCE, guessing_level
from reportgen.conclusions.stability import (
    MATERIAL_FACTOR,
    MATERIAL_FALL,
    MATERIAL_RECALL,
    Change,
    changes_between,
    has_collapsed,
    largest_change,
)
from reportgen.core.estimate import Z
from reportgen.results.conclusions import Conclusion
from reportgen.results.datasets import Span
from reportgen.results.evaluation import Evaluation
from reportgen.results.result import Result

CATALOGUE = Catalogue("decline", topic="stability", section="datasets")
GROSS_FALL = CATALOGUE.threshold(
    "gross_fall",
    0.1,
    "Between a dataset's months, a significant fall in AUC of this size counts however much they vary.",
)
GROSS_FACTOR = CATALOGUE.threshold("gross_factor", 2, "The same for a factor in a rate.")
VANISHING_FACTOR = CATALOGUE.threshold(
    "vanishing_factor", 3, "Within one dataset, a fall in the positive rate by this factor suggests missing outcomes."
)
MONTHLY_FROM = CATALOGUE.threshold("monthly_from", 28, "Dates stand for months if they are this many days apart.")

STOPPED_WORKING = CATALOGUE.kind("stopped_working", "serious")
RANKING_DECLINED = CATALOGUE.kind("ranking_declined", "caution")
POSITIVES_DECLINED = CATALOGUE.kind("positives_declined", "caution", topic="data")
RECALL_DECLINED = CATALOGUE.kind("recall_declined", "caution")
WORKLOAD_GREW = CATALOGUE.kind("workload_grew", "caution")
TEST_LATEST = CATALOGUE.kind("advise_testing_latest", "info", answers="action", section="decisions")


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    if spans := evaluation.judged.spans:
        yield from of_spans(spans, evaluation.result, evaluation.reviewed, len(evaluation.setup.classes))


def of_spans(in_order: list[Span], whole: Result, model: str, classes: int) -> Iterator[Conclusion]:
    """Only the worst change is told, since the others tend to follow from it."""
    spans = {f"{span.first_date}/{span.last_date}": span for span in in_order}
    results = {name: span.result for name, span in spans.items()}
    first, last_third, *_ = spans
    pairs = [(first, name) for name in list(spans)[1:]]
    metrics = [whole.headline] if classes else [whole.headline, "positive_rate", "recall", "flag_rate"]
    is_monthly = _days_apart(in_order, whole) >= MONTHLY_FROM

    def is_beyond_chance(change: Change) -> bool:
        # One storm can fill much of a short span, so that needs more evidence.
        needed = Z if change.later == last_third else critical_z(len(metrics))
        stands_out = _z_among_all_dates(change, results, whole) > needed
        return change.is_clear and (stands_out or (is_monthly and _is_gross(change, whole.headline)))

    def conclusion(kind: Kind, change: Change) -> Conclusion:
        earlier, later = ([spans[name].first_date, spans[name].last_date] for name in (change.earlier, change.later))
        return kind(model, **{**change.figures, "earlier": earlier, "later": later})

    changes = list(filter(is_beyond_chance, changes_between(results, pairs, metrics)))
    falls = [change for change in changes if change.metric == whole.headline and change.fall >= MATERIAL_FALL]
    if falls:
        change = max(falls, key=lambda change: change.fall)
        is_near_chance = change.after.below(guessing_level(change.metric, classes) + NEAR_CHANCE)
        has_stopped = has_collapsed(results[change.later]) and is_near_chance
        yield conclusion(STOPPED_WORKING if has_stopped else RANKING_DECLINED, change)
    elif fewer_positives := largest_change(changes, "positive_rate", False, 1 / VANISHING_FACTOR):
        yield conclusion(POSITIVES_DECLINED, fewer_positives)
    elif fewer_caught := largest_change(changes, "recall", False, 1 - MATERIAL_RECALL):
        yield conclusion(RECALL_DECLINED, fewer_caught)
    elif more_flags := largest_change(changes, "flag_rate", True, MATERIAL_FACTOR):
        yield conclusion(WORKLOAD_GREW, more_flags)


def _z_among_all_dates(change: Change, results: dict[str, Result], whole: Result) -> float:
    """The change in standard errors, if its spans vary as all the dates do. A span's own dates can be calm by luck."""
    pooled = whole.at_stated_rate(change.metric)
    if not (whole.dates and whole.dates.allowed_for) or pooled.low is None or pooled.high is None:
        return 0.0
    shrinkage = sum(whole.rows / results[name].rows for name in (change.earlier, change.later))
    error = (pooled.high - pooled.low) / (2 * Z) * math.sqrt(shrinkage)
    return abs(change.fall) / error if error else 0.0


def _is_gross(change: Change, headline: str) -> bool:
    if change.metric == headline:
        return change.fall >= GROSS_FALL
    return not 1 / GROSS_FACTOR < change.factor < GROSS_FACTOR


def _days_apart(spans: list[Span], whole: Result) -> float:
    """The mean gap between one date and the next."""
    assert whole.dates
    return (date.fromisoformat(spans[-1].last_date) - date.fromisoformat(spans[0].first_date)).days / (
        whole.dates.count - 1
    )
