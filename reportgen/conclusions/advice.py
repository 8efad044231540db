"""The recommendation: what follows from all the other conclusions, and from the user's own assumptions."""

from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.conclusions import (
    classes,
    comparison,
    criteria,
    cutoff,
    data,
    decisions,
    decline,
    findings,
    later,
    merit,
    ranking,
    rating,
    value,
)
from reportgen.conclusions.counts import rounding_of
from reportgen.conclusions.kinds import Catalogue, Figure, Kind
from reportgen.results.conclusions import Conclusion, Topic
from reportgen.results.evaluation import Evaluation
from reportgen.results.volume import Projection

CATALOGUE = Catalogue("advice", topic="decisions", section="decisions")

CLOSE_FINDING = CATALOGUE.kind("advise_closing_finding", "info", answers="action", topic="findings")
MORE_DATA = CATALOGUE.kind("advise_more_data", "info", answers="action", topic="data")
TEST_RANKING_ELSEWHERE = CATALOGUE.kind("advise_testing_ranking", "info", answers="action", topic="data")
CHECK_FIRST = CATALOGUE.kind("advise_checking", "info", answers="action", topic="data")
AGAINST_USE = CATALOGUE.kind("advise_against_use", "info", answers="action")
MEET_CRITERIA = CATALOGUE.kind("advise_meeting_criteria", "info", answers="action", topic="criteria")
ASSESS_CRITERIA = CATALOGUE.kind("advise_assessing_criteria", "info", answers="action", topic="criteria")
STOP_LOSING = CATALOGUE.kind("advise_stopping_losses", "info", answers="action", topic="value")
REVIEW_CUTOFF = CATALOGUE.kind("advise_reviewing_cutoff", "info", answers="action", topic="cutoff")
RECALIBRATE = CATALOGUE.kind("advise_recalibrating", "info", answers="action", topic="calibration")
RETRAIN = CATALOGUE.kind("advise_retraining", "info", answers="action", topic="stability")
REVIEW_FAIRNESS = CATALOGUE.kind("advise_reviewing_fairness", "info", answers="action", topic="fairness")
RESOLVE = CATALOGUE.kind("advise_resolving", "info", answers="action")
DECIDE = CATALOGUE.kind("advise_deciding", "info", answers="action", topic="criteria")
PROVISIONAL = CATALOGUE.kind("advise_provisional_use", "info", answers="action", topic="data")
CONFIRM_VALUES = CATALOGUE.kind("advise_confirming_values", "info", answers="action", topic="value")
WEIGH_NO_MODEL = CATALOGUE.kind("advise_weighing_no_model", "info", answers="action", topic="value")
MAKE_ROOM = CATALOGUE.kind("advise_making_room", "info", answers="action", topic="volume")
TEST_RIVAL = CATALOGUE.kind("advise_testing_rival", "info", answers="action", topic="comparison")
USE_AND_MONITOR = CATALOGUE.kind("advise_use_and_monitoring", "info", answers="action", topic="stability")
USE_AS_RANKING = CATALOGUE.kind("advise_use_as_ranking", "info", answers="action", topic="calibration")
USE_AND_IMPROVE = CATALOGUE.kind("advise_use_and_improving", "info", answers="action", topic="segments")
ALSO_IMPROVE = CATALOGUE.kind("advise_also_improving", "info", answers="action", topic="segments")
USE_WITH_CARE = CATALOGUE.kind("advise_use_with_care", "info", answers="action")
USE = CATALOGUE.kind("advise_use", "info", answers="action")
STILL_LOSES = CATALOGUE.kind("proposal_still_loses", "caution", topic="value", section="volume")

