"""Whether a monitored model is still good enough, and whether the figures support keeping it in use."""

from collections.abc import Iterator
from functools import partial

from reportgen.conclusions import classes, criteria, data, decisions, fairness, findings, ranking, value
from reportgen.conclusions import monitoring_kinds as kinds
from reportgen.conclusions.kinds import Catalogue, Kind
from reportgen.results.checks import Check
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.periods import Monitoring

CATALOGUE = Catalogue("monitoring_use", topic="decisions", section="checks")

_verdict = partial(CATALOGUE.kind, level="info", answers="verdict")
NOT_GOOD_ENOUGH = _verdict("not_good_enough")
NOT_FAIR = _verdict("not_fair_enough")
NOT_WORTH_IT = _verdict("not_worth_using")
HAS_PROBLEM = _verdict("has_serious_problem")
WEAKER = _verdict("weaker_than_baseline")
EARLY_SIGNS_WORSE = _verdict("early_signs_worse")
CANNOT_TELL = _verdict("report_cannot_tell")
TOO_EARLY = _verdict("too_early_to_tell")
WAS_GOOD_ENOUGH = _verdict("was_good_enough")
PROBABLY = _verdict("probably_good_enough")
BY_CRITERIA = _verdict("good_enough_by_criteria")
PASSES_CRITERIA = _verdict("passes_its_criteria")
PASSES_AND_PAYS = _verdict("passes_and_pays")
BY_BASELINE = _verdict("good_enough_by_baseline")
GOOD_ENOUGH = _verdict("good_enough")

_use = partial(CATALOGUE.kind, level="info", answers="use")
STOP = _use("stop_using")
NOT_AS_IT_IS = _use("use_not_supported")
MEND_DATA_FIRST = _use("mend_data_first")
REFUSED = _use("use_refused")
IN_DOUBT = _use("use_in_doubt")
WAIT = _use("wait_for_outcomes")
NO_EVIDENCE = _use("use_untested")
KEEP_FOR_NOW = _use("keep_using_for_now")
KEEP = _use("keep_using")


def _names(*members: Kind) -> set[str]:
    return {kind.name for kind in members}


_USELESS = _names(
    kinds.REVERSED,
    kinds.SCORES_ALIKE,
    ranking.BACKWARDS_RANKING,
    ranking.CONSTANT,
    ranking.WORSE_THAN_CHANCE,
    ranking.NO_BETTER_THAN_CHANCE,
    classes.ONE_ANSWER,
    classes.CLASSES_AT_CHANCE,
    decisions.FLAGS_NOBODY,
    decisions.FLAGS_EVERYBODY,
    value.LOSES_VALUE,
)
_BAD_DATA = _names(
    kinds.NO_DATA,
    kinds.JUDGED_DATA_MISSING,
    kinds.OUTCOMES_MISSING,
    kinds.IN_DOUBT,
    kinds.NO_BASELINE,
    ranking.TOO_GOOD,
    data.RANKED_CODE,
)
_WAITING = _names(kinds.NEW_VERSION, kinds.IN_BASELINE, kinds.NOT_DUE)
_SHOWN_SOUND = _names(kinds.STILL_WORKING, kinds.RECOVERED, kinds.IMPROVED, kinds.RANKS_AS_BEFORE)
_NOT_SHOWN_WORSE = _names(kinds.NO_CLEAR_CHANGE, kinds.MAY_BE_WORSE)
_ALERTS = _names(*kinds.CATALOGUE.kinds) - _names(kinds.IMPACT_FELL)
"""Monitoring's own conclusions are about change. Any other that is serious is a fault, whatever the baseline was."""
_NOT_ABOUT_QUALITY = ("positive_rate", "flagged", "missing")


def conclude(evaluation: Evaluation, conclusions: list[Conclusion]) -> Iterator[Conclusion]:
    summary = evaluation.monitoring
    assert summary
    verdict, use = _verdict_and_use(evaluation, summary, conclusions)
    if use is not STOP and findings.is_refusal(evaluation.authored.opinion):
        use = REFUSED
    yield verdict(evaluation.reviewed, judged=summary.judged)
    yield use(evaluation.reviewed)


def is_reason_to_stop(conclusion: Conclusion) -> bool:
    return conclusion.level == "serious" and conclusion.kind in _USELESS


