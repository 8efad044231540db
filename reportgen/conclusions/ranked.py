"""All conclusions of an evaluation, ranked once. Every headline, caution and status is a view of this list."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol, get_args

from reportgen.conclusions import (
    advice,
    calibration,
    classes,
    comparison,
    criteria,
    cutoff,
    data,
    decisions,
    decline,
    fairness,
    features,
    findings,
    folds,
    grades,
    later,
    leaks,
    merit,
    mistakes,
    monitoring,
    monitoring_status,
    monitoring_use,
    previous,
    ranking,
    rating,
    segments,
    stability,
    value,
    volume,
    weak_spots,
)
from reportgen.conclusions.checks import overall_status
from reportgen.conclusions.kinds import WORRYING, Catalogue
from reportgen.results.conclusions import Caution, Conclusion, Level
from reportgen.results.evaluation import Evaluation


class Rules(Protocol):
    """A module that draws conclusions."""

    CATALOGUE: Catalogue

    def conclude(self, evaluation: Evaluation) -> Iterator[Conclusion]: ...


# Among conclusions of one level, those of an earlier module rank first.
RULES: list[Rules] = [
    findings,
    monitoring,
    mistakes,
    data,
    folds,
    leaks,
    ranking,
    criteria,
    previous,
    value,
    decisions,
    classes,
    fairness,
    volume,
    decline,
    stability,
    later,
    comparison,
    cutoff,
    grades,
    segments,
    weak_spots,
    features,
    calibration,
    rating,
]
_ON_DECISIONS: list[Rules] = [value, decisions, fairness, volume, comparison, cutoff]
CATALOGUES = [rules.CATALOGUE for rules in RULES] + [advice.CATALOGUE, merit.CATALOGUE, monitoring_use.CATALOGUE]
KINDS = {kind.name: kind for catalogue in CATALOGUES for kind in catalogue.kinds}
THRESHOLDS = {name: threshold for catalogue in CATALOGUES for name, threshold in catalogue.thresholds.items()}

_LEVEL_RANKS = {level: rank for rank, level in enumerate(get_args(Level))}
_KIND_RANKS = {name: rank for rank, name in enumerate(KINDS)}


def with_conclusions(evaluation: Evaluation) -> Evaluation:
    """Conclusions follow from the stored figures alone. A monitoring report's rules choose which others apply."""
    conclusions = [conclusion for rules in _applicable(evaluation) for conclusion in rules.conclude(evaluation)]
    if not evaluation.monitoring:
        conclusions = _without_the_outdated(conclusions)
        conclusions = advice.with_advice(evaluation, sorted(conclusions, key=_rank), KINDS)
    return replace(evaluation, conclusions=sorted(conclusions, key=_rank))


def _applicable(evaluation: Evaluation) -> list[Rules]:
    if evaluation.monitoring:
        return [findings, monitoring]
    left_out: list[Rules] = [rating] if evaluation.setup.has_cutoff else _ON_DECISIONS
    if mistakes.has_one_sided_outcomes(evaluation):
        left_out = [*left_out, value, decisions, volume]
    return [rules for rules in RULES if rules is not monitoring and rules not in left_out]


def _without_the_outdated(conclusions: list[Conclusion]) -> list[Conclusion]:
    """If the model declines within the judged dataset or breaks a limit on a later one, its figures are out of date.

    It is then not said to hold up, and no other cutoff or model is proposed on them.
    """
    rules = (decline.CATALOGUE.wording, later.CATALOGUE.wording)
    if not any(KINDS[one.kind].wording in rules and one.level in WORRYING for one in conclusions):
        return conclusions
    kept = (one for one in conclusions if KINDS[one.kind].answers != "action")
    return [one for one in kept if not (one.topic == "stability" and one.level == "good")]


def _rank(conclusion: Conclusion) -> tuple[int, int]:
    """General advice and the short verdict come before the specific conclusions, which they may qualify."""
    kind = KINDS[conclusion.kind]
    is_general = kind.wording in (advice.CATALOGUE.wording, merit.CATALOGUE.wording) or kind is decline.TEST_LATEST
    return _LEVEL_RANKS[conclusion.level], -1 if is_general else _KIND_RANKS[conclusion.kind]


def concluded(evaluation: Evaluation) -> Evaluation:
    """With its conclusions, and with the status and cautions that follow from them."""
    conclusions = with_conclusions(evaluation).conclusions
    if evaluation.monitoring:
        status = monitoring_status.status_of(conclusions, KINDS)
        return replace(
            evaluation,
            conclusions=conclusions,
            status=status,
            needs_attention=status == "fail" or needs_attention(conclusions),
            cautions=cautions_in(conclusions, evaluation.reviewed),
            monitoring=replace(evaluation.monitoring, verdict=monitoring_status.verdict_of(conclusions, status)),
        )
    return replace(
        evaluation,
        conclusions=conclusions,
        status=overall_status(evaluation.checks),
        needs_attention=needs_attention(conclusions),
        cautions=cautions_in(conclusions, evaluation.reviewed),
    )


def needs_attention(conclusions: list[Conclusion]) -> bool:
    return any(KINDS[conclusion.kind].needs_attention for conclusion in conclusions)


def cautions_in(conclusions: list[Conclusion], reviewed: str) -> list[Caution]:
    return [
        Caution(conclusion.kind, conclusion.model or reviewed, conclusion.subject, conclusion.level == "serious")
        for conclusion in conclusions
        if conclusion.level in WORRYING
    ]
