"""Where the cutoff should be. The figures behind each proposal are in analysis/advice.py."""

from collections.abc import Iterator

from reportgen.analysis.advice import SELECTION_Z, SMALLEST_GAIN
from reportgen.analysis.options import NEAR_BEST
from reportgen.conclusions.comparison import recommended_switch
from reportgen.conclusions.counts import Rounding, change, gain_of, rounding_of
from reportgen.conclusions.data import MATERIAL_OVERLAP
from reportgen.conclusions.kinds import Catalogue, Figure, Kind
from reportgen.conclusions.value import handling_exceeds_value, values_look_gross
from reportgen.core.estimate import Estimate
from reportgen.results.conclusions import Conclusion
from reportgen.results.cutoffs import Advice, Choice, Option
from reportgen.results.evaluation import Evaluation
from reportgen.results.result import Result

CATALOGUE = Catalogue("cutoff", topic="cutoff", section="cutoff")
CATALOGUE.threshold(
    "cutoff_lead", SELECTION_Z, "Another cutoff is offered only if it leads by this many standard errors."
)
CATALOGUE.threshold("cutoff_gain", SMALLEST_GAIN, "Another cutoff is offered only if it adds this share of the gain.")
CATALOGUE.threshold("near_best", NEAR_BEST, "A cutoff that keeps this share of the best gain is near the best.")

UNMET = CATALOGUE.kind("cutoff_unmet", "serious", needs_attention=True)
RIVAL_UNMET = CATALOGUE.kind("rival_cutoff_unmet", "caution", needs_attention=True)
LIMITS_CONFLICT = CATALOGUE.kind("limits_conflict", "caution")
WORSE_THAN_EVERYBODY = CATALOGUE.kind("worse_than_everybody", "caution")
SAMPLE_TOO_SMALL = CATALOGUE.kind("too_few_to_set_cutoff", "unknown", answers="worry")
NOT_ADVISED = CATALOGUE.kind("cutoff_not_advised", "unknown")
NOT_STORED = CATALOGUE.kind("cutoff_advice_not_stored", "unknown")
UNCLEAR = CATALOGUE.kind("best_cutoff_unclear", "unknown")
FLAG_NOBODY = CATALOGUE.kind("better_to_flag_nobody", "info", answers="action", leads=True)
FLAG_EVERYBODY = CATALOGUE.kind("better_to_flag_everybody", "info", answers="action", leads=True)
MOVE_FOR_LIMITS = CATALOGUE.kind("move_cutoff_for_limits", "info", answers="action")
MOVE_FOR_VALUE = CATALOGUE.kind("move_cutoff_for_value", "info", answers="action", leads=True)
TAKE_THE_TOP = CATALOGUE.kind("take_the_top", "info", answers="action")
TIES_AT_TOP = CATALOGUE.kind("ties_at_top", "info", answers="worry")
FIT_BLOCKED = CATALOGUE.kind("fitting_cutoff_blocked", "info", answers="worry")
EVERYBODY_BUT_FOR_LIMITS = CATALOGUE.kind("everybody_but_for_limits", "info", answers="gain")
OPTIMISTIC = CATALOGUE.kind("optimistic", "info", answers="worry")
OPTIMISTIC_BY_OVERLAP = CATALOGUE.kind("optimistic_by_overlap", "info", answers="worry")
ONLY_RIVAL_HAS_CUTOFF = CATALOGUE.kind("only_rival_has_cutoff", "info")
RIVAL_CUTOFF = CATALOGUE.kind("rival_cutoff_could_move", "info")
VALUE_BLOCKED = CATALOGUE.kind("better_cutoff_blocked", "info")
AWAITS_VALUES = CATALOGUE.kind("cutoff_awaits_values", "info")
DEPENDS_ON_COSTS = CATALOGUE.kind("cutoff_depends_on_costs", "info")
SPARE_ROOM = CATALOGUE.kind("spare_room", "info")
NET_BENEFIT = CATALOGUE.kind("net_benefit", "info")
NO_NET_BENEFIT = CATALOGUE.kind("no_net_benefit", "info")
KEEP = CATALOGUE.kind("keep_cutoff", "good")
NEAR_BEST_RANGE = CATALOGUE.kind("near_best_range", "good")