_FOR_KINDS: dict[Kind, tuple[Kind, ...]] = {
    CLOSE_FINDING: (findings.CRITICAL,),
    TEST_RANKING_ELSEWHERE: (rating.NO_POSITIVES,),
    MORE_DATA: (ranking.ONE_CLASS, ranking.TOO_FEW, ranking.NO_OUTCOMES, ranking.NOT_SHOWN_TO_BEAT_CHANCE),
    AGAINST_USE: (
        ranking.CONSTANT,
        ranking.WORSE_THAN_CHANCE,
        ranking.NO_BETTER_THAN_CHANCE,
        classes.ONE_ANSWER,
        classes.CLASSES_AT_CHANCE,
    ),
    MEET_CRITERIA: (criteria.NOT_MET,),
    ASSESS_CRITERIA: (criteria.NOT_ASSESSED,),
}
_FOR_CAUSE = {cause.name: advice for advice, causes in _FOR_KINDS.items() for cause in causes}
_FOR_SERIOUS_TOPIC: dict[Topic, Kind] = {
    "value": STOP_LOSING,
    "decisions": REVIEW_CUTOFF,
    "cutoff": REVIEW_CUTOFF,
    "calibration": RECALIBRATE,
    "stability": RETRAIN,
}
# If there are cautions on several topics, the first of these decides.
_FOR_CAUTION_TOPIC: dict[Topic, Kind] = {
    "fairness": REVIEW_FAIRNESS,
    "data": PROVISIONAL,
    "value": CONFIRM_VALUES,
    "volume": MAKE_ROOM,
    "comparison": TEST_RIVAL,
    "stability": USE_AND_MONITOR,
    "calibration": USE_AS_RANKING,
}
# Cautions under which even criteria that are met do not support approval.
_FOR_DOUBT = {
    data.POSITIVES_UNSCORED.name: PROVISIONAL,
    decline.POSITIVES_DECLINED.name: PROVISIONAL,
    decline.RANKING_DECLINED.name: decline.TEST_LATEST,
    decline.RECALL_DECLINED.name: decline.TEST_LATEST,
    decline.WORKLOAD_GREW.name: decline.TEST_LATEST,
    later.MISSES_CRITERION.name: decline.TEST_LATEST,
    later.LOSES_VALUE.name: CONFIRM_VALUES,
}
_FOR_LACK_OF_EVIDENCE = (MORE_DATA, TEST_RANKING_ELSEWHERE, CHECK_FIRST)
_FOR_OPEN_QUESTIONS = (MORE_DATA, REVIEW_CUTOFF, REVIEW_FAIRNESS, PROVISIONAL, CONFIRM_VALUES, decline.TEST_LATEST)
_CUTOFF_CHANGES = (cutoff.MOVE_FOR_LIMITS.name, cutoff.MOVE_FOR_VALUE.name, cutoff.TAKE_THE_TOP.name)
# A better cutoff or model is itself the answer to a serious conclusion on one of these.
_MENDED_BY_AN_ACTION = ("value", "cutoff", "decisions")


def with_advice(evaluation: Evaluation, ranked: list[Conclusion], kinds: Mapping[str, Kind]) -> list[Conclusion]:
    """Adds the general recommendation. Where the figures are in doubt, it also takes out the specific ones."""
    blocking = [conclusion for conclusion in ranked if kinds[conclusion.kind].blocks_advice]
    if blocking:
        ranked = [conclusion for conclusion in ranked if kinds[conclusion.kind].answers != "action"]
    has_action = any(kinds[conclusion.kind].answers == "action" for conclusion in ranked)
    advice = _for_worst(evaluation, ranked, blocking, has_action) or _for_cautions(evaluation, ranked, has_action)
    # A proposed cutoff or model takes the place of the general advice, but does not settle what that would have asked.
    general = advice or _for_cautions(evaluation, ranked, has_action=False)
    ranked = merit.with_answer(
        evaluation, ranked, lacks_evidence=general in _FOR_LACK_OF_EVIDENCE, is_open=general in _FOR_OPEN_QUESTIONS
    )
    actions = [conclusion for conclusion in ranked if kinds[conclusion.kind].answers == "action"]
    if actions and (loss := _loss_after(evaluation, actions[0])):
        ranked.append(STILL_LOSES(evaluation.reviewed, loss=loss))
    if advice is None:
        follow_up = _follow_up(evaluation, ranked)
        keeps_the_model = all(action.kind in _CUTOFF_CHANGES for action in actions)
        if keeps_the_model and follow_up.levels:
            ranked.append(ALSO_IMPROVE(evaluation.reviewed, column=follow_up.column, levels=follow_up.levels))
        return ranked
    choice = evaluation.models[evaluation.reviewed].cutoff
    figures: dict[str, Figure] = {
        "cutoff": choice.value if choice else None,
        "misses_most": any(conclusion.figures.get("misses_most") for conclusion in ranked),
        "has_idle_capacity": _has_idle_capacity(evaluation, ranked),
    }
    if advice in (DECIDE, USE_AND_IMPROVE):
        figures |= vars(_follow_up(evaluation, ranked))
    return [*ranked, advice(evaluation.reviewed, **figures)]


@dataclass(frozen=True)
class FollowUp:
    """What the cautions leave for the model's developer to do."""

    column: str | None
    levels: list[str]
    """Those of one segment column, for which the model should be improved."""
    corrects_claim: bool
    has_other_cautions: bool