def _verdict_and_use(evaluation: Evaluation, summary: Monitoring, conclusions: list[Conclusion]) -> tuple[Kind, Kind]:
    present = {conclusion.kind for conclusion in conclusions}
    serious = [conclusion for conclusion in conclusions if conclusion.level == "serious"]
    serious_kinds = {conclusion.kind for conclusion in serious}
    if any(map(is_reason_to_stop, conclusions)):
        return _why_not(serious_kinds), STOP
    if (serious_kinds | (present - _names(ranking.TOO_GOOD))) & _BAD_DATA:
        return CANNOT_TELL, MEND_DATA_FIRST
    if serious_kinds - _ALERTS:
        return _why_not(serious_kinds), NOT_AS_IT_IS
    result = evaluation.judged.models.get(evaluation.reviewed)
    beats_chance = result is not None and result.verdict in ("useful", "perfect") and result.stance in (None, "better")
    if fairness.IMPACT.name in present:
        return NOT_FAIR, IN_DOUBT
    if kinds.CRITERIA_ACCEPTED.name in present:
        return NOT_GOOD_ENOUGH, KEEP_FOR_NOW
    if any(map(_shows_weakening, summary.signals)):
        return WEAKER, KEEP_FOR_NOW if beats_chance else NOT_AS_IT_IS
    if kinds.EARLY_RANKING_FELL.name in present:
        return EARLY_SIGNS_WORSE, IN_DOUBT
    meets_criteria = bool(present & _names(criteria.MET, criteria.MET_NARROWLY, criteria.AMBER))
    is_tested = any(check.needs_outcomes and not check.advisory for check in summary.criteria)
    if present & _WAITING and not (meets_criteria and is_tested and beats_chance):
        if serious:
            return TOO_EARLY, NO_EVIDENCE
        return TOO_EARLY, KEEP_FOR_NOW if kinds.EARLY_AS_BEFORE.name in present else WAIT
    if not beats_chance or not present & (_WAITING | _SHOWN_SOUND | _NOT_SHOWN_WORSE):
        return CANNOT_TELL, NO_EVIDENCE
    if any(_is_after_outcomes(conclusion, summary) for conclusion in serious):
        return WAS_GOOD_ENOUGH, KEEP_FOR_NOW
    has_doubts = any(casts_doubt(conclusion) for conclusion in conclusions)
    if present & _WAITING:
        return BY_CRITERIA, KEEP_FOR_NOW if has_doubts else KEEP
    if has_doubts:
        return PROBABLY, KEEP_FOR_NOW
    if present & (_NOT_SHOWN_WORSE | _names(criteria.MET_NARROWLY)):
        passes = PASSES_AND_PAYS if kinds.WORTH.name in present else PASSES_CRITERIA
        return passes if meets_criteria and is_tested else PROBABLY, KEEP
    return GOOD_ENOUGH if meets_criteria and is_tested else BY_BASELINE, KEEP


def _why_not(serious: set[str]) -> Kind:
    """The criteria and the ranking are stated next, so only another reason needs naming."""
    if serious & _names(criteria.NOT_MET, kinds.REVERSED):
        return NOT_GOOD_ENOUGH
    if value.LOSES_VALUE.name in serious:
        return NOT_WORTH_IT
    return NOT_FAIR if kinds.IMPACT_FELL.name in serious else HAS_PROBLEM


def _shows_weakening(check: Check) -> bool:
    """An alert on the model's results counts even if it has been accepted."""
    is_on_results = check.kind in ("performance", "segment", "class") and check.metric not in _NOT_ABOUT_QUALITY
    return is_on_results and (check.status == "fail" or check.accepted is not None)


def _is_after_outcomes(alert: Conclusion, summary: Monitoring) -> bool:
    """Whether the latest outcomes are too old to show what the change has done to the model."""
    return alert.kind != kinds.WORKLOAD_OVER.name and alert.figures.get("period", "") > (summary.judged or "")


def casts_doubt(conclusion: Conclusion) -> bool:
    if conclusion.level == "serious":
        return conclusion.topic == "data"
    is_on_the_model = conclusion.topic in ("fairness", "value", "ranking", "calibration", "findings")
    is_unproven = conclusion.kind in _names(criteria.NOT_ASSESSED, kinds.MAY_BE_WORSE, kinds.WORTH_UNCLEAR)
    return is_unproven or (conclusion.level == "caution" and is_on_the_model)