_OBSTACLES = {"conflict": LIMITS_CONFLICT, "small_sample": SAMPLE_TOO_SMALL, "ties": TIES_AT_TOP}


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    for name, info in evaluation.models.items():
        if info.cutoff and info.cutoff.unmet:
            yield (UNMET if name == evaluation.reviewed else RIVAL_UNMET)(name, choice=vars(info.cutoff))
    choice = evaluation.models[evaluation.reviewed].cutoff
    if choice:
        yield from _on_optimism(evaluation, choice)
    results, advice = evaluation.judged.models, evaluation.judged.advice
    model = evaluation.ranker
    if model is None or not results[model].cutoffs:
        return
    yield from _on_net_benefit(model, results[model])
    if model != evaluation.reviewed:
        yield ONLY_RIVAL_HAS_CUTOFF(model, evaluation.reviewed, **_rates(results[model]))
        is_settled = recommended_switch(evaluation) is not None
        if advice and advice.proposed and advice.reason != "room" and not advice.blocked_by and not is_settled:
            yield RIVAL_CUTOFF(model, **_move(evaluation, results[model], advice.proposed))
    elif evaluation.result.verdict not in ("useful", "perfect"):
        yield NOT_ADVISED(model)
    elif advice is None:
        yield NOT_STORED(model)
    elif choice and not choice.unmet:
        yield from _on_advice(evaluation, advice, choice)
        yield from _against_everybody(evaluation, advice, rounding_of(evaluation))


def _on_optimism(evaluation: Evaluation, choice: Choice) -> Iterator[Conclusion]:
    """Filling a capacity or a budget looks at no outcome, so it flatters nothing."""
    has_requirements = any(
        limit is not None for limit in (choice.min_recall, choice.min_precision, choice.max_false_positive_rate)
    )
    if choice.chosen_on is None or choice.value is None:
        return
    if choice.rule in ("capacity", "budget") and not has_requirements:
        return
    if choice.chosen_on == evaluation.main:
        yield OPTIMISTIC(evaluation.reviewed)
    elif (overlap := evaluation.judged.overlap.get(choice.chosen_on, 0)) >= MATERIAL_OVERLAP:
        yield OPTIMISTIC_BY_OVERLAP(evaluation.reviewed, choice.chosen_on, overlap=overlap)


def _on_net_benefit(model: str, result: Result) -> Iterator[Conclusion]:
    if not result.calibration:
        return
    useful = result.calibration.decision_curve.useful
    yield NET_BENEFIT(model, lowest=useful[0], highest=useful[1]) if useful else NO_NET_BENEFIT(model)


def _rates(result: Result) -> dict[str, Figure]:
    return {"cutoff": result.cutoff, **{key: result.at_stated_rate(key) for key in ("recall", "flag_rate")}}


def _in_use(result: Result) -> Option:
    return next(option for option in result.cutoffs if "in_use" in option.roles)


def _move(evaluation: Evaluation, result: Result, proposed: Option) -> dict[str, Figure]:
    rounding = rounding_of(evaluation)
    now, then = rounding.counts(result), rounding.counts(result, proposed)
    switch = recommended_switch(evaluation)
    return {
        "now": now,
        "proposed": then,
        "change": change(now, then),
        "limits": _in_use(result).breaks,
        "instead_of": switch.b if switch else None,
    }


def _on_advice(evaluation: Evaluation, advice: Advice, choice: Choice) -> Iterator[Conclusion]:
    model, result = evaluation.reviewed, evaluation.result
    limits = _in_use(result).breaks
    if advice.reason in _OBSTACLES:
        yield _OBSTACLES[advice.reason](model, limits=limits, rows=result.rows)
    elif advice.proposed is None:
        yield from _on_staying(evaluation, advice, choice)
    elif advice.blocked_by:
        yield (FIT_BLOCKED if limits else VALUE_BLOCKED)(model, limits=limits, criteria=advice.blocked_by)
    elif advice.reason == "value" and _handling_could_undo(
        evaluation, advice.value_change, advice.proposed.flag_rate.value
    ):
        yield AWAITS_VALUES(model)
    else:
        if advice.reason == "room":
            yield DEPENDS_ON_COSTS(model, **_rates(result))
        rounding, figures = rounding_of(evaluation), _move(evaluation, result, advice.proposed)
        if advice.value_change:
            added = change(rounding.counts(result), rounding.counts(result, advice.proposed))["value"]
            figures["value_change"] = rounding.ranged(advice.value_change, is_money=True, value=added)
        yield _kind_of_move(advice, advice.proposed)(model, is_limited=_is_limited(evaluation), **figures)


