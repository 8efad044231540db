"""Patterns in the values which show that a column is not what the config says it is."""

import math
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from reportgen.analysis import scoring
from reportgen.analysis.sample import Sample, flags
from reportgen.config.models import SCALE_TOPS
from reportgen.core.cases import UNKNOWN, Floats
from reportgen.core.tally import Tally
from reportgen.core.thresholds import FEWEST_SCORES
from reportgen.results.mistakes import Pattern, Suspicion
from reportgen.results.result import Result

_FEWEST_OF_A_SIDE = 5
_NARROW_GAP = 0.15
_HIGH_CONFIDENCE = 0.85
_OVERSTATED = 0.1
_SAME_RATE = 0.05
_ROUNDING = 0.0101
_FIRST_ROWS = 2_000
_FEWEST_UNKNOWN = 20
_SELDOM_KNOWN = 0.2
"""As a share of how often outcomes are known on the other side of the cutoff."""


def suspicions(sample: Sample, results: dict[str, Result]) -> list[Suspicion]:
    config = sample.config
    if config.classes or config.outcome is None:
        return []
    scored = [name for name in config.models if config.kind(name) == "score"]
    of_one = (suspicion for name in scored for suspicion in _of_model(sample, name, results[name]))
    return [*of_one, *_between_models(sample, scored), *_one_sided_outcomes(sample, results)]


def _of_model(sample: Sample, name: str, result: Result) -> Iterator[Suspicion]:
    tally, model = sample.tally(name), sample.config.models[name]
    if len(tally.scores) < FEWEST_SCORES or min(tally.sizes) < _FEWEST_OF_A_SIDE:
        return
    auc = result.metrics["auc"]
    if auc.value is not None and min(auc.value, 1 - auc.value) < 1e-12 and _runs_through_the_divide(tally):
        yield Suspicion("outcome_is_threshold", name)
        return
    if not model.is_probability or model.confidence:
        return
    is_backwards = auc.below(0.5)
    ends = tally.scores[[0, -1]] / SCALE_TOPS[model.scale]
    may_be_confidence = ends.min() >= 0.5 and ends.max() >= _HIGH_CONFIDENCE and model.positive_when == "high"
    if not (is_backwards or may_be_confidence):
        return
    chances = scoring.probabilities(sample.config, name, tally).scores
    cases = tally.pos + tally.neg
    mean, rate = float(np.average(chances, weights=cases)), tally.positives / tally.total
    error = math.sqrt(np.average(chances * (1 - chances), weights=cases) / sum(tally.sizes))
    # The other class's column can also stay above a half, when positives are rare. It then ranks clearly backwards.
    if is_backwards and abs(1 - mean - rate) <= _SAME_RATE + 2 * error and ends.min() < 0.5:
        yield Suspicion("other_class", name, mean_score=mean)
    elif may_be_confidence and mean - rate > max(_OVERSTATED, 3 * error) and _surest_are_often_negative(chances, tally):
        yield Suspicion("confidence", name, mean_score=mean)


def _runs_through_the_divide(tally: Tally) -> bool:
    """A model that is truly perfect keeps the outcomes apart. A threshold falls between two neighbouring scores."""
    divide = int(np.argmax((tally.pos > 0) != (tally.pos[0] > 0)))
    gap, spread = abs(tally.scores[divide] - tally.scores[divide - 1]), abs(tally.scores[0] - tally.scores[-1])
    return bool(gap <= _NARROW_GAP * spread)


def _surest_are_often_negative(chances: Floats, tally: Tally) -> bool:
    """A true score that is merely squeezed into the upper half has few negatives at its top."""
    cases = tally.pos + tally.neg
    top = np.cumsum(cases) - cases < tally.total / 4
    rate, overall = tally.pos[top].sum() / cases[top].sum(), tally.positives / tally.total
    is_overstated = np.average(chances[top], weights=cases[top]) - rate > _OVERSTATED
    return bool(is_overstated and rate - overall < _OVERSTATED + 2 * math.sqrt(1 / sum(tally.sizes)))


def _one_sided_outcomes(sample: Sample, results: dict[str, Result]) -> Iterator[Suspicion]:
    """As when declined loans never get an outcome, or only alerts are investigated. Weights may make up for it."""
    config, name = sample.config, sample.config.reviewed
    if name not in results or not config.has_cutoff or not sample.source.account.excluded.get("blank_outcome"):
        return
    cutoff = results[name].cutoff if config.kind(name) == "score" else 1
    cases = sample.all_rows([name], cuts={name: [cutoff]})
    if cases.weight is not None:
        return
    cells = 2 * flags(config, name, cases, cutoff) + (cases.outcome != UNKNOWN)
    sides = np.bincount(cells, cases.count, 4).reshape(2, 2)
    patterns: tuple[Pattern, Pattern] = ("unflagged_unknown", "flagged_unknown")
    for pattern, (unknown, known), other in zip(patterns, sides, sides[::-1], strict=True):
        due = (known + unknown) * other[1] / max(other.sum(), 1)
        if due >= _FEWEST_UNKNOWN and known < _SELDOM_KNOWN * due:
            yield Suspicion(pattern, name, cases=(round(known), round(known + unknown)))


def _between_models(sample: Sample, scored: list[str]) -> Iterator[Suspicion]:
    config = sample.config
    for first, second in combinations([name for name in scored if config.models[name].is_probability], 2):
        if config.models[first].positive_when != config.models[second].positive_when:
            continue
        if config.reviewed in (first, second):
            scores = sample.all_rows([first, second]).scores
            chances = [scores[name] for name in (first, second)]
            tops = [SCALE_TOPS[config.models[name].scale] for name in (first, second)]
            if all(_sum_to_one(chances, tops, rows) for rows in (slice(_FIRST_ROWS), slice(None))):
                yield Suspicion("mirror", second, first)
    decided = [name for name in config.models if config.kind(name) == "prediction"]
    for rule, model in product(decided, scored):
        if config.reviewed in (rule, model) and len(sample.tally(model).scores) >= FEWEST_SCORES:
            scores = sample.all_rows([model, rule]).scores
            sign = 1 if config.models[model].positive_when == "high" else -1
            if _is_threshold(scores[rule] == 1, sign * scores[model]):
                yield Suspicion("threshold_of", rule, model)


def _sum_to_one(scores: list[Floats], tops: list[int], rows: slice) -> bool:
    first, second = (column[rows] / top for column, top in zip(scores, tops, strict=True))
    return bool(np.all(np.abs(first + second - 1) <= _ROUNDING) and np.ptp(scores[0]) > _NARROW_GAP * tops[0])


def _is_threshold(flagged: np.ndarray, scores: Floats) -> bool:
    if min(flagged.sum(), (~flagged).sum()) < _FEWEST_OF_A_SIDE:
        return False
    return bool(scores[~flagged].max() < scores[flagged].min())
