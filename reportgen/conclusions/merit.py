"""The short answer to "is it good enough?": by the criteria and the reviewer, or else by what the model adds."""

from functools import partial

from reportgen.conclusions import classes, comparison, criteria, cutoff, decisions, findings, value
from reportgen.conclusions.kinds import Catalogue, Figure
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation

CATALOGUE = Catalogue("merit", topic="criteria", section="decisions")

_verdict = partial(CATALOGUE.kind, level="info", answers="verdict")
PASSES = _verdict("passes_by_criteria")
PASSES_ON_CONDITIONS = _verdict("passes_on_conditions")
FAILS_DESPITE_CRITERIA = _verdict("fails_despite_criteria")
UNSETTLED_DESPITE_CRITERIA = _verdict("unsettled_despite_criteria")

_answer = partial(CATALOGUE.kind, level="info", answers="good_enough")
NOT_AS_IT_STANDS = _answer("not_as_it_stands")
CANNOT_TELL = _answer("cannot_tell", level="unknown")
NOT_SETTLED = _answer("merit_not_settled")
NOT_THE_BEST = _answer("merit_outdone")
TO_BE_REPLACED = _answer("merit_replaced")
NOT_AT_THIS_CUTOFF = _answer("merit_needs_other_cutoff")
NO_LEAD_OVER_NO_MODEL = _answer("merit_matched_with_no_model")
PAYS_ITS_WAY = _answer("merit_pays")
OF_USE = _answer("merit_useful")

USEFUL_LIFT = CATALOGUE.threshold(
    "useful_lift",
    1.25,
    "With no values given, a model is called useful if it beats random picks, or with several classes always"
    " naming the largest, by this factor.",
)

_SWITCHES = (comparison.SWITCH.name, comparison.SWITCH_DECISIONS.name, comparison.SWITCH_CLASSIFIER.name)
_CRITERIA_MET = (criteria.MET.name, criteria.MET_NARROWLY.name, criteria.AMBER.name)


def with_answer(
    evaluation: Evaluation, ranked: list[Conclusion], lacks_evidence: bool, is_open: bool
) -> list[Conclusion]:
    """`lacks_evidence` means that the figures cannot be trusted, and `is_open` that a caution must be settled first."""
    if all(conclusion.kind != criteria.NO_CRITERIA.name for conclusion in ranked):
        answer = _by_criteria(evaluation, ranked, lacks_evidence, is_open)
    elif ranked[0].level == "serious":
        kind = CANNOT_TELL if lacks_evidence else NOT_AS_IT_STANDS
        return [kind(one.model) if one.kind == criteria.NO_CRITERIA.name else one for one in ranked]
    else:
        answer = _by_results(evaluation, ranked, is_open)
    return [*ranked, answer] if answer else ranked


def _by_criteria(
    evaluation: Evaluation, ranked: list[Conclusion], lacks_evidence: bool, is_open: bool
) -> Conclusion | None:
    """A criterion that is missed or not assessed is itself the answer, unless the reviewer has ruled on it."""
    model, opinion = evaluation.reviewed, evaluation.authored.opinion
    serious = {conclusion.kind for conclusion in ranked if conclusion.level == "serious"}
    if serious == {criteria.NOT_MET.name} and findings.is_conditional_approval(opinion, evaluation.date):
        return PASSES_ON_CONDITIONS(model)
    if not any(conclusion.kind in _CRITERIA_MET for conclusion in ranked):
        return None
    if findings.is_refusal(opinion) or (serious and not lacks_evidence):
        return FAILS_DESPITE_CRITERIA(model)
    return UNSETTLED_DESPITE_CRITERIA(model) if lacks_evidence or is_open else PASSES(model)


def _by_results(evaluation: Evaluation, ranked: list[Conclusion], is_open: bool) -> Conclusion | None:
    """Where there are no criteria and nothing serious."""
    model, present = evaluation.reviewed, {conclusion.kind: conclusion for conclusion in ranked}
    if switch := next((conclusion for conclusion in ranked if conclusion.kind in _SWITCHES), None):
        return TO_BE_REPLACED(model, switch.subject)
    if is_open:
        return NOT_SETTLED(model)
    if any(conclusion.topic == "comparison" and conclusion.level == "caution" for conclusion in ranked):
        return NOT_THE_BEST(model)
    if cutoff.WORSE_THAN_EVERYBODY.name in present:
        return NOT_AT_THIS_CUTOFF(model)
    if any(value.is_matched_with_no_model(conclusion) for conclusion in ranked):
        return NO_LEAD_OVER_NO_MODEL(model)
    if gain := present.get(classes.ABOVE_LARGEST_CLASS.name):
        is_useful = gain.figures["accuracy"] >= USEFUL_LIFT * gain.figures["largest"]
        return OF_USE(model, lift=None, misses_most=False) if is_useful else None
    if decisions.BEATS_RANDOM.name not in present:
        return None
    return _by_gain(evaluation, pays=value.ADDS_VALUE.name in present)


def _by_gain(evaluation: Evaluation, pays: bool) -> Conclusion | None:
    """With values it must clearly pay, and without them its picks must beat random ones by enough."""
    model, result = evaluation.reviewed, evaluation.result
    money = result.metrics.get("amount_caught")
    money = money if money and money.value is not None else None
    precision = result.at_stated_rate("precision")
    misses: dict[str, Figure] = {
        "misses_most": result.metrics["recall"].below(0.5),
        "recall": result.metrics["recall"],
        "missed": result.metrics["recall"].map(lambda share: 1 - share),
        "is_mostly_wrong": precision.below(0.5),
        "wrong": precision.map(lambda share: 1 - share),
        "money_caught": money,
        "money_missed": money and money.map(lambda share: 1 - share),
    }
    if result.volume and result.volume.value:
        return PAYS_ITS_WAY(model, **misses) if pays else None
    by_chance = result.at_stated_rate("positive_rate").value or 0
    lift = (precision.value or 0) / by_chance if by_chance else 0
    return OF_USE(model, lift=lift, **misses) if lift >= USEFUL_LIFT else None