def _is_limited(evaluation: Evaluation) -> bool:
    """Whether some cutoffs are ruled out, so that the best one is only the best of the others."""
    assumptions = evaluation.setup.volume
    has_resource_limit = bool(assumptions and (assumptions.capacity or assumptions.budget))
    return has_resource_limit or any(option.breaks for option in evaluation.result.cutoffs)


def _handling_could_undo(evaluation: Evaluation, gain: Estimate | None, flag_rate: float | None) -> bool:
    """Whether the values seem to leave out handling, and a move to this flag rate would not pay if they do."""
    projection, assumptions = evaluation.result.volume, evaluation.setup.volume
    if not (projection and assumptions and assumptions.cost_per_flag and values_look_gross(evaluation)):
        return False
    extra_flags = (flag_rate or 0) * assumptions.cases - (projection.flagged.value or 0)
    extra_cost = extra_flags * assumptions.cost_per_flag
    return handling_exceeds_value(projection) or (gain is not None and (gain.value or 0) <= extra_cost)


def _kind_of_move(advice: Advice, proposed: Option) -> Kind:
    if proposed.cutoff is None:
        return FLAG_NOBODY
    if advice.reason == "value" and (proposed.flag_rate.value or 0) > 1 - 1e-12:
        return FLAG_EVERYBODY
    return {"limits": MOVE_FOR_LIMITS, "value": MOVE_FOR_VALUE, "room": SPARE_ROOM}[advice.reason]


def _on_staying(evaluation: Evaluation, advice: Advice, choice: Choice) -> Iterator[Conclusion]:
    model, result, is_limited = evaluation.reviewed, evaluation.result, _is_limited(evaluation)
    if advice.reason == "no_values":
        yield DEPENDS_ON_COSTS(model, **_rates(result))
        is_plain_case = not evaluation.authored.approvers and not recommended_switch(evaluation)
        if choice.rule in ("capacity", "budget") and result.volume and result.stance == "better" and is_plain_case:
            counts = rounding_of(evaluation).counts(result)
            yield TAKE_THE_TOP(
                model, cutoff=result.cutoff, flagged=counts["flagged"], caught=counts["tp"], estimate=result.volume.tp
            )
        return
    yield (KEEP if advice.reason == "keep" else UNCLEAR)(model, cutoff=result.cutoff, is_limited=is_limited)
    profit = result.profit
    if not profit or profit.best_is != "cutoff" or is_limited:
        return
    if profit.in_use_is_near_best and len(set(profit.near_best)) > 1:
        yield NEAR_BEST_RANGE(model, lowest=min(profit.near_best), highest=max(profit.near_best))


def _against_everybody(evaluation: Evaluation, advice: Advice, rounding: Rounding) -> Iterator[Conclusion]:
    """Using no model and flagging every case is the other thing to beat."""
    result, extra, assumptions = evaluation.result, advice.everybody_gain, evaluation.setup.volume
    gain = gain_of(result.volume) if result.volume else None
    if not (extra and gain and result.volume and result.profit and assumptions):
        return
    if _handling_could_undo(evaluation, extra, flag_rate=1):
        return
    if not extra.above(SMALLEST_GAIN * abs(gain.value or 0)) or result.profit.everybody <= result.profit.nobody:
        return
    cost = assumptions.cases * (assumptions.cost_per_flag or 0)
    needs = {"capacity": (assumptions.cases, assumptions.capacity), "budget": (cost, assumptions.budget)}
    limits = [name for name, (need, limit) in needs.items() if limit and need > limit]
    now = rounding.at_volume(result.volume)["value"]
    added = round(rounding.money(result.profit.everybody) - now, 2)
    at_best = round(rounding.money(result.profit.best) - now, 2)
    kind = EVERYBODY_BUT_FOR_LIMITS if limits else WORSE_THAN_EVERYBODY
    # Without the best cutoff's figure, it would seem that only the limits give the model a use.
    yield kind(evaluation.reviewed, extra=added, at_best=at_best if at_best > added else None, limits=limits)
