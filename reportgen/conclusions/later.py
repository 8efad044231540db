"""Whether the limits that the judged dataset keeps are still kept on the latest one, however small the change."""

from collections.abc import Iterator

from reportgen.conclusions import fairness
from reportgen.conclusions.checks import figure
from reportgen.conclusions.counts import gain_of, rounding_of
from reportgen.conclusions.kinds import Catalogue
from reportgen.conclusions.stability import has_collapsed
from reportgen.conclusions.standings import later_data, standings
from reportgen.results.checks import Check
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.result import Result

CATALOGUE = Catalogue("later", topic="stability", section="datasets")

LOSES_VALUE = CATALOGUE.kind("later_loses_value", "caution", topic="value")
IMPACT = CATALOGUE.kind("later_impact", "caution", topic="fairness")
MISSES_CRITERION = CATALOGUE.kind("later_misses_criterion", "caution")
OVER_CAPACITY = CATALOGUE.kind("later_over_capacity", "caution", topic="volume")
RIVAL_WORSE = CATALOGUE.kind("rival_worse_later", "info", answers="gain", topic="comparison", section="comparison")

_ABOUT_THE_SAMPLE = ("psi", "positives", "flagged", "impact_ratio")
"""Criteria that describe the data, or that another conclusion here covers."""


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    model, name = evaluation.reviewed, later_data(evaluation)
    if name is None:
        return
    results = evaluation.datasets[name].models
    yield from _on_criteria(evaluation, name, results[model])
    yield from _on_volume(evaluation, name, results[model])
    yield from _on_fairness(evaluation, name, results[model])
    for rival in (rival for rival, standing in standings(evaluation).items() if standing == "worse_later"):
        metric = results[rival].headline if results[rival].headline == results[model].headline else "balanced_accuracy"
        ours, theirs = (results[one].metrics[metric] for one in (model, rival))
        shows_it = (ours.value or 0) - (theirs.value or 0) >= evaluation.setup.trivial_difference
        yield RIVAL_WORSE(model, rival, later=name, metric=metric if shows_it else None, ours=ours, theirs=theirs)


def _on_criteria(evaluation: Evaluation, name: str, later: Result) -> Iterator[Conclusion]:
    """The first that is clearly missed. A criterion of the user's own on that dataset speaks for itself."""
    checks = [check for check in evaluation.checks if check.model == evaluation.reviewed]
    covered = {check.metric for check in checks if check.dataset == name}
    # A model that no longer beats chance there has a more serious conclusion.
    for check in checks if later.verdict != "too_few" and not has_collapsed(later) else ():
        if check.dataset != evaluation.main or check.metric in covered or not _is_met_overall(check):
            continue
        estimate = figure(later, check.metric)
        is_under = check.min is not None and estimate.below(check.min)
        if is_under or (check.max is not None and estimate.above(check.max)):
            limit = check.min if is_under else check.max
            yield MISSES_CRITERION(check.model, name, metric=check.metric, value=estimate, limit=limit)
            return


def _is_met_overall(check: Check) -> bool:
    is_overall = not (check.segment or check.feature or check.drop_from or check.beats)
    is_met = check.status in ("pass", "warn") and not check.advisory
    return is_overall and is_met and check.metric not in _ABOUT_THE_SAMPLE


def _on_volume(evaluation: Evaluation, name: str, later: Result) -> Iterator[Conclusion]:
    model, judged, projection = evaluation.reviewed, evaluation.result.volume, later.volume
    if not judged or not projection or later.verdict == "too_few":
        return
    rounding, gain_before, gain = rounding_of(evaluation), gain_of(judged), gain_of(projection)
    if gain_before and gain and gain.below(0) and (gain_before.value or 0) > 0:
        yield LOSES_VALUE(model, name, loss=rounding.money(-(gain.value or 0)))
    if judged.fit != "over" and projection.capacity and projection.flagged.above(projection.capacity):
        yield OVER_CAPACITY(
            model, name, flagged=rounding.at_volume(projection)["flagged"], capacity=projection.capacity
        )


def _on_fairness(evaluation: Evaluation, name: str, later: Result) -> Iterator[Conclusion]:
    def impacts(result: Result) -> dict[str | None, Conclusion]:
        found = fairness.of_result(result, evaluation.reviewed, evaluation.setup)
        return {one.subject: one for one in found if one.kind == fairness.IMPACT.name}

    known = impacts(evaluation.result)
    for column, impact in impacts(later).items():
        if column not in known:
            yield IMPACT(impact.model, name, impact={"subject": column, **impact.figures})