def _follow_up(evaluation: Evaluation, ranked: list[Conclusion]) -> FollowUp:
    cautions = [conclusion for conclusion in ranked if conclusion.level == "caution"]
    on_levels = [caution for caution in cautions if caution.topic == "segments" and "worst" in caution.figures]
    column = on_levels[0].subject if on_levels else None
    on_levels = [caution for caution in on_levels if caution.subject == column]
    named = [level for one in on_levels for level in (one.figures["worst"], *one.figures.get("also", ()))]
    every_level = set(evaluation.result.segments.get(column or "", ()))
    if every_level and every_level <= set(named):
        # A list of every level would not say where to start.
        named = named[:1]
    on_claims = [caution for caution in cautions if caution.kind == criteria.NOT_REPRODUCED.name]
    return FollowUp(column, list(dict.fromkeys(named)), bool(on_claims), len(cautions) > len(on_levels + on_claims))


def _has_idle_capacity(evaluation: Evaluation, ranked: list[Conclusion]) -> bool:
    """Whether capacity is left over, and the search for a more valuable cutoff found no reason to use it."""
    projection = evaluation.result.volume
    was_searched = any(conclusion.kind in (cutoff.KEEP.name, cutoff.UNCLEAR.name) for conclusion in ranked)
    if not was_searched or projection is None or projection.value is None or projection.fit != "fits":
        return False
    # The search passes over cutoffs that break a limit, so it says nothing of the gain from those.
    ruled_out = (option.volume for option in evaluation.result.cutoffs if option.breaks)
    return not any(other and _gains_by_flagging_more(other, projection) for other in ruled_out)


def _gains_by_flagging_more(other: Projection, current: Projection) -> bool:
    if other.value is None or current.value is None:
        return False
    flags_more = (other.flagged.value or 0) > (current.flagged.value or 0)
    return flags_more and (other.value.value or 0) > (current.value.value or 0)


def _loss_after(evaluation: Evaluation, action: Conclusion) -> float:
    """By how much a proposed cutoff or model would still trail doing nothing."""
    projection, proposed = evaluation.result.volume, action.figures.get("proposed", {})
    if not projection or "value" not in proposed or not proposed["flagged"]:
        return 0
    loss: float = rounding_of(evaluation).money((projection.value_of_nobody or 0) - proposed["value"])
    return max(loss, 0)


def _for_worst(
    evaluation: Evaluation, ranked: list[Conclusion], blocking: list[Conclusion], has_action: bool
) -> Kind | None:
    if ranked[0].kind == findings.CRITICAL.name:
        return CLOSE_FINDING
    if blocking:
        is_too_little = evaluation.result.verdict == "too_few" and blocking[0].topic == "data"
        return MORE_DATA if is_too_little else _FOR_CAUSE.get(blocking[0].kind, CHECK_FIRST)
    for conclusion in ranked:
        if conclusion.kind in _FOR_CAUSE:
            return _FOR_CAUSE[conclusion.kind]
        if conclusion.level == "serious" and not (has_action and conclusion.topic in _MENDED_BY_AN_ACTION):
            return _FOR_SERIOUS_TOPIC.get(conclusion.topic, RESOLVE)
    return None


def _for_cautions(evaluation: Evaluation, ranked: list[Conclusion], has_action: bool) -> Kind | None:
    cautions = [conclusion for conclusion in ranked if conclusion.level == "caution"]
    topics = {conclusion.topic for conclusion in cautions}
    in_doubt = [_FOR_DOUBT[caution.kind] for caution in cautions if caution.kind in _FOR_DOUBT]
    if in_doubt and "fairness" not in topics:
        return in_doubt[0]
    if has_action:
        return REVIEW_FAIRNESS if "fairness" in topics else None
    has_binding_criteria = any(not check.advisory for check in evaluation.checks)
    if evaluation.authored.approvers and has_binding_criteria and "fairness" not in topics:
        return DECIDE
    if any(conclusion.kind in (decisions.CUTOFF_AT_CHANCE.name, decisions.FEW_CAUGHT.name) for conclusion in ranked):
        return REVIEW_CUTOFF if evaluation.models[evaluation.reviewed].cutoff else MORE_DATA
    if not topics & {"fairness", "data"} and any(value.is_matched_with_no_model(one) for one in ranked):
        return WEIGH_NO_MODEL
    if any(conclusion.kind == comparison.TYPED_AHEAD.name for conclusion in ranked):
        topics.add("comparison")
    if any(conclusion.kind == value.VALUE_UNCLEAR.name for conclusion in ranked):
        topics.add("value")
    by_topic = (advice for topic, advice in _FOR_CAUTION_TOPIC.items() if topic in topics)
    with_cautions = USE_WITH_CARE if _follow_up(evaluation, ranked).has_other_cautions else USE_AND_IMPROVE
    return next(by_topic, with_cautions if cautions else USE)
